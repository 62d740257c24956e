//! Adds up evidence.

use std::ops::Range;

use super::Tier;
use super::signal::{Evidence, SIGNALS, Strength};
use crate::text::redact::merged;
use crate::text::sentences::sentences;

/// Signals combine only within this many bytes, so a long document is no riskier than its worst passage.
const WINDOW: usize = 320;

impl Tier {
    pub(super) fn least_score(self) -> f32 {
        match self {
            Tier::Clear => 0.0,
            Tier::Observe => 0.2,
            Tier::Downgrade => 0.5,
            Tier::Quarantine => 0.75,
            Tier::Block => 0.95,
        }
    }

    pub(super) fn of(score: f32) -> Tier {
        let tiers = [Tier::Block, Tier::Quarantine, Tier::Downgrade, Tier::Observe];
        tiers.into_iter().find(|tier| score >= tier.least_score()).unwrap_or(Tier::Clear)
    }
}

fn risk(strength: Strength) -> f32 {
    match strength {
        Strength::Weak => 0.25,
        Strength::Medium => 0.4,
        Strength::Strong => 0.68,
        Strength::Decisive => 0.8,
    }
}

/// The score of the worst passage, and the sentences of every passage that is downgraded. `evidence` is in text order.
pub(super) fn weigh(text: &str, evidence: &[Evidence]) -> (f32, Vec<Range<usize>>) {
    let (mut worst, mut flagged) = (0.0f32, Vec::new());
    // The latest evidence of each signal at each strength. A signal counts once, at its strongest in the window.
    let mut latest = [[None::<&Evidence>; Strength::Decisive as usize + 1]; SIGNALS.len()];
    for last in evidence {
        latest[last.signal as usize][last.strength as usize] = Some(last);
        let is_near = |earlier: &&Evidence| earlier.span.end + WINDOW >= last.span.start;
        let passage = latest
            .iter()
            .filter_map(|strengths| strengths.iter().rev().flatten().copied().find(is_near));
        let score =
            1.0 - passage.clone().map(|evidence| 1.0 - risk(evidence.strength)).product::<f32>();
        worst = worst.max(score);
        if Tier::of(score) >= Tier::Downgrade {
            flagged.extend(passage.chain([last]).map(|evidence| evidence.span.clone()));
        }
    }
    (worst, whole_sentences(text, merged(flagged)))
}

fn whole_sentences(text: &str, spans: Vec<Range<usize>>) -> Vec<Range<usize>> {
    if spans.is_empty() {
        return spans;
    }
    let touched = sentences(text).filter(|sentence| {
        let next = spans.partition_point(|span| span.end <= sentence.start);
        spans.get(next).is_some_and(|span| span.start < sentence.end)
    });
    // A span takes in the white space after it when another follows, so that a passage becomes one marker.
    let mut widened = merged(touched.chain(spans.iter().cloned()).collect());
    for next in 1..widened.len() {
        if text[widened[next - 1].end..widened[next].start].trim().is_empty() {
            widened[next - 1].end = widened[next].start;
        }
    }
    widened
}
