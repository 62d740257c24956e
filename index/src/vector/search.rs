//! Top-k search: chooses between a scan and a walk, then rescores the best.

use std::cell::RefCell;

use super::graph::Graph;
use super::quantized::VectorRef;
use super::shortlist::Shortlist;
use super::vectors::{BATCH, Coarse, Vectors};
use super::walk::{Reach, walk};
use crate::{Damaged, Mask, Scored};

/// Below this many rows a scan is as fast as a walk, so a graph is not worth building.
pub const GRAPH_MIN_ROWS: u32 = 5000;

/// A walk is tuned to find this many hits. Up to four times as many come from the same walk.
const ANCHOR: usize = 10;
/// The default [`Reach::slack`], which sets recall on data of high intrinsic dimension.
const SLACK: f32 = 0.14;
/// The default [`Reach::beam`], which sets recall where the slack takes in few nodes.
const MIN_BEAM: f32 = 80.0;
/// In a larger graph than this, the same recall needs a wider beam.
const BEAM_ROWS: f32 = 100_000.0;
/// A walk spends as long on one node as a scan does on this many rows.
const ROWS_PER_NODE: f32 = 3.0;

/// How hard a search tries.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effort {
    /// Scans every visible row.
    Exact,
    /// A multiple of the default effort, which aims to find 98% of the true top ten.
    Scaled(f32),
}

impl Default for Effort {
    fn default() -> Self {
        Self::Scaled(1.0)
    }
}

thread_local!(static SHORTLIST: RefCell<Shortlist> = RefCell::default());

/// The `k` visible rows nearest to `query`, best first and ties by row, with full-precision cosines.
///
/// Rows that `graph` does not cover are scanned. So are all visible rows, when that is likely to be
/// quicker than a walk or when a walk runs long, so no search costs more than about three scans.
pub fn search(
    vectors: Vectors,
    graph: Option<&Graph>,
    query: VectorRef,
    mask: &Mask,
    k: usize,
    effort: Effort,
) -> Result<Vec<Scored>, Damaged> {
    let (rows, width) = (vectors.len(), query.coarse.len());
    if width != vectors.width() {
        let stored = vectors.width();
        return Err(Damaged::new(format_args!("vectors are {stored} wide, the query {width}")));
    }
    if let Some(covered) = graph.map(Graph::rows).filter(|&covered| covered > rows) {
        return Err(Damaged::new(format_args!("a graph has {covered} rows, its vectors {rows}")));
    }
    let k = k.min(rows as usize);
    if k == 0 {
        return Ok(Vec::new());
    }
    SHORTLIST.with_borrow_mut(|shortlist| {
        shortlist.reset(k, margin(query, effort));
        let mut unsearched = 0..rows;
        if let (Some(graph), Effort::Scaled(effort)) = (graph, effort)
            && let Some(reach) = plan(graph, query, mask, k, effort)
        {
            let visible = |row| mask.allows(row);
            walk(&vectors, graph, query.into(), reach, visible, |found| {
                if found.complete && found.ranks.len() >= k {
                    found.ranks.iter().for_each(|rank| shortlist.offer(rank.row(), rank.score()));
                    unsearched.start = graph.rows();
                }
            })?;
        }
        scan(&vectors, query.into(), &mask.within(unsearched), shortlist)?;
        shortlist.rescore(&vectors, query)
    })
}

/// How far apart two rough cosines may be while their full-precision order is the other way round.
fn margin(query: VectorRef, effort: Effort) -> f32 {
    match effort {
        // Rounding moves each component by at most half a step, and no row's step exceeds 1/127.
        Effort::Exact => (query.coarse.len() as f32).sqrt() * (query.scale.step + 1.0 / 127.0),
        // Six standard deviations, for rows whose step is like the query's.
        Effort::Scaled(_) => 3.0 * query.scale.step,
    }
}

/// How far to walk, or `None` if a scan should be quicker.
fn plan(graph: &Graph, query: VectorRef, mask: &Mask, k: usize, effort: f32) -> Option<Reach> {
    let effort = effort.max(0.0);
    let anchor = if k <= 4 * ANCHOR { ANCHOR } else { k / 2 };
    let visible = mask.estimate();
    // A mask pushes the horizon out, so a narrower beam and slack give the same recall.
    let dilution = (graph.rows() as f32 / visible as f32).max(1.0);
    let growth = (graph.rows() as f32 / BEAM_ROWS).max(1.0).powf(0.75);
    let beam = ((MIN_BEAM * effort * growth / dilution.sqrt()) as usize).max(k).max(anchor);
    let slack = SLACK * effort.sqrt() * dilution.powf(-0.25);
    // A rough fit to how many nodes a walk scores on sentence embeddings.
    let expected = (800.0 + 10.0 * beam as f32) * dilution.powf(0.6);
    let noise = margin(query, Effort::default());
    let budget = (visible / 8).max((4.0 * expected) as usize);
    let reach = Reach { anchor, slack, noise, beam, budget };
    (expected * ROWS_PER_NODE < visible as f32).then_some(reach)
}

fn scan(
    vectors: &Vectors,
    query: Coarse,
    mask: &Mask,
    shortlist: &mut Shortlist,
) -> Result<(), Damaged> {
    let (mut batch, mut filled) = ([0; BATCH], 0);
    let mut score = |rows: &[u32]| vectors.score(query, rows, |row, s| shortlist.offer(row, s));
    for row in mask.rows() {
        batch[filled] = row;
        filled += 1;
        if filled == BATCH {
            score(&batch)?;
            filled = 0;
        }
    }
    score(&batch[..filled])
}
