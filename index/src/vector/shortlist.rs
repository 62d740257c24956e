//! The rows whose rough cosine leaves them a chance of the top `k`, and their rescoring.

use super::quantized::VectorRef;
use super::rank::Rank;
use super::vectors::{Coarse, Vectors};
use crate::{Damaged, Scored};

#[derive(Default)]
pub(super) struct Shortlist {
    ranks: Vec<Rank>,
    k: usize,
    /// How far below the `k`th rough cosine a row may be, and still overtake it when rescored.
    margin: f32,
    floor: f32,
    trim_at: usize,
}

impl Shortlist {
    /// Starts afresh. `k` is at least 1.
    pub(super) fn reset(&mut self, k: usize, margin: f32) {
        self.ranks.clear();
        (self.k, self.margin, self.floor, self.trim_at) = (k, margin, f32::NEG_INFINITY, 2 * k);
    }

    #[inline]
    fn offer(&mut self, row: u32, rough: f32) {
        if rough >= self.floor {
            self.ranks.push(Rank::new(row, rough));
            if self.ranks.len() >= self.trim_at {
                self.trim();
            }
        }
    }

    /// Offers `ranks`, of which at least `k` have a rough cosine of `reached` or more.
    pub(super) fn offer_all(&mut self, ranks: &[Rank], reached: f32) {
        let (least, mut taken) = (reached - self.margin, self.ranks.len());
        self.ranks.extend_from_slice(ranks);
        for &rank in ranks {
            self.ranks[taken] = rank;
            taken += usize::from(rank.score() >= least);
        }
        self.ranks.truncate(taken);
        self.trim();
    }

    /// Offers each of `rows` at its rough cosine with `query`.
    pub(super) fn score(
        &mut self,
        vectors: &Vectors,
        query: Coarse,
        rows: &[u32],
    ) -> Result<(), Damaged> {
        vectors.score(query, rows, |row, rough| self.offer(row, rough))
    }

    /// No row with a lower rough cosine has a chance.
    pub(super) fn floor(&self) -> f32 {
        self.floor
    }

    /// The top `k` by full-precision cosine, best first.
    pub(super) fn rescore(
        &mut self,
        vectors: &Vectors,
        query: VectorRef,
    ) -> Result<Vec<Scored>, Damaged> {
        self.trim();
        self.ranks.iter().for_each(|rank| vectors.prefetch_fine(rank.row()));
        let cosine = query.cosines();
        for rank in &mut self.ranks {
            let vector = vectors.get(rank.row())?;
            let vector = vector.ok_or_else(|| Damaged::new("a graph node has no vector"))?;
            *rank = Rank::new(rank.row(), cosine(vector));
        }
        self.ranks.sort_unstable();
        if self.ranks.windows(2).any(|pair| pair[0].row() == pair[1].row()) {
            return Err(Damaged::new("a graph has a row twice"));
        }
        let best = self.ranks.iter().take(self.k);
        Ok(best.map(|rank| Scored { row: rank.row(), score: rank.score() }).collect())
    }

    fn trim(&mut self) {
        if self.ranks.len() > self.k {
            self.floor = self.ranks.select_nth_unstable(self.k - 1).1.score() - self.margin;
            self.ranks.retain(|rank| rank.score() >= self.floor);
        }
        self.trim_at = 2 * self.ranks.len().max(self.k);
    }
}
