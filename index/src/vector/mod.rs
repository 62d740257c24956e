//! Masked nearest-neighbour search by cosine.
//!
//! A vector is stored as two int8 arrays. Candidates are ranked on the *coarse* codes alone, by a
//! scan or by a walk over a [`Graph`], and the best few are rescored with the *fine* residual.

mod build;
mod graph;
mod kernel;
mod quantized;
mod rank;
mod search;
mod shortlist;
mod vectors;
mod visited;
mod walk;

pub use build::{Base, build_graph};
pub use graph::Graph;
pub use quantized::{BadVector, MAX_DIMENSIONS, Quantized, Scale, VectorRef, padded};
pub use search::{Effort, GRAPH_MIN_ROWS, search};
pub use vectors::Vectors;
