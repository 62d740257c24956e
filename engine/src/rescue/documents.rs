//! A whole document is served under the status of its chunks, so it goes when any of them is lost.
//! Ingesting the file again makes it whole.

use std::collections::{BTreeMap, BTreeSet};

use crate::documents::content;
use crate::model::{DocumentId, Error, Result};
use crate::schema::documents::{self, Entry, Part};
use crate::store::{Findings, Snapshot, Txn};

fn is_intact(snapshot: &Snapshot, entry: &Entry) -> Result<bool> {
    let original = entry.original.filter(|_| entry.original != entry.text);
    for (part, whole) in [(Part::Text, entry.text), (Part::Original, original)] {
        let Some(whole) = whole else { continue };
        match content::read(snapshot, entry.id, part, whole, 0..whole.bytes as usize) {
            Err(Error::Damaged(_)) => return Ok(false),
            read => drop(read?),
        }
    }
    Ok(true)
}

pub(super) fn mend_documents(txn: &mut Txn, findings: &Findings) -> Result<()> {
    let mut chunks = BTreeMap::<DocumentId, u64>::new();
    for document in findings.survivors.values().filter_map(|survivor| survivor.document) {
        *chunks.entry(document).or_default() += 1;
    }
    txn.delete_all(&documents::path_table())?;
    let mut whole = BTreeSet::new();
    for mut entry in txn.values(&documents::entry_table())? {
        let records = chunks.get(&entry.id).copied().unwrap_or(0);
        if records == entry.records && is_intact(txn, &entry)? {
            whole.insert(entry.id);
        } else if records == 0 {
            txn.delete(documents::entry(entry.id));
            continue;
        } else {
            (entry.records, entry.fingerprint, entry.text, entry.original) =
                (records, None, None, None);
            txn.put(documents::entry(entry.id), &entry);
        }
        txn.put(entry.path_key(), &());
    }
    // Nothing would erase a text that no entry names.
    let pieces = txn.scan(&documents::piece_table().without_values())?;
    let owners = pieces.map(|piece| Ok(documents::owner_of_piece(piece?.0)));
    let stored = owners.collect::<Result<BTreeSet<_>>>()?;
    stored.difference(&whole).try_for_each(|&id| txn.delete_all(&documents::every_piece(id)))
}
