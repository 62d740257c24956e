//! A whole document holds the text of each of its chunks, so it goes when any is forgotten.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry::{Occupied, Vacant};

use crate::model::{DocumentId, Record, Result};
use crate::schema::documents::{self, Entry};
use crate::store::{Snapshot, Txn};

/// The documents that one `forget` touches, as they will be.
#[derive(Default)]
pub(super) struct Erasure(BTreeMap<DocumentId, Entry>);

impl Erasure {
    pub(super) fn add(&mut self, snapshot: &Snapshot, forgotten: &Record) -> Result<()> {
        let Some(location) = &forgotten.location else { return Ok(()) };
        let entry = match self.0.entry(location.document) {
            Occupied(known) => known.into_mut(),
            Vacant(slot) => match snapshot.get(&documents::entry(location.document))? {
                Some(entry) => slot.insert(entry),
                None => return Ok(()),
            },
        };
        entry.records = entry.records.saturating_sub(1);
        entry.forgotten.push(entry.mark(&forgotten.text));
        Ok(())
    }

    pub(super) fn apply(self, txn: &mut Txn) -> Result<()> {
        for (id, mut entry) in self.0 {
            txn.delete_all(&documents::every_piece(id))?;
            if entry.records == 0 {
                txn.delete(entry.path_key());
                txn.delete(documents::entry(id));
            } else {
                (entry.fingerprint, entry.text, entry.original) = (None, None, None);
                entry.forgotten.sort_unstable();
                txn.put(documents::entry(id), &entry);
            }
        }
        Ok(())
    }
}
