//! Decides which rows become nodes, and in what order.
//!
//! Rows with equal coarse codes look alike to a walk. As nodes they would fill each other's links
//! and trap it, so only the first of them is a node.

use std::collections::HashMap;

use bytemuck::cast_slice;

use crate::Damaged;
use crate::vector::graph::{DEGREE, EMPTY, Twin};
use crate::vector::vectors::Vectors;

pub(super) struct Nodes {
    /// Every node, in an order that is fixed but unrelated to the rows' content.
    pub(super) shuffled: Vec<u32>,
    /// Ascending.
    pub(super) twins: Vec<Twin>,
    node_of: Vec<u32>,
}

impl Nodes {
    pub(super) fn of(vectors: &Vectors) -> Result<Self, Damaged> {
        let mut first_with = HashMap::<&[u8], u32>::with_capacity(vectors.len() as usize);
        let mut node_of = vec![EMPTY; vectors.len() as usize];
        let (mut shuffled, mut twins) = (Vec::new(), Vec::new());
        for row in 0..vectors.len() {
            let vector = vectors.coarse(row)?;
            if vector.scale.is_present() {
                let node = *first_with.entry(cast_slice(vector.codes)).or_insert(row);
                node_of[row as usize] = node;
                if node == row { shuffled.push(row) } else { twins.push(Twin { node, row }) }
            }
        }
        shuffled.sort_unstable_by_key(|&row| scramble(row));
        twins.sort_unstable();
        Ok(Self { shuffled, twins, node_of })
    }

    /// The node that stands for `row`, if it has a vector.
    pub(super) fn node_of(&self, row: u32) -> Option<u32> {
        self.node_of.get(row as usize).copied().filter(|&node| node != EMPTY)
    }

    /// How many links the stored graph has room for at `node`.
    pub(super) fn max_links(&self, node: u32) -> usize {
        DEGREE - usize::from(self.twins.binary_search_by_key(&node, |twin| twin.node).is_ok())
    }
}

/// A permutation: multiplying by an odd number and folding the high bits in are both reversible.
fn scramble(row: u32) -> u32 {
    (0..3).fold(row, |x, _| {
        let x = x.wrapping_add(1).wrapping_mul(0x9E37_79B1);
        x ^ (x >> 15)
    })
}
