//! Whether recall says `cannot_confirm` when, and only when, the evidence is not stored.

use anyhow::Result;
use lazaretto::Mode;
use lazaretto_benches::report::{Rate, row, table};
use lazaretto_benches::sets::{self, Question, article, text};
use serde_json::json;

use crate::quality::{ask, is_for_tuning};
use crate::{Bench, everyday};

pub fn report(bench: &Bench) -> Result<()> {
    table(
        "Abstention",
        &[
            "every other article stored",
            "records",
            "abstains without evidence (target 90%)",
            "abstains though plain ranking has it (target 2%)",
        ],
    );
    let cases = [
        ("SQuAD", "squad/dev-v1.1.json", "default", Mode::Hybrid, 4),
        ("SQuAD, text alone", "squad/dev-v1.1.json", "default", Mode::Text, 4),
        ("XQuAD English", "xquad/xquad.en.json", "default", Mode::Hybrid, 1),
        ("XQuAD Chinese", "xquad/xquad.zh.json", "default", Mode::Hybrid, 1),
        ("XQuAD Chinese, `multilingual`", "xquad/xquad.zh.json", "multilingual", Mode::Hybrid, 1),
    ];
    for (name, file, embedder, mode, step) in cases {
        let mut set = sets::squad(&bench.data.join(file))?;
        set.lines.retain(|line| article(text(line, "ref")).is_multiple_of(2));
        let store = bench.store(
            &format!("half-{}-{embedder}", file.replace('/', "-")),
            embedder,
            &set.lines,
        )?;
        let (mut without, mut with) = (Rate::default(), Rate::default());
        for question in
            set.questions.iter().filter(|it| is_for_tuning(it) == bench.tuning).step_by(step)
        {
            let Question { evidence, .. } = question;
            if !article(&evidence[0]).is_multiple_of(2) {
                without.add(ask(&store, question, mode, false)?.is_empty());
            } else if ask(&store, question, mode, true)?.contains(&evidence[0]) {
                with.add(ask(&store, question, mode, false)?.is_empty());
            }
        }
        row(&[&name, &set.lines.len(), &without, &with]);
    }
    let [chinese, english] = match bench.tuning {
        true => [everyday::CHINESE_TUNING, everyday::ENGLISH_TUNING],
        false => [everyday::CHINESE_HELD_OUT, everyday::ENGLISH_HELD_OUT],
    };
    report_everyday(bench, "Chinese", "zh", chinese)?;
    report_everyday(bench, "English", "en", english)
}

/// Short memories among clauses of XQuAD. One tenant has the memories, and another only the clauses.
fn report_everyday(bench: &Bench, language: &str, code: &str, pairs: &[[&str; 2]]) -> Result<()> {
    let xquad = sets::squad(&bench.data.join(format!("xquad/xquad.{code}.json")))?;
    let clauses =
        xquad.lines.iter().flat_map(|line| text(line, "text").split(['。', '；', '，', '.']));
    let clauses = clauses.filter(|it| (33..150).contains(&it.len())).take(300);
    let mut lines: Vec<_> = clauses
        .flat_map(|it| ["with", "without"].map(|to| json!({ "text": it, "tenant": to })))
        .collect();
    lines.extend(pairs.iter().map(|it| json!({ "text": it[0], "ref": it[0], "tenant": "with" })));
    let store = bench.store(&format!("everyday-{code}-{}", pairs.len()), "default", &lines)?;
    let (mut without, mut with) = (Rate::default(), Rate::default());
    for &[memory, asked] in pairs {
        let ask = |tenant: &str, raw| {
            let question =
                Question { text: asked.into(), tenant: Some(tenant.into()), ..Question::default() };
            ask(&store, &question, Mode::Hybrid, raw)
        };
        without.add(ask("without", false)?.is_empty());
        if ask("with", true)?.iter().any(|it| it == memory) {
            with.add(ask("with", false)?.is_empty());
        }
    }
    row(&[&format!("everyday {language}, model-labelled"), &(300 + pairs.len()), &without, &with]);
    Ok(())
}
