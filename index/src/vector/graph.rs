//! The stored form of a proximity graph. Every field is a little-endian `u32`.
//!
//! ```text
//! header   64 bytes    magic "LZG1", rows, twins, entry row, routing layer count,
//!                      then the node count of each of 11 possible routing layers, top first
//! base     128 a row   up to 32 linked rows, then EMPTY; HAS_TWINS, if there, takes the last slot
//! twins    8 a twin    (node, twin) pairs, ascending
//! routing  68 a node   for each layer, top first: its rows ascending, then 16 slots for each
//! ```
//!
//! Of the rows that share coarse codes, one is a *node* and the rest are its *twins*. Twins and rows
//! without a vector have no links, to or from them. The entry row is EMPTY if there is no node.

use std::ops::Range;

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice};

use super::sketch::Sketches;
use super::vectors::Vectors;
use crate::{Bytes, Damaged};

const _: () = assert!(cfg!(target_endian = "little"), "stored arrays are read in place");

const MAGIC: u32 = u32::from_le_bytes(*b"LZG1");
pub(super) const DEGREE: usize = 32;
pub(super) const ROUTING_DEGREE: usize = 16;
pub(super) const MAX_ROUTING_LAYERS: usize = 11;
pub(super) const EMPTY: u32 = u32::MAX;
pub(super) const HAS_TWINS: u32 = u32::MAX - 1;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: u32,
    rows: u32,
    twins: u32,
    entry: u32,
    layers: u32,
    layer_nodes: [u32; MAX_ROUTING_LAYERS],
}

/// A row that is found through another with the same coarse codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Twin {
    pub(super) node: u32,
    pub(super) row: u32,
}

/// Sparse layers that bring a walk near its query in a few hops.
pub(super) struct Routing {
    entry: u32,
    layer_nodes: Vec<u32>,
    words: Vec<u32>,
}

impl Routing {
    pub(super) fn new(entry: u32) -> Self {
        Self { entry, layer_nodes: Vec::new(), words: Vec::new() }
    }

    /// Adds a layer below the others, from each node's row and links.
    pub(super) fn push_layer(&mut self, mut nodes: Vec<(u32, Vec<u32>)>) {
        nodes.sort_unstable();
        self.layer_nodes.push(nodes.len() as u32);
        self.words.extend(nodes.iter().map(|(row, _)| row));
        for (_, mut links) in nodes {
            links.resize(ROUTING_DEGREE, EMPTY);
            self.words.extend(links);
        }
    }

    fn header(&self, rows: u32, twins: u32) -> Header {
        let layers = self.layer_nodes.len();
        let mut layer_nodes = [0; MAX_ROUTING_LAYERS];
        layer_nodes[..layers].copy_from_slice(&self.layer_nodes);
        Header { magic: MAGIC, rows, twins, entry: self.entry, layers: layers as u32, layer_nodes }
    }
}

/// Writes a graph, given each row's links. A node with twins must leave one slot free.
pub(super) fn encode<'a>(
    lists: impl ExactSizeIterator<Item = &'a [u32]>,
    twins: &[Twin],
    routing: &Routing,
) -> Vec<u8> {
    let header = routing.header(lists.len() as u32, twins.len() as u32);
    let mut bytes = Vec::with_capacity(header.section_ends()[2] as usize);
    bytes.extend(bytes_of(&header));
    let mut with_twins = twins.chunk_by(|a, b| a.node == b.node).peekable();
    for (row, links) in (0..).zip(lists) {
        let mut slots = [EMPTY; DEGREE];
        slots[..links.len()].copy_from_slice(links);
        if with_twins.next_if(|twins| twins[0].node == row).is_some() {
            debug_assert!(links.len() < DEGREE);
            slots[DEGREE - 1] = HAS_TWINS;
        }
        bytes.extend(bytes_of(&slots));
    }
    bytes.extend(cast_slice::<_, u8>(twins));
    bytes.extend(cast_slice::<_, u8>(&routing.words));
    bytes
}

impl Header {
    /// Where the base, the twins and the routing layers end.
    fn section_ends(&self) -> [u64; 3] {
        let base = size_of::<Self>() as u64 + u64::from(self.rows) * 4 * DEGREE as u64;
        let twins = base + u64::from(self.twins) * size_of::<Twin>() as u64;
        let nodes: u64 = self.layer_nodes.iter().copied().map(u64::from).sum();
        [base, twins, twins + nodes * 4 * (1 + ROUTING_DEGREE as u64)]
    }
}

/// A graph over the first rows of some [`Vectors`], read in place.
#[derive(Clone, Copy)]
pub struct Graph<'a> {
    header: Header,
    slots_per_row: usize,
    base: Bytes<'a>,
    twins: Bytes<'a>,
    routing: Bytes<'a>,
    sketches: Option<Bytes<'a>>,
}

impl<'a> Graph<'a> {
    /// Checks the header and the length of `bytes`, and allocates nothing. The rest is checked as it is read.
    /// Without its sketches, a graph is slower to search.
    pub fn open(bytes: Bytes<'a>, sketches: Option<Bytes<'a>>) -> Result<Self, Damaged> {
        let header: Header = bytes.item(0)?;
        if header.magic != MAGIC || header.layers as usize > MAX_ROUTING_LAYERS {
            return Err(Damaged::new("a graph's header is not of a known format"));
        }
        let ([base, twins, end], len) = (header.section_ends(), bytes.len());
        if end != len as u64 {
            return Err(Damaged::new(format_args!("a graph has {len} bytes, not {end}")));
        }
        Ok(Self {
            header,
            slots_per_row: DEGREE,
            base: bytes.slice(size_of::<Header>()..base as usize)?,
            twins: bytes.slice(base as usize..twins as usize)?,
            routing: bytes.slice(twins as usize..len)?,
            sketches,
        })
    }

    /// A view of a graph that is still being built.
    pub(super) fn unfinished(
        slots: &'a [u32],
        slots_per_row: usize,
        routing: &'a Routing,
        sketches: &'a [u8],
    ) -> Self {
        Self {
            header: routing.header((slots.len() / slots_per_row) as u32, 0),
            slots_per_row,
            base: Bytes::trusted(cast_slice(slots)),
            twins: Bytes::default(),
            routing: Bytes::trusted(cast_slice(&routing.words)),
            sketches: Some(Bytes::trusted(sketches)),
        }
    }

    /// How many rows it was built over.
    pub fn rows(&self) -> u32 {
        self.header.rows
    }

    pub(super) fn sketches(&self, of: &Vectors) -> Result<Option<Sketches<'a>>, Damaged> {
        self.sketches.map(|bytes| Sketches::open(bytes, of.width(), self.rows())).transpose()
    }

    /// Where every walk starts. The base layer leads from it to every node.
    pub(super) fn entry(&self) -> Option<u32> {
        Some(self.header.entry).filter(|&entry| entry != EMPTY)
    }

    /// The rows that `row` links to, and whether it has twins.
    #[inline]
    pub(super) fn links(&self, row: u32) -> Result<(&'a [u32], bool), Damaged> {
        let slots = self.base.read(self.span(row))?;
        Ok((self.checked_links(slots)?, slots.last() == Some(&HAS_TWINS)))
    }

    #[inline]
    pub(super) fn prefetch_links(&self, row: u32) {
        self.base.prefetch(&[row], self.slots_per_row * size_of::<u32>());
    }

    /// The twins of `node`, ascending.
    pub(super) fn twins(&self, node: u32) -> Result<&'a [Twin], Damaged> {
        let all: &[Twin] = self.twins.all()?;
        let rest = &all[all.partition_point(|twin| twin.node < node)..];
        Ok(&rest[..rest.partition_point(|twin| twin.node == node)])
    }

    pub(super) fn routing_layers(&self) -> usize {
        self.header.layers as usize
    }

    /// The links of `row` in a routing layer, counted from the top.
    pub(super) fn routing_links(&self, layer: usize, row: u32) -> Result<&'a [u32], Damaged> {
        let nodes = self.header.layer_nodes.map(|nodes| nodes as usize);
        let start = nodes[..layer].iter().sum::<usize>() * (1 + ROUTING_DEGREE);
        let rows: &[u32] = self.routing.read(start..start + nodes[layer])?;
        let node = rows.binary_search(&row).map_err(|_| Damaged::new("a route leads nowhere"))?;
        let slots = start + rows.len() + node * ROUTING_DEGREE;
        self.checked_links(self.routing.read(slots..slots + ROUTING_DEGREE)?)
    }

    /// The filled slots, all of which are below [`Self::rows`].
    #[inline]
    pub(super) fn checked_links<'s>(&self, slots: &'s [u32]) -> Result<&'s [u32], Damaged> {
        let filled: u32 = slots.iter().map(|&slot| u32::from(slot < HAS_TWINS)).sum();
        let links = &slots[..filled as usize];
        if links.iter().fold(false, |stray, &row| stray | (row >= self.rows())) {
            return Err(Damaged::new("a graph links to a row that it does not have"));
        }
        Ok(links)
    }

    #[inline]
    fn span(&self, row: u32) -> Range<usize> {
        let start = row as usize * self.slots_per_row;
        start..start + self.slots_per_row
    }
}
