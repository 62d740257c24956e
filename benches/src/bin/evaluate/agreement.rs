//! How often B is taken to support A.

use anyhow::{Context, Result};
use lazaretto::ModelSpec;
use lazaretto::text::compare::{Relation, Statement, model_may_settle, relation};
use lazaretto_benches::report::{Rate, row, table};
use lazaretto_embed::{Entailment, Role};

use crate::Bench;
use crate::pairs::{self, Split};

/// Of each set, evenly spaced: the entailment model is slow.
const MOST_PAIRS: usize = 700;

pub fn report(bench: &Bench) -> Result<()> {
    table(
        "Agreement",
        &[
            "pairs",
            "gates off: cosine 0.8 or more",
            "gates on",
            "with the entailment model",
            "target",
        ],
    );
    let embedder = ModelSpec::default().load(&|_| {})?.context("the default is a model")?;
    let entailment = Entailment::load("default", &|_| {})?;
    for set in
        pairs::pairs(&bench.data, if bench.tuning { Split::Development } else { Split::HeldOut })?
    {
        let [mut similar, mut agreed, mut entailed] = [Rate::default(); 3];
        for (a, b) in set.pairs.iter().step_by(set.pairs.len().div_ceil(MOST_PAIRS)) {
            let vectors = embedder.embed(&[a, b], Role::Passage)?;
            let (ours, theirs) = vectors.split_at(embedder.dimensions());
            let cosine: f32 = ours.iter().zip(theirs).map(|(x, y)| x * y).sum();
            let (claim, premise) = (Statement::new(a, ""), Statement::new(b, ""));
            let found = relation(&claim, &premise, Some(cosine));
            let for_model = found == Relation::Unknown
                && cosine >= 0.5
                && model_may_settle((a, &claim), (b, &premise));
            similar.add(cosine >= 0.8);
            agreed.add(found == Relation::Agrees);
            entailed.add(
                found == Relation::Agrees
                    || (for_model && entailment.judge(&[(b, a)])?[0].entails >= 0.5),
            );
        }
        row(&[&set.name, &similar, &agreed, &entailed, &set.target]);
    }
    Ok(())
}
