//! The best-first walk over a graph, for searching and for building.
//!
//! A fixed beam wastes work on easy queries and cuts hard ones short. This walk instead expands
//! every node inside a *horizon*, which lies a fixed ratio beyond the distance of the best few
//! visible nodes. Masked nodes are walked through, but never move the horizon.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::graph::Graph;
use super::rank::Rank;
use super::vectors::{Coarse, Vectors};
use super::visited::Visited;
use crate::Damaged;

/// When a walk stops. Distances are one minus the rough cosine.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    /// The horizon is measured from the visible node of this rank, counted from 1.
    pub(super) anchor: usize,
    /// How far the horizon lies beyond the anchor, as a fraction of the anchor's distance.
    pub(super) slack: f32,
    /// The least gap between anchor and horizon, below which rough cosines prove nothing.
    pub(super) noise: f32,
    /// The horizon takes in at least this many visible nodes. No less than `anchor`.
    pub(super) beam: usize,
    /// The walk gives up once it has scored this many nodes.
    pub(super) budget: usize,
}

/// What a walk found.
pub(super) struct Found<'a> {
    /// Visible rows in no order, among them all that were met inside the final horizon.
    pub(super) ranks: &'a mut Vec<Rank>,
    /// False if the budget ran out first.
    pub(super) complete: bool,
}

#[derive(Default)]
struct Scratch {
    visited: Visited,
    /// Scored nodes that await expansion, nearest first.
    frontier: BinaryHeap<Reverse<Rank>>,
    /// The scores of the best `beam` visible nodes by rank from 1, and room for their next state.
    best: [Vec<f32>; 2],
    found: Vec<Rank>,
    /// Nodes whose codes are being prefetched, oldest first.
    queued: Vec<u32>,
}

thread_local!(static SCRATCH: RefCell<Scratch> = RefCell::default());

/// Walks towards `query` and hands what it found to `finish`, which must not walk.
pub(super) fn walk<T>(
    vectors: &Vectors,
    graph: &Graph,
    query: Coarse,
    reach: Reach,
    visible: impl Fn(u32) -> bool,
    finish: impl FnOnce(Found) -> T,
) -> Result<T, Damaged> {
    SCRATCH.with_borrow_mut(|scratch| {
        scratch.visited.reset(graph.rows());
        scratch.frontier.clear();
        for scores in &mut scratch.best {
            scores.clear();
            scores.push(f32::INFINITY);
            scores.resize(1 + reach.beam, f32::NEG_INFINITY);
        }
        scratch.found.clear();
        scratch.queued.clear();
        let horizon = f32::NEG_INFINITY;
        let mut walk = Walk { vectors, graph, query, reach, visible, scratch, horizon, scored: 0 };
        walk.descend()?;
        let complete = walk.explore()?;
        Ok(finish(Found { ranks: &mut scratch.found, complete }))
    })
}

struct Walk<'a, V> {
    vectors: &'a Vectors<'a>,
    graph: &'a Graph<'a>,
    query: Coarse<'a>,
    reach: Reach,
    visible: V,
    scratch: &'a mut Scratch,
    /// The least score worth expanding. It only rises.
    horizon: f32,
    scored: usize,
}

impl<V: Fn(u32) -> bool> Walk<'_, V> {
    /// Goes greedily down the routing layers. Every node scored on the way seeds the frontier.
    fn descend(&mut self) -> Result<(), Damaged> {
        self.queue(self.graph.checked_links(self.graph.entry().as_slice())?);
        self.score(self.scratch.queued.len())?;
        for layer in 0..self.graph.routing_layers() {
            let mut expanded = None;
            while let Some(nearest) = self.nearest().filter(|&nearest| Some(nearest) != expanded) {
                expanded = Some(nearest);
                self.queue(self.graph.routing_links(layer, nearest.row())?);
                self.score(self.scratch.queued.len())?;
            }
        }
        Ok(())
    }

    /// Expands the base layer. Scoring lags one expansion behind, to give prefetches time to land.
    fn explore(&mut self) -> Result<bool, Damaged> {
        while self.scored < self.reach.budget {
            let ready = self.scratch.queued.len();
            match self.nearest().filter(|nearest| nearest.score() >= self.horizon) {
                Some(nearest) => {
                    self.scratch.frontier.pop();
                    self.nearest().inspect(|next| self.graph.prefetch_links(next.row()));
                    let (links, has_twins) = self.graph.links(nearest.row())?;
                    self.queue(links);
                    if has_twins {
                        self.admit_twins(nearest)?;
                    }
                }
                None if ready == 0 => return Ok(true),
                None => {}
            }
            self.score(ready)?;
        }
        Ok(false)
    }

    fn nearest(&self) -> Option<Rank> {
        self.scratch.frontier.peek().map(|nearest| nearest.0)
    }

    /// Queues the links that are new, with no branch to mispredict.
    #[inline]
    fn queue(&mut self, links: &[u32]) {
        let Scratch { visited, queued, .. } = self.scratch;
        let start = queued.len();
        queued.extend_from_slice(links);
        let (slots, mut taken) = (&mut queued[start..], 0);
        for &row in links {
            slots[taken] = row;
            taken += usize::from(visited.insert(row));
        }
        queued.truncate(start + taken);
        queued[start..].iter().for_each(|&row| self.vectors.prefetch_coarse(row));
    }

    /// Scores the oldest `count` queued nodes.
    #[inline]
    fn score(&mut self, count: usize) -> Result<(), Damaged> {
        let mut queued = std::mem::take(&mut self.scratch.queued);
        self.vectors.score(self.query, &queued[..count], |row, score| {
            if score >= self.horizon {
                self.admit(row, score);
            }
        })?;
        queued.drain(..count);
        self.scratch.queued = queued;
        self.scored += count;
        Ok(())
    }

    fn admit(&mut self, row: u32, score: f32) {
        let rank = Rank::new(row, score);
        // Most nodes that are admitted fall behind the horizon before their turn.
        if self.nearest().is_none_or(|nearest| score >= nearest.score()) {
            self.graph.prefetch_links(row);
        }
        self.scratch.frontier.push(Reverse(rank));
        if (self.visible)(row) {
            self.scratch.found.push(rank);
            self.tighten(score);
        }
    }

    /// A node and its twins move the horizon once, so that no number of copies cuts a walk short.
    #[cold]
    fn admit_twins(&mut self, node: Rank) -> Result<(), Damaged> {
        let before = self.scratch.found.len();
        let twins = self.graph.twins(node.row())?.iter().filter(|twin| (self.visible)(twin.row));
        self.scratch.found.extend(twins.map(|twin| Rank::new(twin.row, node.score())));
        if self.scratch.found.len() > before && !(self.visible)(node.row()) {
            self.tighten(node.score());
        }
        Ok(())
    }

    /// Moves the horizon in, given the score of one more visible node.
    fn tighten(&mut self, score: f32) {
        let Reach { anchor, slack, noise, beam, .. } = self.reach;
        let Scratch { best: [best, spare], .. } = self.scratch;
        if score <= best[beam] {
            return;
        }
        // An insertion with no branch: each place takes the new score, or the one before it, or stays.
        for ((new, &before), &own) in spare[1..].iter_mut().zip(&best[..]).zip(&best[1..]) {
            let arriving = if before < score { before } else { score };
            *new = if arriving > own { arriving } else { own };
        }
        std::mem::swap(best, spare);
        self.horizon = best[beam].min(best[anchor] - noise.max(slack * (1.0 - best[anchor])));
    }
}
