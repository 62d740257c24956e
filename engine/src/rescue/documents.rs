//! A whole document is served under the status of its chunks, so it goes when any of them is lost.
//! Ingesting the file again makes it whole.

use std::collections::{BTreeMap, BTreeSet};

use crate::documents::content;
use crate::model::{DocumentId, Error, Result};
use crate::schema::documents::{self, Entry, Part};
use crate::schema::tables::{Key, last_number};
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
    txn.delete_all(&Key::<()>::table(b'B'))?;
    let mut whole = BTreeSet::new();
    for mut entry in txn.values(&Key::<Entry>::table(b'A'))? {
        let records = chunks.get(&entry.id).copied().unwrap_or(0);
        if records == entry.records && is_intact(txn, &entry)? {
            whole.insert(entry.id.0);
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
    let pieces = txn.scan(&Key::<()>::table(b'C'))?.map(|piece| Ok(last_number(&piece?.0[..9])));
    let stored = pieces.collect::<Result<BTreeSet<u64>>>()?;
    stored
        .difference(&whole)
        .try_for_each(|&id| txn.delete_all(&documents::every_piece(DocumentId(id))))
}
