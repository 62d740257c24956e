//! Records in and out, as files that other programs read and write.

mod bounds;
mod columns;
mod export;
mod fields;
mod foreign;
mod import;
mod lines;
mod listed;
mod npy;
mod source;
mod spreadsheet;
mod whole;

pub(crate) use export::export;
pub use export::{Export, Exported};
pub(crate) use import::import;
pub use import::{Import, Imported};
pub use lines::json_lines;
pub(crate) use listed::remember_many;
pub use npy::VectorFile;
pub use source::RecordFile;
