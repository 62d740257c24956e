//! Which pairs an entailment model may be believed on.

use std::collections::BTreeSet;

use super::Statement;
use crate::text::fold;

/// In a longer text than this, a small model overlooks one changed word or two swapped ones.
const SHORT_WORDS: usize = 12;
const NEAR_COPY: f32 = 0.7;

/// Whether a model's "entails" may settle a pair that the rules left unknown. It is for rewordings:
/// not for changed specifics, long near copies, or a script that it cannot read.
pub fn model_may_settle(claim: (&str, &Statement), premise: (&str, &Statement)) -> bool {
    let [ours, theirs] = [claim.0, premise.0].map(fold);
    let [ours, theirs] = [&ours, &theirs].map(|text| {
        text.split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()
    });
    let known: BTreeSet<_> = theirs.iter().collect();
    let copied = ours.iter().filter(|word| known.contains(word)).count();
    let readable = ours.iter().filter(|word| word.is_ascii()).count() * 2 > ours.len();
    let near_copy = copied as f32 >= NEAR_COPY * ours.len() as f32;
    let reordered = copied == ours.len() && ours.len() == theirs.len();
    let easily_misjudged = reordered || (near_copy && ours.len() > SHORT_WORDS);
    readable && !easily_misjudged && !claim.1.differs_in_specifics(premise.1)
}
