//! One process's handle on a store: following the log, and handing out locks and files.

use std::io::ErrorKind;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use parking_lot::{Mutex, RwLock};

use crate::blob::BlobWriter;
use crate::control::{Control, Counter};
use crate::disk::{Disk, LockGuard, LockMode};
use crate::error::{Error, InFile, Result};
use crate::log::Log;
use crate::manifest::{self, FileId, Manifest};
use crate::runs;
use crate::version::Version;
use crate::writer::Writer;

/// Held for one commit. Taken last.
pub(crate) const WRITE_LOCK: &str = "write.lock";
/// Held while merging. Taken first.
pub(crate) const UPKEEP_LOCK: &str = "upkeep.lock";
/// Shared by everyone with files that no manifest names yet.
pub(crate) const STAGING_LOCK: &str = "staging.lock";

pub(crate) struct Current {
    pub(crate) version: Arc<Version>,
    /// The shared words as they were before `version` was read.
    pub(crate) changes: u64,
    manifest: Option<u64>,
    /// Whether the log had debris, or frames that outlived a lost one, when the store was opened.
    needs_clearing: bool,
}

/// An open store. Any number of threads and processes may have it open at once.
pub struct Storage {
    pub(crate) disk: Arc<dyn Disk>,
    pub(crate) control: Control,
    pub(crate) current: RwLock<Current>,
    syncing: Mutex<()>,
    pub(crate) sync_failed: AtomicBool,
}

impl Storage {
    /// Makes an empty store, unless there is one. Says whether it did.
    pub fn create(disk: &dyn Disk, settings: Vec<u8>) -> Result<bool> {
        let _lock = disk.lock(WRITE_LOCK, LockMode::Exclusive).in_file(WRITE_LOCK)?;
        match Manifest::read(disk) {
            Err(Error::Missing) => {}
            found => return found.map(|_| false),
        }
        let control = Control::open(disk)?;
        Log::create(disk, manifest::FIRST_LOG)?;
        Manifest { settings, ..Manifest::empty() }.prepare(disk)?;
        Manifest::replace(disk, &control)?;
        Ok(true)
    }

    /// Opens a store and recovers its log. Fails with [`Error::Missing`] if there is none.
    pub fn open(disk: Arc<dyn Disk>) -> Result<Self> {
        let version = load(&*disk, None)?;
        let control = Control::open(&*disk)?;
        let current = Current {
            version: Arc::new(version),
            changes: 0,
            manifest: None,
            needs_clearing: false,
        };
        let storage = Self {
            disk,
            control,
            current: RwLock::new(current),
            syncing: Mutex::new(()),
            sync_failed: AtomicBool::new(false),
        };
        // A writer may have died before announcing what we are about to read.
        storage.control.announce();
        let mut current = storage.current.write();
        current.needs_clearing = storage.catch_up(&mut current, true)?;
        drop(current);
        Ok(storage)
    }

    /// A store's settings, from its manifest alone.
    pub fn read_settings(disk: &dyn Disk) -> Result<Vec<u8>> {
        Ok(Manifest::read(disk)?.settings)
    }

    /// The newest version. If nothing changed, this reads one shared word.
    #[inline]
    pub fn version(&self) -> Result<Arc<Version>> {
        let current = self.current.read();
        if current.changes == self.control.changes() {
            return Ok(current.version.clone());
        }
        drop(current);
        let mut current = self.current.write();
        if current.changes != self.control.changes() {
            self.catch_up(&mut current, false)?;
        }
        Ok(current.version.clone())
    }

    /// Takes `count` numbers that no committed batch, in any process, has used.
    pub fn allocate_ids(&self, count: u64) -> u64 {
        self.control.allocate(Counter::Ids, self.current.read().version.next_id, count)
    }

    /// Waits for the write lock.
    pub fn writer(&self) -> Result<Writer<'_>> {
        self.recover(self.lock(WRITE_LOCK, LockMode::Exclusive)?)
    }

    /// The write lock, if nobody holds it.
    pub fn try_writer(&self) -> Result<Option<Writer<'_>>> {
        self.lock_if(WRITE_LOCK, false)?.map(|lock| self.recover(lock)).transpose()
    }

    /// The right to replace segments and runs. Unless `wait`, `None` if someone else has it.
    pub fn upkeep(&self, wait: bool) -> Result<Option<LockGuard>> {
        let Some(lock) = self.lock_if(UPKEEP_LOCK, wait)? else { return Ok(None) };
        // Its last holder may have died between replacing the manifest and announcing that. Only a
        // writer finds out, and a merge must start from the files that are really in use.
        self.writer()?;
        Ok(Some(lock))
    }

    /// Lets the caller write files without the write lock.
    pub fn staging(&self) -> Result<Staging<'_>> {
        let lock = self.lock(STAGING_LOCK, LockMode::Shared)?;
        Ok(Staging { storage: self, created: Mutex::default(), _lock: Some(lock) })
    }

    /// Merges the runs that are due, or all of them, dropping write-once entries whose key
    /// `keep` declines. Needs [`Self::upkeep`].
    pub fn merge_runs(&self, all: bool, keep: &dyn Fn(&[u8]) -> bool) -> Result<()> {
        let version = self.version()?;
        let sizes: Vec<u64> = version.files.runs.iter().map(|run| run.size()).collect();
        let start = if all { sizes.first().map(|_| 0) } else { runs::due(&sizes) };
        let Some(start) = start else { return Ok(()) };
        let layers = version.files.runs[start..].iter().rev().map(|run| runs::scan(run, &[], &[]));
        let kept = runs::overlay(layers.collect::<Result<_>>()?).filter(|change| match change {
            Ok((key, Some(_))) => keep(key),
            Ok((_, None)) => start > 0,
            Err(_) => true,
        });
        let staging = self.staging()?;
        let merged = runs::write(staging.create("run")?, kept)?;
        self.writer()?.replace_runs(start..sizes.len(), merged.id())
    }

    /// Whether [`Self::merge_runs`] has work.
    pub fn runs_are_due(version: &Version) -> bool {
        runs::due(&version.files.runs.iter().map(|run| run.size()).collect::<Vec<_>>()).is_some()
    }

    /// Removes files that crashed or failed writers left. Unless `wait`, does nothing while
    /// someone is staging.
    pub fn remove_orphans(&self, wait: bool) -> Result<()> {
        let Some(_lock) = self.lock_if(STAGING_LOCK, wait)? else { return Ok(()) };
        let writer = self.writer()?;
        let names = writer.version().files.manifest.orphans(&*self.disk)?;
        names.iter().try_for_each(|name| self.disk.remove(name).in_file(name))?;
        if wait { self.disk.sync_names().in_file("the folder") } else { Ok(()) }
    }

    /// The folder that the store is in.
    pub fn disk(&self) -> &dyn Disk {
        &*self.disk
    }

    /// A random number that a store shares with its copies.
    pub fn salt(&self) -> u64 {
        self.current.read().version.files.manifest.salt
    }

    /// False once a sync has failed.
    pub fn is_writable(&self) -> bool {
        !self.sync_failed.load(SeqCst)
    }

    /// Whether the store can only be read.
    pub fn is_read_only(&self) -> bool {
        self.disk.is_read_only()
    }

    pub(crate) fn allocate_file(&self) -> FileId {
        let floor = self.current.read().version.files.manifest.next_file;
        FileId(self.control.allocate(Counter::Files, floor, 1))
    }

    /// Makes `log` durable up to `end`. Callers that queue up here share one sync.
    pub(crate) fn sync(&self, log: &Log, end: u32) -> Result<()> {
        let _turn = self.syncing.lock();
        if self.sync_failed.load(SeqCst) {
            return Err(Error::SyncFailed);
        }
        let (newest, written) = self.current.read().version.log();
        let synced = self.control.synced(log.id);
        if synced >= end {
            return Ok(());
        }
        // A replaced log is synced too: the manifest that replaced it may not be durable yet.
        let end = if newest == log.id { written } else { end };
        log.sync(synced..end).inspect_err(|_| self.sync_failed.store(true, SeqCst))?;
        if newest == log.id {
            self.control.set_synced(log.id, end);
        }
        Ok(())
    }

    fn lock(&self, name: &'static str, mode: LockMode) -> Result<LockGuard> {
        if self.is_read_only() {
            return Err(Error::ReadOnly);
        }
        self.disk.lock(name, mode).in_file(name)
    }

    fn lock_if(&self, name: &'static str, wait: bool) -> Result<Option<LockGuard>> {
        match self.lock(name, if wait { LockMode::Exclusive } else { LockMode::TryExclusive }) {
            Err(Error::Io { cause, .. }) if cause.kind() == ErrorKind::WouldBlock => Ok(None),
            taken => taken.map(Some),
        }
    }

    /// With the write lock held, finishes whatever its last holder died in.
    fn recover(&self, lock: LockGuard) -> Result<Writer<'_>> {
        if self.sync_failed.load(SeqCst) {
            return Err(Error::SyncFailed);
        }
        let interrupted = self.control.manifest().is_none();
        if interrupted {
            self.disk.sync_names().in_file(manifest::NAME)?;
            self.control.end_manifest();
        }
        let mut current = self.current.write();
        let before = current.version.log();
        let debris = self.catch_up(&mut current, false)?;
        let version = current.version.clone();
        if debris || current.needs_clearing {
            version.files.log.clear_from(version.position.offset)?;
            current.needs_clearing = false;
        }
        if interrupted || version.log() != before {
            self.announce(&mut current);
        }
        Ok(Writer::new(self, version, lock))
    }

    /// Tells other processes to catch up. `current` must be the newest version.
    pub(crate) fn announce(&self, current: &mut Current) {
        current.changes = self.control.announce().wrapping_add(1);
    }

    /// Reads every whole frame, announced or not. Says whether debris follows them.
    pub(crate) fn catch_up(&self, current: &mut Current, thorough: bool) -> Result<bool> {
        let (changes, manifest) = (self.control.changes(), self.control.manifest());
        if manifest.is_none() || manifest != current.manifest {
            current.version = Arc::new(load(&*self.disk, Some(&current.version))?);
            current.manifest = manifest;
        }
        let (log, at) = (current.version.files.log.clone(), current.version.position);
        let apply = |body: &[u8], end| Arc::make_mut(&mut current.version).apply(body, end);
        let debris = log.follow(at, thorough, || self.control.synced(log.id), apply)?;
        current.changes = changes;
        Ok(debris)
    }
}

/// Opens the manifest's files, starting over if another process replaces them meanwhile.
fn load(disk: &dyn Disk, previous: Option<&Version>) -> Result<Version> {
    let mut manifest = Manifest::read(disk)?;
    loop {
        let sequence = manifest.sequence;
        match Version::open(disk, manifest, previous) {
            Err(error) if error.is_not_found() => {
                manifest = Manifest::read(disk)?;
                if manifest.sequence == sequence {
                    return Err(error.missing_is_damage());
                }
            }
            opened => return opened,
        }
    }
}

/// Makes files for a later [`Writer::install`]. Dropping it removes those that were not installed.
pub struct Staging<'a> {
    storage: &'a Storage,
    created: Mutex<Vec<(FileId, &'static str)>>,
    _lock: Option<LockGuard>,
}

impl<'a> Staging<'a> {
    /// For a holder of the write lock, which keeps orphan removal away by itself.
    pub(crate) fn under_write_lock(storage: &'a Storage) -> Self {
        Self { storage, created: Mutex::default(), _lock: None }
    }

    /// Starts a file of the given kind.
    pub fn create(&self, kind: &'static str) -> Result<BlobWriter<'a>> {
        BlobWriter::create(&*self.storage.disk, self.reserve(kind), kind)
    }

    pub(crate) fn reserve(&self, kind: &'static str) -> FileId {
        let id = self.storage.allocate_file();
        self.created.lock().push((id, kind));
        id
    }
}

impl Drop for Staging<'_> {
    fn drop(&mut self) {
        // After a failed install nobody knows which manifest is durable, so everything stays.
        if self.created.get_mut().is_empty() || self.storage.sync_failed.load(SeqCst) {
            return;
        }
        let Ok(version) = self.storage.version() else { return };
        for &(id, kind) in self.created.get_mut().iter() {
            if version.blob(id).is_none() && version.log().0 != id {
                // What cannot be removed now is an orphan for later.
                let _ = self.storage.disk.remove(&id.name(kind));
            }
        }
    }
}
