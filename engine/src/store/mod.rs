//! Snapshots and transactions: the only code that touches storage and indexes.

mod backlog;
mod bodies;
mod browse;
mod bytes;
mod catalogue;
mod commit;
mod facets;
mod filtering;
mod flags;
mod label_holds;
mod map_buffer;
mod merge;
mod neighbours;
mod salvage;
mod search;
mod segment;
mod segment_writer;
mod shard;
mod snapshot;
mod text_writer;
mod tombstones;
mod txn;
mod upkeep;
mod vectors;
mod verify;
mod view;

pub(crate) use browse::{Marks, newest};
pub(crate) use commit::{Stager, Store, Urgency};
pub(crate) use salvage::{Findings, LEAP, Remains, Survivor};
pub(crate) use search::{Found, Only, Query, Search};
pub(crate) use snapshot::{Place, Snapshot};
pub(crate) use txn::Txn;
pub(crate) use upkeep::Retention;
pub(crate) use verify::damaged_files;
pub(crate) use view::{HeldTexts, View};
