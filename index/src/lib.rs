//! Masked text and vector search over byte slices. Knows nothing of files or policy.

mod bytes;
mod mask;
pub mod text;
pub mod vector;

pub use bytes::{Bytes, Damaged, Guard, prefetch};
pub use mask::{Bitset, Mask};

/// A row and how well it matches a query.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scored {
    /// The row's number within the index that was searched.
    pub row: u32,
    /// Higher is better: a cosine for vectors, BM25 for text.
    pub score: f32,
}
