//! Masked nearest-neighbour search by cosine.
//!
//! A vector is stored as two int8 arrays. Candidates are ranked on the *coarse* codes alone, by a
//! scan or by a walk over a [`Graph`], and the best few are rescored with the *fine* residual. A
//! graph also has a one-bit *sketch* of each row, which spares most rows that ranking.

mod band;
mod build;
mod frontier;
mod graph;
mod horizon;
mod kernel;
mod pages;
mod planes;
mod quantized;
mod rank;
mod search;
mod shortlist;
mod sketch;
mod vectors;
mod visited;
mod walk;

pub use build::{Base, Built, build_graph};
pub use graph::Graph;
pub use quantized::{BadVector, MAX_DIMENSIONS, Quantized, Scale, VectorRef, padded};
pub use search::{Effort, GRAPH_MIN_ROWS, search};
pub use vectors::Vectors;
