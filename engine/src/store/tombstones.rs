//! What compaction keeps of records whose rows are gone: one bit each, for good, so that a backup of
//! any age can be rid of them.

use super::commit::{Store, Urgency};
use super::snapshot::Snapshot;
use crate::model::{RecordId, Result};
use crate::schema::tables::{self, Erased, Tombstone, last_number};

/// Entries removed under one hold of the write lock.
const BATCH: usize = 16_384;

impl Snapshot {
    pub(crate) fn is_forgotten(&self, id: RecordId) -> Result<bool> {
        Ok(self.state(id)?.forgotten.is_some()
            || self.get(&Erased::key(id))?.is_some_and(|page| page.contains(id)))
    }

    /// Every record that was ever forgotten, ascending.
    pub(crate) fn forgotten(&self) -> Result<Vec<RecordId>> {
        let mut ids = Vec::new();
        for entry in self.scan(&tables::erased())? {
            let (key, page) = entry?;
            ids.extend(page.ids(last_number(key)));
        }
        for entry in self.scan(&tables::states())? {
            let (key, state) = entry?;
            ids.extend(state.forgotten.map(|_| RecordId(last_number(key))));
        }
        ids.sort_unstable();
        Ok(ids)
    }

    /// The ids of all rows, dead ones included, ascending.
    fn filed_ids(&self) -> Result<Vec<u64>> {
        let mut ids = Vec::new();
        for segment in self.segments()?.iter() {
            for row in 0..segment.row_count() {
                ids.push(segment.cell(row)?.id);
            }
        }
        ids.sort_unstable();
        Ok(ids)
    }

    /// Those that hide no row, and that the order of versions does not rest on.
    fn idle_tombstones(&self, filed: &[u64]) -> Result<Vec<RecordId>> {
        let mut idle = Vec::new();
        for entry in self.scan(&tables::states())? {
            let (key, state) = entry?;
            let id = RecordId(last_number(key));
            if state.forgotten == Some(Tombstone { was_held: false })
                && filed.binary_search(&id.0).is_err()
                && self.scan(&tables::predecessors(id))?.next().is_none()
            {
                idle.push(id);
            }
        }
        Ok(idle)
    }

    /// The first ids of the writes that have no row left.
    fn empty_writes(&self, filed: &[u64]) -> Result<Vec<u64>> {
        let (mut empty, mut end) = (Vec::new(), u64::MAX);
        for entry in self.scan(&tables::writes())? {
            let first = !last_number(entry?.0);
            let next_filed = filed.get(filed.partition_point(|&id| id < first));
            empty.extend(next_filed.is_none_or(|&id| id >= end).then_some(first));
            end = first;
        }
        Ok(empty)
    }
}

impl Store {
    pub(super) fn fold_tombstones(&self) -> Result<()> {
        let snapshot = self.snapshot()?;
        let filed = snapshot.filed_ids()?;
        for ids in snapshot.idle_tombstones(&filed)?.chunks(BATCH) {
            self.commit(Urgency::Unsynced, |txn| {
                ids.iter().try_for_each(|&id| {
                    let page = txn.get(&Erased::key(id))?.unwrap_or_default();
                    txn.put(Erased::key(id), &page.with(id));
                    txn.delete(tables::states().number(id.0));
                    Ok(())
                })
            })?;
        }
        snapshot.empty_writes(&filed)?.chunks(BATCH).try_for_each(|firsts| {
            self.commit(Urgency::Unsynced, |txn| {
                firsts.iter().for_each(|first| txn.delete(tables::writes().number(!first)));
                Ok(())
            })
        })
    }
}
