//! Sole access to a damaged store: reading what is left, and putting new files in its place.

mod layers;

use std::sync::Arc;

pub use self::layers::{Gap, Layer};
use crate::batch::Writes;
use crate::blob::{Blob, BlobWriter};
use crate::control::{Control, Counter};
use crate::copy::write_file;
use crate::disk::{Disk, LockGuard, LockMode};
use crate::error::{InFile, Result};
use crate::log::{self, Log};
use crate::manifest::{self, FileId, Manifest, SegmentFiles};
use crate::reading::{map_what_is_left, open_what_is_left, read_what_is_left, unless_damaged};
use crate::runs;
use crate::storage::{STAGING_LOCK, UPKEEP_LOCK, WRITE_LOCK};
use crate::version::Version;

/// While this lives, no other process writes. Nothing takes effect before [`Self::install`].
pub struct Salvage<'a> {
    disk: &'a dyn Disk,
    control: Control,
    manifest: Manifest,
    /// Set if the manifest is lost, and made up of the files in the folder: every log there.
    found_logs: Option<Vec<FileId>>,
    _locks: Vec<LockGuard>,
}

/// Vectors that came with their rows have the next number. Later ones cannot be matched.
fn made_up_manifest(files: &[(FileId, String)]) -> (Manifest, Vec<FileId>) {
    let of_kind =
        |kind| files.iter().filter(move |(id, name)| id.name(kind) == *name).map(|it| it.0);
    let segment = |rows: FileId| {
        let vectors = of_kind("vectors").filter(|id| id.0 == rows.0 + 1);
        vectors.map(|id| ("vectors".into(), id)).chain([("rows".into(), rows)]).collect()
    };
    let (runs, segments) = (of_kind("run").collect(), of_kind("rows").map(segment).collect());
    (Manifest { runs, segments, ..Manifest::empty() }, of_kind("log").collect())
}

impl<'a> Salvage<'a> {
    /// Waits for the merges and writes in hand.
    pub fn begin(disk: &'a dyn Disk) -> Result<Self> {
        let locks = [UPKEEP_LOCK, STAGING_LOCK, WRITE_LOCK].into_iter();
        let locks = locks.filter(|_| !disk.is_read_only());
        let _locks = locks
            .map(|it| disk.lock(it, LockMode::Exclusive).in_file(it))
            .collect::<Result<_>>()?;
        let files = manifest::numbered_files(disk)?;
        let (mut manifest, found_logs) = match unless_damaged(Manifest::read(disk))? {
            Some(manifest) => (manifest, None),
            None => {
                let (manifest, logs) = made_up_manifest(&files);
                (manifest, Some(logs))
            }
        };
        manifest.next_file = manifest.next_file.max(files.last().map_or(0, |it| it.0.0 + 1));
        Ok(Self { disk, control: Control::open(disk)?, manifest, found_logs, _locks })
    }

    /// `None` if the manifest is lost. The files may then include leftovers, and some may be missing.
    pub fn settings(&self) -> Option<&[u8]> {
        self.found_logs.is_none().then_some(&self.manifest.settings)
    }

    /// The sealed segments.
    pub fn segments(&self) -> &[SegmentFiles] {
        &self.manifest.segments
    }

    /// No id from this one on was taken when the manifest was written.
    pub fn next_id(&self) -> u64 {
        self.manifest.next_id
    }

    /// A file's name, and the file if it is there with its footer.
    pub fn blob(&self, id: FileId, kind: &str) -> Result<(String, Option<Blob>)> {
        Ok((id.name(kind), unless_damaged(open_what_is_left(self.disk, id, kind))?))
    }

    /// The runs, then the log, oldest first.
    pub fn layers(&self) -> Result<Vec<Layer>> {
        let mut layers = Vec::new();
        for &id in &self.manifest.runs {
            let (name, run) = self.blob(id, "run")?;
            layers.push(Layer::of_run(name, run.as_ref()));
        }
        let salt = self.settings().map(|_| self.manifest.salt);
        for id in self.found_logs.clone().unwrap_or(vec![self.manifest.log]) {
            let name = id.name("log");
            let bytes = unless_damaged(read_what_is_left(self.disk, &name))?.unwrap_or_default();
            let remains = log::remains(&bytes, id, salt, self.control.synced(id));
            layers.extend(remains.into_iter().map(|remnant| Layer::of_log(&name, remnant)));
        }
        layers.extend(salt.is_none().then(|| Layer::lost(manifest::NAME.into(), false)));
        Ok(layers)
    }

    /// Copies the store as it is, durably.
    pub fn copy_to(&self, target: &dyn Disk) -> Result<()> {
        let mut names = self.disk.list().in_file("the folder")?;
        names.retain(|it| it == manifest::NAME || it == "control");
        names.extend(manifest::numbered_files(self.disk)?.into_iter().map(|it| it.1));
        for name in names {
            write_file(target, &name, (*map_what_is_left(self.disk, &name)?).as_ref())?;
        }
        target.sync_names().in_file("the folder")
    }

    /// Starts a file of the given kind.
    pub fn create(&self, kind: &'static str) -> Result<BlobWriter<'a>> {
        BlobWriter::create(self.disk, self.allocate_file(), kind)
    }

    /// A version of these segments and tables, with an empty log. It is not in force.
    pub fn draft(
        &self,
        segments: Vec<SegmentFiles>,
        settings: Vec<u8>,
        next_id: u64,
        tables: impl Iterator<Item = (Vec<u8>, Vec<u8>)>,
    ) -> Result<Arc<Version>> {
        let log = self.allocate_file();
        Log::create(self.disk, log)?;
        // Every manifest takes a file number, so this is past any lost one's sequence.
        let sequence = log.0.max(self.manifest.sequence + 1);
        let (runs, old) = (Vec::new(), self.manifest.clone());
        let manifest = Manifest { sequence, next_id, log, runs, segments, settings, ..old };
        Ok(Arc::new(Version::open(self.disk, manifest, None)?.with(tables)))
    }

    /// The first of `count` unused ids, none below `floor`.
    pub fn allocate_ids(&self, floor: u64, count: u64) -> u64 {
        self.control.allocate(Counter::Ids, floor, count)
    }

    /// Puts a draft in force with further `writes`, atomically and durably, and removes every other
    /// file. Processes that have the store open move on to it.
    pub fn install(self, draft: &Version, writes: &Writes) -> Result<()> {
        let mut manifest = draft.files.manifest.clone();
        let entries = draft.unsealed(&[], writes).filter(|it| !matches!(it, Ok((_, None))));
        manifest.runs.push(runs::write(self.create("run")?, entries)?.id());
        manifest.next_id = self.allocate_ids(manifest.next_id, 0);
        manifest.next_file = self.allocate_file().0;
        manifest.prepare(self.disk)?;
        Manifest::replace(self.disk, &self.control)?;
        for name in manifest.orphans(self.disk)? {
            // What cannot be removed now is an orphan for later.
            let _ = self.disk.remove(&name);
        }
        Ok(())
    }

    fn allocate_file(&self) -> FileId {
        FileId(self.control.allocate(Counter::Files, self.manifest.next_file, 1))
    }
}
