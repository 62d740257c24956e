//! Files that are committed together.

use std::path::Path;
use std::sync::Arc;

use super::change::{Change, Fate};
use super::file::{Contents, File, Raw};
use super::matcher::Matcher;
use super::vanished::Vanished;
use super::{Ingest, Ingested};
use crate::documents::chunks::{self, Stored};
use crate::documents::job::Job;
use crate::documents::library;
use crate::documents::read::{ReadError, Skipped};
use crate::lineage::Parent;
use crate::model::{Caller, DocumentId, Location, RecordId, Remember, Result, Time};
use crate::schema::documents::{self, Entry};
use crate::schema::{Filed, Partition, Row, root_of};
use crate::store::Snapshot;
use crate::write::{Bulk, Draft, Form, Links, Tally};

/// A group takes no further file past this much text, which bounds memory and the work that an
/// interrupt loses.
const GROUP_BYTES: usize = 32 << 20;
/// The chunks of small files wait for so many, to be screened together.
const BATCH_CHUNKS: usize = 2048;

pub(super) struct Group<'a> {
    job: &'a dyn Job,
    snapshot: &'a Snapshot,
    caller: Arc<Caller>,
    request: &'a Ingest,
    reply: &'a mut Ingested,
    bulk: Bulk<'a>,
    drafts: Vec<Draft>,
    added: Added,
    changes: Vec<Change>,
    bytes: usize,
}

/// The ids of the new chunks, in order.
#[derive(Default)]
struct Added(Vec<RecordId>);

impl Links for Added {
    fn parents(&mut self, _: usize, _: &Draft) -> Result<Vec<Parent>> {
        Ok(Vec::new())
    }

    fn admitted(&mut self, _: usize, outcome: Result<&mut Filed>) -> Result<()> {
        outcome.map(|filed| self.0.push(filed.row.record.id))
    }
}

impl<'a> Group<'a> {
    pub(super) fn new(
        job: &'a dyn Job,
        snapshot: &'a Snapshot,
        caller: &Caller,
        request: &'a Ingest,
        reply: &'a mut Ingested,
    ) -> Result<Self> {
        let (caller, bulk) =
            (Arc::new(caller.clone()), Bulk::new(job.store(), snapshot, job.policy())?);
        let (drafts, added, changes, bytes) = Default::default();
        Ok(Self { job, snapshot, caller, request, reply, bulk, drafts, added, changes, bytes })
    }

    pub(super) fn is_full(&self) -> bool {
        self.bytes >= GROUP_BYTES
    }

    fn skip(&mut self, path: &Path, reason: impl ToString) -> Result<()> {
        self.reply.skipped.push(Skipped::new(path, reason.to_string()));
        Ok(())
    }

    /// Only a writer of no lower authority replaces a document.
    fn may_replace(&self, old: &Entry) -> bool {
        self.job.policy().authority(self.request.channel())
            >= self.job.policy().authority(old.channel)
            || old.chunks == 0
    }

    pub(super) fn add_file(&mut self, path: &Path, vanished: &mut Vanished) -> Result<()> {
        let raw = match Raw::load(path, self.request) {
            Ok(raw) => raw,
            Err(reason) => return self.skip(path, reason),
        };
        let (name, fingerprint) = (raw.path, Some(raw.fingerprint));
        let partition = Partition::for_caller(self.request.scope(), &self.caller);
        let at_path = documents::paths(self.caller.tenant_name(), partition).name(name);
        let old = library::entries(self.snapshot, &at_path)?.into_iter().next();
        if old.as_ref().is_some_and(|old| old.fingerprint == fingerprint) {
            self.reply.unchanged += 1;
            return Ok(());
        }
        let (file, contents) = match (raw.read(self.request), &old) {
            (Ok((file, contents)), _) => (file, contents?),
            (Err(ReadError::Empty), Some(old)) if self.request.sync && old.chunks > 0 => {
                return self.remove(old.clone());
            }
            (Err(reason), _) => return self.skip(path, reason),
        };
        let old = old.or_else(|| vanished.claim(&file));
        if let Some(old) = old.as_ref().filter(|old| !self.may_replace(old)) {
            return self.skip(path, outranked(old));
        }
        let new = Entry {
            id: old.as_ref().map_or_else(|| DocumentId(self.job.store().allocate(1)), |old| old.id),
            path: name.into(),
            writer: old.as_ref().map_or(&*self.caller, |old| &old.writer).clone(),
            scope: self.request.scope(),
            channel: self.request.channel(),
            format: file.extracted.format.to_string(),
            written: Time::now(),
            fingerprint,
            text: None,
            original: None,
            chunks: file.chunks.len() as u64,
            records: old.as_ref().map_or(0, |old| old.records),
            forgotten: old.as_ref().map(|old| old.forgotten.clone()).unwrap_or_default(),
        };
        self.bytes += file.extracted.text.len();
        self.replace(old, new, &file, contents)
    }

    fn replace(
        &mut self,
        old: Option<Entry>,
        mut new: Entry,
        file: &File,
        mut contents: Contents,
    ) -> Result<()> {
        let stored = old.as_ref().map(|old| chunks::load(self.snapshot, old)).transpose()?;
        let (stored, request) = (stored.unwrap_or_default(), self.request);
        let old_path = old.as_ref().map_or(&new.path, |old| &old.path).clone();
        let mut matcher = Matcher::new(&stored, |Row { record, .. }| {
            (record.channel, &record.tags) == (new.channel, &request.tags)
                && record.source == *request.source.as_ref().unwrap_or(&old_path)
        });
        let (mut positions, mut fresh, mut whole) = (vec![None; stored.len()], Vec::new(), true);
        for (position, chunk) in file.chunks.iter().enumerate() {
            let text = file.text_of(chunk);
            match matcher.take(text, file.hides_part_of(chunk)) {
                Some(index) => positions[index] = Some(position),
                None if new.has_forgotten(text) => whole = false,
                None => fresh.push(position),
            }
        }
        let moved = |position| file.location(new.id, &new.path, position);
        let places = positions.into_iter().map(|position| position.map(moved));
        let fates = self.refile(stored.into_iter().zip(places), &old_path, &new.path)?;
        let first = self.added.0.len() + self.drafts.len();
        self.draft(file, &new, &fresh)?;
        if !whole {
            (contents, new.fingerprint) = (Contents::default(), None);
        }
        (new.text, new.original) = (contents.text.as_ref().map(|it| it.content), contents.file);
        new.records += fresh.len() as u64;
        let new_source =
            (old_path != new.path && request.source.is_none()).then(|| new.path.clone());
        let change =
            Change { old, new, contents, fates, added: first..first + fresh.len(), new_source };
        if change.is_idle() {
            self.reply.unchanged += 1;
            return Ok(());
        }
        self.reply.documents += 1;
        self.reply
            .renamed
            .extend((old_path != change.new.path).then(|| (old_path, change.new.path.clone())));
        self.push(change);
        Ok(())
    }

    /// Takes a document's chunks out of use. Its entry stays, so that its holds meet a file that comes back.
    pub(super) fn remove(&mut self, old: Entry) -> Result<()> {
        if !self.may_replace(&old) {
            return self.skip(Path::new(&old.path), outranked(&old));
        }
        let stored = chunks::load(self.snapshot, &old)?.into_iter().map(|it| (it, None));
        let fates = self.refile(stored, &old.path, &old.path)?;
        let new = Entry { fingerprint: None, text: None, original: None, chunks: 0, ..old.clone() };
        self.reply.removed.push(old.path.clone());
        let (contents, added, new_source) = Default::default();
        self.push(Change { old: Some(old), new, contents, fates, added, new_source });
        Ok(())
    }

    fn push(&mut self, change: Change) {
        self.reply.chunks += change.added.len() as u64;
        for fate in &change.fates {
            self.reply.kept += u64::from(fate.is_present);
            self.reply.superseded += u64::from(fate.was_present && !fate.is_present);
        }
        self.changes.push(change);
    }

    /// Files again the chunks that moved, given where each now is. History follows a rename too.
    fn refile(
        &mut self,
        chunks: impl Iterator<Item = (Stored<'a>, Option<Location>)>,
        old_path: &str,
        path: &str,
    ) -> Result<Vec<Fate>> {
        let (mut fates, mut rows) = (Vec::new(), Vec::new());
        for (Stored { mut row, vector, retired }, place) in chunks {
            let (origins, is_present) = (row.origins().collect(), place.is_some());
            let record = &mut row.record;
            let place =
                place.or_else(|| Some(Location { path: path.into(), ..record.location.clone()? }));
            let (id, refiled) = (record.id, place != record.location);
            fates.push(Fate {
                id,
                revision: row.revision,
                origins,
                was_present: !retired,
                is_present,
                refiled,
            });
            if !refiled || self.request.dry_run {
                continue;
            }
            if record.source == old_path && self.request.source.is_none() {
                record.source = path.into();
                if row.root == root_of(old_path) {
                    row.root = root_of(path);
                }
            }
            (record.location, row.revision) = (place, row.revision + 1);
            rows.push(Filed::new(row, vector.map(|it| it.to_owned()), rows.last()));
        }
        self.bulk.refile(rows)?;
        Ok(fates)
    }

    /// Sends the chunks at `positions` through the write gate.
    fn draft(&mut self, file: &File, entry: &Entry, positions: &[usize]) -> Result<()> {
        let Ingest { source, tags, dry_run, .. } = self.request;
        if *dry_run {
            return Ok(());
        }
        let (caller, batch) = (&self.caller, Some(self.reply.batch));
        let drafts = positions.iter().map(|&position| {
            let chunk = &file.chunks[position];
            let passage = Remember {
                scope: Some(entry.scope),
                tags: tags.clone(),
                ..Remember::new(file.text_of(chunk))
            };
            let passage = passage.origin(entry.channel, source.as_ref().unwrap_or(&entry.path));
            let location = file.location(entry.id, &entry.path, position);
            let form = Form::Chunk { location, hidden: file.hides_part_of(chunk) };
            Draft { form, batch, ..Draft::new(caller.clone(), passage) }
        });
        if self.drafts.len() + drafts.len() < BATCH_CHUNKS {
            self.drafts.extend(drafts);
            return Ok(());
        }
        self.bulk.add(self.drafts.drain(..), None, &mut self.added)?;
        self.bulk.add(drafts, None, &mut self.added)
    }

    /// An ingest is one write against its source's rate: `counted` is cleared once that write has passed.
    pub(super) fn commit(self, counted: &mut bool) -> Result<()> {
        let Self { job, reply, mut bulk, drafts, mut added, changes, .. } = self;
        reply.generation = self.snapshot.generation();
        if changes.is_empty() || self.request.dry_run {
            return Ok(());
        }
        bulk.add(drafts, None, &mut added)?;
        bulk.stage()?;
        job.commit(&mut |txn| {
            let Tally { held, over_limit, .. } = bulk.settle(txn, *counted)?;
            *counted &= over_limit || added.0.is_empty();
            reply.held += held;
            for change in &changes {
                reply.held += change.settle(txn, &added.0, reply.batch)?;
            }
            reply.generation = txn.next_generation();
            Ok(())
        })
    }
}

fn outranked(old: &Entry) -> String {
    format!("it is stored on the {} channel, which a lower one cannot replace", old.channel)
}
