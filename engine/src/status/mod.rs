//! Taking records out of use and back, and looking at where they stand.

mod erasure;
mod forget;
mod history;
mod holds;
mod inspect;
mod list;
mod review;
mod select;
mod subject;

pub(crate) use forget::{forget, mark_as_held};
pub(crate) use history::history;
pub(crate) use holds::{hold_by_id, quarantine, restore};
pub(crate) use inspect::{by_ref, latest_with_ref, show, stats};
pub(crate) use list::list;
pub(crate) use review::{approve, queue, reject};
pub(crate) use select::{is_reached, labelled, preview, reached, surviving, whole_tenant};
pub(crate) use subject::{Subject, rewrite};
