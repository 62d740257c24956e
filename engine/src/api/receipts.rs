//! Leaves receipts and exposures without making a recall wait for a writer.

use parking_lot::Mutex;

use super::engine::Engine;
use crate::model::{Caller, Error, Receipt, RecordId, Result, Time};
use crate::store::{Txn, Urgency};
use crate::{journal, lineage};

/// Past this, a recall waits its turn.
const MOST_DEFERRED: usize = 1024;

/// Receipts that found the write lock taken. The next commit of this process files them.
#[derive(Default)]
pub(super) struct Deferred(Mutex<Vec<Receipt>>);

impl Deferred {
    /// Files them, then runs `fill`. If that fails, they go on waiting.
    pub(super) fn file_before<T>(
        &self,
        txn: &mut Txn,
        fill: impl FnOnce(&mut Txn) -> Result<T>,
    ) -> Result<T> {
        let receipts = std::mem::take(&mut *self.0.lock());
        receipts.iter().try_for_each(|receipt| journal::file(txn, receipt))?;
        fill(txn).inspect_err(|_| self.0.lock().extend(receipts))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.lock().is_empty()
    }
}

/// A disk that takes no write must not stop reading. It takes no derived record either.
fn unless_unwritable(outcome: Result<()>) -> Result<()> {
    match outcome {
        Err(Error::Storage(_)) => Ok(()),
        other => other,
    }
}

impl Engine {
    /// Files a receipt, and notes that the caller's session has seen `ids`.
    pub(super) fn leave(
        &self,
        caller: &Caller,
        receipt: Option<Receipt>,
        ids: Vec<RecordId>,
    ) -> Result<()> {
        let exposes = caller.session.is_some() && !ids.is_empty();
        if self.store.is_read_only() || !(exposes || receipt.is_some()) {
            return Ok(());
        }
        let when =
            receipt.as_ref().map_or_else(|| journal::receipt_id(Time::now()), |receipt| receipt.id);
        let waiting = {
            let mut deferred = self.deferred.0.lock();
            // Only a store that takes no write lets so many gather.
            let has_room = deferred.len() < 2 * MOST_DEFERRED;
            deferred.extend(receipt.filter(|_| has_room));
            deferred.len()
        };
        let fill = |txn: &mut Txn| {
            self.deferred.file_before(txn, |txn| {
                lineage::expose(txn, caller, when, ids);
                Ok(())
            })
        };
        // Another process may write for this session next, so an exposure cannot wait.
        if exposes || waiting > MOST_DEFERRED {
            return unless_unwritable(self.store.commit(Urgency::Unsynced, fill));
        }
        unless_unwritable(self.store.try_commit(fill).map(drop))
    }

    pub(super) fn flush_receipts(&self) {
        if !self.deferred.is_empty() {
            // As with any receipt, a disk that refuses it loses it.
            let _ = self.commit(Urgency::Unsynced, |_| Ok(()));
        }
    }
}
