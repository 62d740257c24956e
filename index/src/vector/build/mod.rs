//! Builds a graph, or extends an older one.
//!
//! Nodes are linked in batches. A batch first searches the graph as it stands, in parallel, and then
//! writes its links, each thread to its own rows. Nothing is locked, and the result does not depend
//! on the number of threads.

mod connect;
mod draft;
mod inherit;
mod nodes;
mod prune;
mod routing;

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use self::draft::Draft;
use self::nodes::Nodes;
use super::graph::{Graph, encode};
use super::pages::Pages;
use super::sketch;
use super::vectors::Vectors;
use crate::Damaged;

/// A batch cannot see itself, so it is at most this fraction of the nodes inserted before it.
const BATCH_DIVISOR: usize = 16;
const MAX_BATCH: usize = 4096;
/// The slack of the walk that finds a new node's links.
const SLACK: f32 = 0.08;
/// One node in this many is inserted a second time, with more slack.
const NODES_PER_RETRY: usize = 64;
const RETRY_SLACK: f32 = 0.3;

/// An older graph whose links a new one keeps.
#[derive(Clone, Copy)]
pub struct Base<'a> {
    /// The older graph.
    pub graph: Graph<'a>,
    /// The new number of each of its rows, or `u32::MAX` for a row that was dropped.
    pub new_row: &'a [u32],
}

/// The bytes for [`Graph::open`].
pub struct Built {
    links: Vec<u8>,
    sketches: Pages<u8>,
}

impl Built {
    /// The graph itself.
    pub fn links(&self) -> &[u8] {
        &self.links
    }

    /// The sketches of its rows.
    pub fn sketches(&self) -> &[u8] {
        &self.sketches
    }
}

/// Links every row that has a vector.
///
/// # Panics
///
/// If the system cannot start `threads` threads, or has no memory.
pub fn build_graph(vectors: Vectors, base: Option<Base>, threads: usize) -> Result<Built, Damaged> {
    // hnsw_rs uses rayon too. Its global pool would hang in a forked child; a fresh one cannot.
    let pool = ThreadPoolBuilder::new().num_threads(threads.max(1)).build();
    pool.expect("the system can start threads").install(|| build(vectors, base))
}

fn build(vectors: Vectors, base: Option<Base>) -> Result<Built, Damaged> {
    let nodes = Nodes::of(&vectors)?;
    let (routing, sketches) =
        (routing::build(&vectors, &nodes.shuffled)?, sketch::encode(&vectors)?);
    let mut draft = Draft::new(vectors, routing, &sketches);
    let pending = match base {
        Some(base) => inherit::inherit(&mut draft, &nodes, base)?,
        None => nodes.shuffled.clone(),
    };
    insert(&mut draft, &pending, SLACK)?;
    let loneliest = loneliest(&draft, &pending)?;
    insert(&mut draft, &loneliest, RETRY_SLACK)?;
    draft.trim(&nodes)?;
    connect::connect(&mut draft, &nodes)?;
    let links =
        encode((0..vectors.len()).map(|row| draft.links(row)), &nodes.twins, &draft.routing);
    Ok(Built { links, sketches })
}

/// The nodes farthest from all of their links. A walk that ended in the wrong cluster leaves one.
fn loneliest(draft: &Draft, rows: &[u32]) -> Result<Vec<u32>, Damaged> {
    let nearest_link = |&row: &u32| Ok((draft.ranked_links(row)?.first().copied(), row));
    let mut rows = rows.par_iter().map(nearest_link).collect::<Result<Vec<_>, Damaged>>()?;
    rows.sort_unstable();
    Ok(rows.iter().rev().take(rows.len() / NODES_PER_RETRY).map(|&(_, row)| row).collect())
}

fn insert(draft: &mut Draft, rows: &[u32], slack: f32) -> Result<(), Damaged> {
    let mut done = 0;
    while done < rows.len() {
        let size = (done / BATCH_DIVISOR).clamp(1, MAX_BATCH).min(rows.len() - done);
        let choose = |&row: &u32| {
            let candidates = draft.nearest(row, slack, |other| other != row)?;
            Ok((row, draft.choose_links(row, candidates)?))
        };
        let chosen =
            rows[done..done + size].par_iter().map(choose).collect::<Result<Vec<_>, _>>()?;
        draft.link_both_ways(&chosen)?;
        done += size;
    }
    Ok(())
}
