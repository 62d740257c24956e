//! The nodes that a walk has scored and not yet expanded, nearest band first.

use super::band::{BANDS, band_of};
use super::rank::Rank;

const NONE: u32 = u32::MAX;

pub(super) struct Frontier {
    /// Each node, and the place of the one that came before it in its band.
    nodes: Vec<(Rank, u32)>,
    /// The place of each band's latest node. Stale, unless the band is in `filled`.
    latest: Box<[u32; BANDS]>,
    filled: [u64; BANDS / 64],
    /// Which words of `filled` are not zero.
    filled_words: u64,
}

impl Default for Frontier {
    fn default() -> Self {
        Self { nodes: Vec::new(), latest: Box::new([NONE; _]), filled: [0; _], filled_words: 0 }
    }
}

impl Frontier {
    pub(super) fn clear(&mut self) {
        self.nodes.clear();
        (self.filled, self.filled_words) = ([0; _], 0);
    }

    #[inline]
    pub(super) fn push(&mut self, node: Rank, band: usize) {
        let (word, bit) = (&mut self.filled[band / 64], 1 << (band % 64));
        let before = std::mem::replace(&mut self.latest[band], self.nodes.len() as u32);
        self.nodes.push((node, std::hint::select_unpredictable(*word & bit == 0, NONE, before)));
        *word |= bit;
        self.filled_words |= 1 << (band / 64);
    }

    #[inline]
    fn first_band(&self) -> Option<usize> {
        let word = self.filled_words.trailing_zeros() as usize;
        Some(word * 64 + self.filled.get(word)?.trailing_zeros() as usize)
    }

    pub(super) fn nearest(&self) -> Option<Rank> {
        Some(self.nodes[self.latest[self.first_band()?] as usize].0)
    }

    /// Takes the nearest node, unless its band lies beyond that of `least`.
    #[inline]
    pub(super) fn pop(&mut self, least: f32) -> Option<Rank> {
        let band = self.first_band().filter(|&band| band <= band_of(least))?;
        let (node, before) = self.nodes[self.latest[band] as usize];
        self.latest[band] = before;
        self.filled[band / 64] &= !(u64::from(before == NONE) << (band % 64));
        self.filled_words &= !(u64::from(self.filled[band / 64] == 0) << (band / 64));
        Some(node)
    }
}
