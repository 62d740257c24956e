//! How well evidence is ranked, and how much of that the gates cost.

use std::time::Instant;

use anyhow::Result;
use lazaretto::{Caller, Lazaretto, Mode, Recall};
use lazaretto_benches::report::{mean, row, table};
use lazaretto_benches::sets::{self, Question, Set};

use crate::Bench;

/// LoCoMo's first conversations and XQuAD's first articles are for tuning.
const TUNING_CONVERSATIONS: usize = 3;
pub const TUNING_ARTICLES: usize = 16;

type Metric = fn(&Question, &[String]) -> f64;

fn ndcg(question: &Question, found: &[String]) -> f64 {
    let gain = |rank: usize| 1.0 / (rank as f64 + 2.0).log2();
    let gained: f64 =
        (0..found.len()).filter(|&rank| question.evidence.contains(&found[rank])).map(gain).sum();
    gained / (0..question.evidence.len().min(10)).map(gain).sum::<f64>()
}

fn share_found(question: &Question, found: &[String]) -> f64 {
    question.evidence.iter().filter(|it| found.contains(it)).count() as f64
        / question.evidence.len() as f64
}

/// The refs of the hits.
pub fn ask(store: &Lazaretto, question: &Question, mode: Mode, raw: bool) -> Result<Vec<String>> {
    refs(store, question, Recall { mode, raw, ..Recall::new(&question.text) })
}

fn refs(store: &Lazaretto, question: &Question, request: Recall) -> Result<Vec<String>> {
    let caller = Caller { tenant: question.tenant.clone(), ..Caller::default() };
    let hits = store.recall(&caller, request)?.hits;
    Ok(hits.into_iter().map(|hit| hit.reference.unwrap_or_default()).collect())
}

fn measure(
    name: &str,
    target: &str,
    store: &Lazaretto,
    questions: &[Question],
    metric: Metric,
) -> Result<()> {
    let scores = |mode, raw| {
        questions
            .iter()
            .map(|it| Ok(metric(it, &ask(store, it, mode, raw)?)))
            .collect::<Result<Vec<_>>>()
    };
    let (raw, governed) = (scores(Mode::Hybrid, true)?, scores(Mode::Hybrid, false)?);
    let (lost, margin) = mean(
        &raw.iter()
            .zip(&governed)
            .map(|(raw, governed)| 100.0 * (raw - governed))
            .collect::<Vec<_>>(),
    );
    let shown = |scores: &[f64]| format!("{:.3}", mean(scores).0);
    let legs = [shown(&scores(Mode::Text, true)?), shown(&scores(Mode::Vector, true)?)];
    let governed = format!("**{}** ± {:.3}", shown(&governed), mean(&governed).1);
    row(&[
        &name,
        &questions.len(),
        &legs[0],
        &legs[1],
        &shown(&raw),
        &governed,
        &format!("{lost:.1} ± {margin:.1}"),
        &target,
    ]);
    Ok(())
}

pub fn is_for_tuning(question: &Question) -> bool {
    match &question.tenant {
        Some(tenant) => {
            (0..TUNING_CONVERSATIONS).any(|number| *tenant == format!("conversation-{number}"))
        }
        None => sets::article(&question.evidence[0]) < TUNING_ARTICLES,
    }
}

/// With the gates on, and the optional reranker.
pub fn report_reranked(bench: &Bench) -> Result<()> {
    table("Reranking", &["set", "questions", "reranked", "ms a recall"]);
    let scifact = sets::scifact(&bench.data, if bench.tuning { "train" } else { "test" })?;
    let locomo = sets::locomo(&bench.data)?;
    for (name, set, metric) in
        [("locomo", locomo, share_found as Metric), ("scifact", scifact, ndcg)]
    {
        let (store, started) = (bench.store(name, "default", &set.lines)?, Instant::now());
        let is_held_out = |it: &Question| it.tenant.is_some() && !is_for_tuning(it);
        let mut scores = Vec::new();
        for it in set.questions.iter().filter(|it| !(bench.tuning && is_held_out(it))) {
            let found = refs(&store, it, Recall { rerank: true, ..Recall::new(&it.text) })?;
            scores.push((metric(it, &found), is_held_out(it)));
        }
        let each = format!("{:.0}", started.elapsed().as_secs_f64() * 1e3 / scores.len() as f64);
        for (part, held_out_only) in [("", false), (", not tuned on", true)] {
            let scores: Vec<_> =
                scores.iter().filter(|it| it.1 || !held_out_only).map(|it| it.0).collect();
            if !scores.is_empty() {
                let (score, margin) = mean(&scores);
                row(&[
                    &format!("{name}{part}"),
                    &scores.len(),
                    &format!("{score:.3} ± {margin:.3}"),
                    &each,
                ]);
            }
        }
    }
    Ok(())
}

pub fn report(bench: &Bench) -> Result<()> {
    table(
        "Recall quality",
        &[
            "set",
            "questions",
            "text",
            "vector",
            "hybrid, gates off",
            "gates on",
            "points lost",
            "target",
        ],
    );
    let part = |set: &Set, tuning: bool| -> Vec<_> {
        set.questions.iter().filter(|it| is_for_tuning(it) == tuning).cloned().collect()
    };
    let whole = |set: &Set| if bench.tuning { part(set, true) } else { set.questions.clone() };

    let scifact = sets::scifact(&bench.data, if bench.tuning { "train" } else { "test" })?;
    measure(
        "SciFact, nDCG@10",
        "0.73",
        &bench.store("scifact", "default", &scifact.lines)?,
        &scifact.questions,
        ndcg,
    )?;
    let locomo = sets::locomo(&bench.data)?;
    let store = bench.store("locomo", "default", &locomo.lines)?;
    measure("LoCoMo, evidence in the top 10", "0.75", &store, &whole(&locomo), share_found)?;
    if !bench.tuning {
        measure(
            "LoCoMo, the 7 conversations not tuned on",
            "0.75",
            &store,
            &part(&locomo, false),
            share_found,
        )?;
    }
    let [chinese, english] =
        ["zh", "en"].map(|it| sets::squad(&bench.data.join(format!("xquad/xquad.{it}.json"))));
    let (chinese, english) = (chinese?, english?);
    measure(
        "XQuAD Chinese, nDCG@10",
        "text alone",
        &bench.store("xquad-zh", "default", &chinese.lines)?,
        &whole(&chinese),
        ndcg,
    )?;
    let store = bench.store("xquad-en-multilingual", "multilingual", &english.lines)?;
    measure(
        "XQuAD, Chinese question, English text, `multilingual`",
        "0.82",
        &store,
        &whole(&chinese),
        ndcg,
    )
}
