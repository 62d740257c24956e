//! Documents: read from files, cut into chunks, kept whole, and read back.

pub(crate) mod chunks;
pub(crate) mod content;
mod ingest;
mod job;
pub(crate) mod library;
pub mod read;

pub(crate) use ingest::ingest;
pub use ingest::{Ingest, Ingested};
pub(crate) use job::Job;
pub use library::{Document, Excerpt, ReadDocument};
