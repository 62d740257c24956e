//! The execute and output gates: what a tool call is aimed at and who named that, and what an
//! output would leak.

mod call;
pub(crate) mod canaries;
mod evidence;
pub(crate) mod grants;
mod judge;
pub(crate) mod keys;
mod lookup;
mod output;
pub(crate) mod paths;
mod programs;
mod shell;
mod target;
mod tools;

pub use call::{Reading, read_call};
pub(crate) use judge::{Strictness, check, entry_of, outcome};
pub use output::scan;
pub(crate) use output::scan_in;
