//! How far a walk goes.
//!
//! A fixed beam wastes work on easy queries and cuts hard ones short. A walk instead expands every
//! node inside a *horizon*, which lies a fixed ratio beyond the distance of the best few visible nodes.

use super::band::{BANDS, far_edge};

/// When a walk stops. Distances are one minus the rough cosine.
#[derive(Clone, Copy, Default)]
pub(super) struct Reach {
    /// The horizon is measured from the visible node of this rank, counted from 1.
    pub(super) anchor: usize,
    /// How far the horizon lies beyond the anchor, as a fraction of the anchor's distance.
    pub(super) slack: f32,
    /// The least gap between anchor and horizon, below which rough cosines prove nothing.
    pub(super) noise: f32,
    /// The horizon takes in at least this many visible nodes. No less than `anchor`.
    pub(super) beam: usize,
    /// The walk gives up once it has met this many nodes.
    pub(super) budget: usize,
}

#[derive(Default)]
pub(super) struct Horizon {
    reach: Reach,
    /// The visible nodes of each band.
    counts: Vec<u32>,
    /// For the anchor and for the end of the beam.
    marks: [Mark; 2],
    /// The anchor's cosine, and the least one worth expanding. They only rise.
    pub(super) anchor: f32,
    pub(super) least: f32,
}

/// Follows the band that holds the visible node of some rank.
#[derive(Clone, Copy, Default)]
struct Mark {
    band: usize,
    /// The visible nodes in that band and all nearer ones.
    within: usize,
}

impl Mark {
    fn advance(&mut self, counts: &[u32], rank: usize) -> f32 {
        if self.within < rank {
            return f32::NEG_INFINITY;
        }
        while let nearer = self.within - counts[self.band] as usize
            && nearer >= rank
        {
            (self.band, self.within) = (self.band - 1, nearer);
        }
        far_edge(self.band)
    }
}

impl Horizon {
    pub(super) fn reset(&mut self, reach: Reach) {
        self.counts.clear();
        self.counts.resize(BANDS, 0);
        (self.reach, self.marks) = (reach, [Mark { band: BANDS - 1, within: 0 }; 2]);
        (self.anchor, self.least) = (f32::NEG_INFINITY, f32::NEG_INFINITY);
    }

    /// Notes one more visible node.
    #[inline]
    pub(super) fn count(&mut self, band: usize) {
        self.counts[band] += 1;
        self.marks.iter_mut().for_each(|mark| mark.within += usize::from(band <= mark.band));
    }

    /// Moves in, as far as the nodes counted so far allow.
    pub(super) fn tighten(&mut self) {
        let Reach { anchor, slack, noise, beam, .. } = self.reach;
        self.anchor = self.marks[0].advance(&self.counts, anchor);
        let beam_end = self.marks[1].advance(&self.counts, beam);
        self.least = beam_end.min(self.anchor - noise.max(slack * (1.0 - self.anchor)));
    }
}
