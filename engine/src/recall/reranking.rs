//! A cross-encoder's second look at the best candidates.

use super::ranking::{Candidate, Ranker};
use crate::model::Result;

/// A logit for each passage, as an answer to a query.
pub(crate) type Rerank<'a> = &'a dyn Fn(&str, &[String]) -> Result<Vec<f32>>;

/// Rows that each leg finds for the reranker to choose from.
pub(super) const DEPTH: usize = 25;
/// How many it reads. Reading more found no more evidence.
const READ: usize = 30;
const WEIGHT: f32 = 0.04;
/// About the logit of an unrelated passage, so that being read lowers no score.
const UNRELATED: f32 = -12.0;
/// The most of a turn that is read before its reply.
const CONTEXT_BYTES: usize = 600;

impl Ranker<'_> {
    /// `candidates` are best first.
    pub(super) fn rerank(
        &self,
        rerank: Rerank,
        query: &str,
        candidates: &mut [Candidate],
    ) -> Result<()> {
        let best = candidates.iter().take(READ);
        let passages = best.map(|it| self.passage(it)).collect::<Result<Vec<_>>>()?;
        for (candidate, logit) in candidates.iter_mut().zip(rerank(query, &passages)?) {
            candidate.from_reranker = WEIGHT * (logit - UNRELATED).max(0.0);
        }
        Ok(())
    }

    /// A turn often makes sense only after the one before, and a chunk under its heading.
    fn passage(&self, candidate: &Candidate) -> Result<String> {
        let record = self.search.place(&candidate.found).load()?.record;
        let heading = record.location.and_then(|mut it| it.headings.pop());
        let earlier = match self.search.neighbour(&candidate.found, false)? {
            Some(turn) if turn.cell.is_turn() && candidate.may_lend_to(&turn) => {
                Some(self.search.place(&turn).load()?.record.text)
            }
            _ => None,
        };
        let context = heading.or(earlier).unwrap_or_default();
        let start = context.ceil_char_boundary(context.len().saturating_sub(CONTEXT_BYTES));
        Ok(format!("{} {}", &context[start..], record.text))
    }
}
