//! The holder of the write lock: appends batches and replaces the manifest.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use crate::batch::{Batch, Writes};
use crate::control::Counter;
use crate::disk::LockGuard;
use crate::error::Result;
use crate::log::Log;
use crate::manifest::{FileId, Manifest, SegmentFiles};
use crate::runs;
use crate::storage::{Staging, Storage};
use crate::version::Version;

/// A change to the set of files.
pub struct Edit {
    /// All segments from now on.
    pub segments: Vec<SegmentFiles>,
    /// The caller's settings from now on.
    pub settings: Vec<u8>,
    /// If set, the tables are sealed with these further writes, and the log starts afresh.
    /// `segments` must then hold every unsealed row that is to be kept.
    pub seal: Option<Writes>,
}

/// Exclusive access for one commit. Its version is the newest.
pub struct Writer<'a> {
    storage: &'a Storage,
    version: Arc<Version>,
    _lock: LockGuard,
}

/// Changes that are visible but may not survive power loss.
#[must_use = "changes are durable only after `sync`"]
pub struct Unsynced<'a> {
    storage: &'a Storage,
    log: Arc<Log>,
    end: u32,
}

impl Unsynced<'_> {
    /// Returns once they, and all before them, are durable.
    pub fn sync(self) -> Result<()> {
        self.storage.sync(&self.log, self.end)
    }
}

impl<'a> Writer<'a> {
    pub(crate) fn new(storage: &'a Storage, version: Arc<Version>, lock: LockGuard) -> Self {
        Self { storage, version, _lock: lock }
    }

    /// The newest version.
    pub fn version(&self) -> &Arc<Version> {
        &self.version
    }

    /// Makes files for [`Self::install`].
    pub fn staging(&self) -> Staging<'a> {
        Staging::under_write_lock(self.storage)
    }

    /// Appends a batch and shows it to every process.
    pub fn append(&mut self, batch: &Batch) -> Result<()> {
        let (storage, log) = (self.storage, &self.version.files.log);
        let (synced, next_id) = (storage.control.synced(log.id), self.next_id());
        let (body, end) = log.append(self.version.position, synced, next_id, batch)?;
        let mut version = Version::clone(&self.version);
        version.apply(&body, end)?;
        self.version = Arc::new(version);
        let mut current = storage.current.write();
        current.version = self.version.clone();
        storage.announce(&mut current);
        Ok(())
    }

    /// Releases the lock, so that others can append while this one syncs.
    pub fn unlock(self) -> Unsynced<'a> {
        let log = self.version.files.log.clone();
        Unsynced { storage: self.storage, log, end: self.version.position.offset }
    }

    /// Changes the set of files, atomically and durably.
    pub fn install(&mut self, edit: Edit) -> Result<()> {
        let mut manifest = self.version.files.manifest.clone();
        (manifest.segments, manifest.settings) = (edit.segments, edit.settings);
        let staging = self.staging();
        if let Some(writes) = edit.seal {
            let run = runs::write(staging.create("run")?, self.version.unsealed(&[], &writes))?;
            manifest.runs.push(run.id());
            manifest.log = staging.reserve("log");
            Log::create(&*self.storage.disk, manifest.log)?;
        }
        self.replace_manifest(manifest)
    }

    pub(crate) fn replace_runs(&mut self, inputs: Range<usize>, merged: FileId) -> Result<()> {
        let mut manifest = self.version.files.manifest.clone();
        manifest.runs.splice(inputs, [merged]);
        self.replace_manifest(manifest)
    }

    fn next_id(&self) -> u64 {
        self.storage.control.allocate(Counter::Ids, self.version.next_id, 0)
    }

    fn replace_manifest(&mut self, mut manifest: Manifest) -> Result<()> {
        let (storage, old) = (self.storage, self.version.clone());
        let disk = &*storage.disk;
        if manifest.log == old.files.log.id {
            // The new files may rest on what the log says, such as that a row is dead.
            storage.sync(&old.files.log, old.position.offset)?;
        }
        manifest.sequence += 1;
        manifest.next_id = self.next_id();
        manifest.next_file = storage.allocate_file().0;
        manifest.prepare(disk)?;
        let installed = Manifest::replace(disk, &storage.control).and_then(|()| storage.version());
        // Nothing may be appended to a log that is perhaps replaced.
        self.version = installed.inspect_err(|_| storage.sync_failed.store(true, SeqCst))?;
        for (id, kind) in old.files.manifest.files() {
            if manifest.files().all(|live| live.0 != id) {
                // What cannot be removed now is an orphan for later.
                let _ = disk.remove(&id.name(kind));
            }
        }
        Ok(())
    }
}
