//! The one file that says which others are live. It is replaced whole, by renaming.
//!
//! ```text
//! manifest := "LAZARETTO\n" format:u32 crc:u32 postcard(Manifest)
//! ```

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::disk::Disk;
use crate::error::{Error, InFile, Result};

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

    /// The number of a file that storage named, and `None` for anyone else's.
    pub(crate) fn of(name: &str) -> Option<Self> {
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

impl Manifest {
    pub(crate) fn read(disk: &dyn Disk) -> Result<Self> {
        let mapping = disk
            .map(NAME)
            .in_file(NAME)
            .map_err(|error| if error.is_not_found() { Error::Missing } else { error })?;
        let damaged = |detail| Error::damaged(NAME, detail);
        let rest = (*mapping).as_ref().strip_prefix(MAGIC);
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

    /// Puts the prepared draft in force.
    pub(crate) fn replace(disk: &dyn Disk) -> Result<()> {
        disk.rename(DRAFT, NAME).and_then(|()| disk.sync_names()).in_file(NAME)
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
