//! Taking records out of use and back, and looking at where they stand.

mod erasure;
mod forget;
mod holds;
mod inspect;
mod review;
mod select;
mod subject;

pub(crate) use forget::{forget, mark_as_held};
pub(crate) use holds::{quarantine, restore};
pub(crate) use inspect::{by_ref, history, latest_with_ref, list, show, stats};
pub(crate) use review::{approve, queue, reject};
pub(crate) use select::{preview, reached};
pub(crate) use subject::{Subject, rewrite};
