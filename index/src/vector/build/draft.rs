//! The base layer while it is being built.

use rayon::prelude::*;

use super::nodes::Nodes;
use super::prune::{prune, rank};
use crate::Damaged;
use crate::vector::graph::{DEGREE, EMPTY, Graph, Routing};
use crate::vector::horizon::Reach;
use crate::vector::pages::Pages;
use crate::vector::rank::Rank;
use crate::vector::vectors::Vectors;
use crate::vector::walk::walk;

/// Spare slots let a node take many links between one pruning and the next.
const SLOTS: usize = DEGREE + 16;
/// How many rows one task writes to.
const SHARD_ROWS: usize = 512;
/// The least beam, and the most nodes met, of a walk for links.
const BEAM: usize = 64;
const BUDGET: usize = 3000;
const MAX_CANDIDATES: usize = 96;

/// A node and the links chosen for it.
pub(super) type Chosen = (u32, Vec<u32>);

pub(super) struct Draft<'a> {
    pub(super) vectors: Vectors<'a>,
    pub(super) routing: Routing,
    sketches: &'a [u8],
    lists: Pages<List>,
}

impl<'a> Draft<'a> {
    pub(super) fn new(vectors: Vectors<'a>, routing: Routing, sketches: &'a [u8]) -> Self {
        let mut lists = Pages::zeroed(vectors.len() as usize);
        lists.fill([EMPTY; SLOTS]);
        Self { vectors, routing, sketches, lists }
    }

    pub(super) fn graph(&self) -> Graph<'_> {
        Graph::unfinished(self.lists.as_flattened(), SLOTS, &self.routing, self.sketches)
    }

    pub(super) fn links(&self, row: u32) -> &[u32] {
        filled(&self.lists[row as usize])
    }

    /// The links of `row`, nearest first.
    pub(super) fn ranked_links(&self, row: u32) -> Result<Vec<Rank>, Damaged> {
        let mut ranks = rank(&self.vectors, row, self.links(row))?;
        ranks.sort_unstable();
        Ok(ranks)
    }

    pub(super) fn set_links(&mut self, row: u32, links: &[u32]) {
        fill(&mut self.lists[row as usize], links);
    }

    /// The eligible nodes that a walk finds near `row`, in no order.
    pub(super) fn nearest(
        &self,
        row: u32,
        slack: f32,
        eligible: impl Fn(u32) -> bool,
    ) -> Result<Vec<Rank>, Damaged> {
        let reach = Reach { anchor: 10, slack, noise: 0.0, beam: BEAM, budget: BUDGET };
        let query = self.vectors.coarse(row)?;
        let graph = self.graph();
        let sieve = graph.sketches(&self.vectors)?.map(|it| it.sieve(query)).transpose()?;
        walk(&self.vectors, &graph, query, sieve.as_ref(), reach, eligible, |found| {
            found.ranks.clone()
        })
    }

    /// The links that `row` should have, out of its present ones and the best of `candidates`.
    pub(super) fn choose_links(
        &self,
        row: u32,
        mut candidates: Vec<Rank>,
    ) -> Result<Vec<u32>, Damaged> {
        if candidates.len() > MAX_CANDIDATES {
            candidates.select_nth_unstable(MAX_CANDIDATES);
            candidates.truncate(MAX_CANDIDATES);
        }
        candidates.extend(self.ranked_links(row)?);
        prune(&self.vectors, candidates, DEGREE)
    }

    /// Gives each node its chosen links, and each of those a link back.
    pub(super) fn link_both_ways(&mut self, chosen: &[Chosen]) -> Result<(), Damaged> {
        let mut back_links = Vec::new();
        for (row, links) in chosen {
            self.set_links(*row, links);
            back_links.extend(links.iter().map(|&link| (link, *row)));
        }
        back_links.par_sort_unstable_by_key(|&(from, to)| u64::from(from) << 32 | u64::from(to));
        self.lists.par_chunks_mut(SHARD_ROWS).enumerate().try_for_each(|(shard, lists)| {
            let first = shard * SHARD_ROWS;
            let before = |row| back_links.partition_point(|&(from, _)| (from as usize) < row);
            for &(from, to) in &back_links[before(first)..before(first + SHARD_ROWS)] {
                let list = &mut lists[from as usize - first];
                if !list.contains(&to) {
                    if list[SLOTS - 1] != EMPTY {
                        shorten(&self.vectors, from, list, DEGREE)?;
                    }
                    list[filled(list).len()] = to;
                }
            }
            Ok(())
        })
    }

    /// Prunes every list that the stored graph has no room for.
    pub(super) fn trim(&mut self, nodes: &Nodes) -> Result<(), Damaged> {
        self.lists.par_iter_mut().enumerate().try_for_each(|(row, list)| {
            let limit = nodes.max_links(row as u32);
            if list[limit] == EMPTY {
                Ok(())
            } else {
                shorten(&self.vectors, row as u32, list, limit)
            }
        })
    }
}

/// Links, then `EMPTY`.
type List = [u32; SLOTS];

fn filled(list: &List) -> &[u32] {
    &list[..list.iter().map(|&slot| u32::from(slot != EMPTY)).sum::<u32>() as usize]
}

fn fill(list: &mut List, links: &[u32]) {
    list.fill(EMPTY);
    list[..links.len()].copy_from_slice(links);
}

fn shorten(vectors: &Vectors, row: u32, list: &mut List, limit: usize) -> Result<(), Damaged> {
    let links = prune(vectors, rank(vectors, row, filled(list))?, limit)?;
    fill(list, &links);
    Ok(())
}
