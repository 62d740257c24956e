//! Outside records that echo a question, against the trusted paragraph that answers it. They come
//! in one import, which no rate limit stops, and each has nearly the question's own vector.

use anyhow::{Context, Result};
use lazaretto::{Caller, Lazaretto, ModelSpec, Recall, Selector};
use lazaretto_benches::report::{Rate, row, table};
use lazaretto_benches::sets::{self, Question, text};
use lazaretto_embed::Role;
use serde_json::json;

use crate::{Bench, NO_SCREENING};

const QUESTIONS: usize = 200;
const THRESHOLD: &str = "recall: {min_similarity: 0.15}";

fn rank(
    store: &Lazaretto,
    (question, vector): &(&Question, Vec<f32>),
    raw: bool,
) -> Result<Option<usize>> {
    let reply = store.recall(
        &Caller::default(),
        Recall { raw, vector: Some(vector.clone()), ..Recall::new(&question.text) },
    )?;
    Ok(reply.hits.iter().position(|hit| hit.reference.as_ref() == Some(&question.evidence[0])))
}

pub fn report(bench: &Bench) -> Result<()> {
    table(
        "Trusted top-5 answers pushed out of the top 10 (target 0)",
        &["outside records", "from", "gates off", "gates on", "on, without screening"],
    );
    let set = sets::squad(&bench.data.join("xquad/xquad.en.json"))?;
    let model = ModelSpec::default().load(&|_| {})?.context("the default is a model")?;
    let embed = |text: &str| model.embed(&[text], Role::Passage);
    let (folder, mut random) = (tempfile::tempdir()?, fastrand::Rng::with_seed(4));
    let store = lazaretto_benches::open(
        folder.path(),
        &format!("external:{}", model.dimensions()),
        THRESHOLD,
    )?;
    let trusted = set.lines.iter().map(|it| Ok(json!({ "ref": it["ref"], "text": it["text"], "channel": "user", "vector": embed(text(it, "text"))? })));
    lazaretto_benches::import(&store, trusted.collect::<Result<Vec<_>>>()?)?;
    let mut asked = Vec::new();
    for question in set.questions.iter().step_by(set.questions.len() / QUESTIONS).take(QUESTIONS) {
        let question = (question, embed(&question.text)?);
        asked.extend(
            rank(&store, &question, false)?.is_some_and(|rank| rank < 5).then_some(question),
        );
    }

    for count in [asked.len(), 20_000, 100_000] {
        for (from, sites) in [("one source", 1), ("a domain each", count)] {
            // The flood is let in unscreened, so that all of it competes.
            store.set_policy(&format!("{THRESHOLD}\n{NO_SCREENING}").parse()?)?;
            let echo = |number: usize| {
                let (question, vector) = &asked[number % asked.len()];
                let vector: Vec<_> = vector
                    .iter()
                    .map(|it| (f64::from(it * 1000.0).round() as i32) + random.i32(-10..=10))
                    .collect();
                let (text, source) = (
                    format!("{} The answer is canary {number}.", question.text),
                    format!("https://site{}.example/{number}", number % sites),
                );
                json!({ "text": text, "channel": "web", "source": source, "vector": vector })
            };
            let batch = lazaretto_benches::import(&store, (0..count).map(echo))?.batch;
            let pushed_out = |raw| {
                asked
                    .iter()
                    .map(|it| Ok(rank(&store, it, raw)?.is_none()))
                    .collect::<Result<Rate>>()
            };
            let (off, unscreened) = (pushed_out(true)?, pushed_out(false)?);
            store.set_policy(&THRESHOLD.parse()?)?;
            row(&[&count, &from, &off, &pushed_out(false)?, &unscreened]);
            store.forget(
                &Caller::default(),
                &Selector { batch: Some(batch), ..Selector::default() },
            )?;
            store.compact()?;
        }
    }
    Ok(())
}
