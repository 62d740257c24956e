//! The one file that says which others are live. It is replaced whole, by renaming.
//!
//! ```text
//! manifest := "LAZARETTO\n" format:u32 crc:u32 postcard(Manifest)
//! ```

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};

use serde::{Deserialize, Serialize};

use crate::control::Control;
use crate::disk::Disk;
use crate::error::{Error, InFile, Result};
use crate::reading::read_what_is_left;

/// The store format that this release writes, and the newest that it reads.
pub const FORMAT: u32 = 1;

pub(crate) const NAME: &str = "manifest";
const DRAFT: &str = "manifest.new";
const MAGIC: &[u8] = b"LAZARETTO\n";

/// A file's number. No two live files of a store share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FileId(pub u64);

impl FileId {
    pub(crate) fn name(self, kind: &str) -> String {
        format!("{:08}.{kind}", self.0)
    }

    /// The number of a file that is named as storage names them.
    fn of(name: &str) -> Option<Self> {
        let (number, kind) = name.split_once('.')?;
        let id = Self(number.parse().ok()?);
        (["log", "run", "rows", "vectors", "graph"].contains(&kind) && id.name(kind) == name)
            .then_some(id)
    }
}

/// The files of one segment, by kind: `rows`, and perhaps `vectors` and `graph`.
pub type SegmentFiles = BTreeMap<String, FileId>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Manifest {
    #[serde(deserialize_with = "crate::counter")]
    pub(crate) sequence: u64,
    pub(crate) salt: u64,
    #[serde(deserialize_with = "crate::counter")]
    pub(crate) next_id: u64,
    pub(crate) log: FileId,
    /// Oldest first.
    pub(crate) runs: Vec<FileId>,
    pub(crate) segments: Vec<SegmentFiles>,
    pub(crate) settings: Vec<u8>,
    #[serde(deserialize_with = "crate::counter")]
    pub(crate) next_file: u64,
}

pub(crate) const FIRST_LOG: FileId = FileId(1);

/// A log is made with a run, so its number is never this far past those of all other files.
const LEEWAY: u64 = 1 << 20;

/// The store's numbered files in order, live or not. Someone's `20270104.log` is none of them.
pub(crate) fn numbered_files(disk: &dyn Disk) -> Result<Vec<(FileId, String)>> {
    let names = disk.list().in_file("the folder")?.into_iter();
    let mut files: Vec<_> = names.filter_map(|name| Some((FileId::of(&name)?, name))).collect();
    files.sort_unstable();
    let last = files.iter().rfind(|it| !it.1.ends_with(".log")).map_or(FIRST_LOG, |it| it.0);
    files.retain(|it| it.0.0 <= last.0.saturating_add(LEEWAY));
    Ok(files)
}

/// An unfinished creation leaves only an empty first log.
fn has_data(disk: &dyn Disk) -> bool {
    let is_used = |name| read_what_is_left(disk, name).is_ok_and(|it| it.iter().any(|&it| it != 0));
    let files = numbered_files(disk).unwrap_or_default();
    files.iter().any(|(id, name)| *id != FIRST_LOG || is_used(name))
}

impl Manifest {
    /// Of a new store.
    pub(crate) fn empty() -> Self {
        let (salt, (runs, segments, settings)) =
            (RandomState::new().hash_one(()), Default::default());
        Self {
            sequence: 1,
            salt,
            next_id: 1,
            log: FIRST_LOG,
            runs,
            segments,
            settings,
            next_file: 2,
        }
    }

    /// Fails with [`Error::Missing`] only if the folder holds no data either.
    pub(crate) fn read(disk: &dyn Disk) -> Result<Self> {
        let read = || read_what_is_left(disk, NAME).and_then(|bytes| Self::decode(&bytes));
        match read() {
            Err(error) if error.is_not_found() && !has_data(disk) => Err(Error::Missing),
            // Another process may have made the store meanwhile.
            Err(error) if error.is_not_found() => read().map_err(Error::missing_is_damage),
            other => other,
        }
    }

    fn decode(bytes: &[u8]) -> Result<Self> {
        let damaged = |detail| Error::damaged(NAME, detail);
        let rest = bytes.strip_prefix(MAGIC);
        let (header, body) = rest
            .and_then(|rest| rest.split_first_chunk::<8>())
            .ok_or_else(|| damaged("it does not start as a manifest does"))?;
        let [format, crc]: [u32; 2] = bytemuck::cast(*header);
        if format > FORMAT {
            return Err(Error::NewerFormat { found: format, supported: FORMAT });
        }
        if format != FORMAT || crc != crc32fast::hash(body) {
            return Err(damaged("its checksum is wrong"));
        }
        postcard::from_bytes(body).map_err(|error| Error::damaged(NAME, error))
    }

    /// Writes the draft, and makes it and every file it names durable.
    pub(crate) fn prepare(&self, disk: &dyn Disk) -> Result<()> {
        let body = postcard::to_stdvec(self).map_err(std::io::Error::other).in_file(DRAFT)?;
        let header = [FORMAT, crc32fast::hash(&body)];
        let draft = disk.create(DRAFT).in_file(DRAFT)?;
        draft.write_at(0, &[MAGIC, bytemuck::bytes_of(&header), &body].concat()).in_file(DRAFT)?;
        draft.sync().and_then(|()| disk.sync_names()).in_file(DRAFT)
    }

    /// Puts the prepared draft in force. If this fails or dies, `control` tells the next writer
    /// that the manifest may not be durable.
    pub(crate) fn replace(disk: &dyn Disk, control: &Control) -> Result<()> {
        control.begin_manifest();
        disk.rename(DRAFT, NAME).and_then(|()| disk.sync_names()).in_file(NAME)?;
        control.end_manifest();
        control.announce();
        Ok(())
    }

    /// The numbered files in the folder that it does not name.
    pub(crate) fn orphans(&self, disk: &dyn Disk) -> Result<Vec<String>> {
        let live: Vec<String> = self.files().map(|(id, kind)| id.name(kind)).collect();
        let names = numbered_files(disk)?.into_iter().map(|it| it.1);
        Ok(names.filter(|name| !live.contains(name)).collect())
    }

    /// Every immutable file, with its kind.
    pub(crate) fn blobs(&self) -> impl Iterator<Item = (FileId, &str)> {
        let parts = self.segments.iter().flatten().map(|(kind, &id)| (id, kind.as_str()));
        parts.chain(self.runs.iter().map(|&id| (id, "run")))
    }

    /// Every file, with its kind.
    pub(crate) fn files(&self) -> impl Iterator<Item = (FileId, &str)> {
        self.blobs().chain([(self.log, "log")])
    }
}
