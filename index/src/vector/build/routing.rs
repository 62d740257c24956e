//! Builds the routing layers: an HNSW index over a sample of the nodes, made by hnsw_rs.

use hnsw_rs::prelude::{Distance, Hnsw};

use crate::Damaged;
use crate::vector::graph::{EMPTY, MAX_ROUTING_LAYERS, ROUTING_DEGREE, Routing};
use crate::vector::kernel::dots_of;
use crate::vector::vectors::{Coarse, Vectors};

const NODES_PER_SAMPLE: usize = 64;
const MAX_SAMPLE: usize = 8192;
const BEAM: usize = 32;

/// Each hnsw_rs point is one borrowed vector, so no codes are copied.
struct RoughDistance;

impl Distance<Coarse<'_>> for RoughDistance {
    fn eval(&self, a: &[Coarse], b: &[Coarse]) -> f32 {
        let [dot] = dots_of(a[0].codes, [b[0].codes]);
        let distance = 1.0 - a[0].scale.rough_cosine(b[0].scale, dot);
        // hnsw_rs panics on a negative or NaN distance.
        if distance > 0.0 { distance } else { 0.0 }
    }
}

/// Samples the first of `shuffled`.
pub(super) fn build(vectors: &Vectors, shuffled: &[u32]) -> Result<Routing, Damaged> {
    let sample = &shuffled[..shuffled.len().div_ceil(NODES_PER_SAMPLE).min(MAX_SAMPLE)];
    if sample.is_empty() {
        return Ok(Routing::new(EMPTY));
    }
    // Its lowest layer has twice the links that it is asked for.
    let index =
        Hnsw::new(ROUTING_DEGREE / 2, sample.len(), MAX_ROUTING_LAYERS, BEAM, RoughDistance);
    for &row in sample {
        index.insert((&[vectors.coarse(row)?], row as usize));
    }

    let points: Vec<_> = index.get_point_indexation().into_iter().collect();
    let top = index.get_max_level_observed();
    let entry = points.iter().find(|point| point.get_point_id().0 == top);
    let mut routing = Routing::new(entry.map_or(EMPTY, |point| point.get_origin_id() as u32));
    for level in (0..=top).rev() {
        let members = points.iter().filter(|point| point.get_point_id().0 >= level);
        let layer = members.map(|point| {
            let links = point.get_neighborhood_id().swap_remove(level.into());
            // A point that raised the top level links to the old entry, which is not in its layer.
            let links = links.iter().filter(|link| link.p_id.0 >= level);
            (point.get_origin_id() as u32, links.map(|link| link.d_id as u32).collect())
        });
        routing.push_layer(layer.collect());
    }
    Ok(routing)
}
