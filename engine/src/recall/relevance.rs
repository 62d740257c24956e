//! Whether a row bears on a query at all, and whether it is evidence enough to answer from.

use lazaretto_index::text::is_mostly_unspaced;

use super::ranking::{Candidate, Ranker};
use crate::model::Result;

/// What counts as evidence, in a store of one row and of a hundred or more. Set so that about one
/// answerable question in a hundred is lost.
const BOTH_LEGS: [f32; 2] = [0.28, 0.5];
const MEANING: [f32; 2] = [0.22, 0.3];
const WORDS: [f32; 2] = [0.25, 0.34];
/// Characters and pairs match by chance more often than words do.
const UNSPACED_WORDS: [f32; 2] = [0.3, 0.42];
/// A row with this share of the query's words is evidence, whatever the model makes of it.
const EVERY_WORD: f32 = 0.95;

/// What a model's cosines mean.
#[derive(Clone, Copy)]
pub(crate) struct Similarity {
    /// Texts below this have nothing in common. `None` for a model that has not been measured.
    pub(crate) unrelated: Option<f32>,
}

impl Similarity {
    /// A cosine on the default model's scale.
    fn calibrated(self, cosine: f32) -> f32 {
        match self.unrelated {
            Some(unrelated) => {
                1.0 - (1.0 - cosine) * (1.0 - Self::DEFAULT_UNRELATED) / (1.0 - unrelated).max(0.01)
            }
            // Nothing can be ruled out but what points elsewhere.
            None => {
                if cosine > 0.05 {
                    1.0
                } else {
                    0.0
                }
            }
        }
    }

    pub(crate) const DEFAULT_UNRELATED: f32 = 0.15;
    pub(crate) const MULTILINGUAL_UNRELATED: f32 = 0.2;
}

impl Ranker<'_> {
    fn meaning(&self, candidate: &Candidate, similarity: Similarity) -> Option<f32> {
        candidate.found.cosine.filter(|_| self.legibility > 0.5).map(|it| similarity.calibrated(it))
    }

    pub(super) fn bears_on(&self, candidate: &Candidate, similarity: Similarity) -> bool {
        candidate.named
            || candidate.found.bm25.is_some_and(|bm25| bm25 > 0.0)
            || candidate.from_neighbours > 0.0
            || self
                .meaning(candidate, similarity)
                .is_some_and(|it| it >= Similarity::DEFAULT_UNRELATED)
    }

    /// The share of the query's IDF weight that a row holds, and that weight in rare words.
    fn coverage(&self, candidate: &Candidate) -> Result<(f32, f32)> {
        let (mut weights, mut covered) = (self.search.coverage_weights(candidate.class), 0.0);
        // A memory from the day asked about need not spell out the date.
        for (term, weight) in self.terms.iter().zip(&mut weights) {
            if candidate.from_date > 0.0 && !self.undated_terms.contains(term) {
                *weight = 0.0;
            }
        }
        self.search.matches(&[candidate.found], |_, term| covered += weights[term])?;
        let total: f32 = weights.iter().sum();
        Ok((
            covered / total.max(f32::MIN_POSITIVE),
            covered / self.search.rarity(candidate.class, 1),
        ))
    }

    /// Whether a row's words could match the query's at all.
    fn shares_script(&self, candidate: &Candidate) -> Result<bool> {
        let text = self.search.place(&candidate.found).load()?.record.text;
        Ok(!self.terms.is_empty() && is_mostly_unspaced(&text) == self.is_unspaced())
    }

    fn is_unspaced(&self) -> bool {
        self.terms.iter().filter(|term| is_mostly_unspaced(&term.text)).count() * 2
            > self.terms.len()
    }

    pub(super) fn is_evidence(
        &self,
        candidate: &Candidate,
        similarity: Similarity,
        visible_rows: u32,
    ) -> Result<bool> {
        // The more rows there are, the better the best of them matches by chance.
        let crowding = ((visible_rows.max(1) as f32).log10() / 2.0).min(1.0);
        let bar = |[alone, crowded]: [f32; 2]| alone + (crowded - alone) * crowding;
        let meaning = self.meaning(candidate, similarity);
        if candidate.named || meaning.is_some_and(|it| it >= bar(BOTH_LEGS)) {
            return Ok(true);
        }
        let (share, rare_words) = self.coverage(candidate)?;
        let Some(meaning) = meaning else {
            return Ok(share + 0.22 * rare_words.ln_1p()
                >= bar(if self.is_unspaced() { UNSPACED_WORDS } else { WORDS }));
        };
        Ok(meaning + 0.3 * share + 0.09 * rare_words.ln_1p() >= bar(BOTH_LEGS)
            || share >= EVERY_WORD
            || (meaning >= bar(MEANING) && !self.shares_script(candidate)?))
    }
}
