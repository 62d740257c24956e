//! Top-k search: chooses between a scan and a walk, then rescores the best.

use std::cell::RefCell;

use super::graph::Graph;
use super::horizon::Reach;
use super::quantized::VectorRef;
use super::shortlist::Shortlist;
use super::sketch::{Bar, Sieve};
use super::vectors::{BATCH, Coarse, Vectors};
use super::walk::{Found, walk};
use crate::{Damaged, Mask, Scored};

/// Below this many rows a scan is as fast as a walk, so a graph is not worth building.
pub const GRAPH_MIN_ROWS: u32 = 5000;

/// A walk is tuned to find this many hits. Up to four times as many come from the same walk.
const ANCHOR: usize = 10;
/// The default [`Reach::slack`], which sets recall on data of high intrinsic dimension.
const SLACK: f32 = 0.13;
/// The default [`Reach::beam`], which sets recall where the slack takes in few nodes.
const MIN_BEAM: f32 = 72.0;
/// In a larger graph than this, the same recall needs a wider beam.
const BEAM_ROWS: f32 = 100_000.0;
/// A walk spends as long on one node as a scan does on this many rows.
const ROWS_PER_NODE: f32 = 2.0;

/// A scan scores a row unless its sketch puts it this many standard deviations out of the running.
const SCAN_DEVIATIONS: f32 = 3.0;
/// Fewer rows than this repay neither a walk nor the preparation of a sieve.
const LEAST_SIFTED: usize = 1500;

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
/// Unless the effort is exact, a scan of a graph's rows trusts their sketches as a walk does.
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
            && let visible @ LEAST_SIFTED.. = mask.estimate()
        {
            let sieve = graph.sketches(&vectors)?.map(|it| it.sieve(query.into())).transpose()?;
            let offer = |found: Found| {
                let suffices = found.complete && found.ranks.len() >= k;
                if suffices {
                    shortlist.offer_all(found.ranks, found.horizon);
                }
                suffices
            };
            let allows = |row| mask.allows(row);
            let walked = plan(graph, query, visible, k, effort).map(|reach| {
                walk(&vectors, graph, query.into(), sieve.as_ref(), reach, allows, offer)
            });
            if walked.transpose()? != Some(true) {
                let covered = mask.within(0..graph.rows());
                scan(&vectors, query.into(), sieve.as_ref(), &covered, shortlist)?;
            }
            unsearched.start = graph.rows();
        }
        scan(&vectors, query.into(), None, &mask.within(unsearched), shortlist)?;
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
fn plan(graph: &Graph, query: VectorRef, visible: usize, k: usize, effort: f32) -> Option<Reach> {
    let effort = effort.max(0.0);
    let anchor = if k <= 4 * ANCHOR { ANCHOR } else { k / 2 };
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
    sieve: Option<&Sieve>,
    mask: &Mask,
    shortlist: &mut Shortlist,
) -> Result<(), Damaged> {
    let Some(sieve) = sieve else {
        return in_batches(mask, |rows| shortlist.score(vectors, query, rows));
    };
    // Each stage works one batch behind the last, to give prefetches time to land.
    let (mut met, mut queued) = (Vec::with_capacity(BATCH), Vec::with_capacity(BATCH));
    let mut advance = |rows: &[u32]| {
        sieve.prefetch(rows);
        shortlist.score(vectors, query, &queued)?;
        let bar = Bar { cosine: shortlist.floor(), deviations: SCAN_DEVIATIONS };
        sieve.sift(&met, [bar; 2], vectors, &mut queued)?;
        rows.clone_into(&mut met);
        Ok(())
    };
    in_batches(mask, &mut advance)?;
    advance(&[])?;
    advance(&[])
}

fn in_batches(
    mask: &Mask,
    mut take: impl FnMut(&[u32]) -> Result<(), Damaged>,
) -> Result<(), Damaged> {
    let (mut batch, mut filled) = ([0; BATCH], 0);
    for row in mask.rows() {
        batch[filled] = row;
        filled += 1;
        if filled == BATCH {
            take(&batch)?;
            filled = 0;
        }
    }
    take(&batch[..filled])
}
