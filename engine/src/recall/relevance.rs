//! Whether a row bears on a query at all, and whether it is evidence enough to answer from.

use lazaretto_index::text::idf;

use super::ranking::{Candidate, Ranker, tune};
use crate::model::Result;

/// As if the store had this many more rows, so that a nearly empty one weighs words evenly.
const UNSEEN_ROWS: u64 = 50;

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

    /// The share of the query's IDF weight that a row holds, and that weight itself.
    fn coverage(&self, candidate: &Candidate) -> Result<(f32, f32)> {
        let (rows, holding) = self.search.frequencies(candidate.class);
        let weight =
            |term: usize| self.terms[term].weight * idf(holding[term].max(1), rows + UNSEEN_ROWS);
        let mut covered = 0.0;
        self.search.matches(&[candidate.found], |_, term| covered += weight(term))?;
        let total: f32 = (0..self.terms.len()).map(weight).sum();
        Ok((covered / total.max(f32::MIN_POSITIVE), covered / idf(1, rows + UNSEEN_ROWS)))
    }

    /// The more rows there are, the better the best of them matches by chance, so the bar rises.
    pub(super) fn is_evidence(
        &self,
        candidate: &Candidate,
        similarity: Similarity,
        visible_rows: u32,
    ) -> Result<bool> {
        let size = (visible_rows.max(1) as f32).log10().min(3.0);
        let meaning = self.meaning(candidate, similarity);
        if std::env::var_os("T_DUMP").is_some() {
            let (c, m) = self.coverage(candidate)?;
            eprintln!("F {} {c} {m} {visible_rows} {}", meaning.unwrap_or(-9.0), self.terms.len());
            return Ok(false);
        }
        if candidate.named || meaning.is_some_and(|it| it >= 0.6) {
            return Ok(true);
        }
        let (share, rare_words) = self.coverage(candidate)?;
        Ok(match meaning {
            Some(meaning) if self.terms.is_empty() => meaning >= 0.2 + 0.05 * size,
            Some(meaning) => {
                meaning + 0.5 * share + 0.05 * rare_words >= 0.25 + tune("BAR", 0.12) * size
            }
            None => share + 0.1 * rare_words >= 0.2 + 0.08 * size,
        })
    }
}
