//! An open store, and the two ways that a transaction reaches its disk: the log, or new files.

use std::sync::Arc;

use lazaretto_storage::disk::Disk;
use lazaretto_storage::{Batch, Edit, Staging, Storage, Writer};

use super::catalogue::{Catalogue, unsealed_rows};
use super::segment::{ROWS, Segment};
use super::snapshot::Snapshot;
use super::txn::Txn;
use crate::model::Result;
use crate::schema::tables::{self, Settings, last_number};
use crate::schema::{Filed, encode};

/// Every process that opens the store indexes the log's rows, so there are few.
const LOG_ROWS: usize = 255;
/// Half of what the log allocates. The rest is kept for holds on a full disk.
const LOG_BYTES: usize = 512 * 1024;
/// Rows held in memory by a bulk write before they go to a segment.
const STAGED_BYTES: usize = 256 << 20;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Urgency {
    /// Durable on return.
    Normal,
    /// Durable on return, and goes to the log's reserve if no file can be made.
    Hold,
    /// Visible on return, and durable with the next commit.
    Unsynced,
}

pub(crate) struct Store {
    pub(super) storage: Storage,
    pub(super) catalogue: Arc<Catalogue>,
}

impl Store {
    /// Says whether there was no store yet.
    pub(crate) fn create(disk: &dyn Disk, settings: &Settings) -> Result<bool> {
        Ok(Storage::create(disk, encode(settings))?)
    }

    pub(crate) fn open(disk: Arc<dyn Disk>) -> Result<Self> {
        Ok(Self { storage: Storage::open(disk)?, catalogue: Arc::default() })
    }

    pub(crate) fn read_settings(disk: &dyn Disk) -> Result<Settings> {
        crate::schema::decode(&Storage::read_settings(disk)?)
    }

    pub(crate) fn is_read_only(&self) -> bool {
        self.storage.is_read_only()
    }

    pub(crate) fn disk(&self) -> &dyn Disk {
        self.storage.disk()
    }

    /// The same for a store and its copies, and for no other.
    pub(crate) fn identity(&self) -> Result<String> {
        // Not the salt itself, which keeps stored text from imitating the log's frames.
        let of_salt = || blake3::hash(&self.storage.salt().to_le_bytes()).to_hex()[..16].into();
        Ok(self.snapshot()?.get(&tables::identity())?.unwrap_or_else(of_salt))
    }

    pub(crate) fn copy_to(&self, target: &dyn Disk) -> Result<()> {
        Ok(self.storage.copy_to(target)?)
    }

    pub(crate) fn snapshot(&self) -> Result<Snapshot> {
        Snapshot::new(self.storage.version()?, self.catalogue.clone())
    }

    /// The first of `count` unused ids.
    pub(crate) fn allocate(&self, count: u64) -> u64 {
        self.storage.allocate_ids(count)
    }

    pub(crate) fn stager(&self) -> Stager<'_> {
        let (rows, segments) = Default::default();
        Stager { storage: &self.storage, staging: None, rows, bytes: 0, segments, dimensions: None }
    }

    /// Runs `fill` on the newest snapshot under the write lock, and commits what it wrote.
    pub(crate) fn commit<T>(
        &self,
        urgency: Urgency,
        fill: impl FnOnce(&mut Txn) -> Result<T>,
    ) -> Result<T> {
        self.commit_with(self.storage.writer()?, urgency, fill)
    }

    /// Commits unsynced, or does nothing if another writer has the lock.
    pub(crate) fn try_commit(&self, fill: impl FnOnce(&mut Txn) -> Result<()>) -> Result<bool> {
        let Some(writer) = self.storage.try_writer()? else { return Ok(false) };
        self.commit_with(writer, Urgency::Unsynced, fill).map(|()| true)
    }

    pub(super) fn begin(&self, writer: &Writer) -> Result<Txn> {
        Snapshot::new(writer.version().clone(), self.catalogue.clone()).map(Txn::new)
    }

    fn commit_with<T>(
        &self,
        mut writer: Writer,
        urgency: Urgency,
        fill: impl FnOnce(&mut Txn) -> Result<T>,
    ) -> Result<T> {
        let mut txn = self.begin(&writer)?;
        let reply = match fill(&mut txn) {
            Err(refusal) if urgency != Urgency::Unsynced => {
                // A refusal such as "no such record" may rest on a dead writer's unsynced batch.
                writer.unlock().sync()?;
                return Err(refusal);
            }
            filled => filled?,
        };
        let counters = txn.counters;
        if (counters.generation, counters.dimensions) != (txn.generation(), txn.dimensions()) {
            txn.put(tables::counters(), &counters);
        }
        let loggable = txn.staged.is_empty() && txn.settings.is_none();
        let rows = txn.new_rows.iter().map(Filed::to_log).collect();
        let mut batch = Batch { rows, writes: std::mem::take(&mut txn.snapshot.pending) };
        let fits = txn.version.log().1 as usize + batch.size() <= LOG_BYTES
            && txn.version.row_count() + batch.rows.len() <= LOG_ROWS;
        if !(loggable && fits) {
            txn.snapshot.pending = batch.writes;
            let fallback = (loggable && urgency == Urgency::Hold).then(|| txn.pending.clone());
            match (self.seal(&mut writer, txn), fallback) {
                (Err(_), Some(writes)) if self.storage.is_writable() => batch.writes = writes,
                (sealed, _) => return sealed.map(|()| reply),
            }
        }
        if !batch.rows.is_empty() || !batch.writes.is_empty() {
            writer.append(&batch)?;
        }
        let unsynced = writer.unlock();
        // Even an empty transaction syncs: its reply may rest on another writer's unsynced batch.
        if urgency != Urgency::Unsynced {
            unsynced.sync()?;
        }
        Ok(reply)
    }

    /// Moves the log's rows and tables, and the transaction's, into files.
    pub(super) fn seal(&self, writer: &mut Writer, mut txn: Txn) -> Result<()> {
        let version = txn.version.clone();
        let mut rows = unsealed_rows(&version, 0..version.row_count())?;
        rows.extend(txn.snapshot.new_rows.take());
        let sealed = txn.sealed()?;
        let mut segments: Vec<_> = sealed.iter().chain(&txn.staged).cloned().collect();
        let staging = writer.staging();
        if !rows.is_empty() {
            let create = |kind| Ok(staging.create(kind)?);
            segments.push(Arc::new(Segment::build(&create, &rows, txn.counters.dimensions)?));
        }
        let mut writes = std::mem::take(&mut txn.snapshot.pending);
        let mut flags = Vec::new();
        for entry in version.scan(&tables::flags().bytes, &tables::flags().bytes, &writes)? {
            let key = entry?.0;
            if sealed.iter().all(|segment| segment.id().0 != last_number(key)) {
                flags.push((key.to_vec(), None));
            }
        }
        for (index, segment) in segments.iter().enumerate() {
            if let Some(changed) =
                segment.flags_to_seal(&version, &writes, index >= sealed.len())?
            {
                flags.push((tables::flags().number(segment.id().0).bytes, changed.stored()?));
            }
        }
        writes.extend(flags);
        let mut segments: Vec<_> = segments.iter().map(|segment| segment.files()).collect();
        if txn.drops_vectors {
            segments.iter_mut().for_each(|files| files.retain(|kind, _| kind == ROWS));
        }
        let settings = txn.settings.unwrap_or_else(|| version.settings().into());
        Ok(writer.install(Edit { segments, settings, seal: Some(writes) })?)
    }
}

/// Gathers a write's rows outside the write lock. Many rows go straight to segments, which nobody
/// sees until a transaction adopts them, and which are removed if none does.
pub(crate) struct Stager<'a> {
    storage: &'a Storage,
    staging: Option<Staging<'a>>,
    pub(super) rows: Vec<Filed>,
    bytes: usize,
    pub(super) segments: Vec<Arc<Segment>>,
    /// Of the rows' vectors, if any has one.
    pub(crate) dimensions: Option<usize>,
}

impl Stager<'_> {
    pub(crate) fn reserve(&mut self, rows: usize) {
        self.rows.reserve(rows.min(STAGED_BYTES.saturating_sub(self.bytes) / size_of::<Filed>()));
    }

    /// The row added last, unless it has gone to a segment.
    pub(crate) fn last(&self) -> Option<&Filed> {
        self.rows.last()
    }

    pub(crate) fn add(&mut self, filed: Filed) -> Result<()> {
        let vector = filed.vector.as_ref().map_or(0, |it| 2 * it.as_ref().coarse().len());
        self.bytes += size_of::<Filed>() + filed.row.record.text.len() + vector;
        self.rows.push(filed);
        if self.bytes >= STAGED_BYTES { self.spill() } else { Ok(()) }
    }

    /// Leaves only as many rows as the log takes.
    pub(crate) fn finish(&mut self) -> Result<()> {
        let small = self.rows.len() <= LOG_ROWS && self.bytes <= LOG_BYTES;
        if small { Ok(()) } else { self.spill() }
    }

    fn spill(&mut self) -> Result<()> {
        let staging = match &mut self.staging {
            Some(staging) => staging,
            empty => empty.insert(self.storage.staging()?),
        };
        let create = |kind| Ok(staging.create(kind)?);
        self.segments.push(Arc::new(Segment::build(&create, &self.rows, self.dimensions)?));
        self.rows.clear();
        self.bytes = 0;
        Ok(())
    }
}
