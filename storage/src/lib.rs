//! A checksummed log, ordered tables, mapped files and a manifest, shared by many processes.
//! Knows nothing of search or policy. `docs/format.md` has the byte layouts.

mod batch;
mod blob;
mod control;
mod copy;
mod counter;
pub mod disk;
mod error;
pub mod hash_index;
mod log;
mod manifest;
mod reading;
mod runs;
mod salvage;
mod sorted_map;
mod storage;
mod verify;
mod version;
mod writer;

pub use batch::{Batch, Writes};
pub use blob::{Blob, BlobWriter, Section};
pub use counter::counter;
pub use error::{Error, Result};
pub use manifest::{FORMAT, FileId, SegmentFiles};
pub use salvage::{Gap, Layer, Salvage};
pub use sorted_map::{SortedMap, SortedMapWriter};
pub use storage::{Staging, Storage};
pub use verify::verify;
pub use version::{Entry, Version};
pub use writer::{Edit, Unsynced, Writer};
