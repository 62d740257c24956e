//! The write gate. A write is screened and admitted outside the write lock, then settled under it.

mod admit;
mod bulk;
mod habits;
mod observe;
mod screening;
mod settle;
mod single;

pub(crate) use admit::{Draft, Form};
pub(crate) use bulk::{Bulk, Links, Tally, Unlinked};
pub(crate) use observe::observe;
pub(crate) use screening::HIDDEN_TAG;
pub(crate) use single::{parents, remember};
