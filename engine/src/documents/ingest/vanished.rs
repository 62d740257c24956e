//! For a sync: the documents whose files are gone, and which new file each may have become.

use std::collections::BTreeMap;
use std::io::ErrorKind::{NotADirectory, NotFound};
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::file::File;
use crate::documents::{chunks, library};
use crate::model::{Caller, DocumentId, Result, Scope};
use crate::schema::documents::{self, Entry};
use crate::schema::{Partition, text_digest};
use crate::store::Snapshot;

#[derive(Default)]
pub(super) struct Vanished {
    entries: BTreeMap<DocumentId, Entry>,
    by_chunk: HashMap<u64, Vec<DocumentId>>,
}

/// A file that merely cannot be reached or read is not gone.
fn is_gone(path: &str) -> bool {
    match std::fs::metadata(path) {
        Ok(found) => found.is_dir(),
        Err(error) => matches!(error.kind(), NotFound | NotADirectory),
    }
}

impl Vanished {
    pub(super) fn under(
        snapshot: &Snapshot,
        caller: &Caller,
        scope: Scope,
        roots: &[PathBuf],
    ) -> Result<Self> {
        let paths = documents::paths(caller.tenant_name(), Partition::for_caller(scope, caller));
        let mut vanished = Self::default();
        for entry in library::entries(snapshot, &paths)? {
            let is_under = roots.iter().any(|root| Path::new(&entry.path).starts_with(root));
            if !(is_under && is_gone(&entry.path)) {
                continue;
            }
            for view in chunks::views(snapshot, &entry)? {
                for row in view.mask().rows() {
                    let owners = vanished.by_chunk.entry(view.shard.cell(row)?.digest).or_default();
                    owners.extend((owners.last() != Some(&entry.id)).then_some(entry.id));
                }
            }
            vanished.entries.insert(entry.id, entry);
        }
        Ok(vanished)
    }

    /// Takes the document that has the most of `file`'s chunks, if that is at least half of them.
    pub(super) fn claim(&mut self, file: &File) -> Option<Entry> {
        if self.entries.is_empty() {
            return None;
        }
        let digests: HashSet<_> =
            file.chunks.iter().map(|it| text_digest(file.text_of(it))).collect();
        let mut shared = BTreeMap::<_, usize>::new();
        let owners = digests.iter().filter_map(|digest| self.by_chunk.get(digest)).flatten();
        for &id in owners.filter(|id| self.entries.contains_key(id)) {
            *shared.entry(id).or_default() += 1;
        }
        let (id, count) = shared.into_iter().rev().max_by_key(|it| it.1)?;
        let lost = self.entries[&id].forgotten.len();
        (2 * (count + lost) >= digests.len()).then(|| self.entries.remove(&id))?
    }

    /// Those that no file claimed, and that an earlier sync has not removed.
    pub(super) fn into_rest(self) -> impl Iterator<Item = Entry> {
        self.entries.into_values().filter(|entry| entry.chunks > 0)
    }
}
