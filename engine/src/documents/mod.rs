//! Files in: documents to chunk, and records to import.

mod import;
mod ingest;
mod job;
mod lines;
mod npy;
pub mod read;

pub(crate) use import::import;
pub use import::{Import, Imported};
pub(crate) use ingest::ingest;
pub use ingest::{Ingest, Ingested};
pub(crate) use job::Job;
pub use lines::json_lines;
pub use npy::VectorFile;
