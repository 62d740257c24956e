//! The best-first walk over a graph, for searching and for building. Masked nodes are walked
//! through, but never move the horizon.

use std::cell::RefCell;

use smallvec::SmallVec;

use super::band::band_of;
use super::frontier::Frontier;
use super::graph::Graph;
use super::horizon::{Horizon, Reach};
use super::rank::Rank;
use super::sketch::{Bar, Sieve};
use super::vectors::{Coarse, Vectors};
use super::visited::Visited;
use crate::Damaged;

/// How many standard deviations a node's sketch may put it beyond the horizon, or else beyond the
/// anchor, and still have it scored. To miss a node near the horizon costs little.
const PAST_HORIZON: f32 = 0.5;
const PAST_ANCHOR: f32 = 2.5;
/// A round expands one node at first, while the best keeps changing, and more as the walk goes on.
const MET_PER_EXPANDED: usize = 128;
const MOST_EXPANDED: usize = 6;

/// What a walk found.
pub(super) struct Found<'a> {
    /// Visible rows in no order, among them all that were scored inside the final horizon.
    pub(super) ranks: &'a mut Vec<Rank>,
    /// False if the budget ran out first.
    pub(super) complete: bool,
    /// The cosine at the final horizon.
    pub(super) horizon: f32,
}

#[derive(Default)]
struct Scratch {
    visited: Visited,
    frontier: Frontier,
    horizon: Horizon,
    found: Vec<Rank>,
    /// Nodes whose sketches are being prefetched, and those whose codes are.
    to_sift: Vec<u32>,
    to_score: Vec<u32>,
}

thread_local!(static SCRATCH: RefCell<Scratch> = RefCell::default());

/// Walks towards `query` and hands what it found to `finish`, which must not walk.
pub(super) fn walk<T>(
    vectors: &Vectors,
    graph: &Graph,
    query: Coarse,
    sieve: Option<&Sieve>,
    reach: Reach,
    visible: impl Fn(u32) -> bool,
    finish: impl FnOnce(Found) -> T,
) -> Result<T, Damaged> {
    SCRATCH.with_borrow_mut(|scratch| {
        scratch.visited.reset(graph.rows());
        scratch.frontier.clear();
        scratch.horizon.reset(reach);
        scratch.found.clear();
        scratch.to_sift.clear();
        scratch.to_score.clear();
        let mut walk = Walk { vectors, graph, query, sieve, visible, scratch, met: 0 };
        walk.descend()?;
        let complete = walk.explore(reach.budget)?;
        Ok(finish(Found { ranks: &mut scratch.found, complete, horizon: scratch.horizon.least }))
    })
}

struct Walk<'a, V> {
    vectors: &'a Vectors<'a>,
    graph: &'a Graph<'a>,
    query: Coarse<'a>,
    sieve: Option<&'a Sieve<'a>>,
    visible: V,
    scratch: &'a mut Scratch,
    met: usize,
}

impl<V: Fn(u32) -> bool> Walk<'_, V> {
    /// Goes greedily down the routing layers. Every node scored on the way seeds the frontier.
    fn descend(&mut self) -> Result<(), Damaged> {
        self.visit(self.graph.checked_links(self.graph.entry().as_slice())?)?;
        for layer in 0..self.graph.routing_layers() {
            let mut expanded = None;
            while let Some(nearest) = self.scratch.frontier.nearest()
                && expanded.replace(nearest) != Some(nearest)
            {
                self.visit(self.graph.routing_links(layer, nearest.row())?)?;
            }
        }
        Ok(())
    }

    fn visit(&mut self, links: &[u32]) -> Result<(), Damaged> {
        self.meet(links);
        self.sift()?;
        self.score()
    }

    /// Expands the base layer in rounds. Each step of a round uses what was prefetched a step or
    /// two before, and takes up several nodes, since every short loop ends in a mispredicted branch.
    fn explore(&mut self, budget: usize) -> Result<bool, Damaged> {
        while self.met < budget {
            self.score()?;
            let Scratch { frontier, horizon, to_sift, .. } = self.scratch;
            let mut nodes = SmallVec::<[Rank; MOST_EXPANDED]>::new();
            while nodes.len() < (1 + self.met / MET_PER_EXPANDED).min(MOST_EXPANDED)
                && let Some(node) = frontier.pop(horizon.least)
            {
                self.graph.prefetch_links(node.row());
                nodes.push(node);
            }
            if nodes.is_empty() && to_sift.is_empty() {
                return Ok(true);
            }
            self.sift()?;
            for &node in &nodes {
                let (links, has_twins) = self.graph.links(node.row())?;
                self.meet(links);
                if has_twins {
                    self.admit_twins(node)?;
                }
            }
        }
        Ok(false)
    }

    /// Takes up the links that are new.
    #[inline]
    fn meet(&mut self, links: &[u32]) {
        let Scratch { visited, horizon, to_sift, to_score, .. } = self.scratch;
        // Until there is a horizon, every node would pass the sieve.
        let sieve = self.sieve.filter(|_| horizon.least > f32::NEG_INFINITY);
        let new = visited.add_new(links, if sieve.is_some() { to_sift } else { to_score });
        self.met += new.len();
        match sieve {
            Some(sieve) => sieve.prefetch(new),
            None => self.vectors.prefetch_coarse(new),
        }
    }

    /// Passes on the nodes that their sketches do not rule out. None may be waiting to be scored.
    #[inline]
    fn sift(&mut self) -> Result<(), Damaged> {
        let Scratch { horizon, to_sift, to_score, .. } = self.scratch;
        let Some(sieve) = self.sieve.filter(|_| !to_sift.is_empty()) else { return Ok(()) };
        let bars = [
            Bar { cosine: horizon.least, deviations: PAST_HORIZON },
            Bar { cosine: horizon.anchor, deviations: PAST_ANCHOR },
        ];
        sieve.sift(to_sift, bars, self.vectors, to_score)?;
        to_sift.clear();
        Ok(())
    }

    #[inline]
    fn score(&mut self) -> Result<(), Damaged> {
        let Scratch { frontier, horizon, found, to_score, .. } = self.scratch;
        // A node beyond the horizon is never expanded, and to test for that costs more than to keep it.
        self.vectors.score(self.query, to_score, |row, cosine| {
            let (node, band) = (Rank::new(row, cosine), band_of(cosine));
            frontier.push(node, band);
            if (self.visible)(row) {
                found.push(node);
                horizon.count(band);
            }
        })?;
        to_score.clear();
        horizon.tighten();
        Ok(())
    }

    /// A node and its twins move the horizon once, so that no number of copies cuts a walk short.
    #[cold]
    fn admit_twins(&mut self, node: Rank) -> Result<(), Damaged> {
        let before = self.scratch.found.len();
        let twins = self.graph.twins(node.row())?.iter().filter(|twin| (self.visible)(twin.row));
        self.scratch.found.extend(twins.map(|twin| Rank::new(twin.row, node.score())));
        if self.scratch.found.len() > before && !(self.visible)(node.row()) {
            self.scratch.horizon.count(band_of(node.score()));
        }
        Ok(())
    }
}
