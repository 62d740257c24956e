//! Each tenant's hash-chained journal, the receipts of recalls, and how long both are kept.

mod chain;
mod events;
mod mend;
mod notes;
mod outline;
mod verify;

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub(crate) use self::chain::{append, head_hash, is_overgrown, random, tenants, trim};
pub(crate) use self::events::{Follower, event, events, query};
pub(crate) use self::mend::mend_heads;
pub(crate) use self::notes::{note_bulk, note_hold, note_policy, note_review, note_write};
pub(crate) use self::outline::{Brief, Outline, Outlines, Stretch};
pub(crate) use self::verify::verify;
pub use self::verify::verify_events;
use crate::model::{Caller, EventKind, Receipt, ReceiptId, Recollection, RecordId, Result, Time};
use crate::schema::tables::{self, last_number};
use crate::store::{Snapshot, Txn};

/// Bits of a receipt id below its time.
const SERIAL_BITS: u32 = 12;
/// The latest recalls that a record's history lists.
const MOST_RECOLLECTIONS: usize = 100;

/// Receipts are not synced, so a counter could give a lost one's id to another recall. A time and
/// a serial that starts at random cannot.
pub(crate) fn receipt_id(now: Time) -> ReceiptId {
    static SERIAL: LazyLock<AtomicU64> = LazyLock::new(|| fastrand::u64(..).into());
    let serial = SERIAL.fetch_add(1, Relaxed).wrapping_add(std::process::id().into());
    ReceiptId(((now.0 as u64) << SERIAL_BITS) | (serial % (1 << SERIAL_BITS)))
}

pub(crate) fn file(txn: &mut Txn, receipt: &Receipt) -> Result<()> {
    txn.put(tables::receipts().number(receipt.id.0), receipt);
    chain::append_recall(txn, receipt)
}

pub(crate) fn receipt(snapshot: &Snapshot, id: ReceiptId) -> Result<Option<Receipt>> {
    snapshot.get(&tables::receipts().number(id.0))
}

/// The latest recalls of a record written at `written`, by callers that pass; oldest first.
pub(crate) fn recollections(
    outline: &Outline,
    id: RecordId,
    written: Time,
    passes: impl Fn(&Caller) -> bool,
) -> Result<Vec<Recollection>> {
    let ids =
        outline.latest(outline.ids(Some(written), None, None)?, MOST_RECOLLECTIONS, |it| {
            let is_one =
                it.kind == EventKind::Recall && it.records.contains(&id) && passes(&it.caller);
            is_one.then(|| it.receipts()[0])
        })?;
    let receipts = ids.into_iter().filter_map(|it| receipt(outline.snapshot, it).transpose());
    let recollection =
        |it: Receipt| Recollection { receipt: it.id, time: it.time, caller: it.caller };
    receipts.map(|it| it.map(recollection)).collect()
}

/// Erases a user's events and removes the receipts of their recalls, as far as `caller` reaches.
pub(crate) fn forget_subject(txn: &mut Txn, caller: &Caller, subject: &str) -> Result<()> {
    events::erase(txn, caller, subject)?;
    let mut theirs = Vec::new();
    for entry in txn.scan(&tables::receipts())? {
        let Receipt { id, caller: by, .. } = entry?.1;
        theirs.extend((caller.reaches(&by) && by.user.as_deref() == Some(subject)).then_some(id));
    }
    theirs.into_iter().for_each(|id| txn.delete(tables::receipts().number(id.0)));
    Ok(())
}

/// Whether a table entry is to be kept: all are, but receipts and exposures from before `since`.
pub(crate) fn keeps(since: Time) -> impl Fn(&[u8]) -> bool {
    let oldest = (since.0.max(0) as u64) << SERIAL_BITS;
    let (receipts, exposures) = (tables::receipts().bytes, tables::exposures().bytes);
    move |key| {
        if key.starts_with(&receipts) {
            last_number(key) >= oldest
        } else if key.starts_with(&exposures) {
            let receipt = !last_number(key);
            receipt >= oldest
        } else {
            true
        }
    }
}
