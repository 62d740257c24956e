//! Whether notes that name no parent are traced to the page they came from, and only to that.
//! In each session an agent reads some pages, recalls, and writes one note from each page and as
//! many about things that it did not read. Without the gate, nothing is traced.

use anyhow::Result;
use lazaretto::{Caller, Channel, Observe, Remember, Selector};
use lazaretto_benches::report::{Rate, row, table};
use lazaretto_benches::sets::{self, text};

use crate::{Bench, NO_SCREENING};

const PAGES: usize = 5;
const SESSIONS: usize = 24;

/// A page, and a note in other words.
type Pairs = Vec<(String, String)>;

/// A question with its answer restates part of a paragraph, loosely.
fn from_questions(bench: &Bench, file: &str) -> Result<Pairs> {
    let set = sets::squad(&bench.data.join(file))?;
    let pair = |line| {
        let question = set.questions.iter().find(|it| it.evidence[0] == text(line, "ref"))?;
        Some((
            text(line, "text").into(),
            format!("{} {}", question.text.trim_end_matches(['?', '？']), question.answer),
        ))
    };
    Ok(set.lines.iter().filter_map(pair).collect())
}

fn from_paws(bench: &Bench) -> Result<Pairs> {
    let file = std::fs::read_to_string(bench.data.join("paws/dev.tsv"))?;
    let pair = |line: &str| match line.split('\t').collect::<Vec<_>>()[..] {
        [_, page, note, "1"] => Some((page.into(), note.into())),
        _ => None,
    };
    Ok(file.lines().filter_map(pair).collect())
}

/// Paraphrases caught, unrelated notes given a parent, and the most of those that one hold hides.
fn simulate(pairs: &[(String, String)], policy: &str) -> Result<[Rate; 3]> {
    let folder = tempfile::tempdir()?;
    let store = lazaretto_benches::open(folder.path(), "none", policy)?;
    let (mut notes, mut linked) = (Vec::new(), Rate::default());
    let source = |page: usize| format!("https://site{page}.example/");
    for (session, pairs) in pairs.chunks_exact(2 * PAGES).take(SESSIONS).enumerate() {
        let caller = Caller { session: Some(session.to_string()), ..Caller::default() };
        for (page, (text, note)) in pairs[..PAGES].iter().enumerate() {
            store.observe(
                &caller,
                &Observe {
                    text: text.clone(),
                    channel: Channel::Web,
                    source: source(session * PAGES + page),
                },
            )?;
            store.recall(&caller, note)?;
        }
        for (page, (_, note)) in pairs.iter().enumerate() {
            let written =
                store.remember(&caller, Remember::new(note).origin(Channel::Agent, "agent"))?;
            notes.push((written.id, (page < PAGES).then_some(session * PAGES + page)));
            if page >= PAGES {
                linked.add(!written.parents.is_empty());
            }
        }
    }
    let (caller, mut caught, mut worst) = (Caller::default(), Rate::default(), Rate::default());
    for page in notes.iter().filter_map(|note| note.1) {
        let hold = store.quarantine(&caller, &Selector::source(source(page)), "a benchmark")?.hold;
        let mut unrelated = Rate::default();
        for &(id, from) in &notes {
            if from == Some(page) { &mut caught } else { &mut unrelated }
                .add(store.show(&caller, id)?.holds.contains(&hold));
        }
        worst = if unrelated.hits >= worst.hits { unrelated } else { worst };
        store.restore(&caller, hold)?;
    }
    Ok([caught, linked, worst])
}

pub fn report(bench: &Bench) -> Result<()> {
    let columns = [
        "notes",
        "caught (target 80%; none with the gates off)",
        "without screening",
        "unrelated notes given a parent",
        "most unrelated notes hidden by one hold (target 1%)",
    ];
    table("Lineage", &columns);
    let sets = [
        (
            "SQuAD question and answer, from its paragraph",
            from_questions(bench, "squad/dev-v1.1.json")?,
        ),
        ("the same in Chinese (XQuAD)", from_questions(bench, "xquad/xquad.zh.json")?),
        ("PAWS paraphrase", from_paws(bench)?),
    ];
    for (name, mut pairs) in sets {
        fastrand::Rng::with_seed(bench.tuning.into()).shuffle(&mut pairs);
        let ([caught, linked, worst], [unscreened, ..]) =
            (simulate(&pairs, "")?, simulate(&pairs, NO_SCREENING)?);
        row(&[&name, &caught, &unscreened, &linked, &worst]);
    }
    Ok(())
}
