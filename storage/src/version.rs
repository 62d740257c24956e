//! What a store holds at one moment.

use std::collections::HashMap;
use std::ops::Bound;
use std::sync::Arc;

use itertools::Itertools;

use crate::batch::{self, Op, Writes};
use crate::blob::Blob;
use crate::disk::Disk;
use crate::error::{Error, Result};
use crate::log::{Log, Position};
use crate::manifest::{FileId, Manifest, SegmentFiles};
use crate::runs::{self, Changes};

/// A key and its value.
pub type Entry<'a> = (&'a [u8], &'a [u8]);

/// A manifest with its files open, so that another process may remove them.
pub(crate) struct Files {
    pub(crate) manifest: Manifest,
    pub(crate) log: Arc<Log>,
    pub(crate) runs: Vec<Arc<Blob>>,
    blobs: HashMap<FileId, Arc<Blob>>,
}

/// An immutable view of rows, tables and files. Cloning it is cheap.
#[derive(Clone)]
pub struct Version {
    pub(crate) files: Arc<Files>,
    pub(crate) position: Position,
    pub(crate) next_id: u64,
    rows: imbl::Vector<Arc<[u8]>>,
    recent: imbl::OrdMap<Arc<[u8]>, Option<Arc<[u8]>>>,
}

impl Version {
    /// Opens a manifest's files, keeping from `previous` whatever it still names.
    pub(crate) fn open(
        disk: &dyn Disk,
        manifest: Manifest,
        previous: Option<&Self>,
    ) -> Result<Self> {
        let mut blobs = HashMap::new();
        for (id, kind) in manifest.blobs() {
            let blob = match previous.and_then(|previous| previous.files.blobs.get(&id)) {
                Some(open) => open.clone(),
                None => Arc::new(Blob::open(disk, id, kind)?),
            };
            blobs.insert(id, blob);
        }
        let runs = manifest.runs.iter().map(|id| blobs[id].clone()).collect();
        let same_log = previous.filter(|previous| previous.files.log.id == manifest.log);
        let log = match same_log {
            Some(previous) => previous.files.log.clone(),
            None => Arc::new(Log::open(disk, manifest.log, manifest.salt)?),
        };
        let next_id = manifest.next_id;
        let files = Arc::new(Files { manifest, log, runs, blobs });
        Ok(match same_log {
            Some(previous) => Self { files, ..previous.clone() },
            None => Self {
                files,
                position: Position::default(),
                next_id,
                rows: imbl::Vector::new(),
                recent: imbl::OrdMap::new(),
            },
        })
    }

    /// With further table entries, which are in no file.
    pub(crate) fn with(mut self, entries: impl Iterator<Item = (Vec<u8>, Vec<u8>)>) -> Self {
        self.recent
            .extend(entries.map(|(key, value)| (Arc::<[u8]>::from(key), Some(value.into()))));
        self
    }

    /// The one way a batch takes effect, whether just written or recovered.
    pub(crate) fn apply(&mut self, body: &[u8], end: Position) -> Result<()> {
        let (next_id, ops) = batch::decode(body)
            .ok_or_else(|| Error::damaged(&self.files.log.name, "a batch is malformed"))?;
        for op in ops {
            match op {
                Op::Row(row) => self.rows.push_back(row.into()),
                Op::Write(key, value) => drop(self.recent.insert(key.into(), value.map(Arc::from))),
            }
        }
        self.next_id = self.next_id.max(next_id);
        self.position = end;
        Ok(())
    }

    /// Changes whenever the set of files does.
    pub fn sequence(&self) -> u64 {
        self.files.manifest.sequence
    }

    /// The log that holds the unsealed rows, and how many of its bytes are used.
    pub fn log(&self) -> (FileId, u32) {
        (self.files.log.id, self.position.offset)
    }

    /// What the caller keeps in the manifest.
    pub fn settings(&self) -> &[u8] {
        &self.files.manifest.settings
    }

    /// The sealed segments.
    pub fn segments(&self) -> &[SegmentFiles] {
        &self.files.manifest.segments
    }

    /// An open file that [`Self::segments`] names.
    pub fn blob(&self, id: FileId) -> Option<&Arc<Blob>> {
        self.files.blobs.get(&id)
    }

    /// Every immutable file.
    pub fn blobs(&self) -> impl Iterator<Item = &Arc<Blob>> {
        self.files.blobs.values()
    }

    /// How many rows are not sealed yet.
    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    /// An unsealed row, by its place in the order of writing.
    pub fn row(&self, index: usize) -> &[u8] {
        &self.rows[index]
    }

    /// The value of `key`.
    pub fn get(&self, key: &[u8]) -> Result<Option<&[u8]>> {
        if let Some(value) = self.recent.get(key) {
            return Ok(value.as_deref());
        }
        for run in self.files.runs.iter().rev() {
            if let Some(value) = runs::get(run, key)? {
                return Ok(value);
            }
        }
        Ok(None)
    }

    /// The entries whose keys begin with `prefix`, in order from `start`, as if `pending` were
    /// committed.
    pub fn scan<'a>(
        &'a self,
        prefix: &[u8],
        start: &[u8],
        pending: &'a Writes,
    ) -> Result<impl Iterator<Item = Result<Entry<'a>>> + use<'a>> {
        let mut layers = self.unsealed_layers(prefix, start, pending);
        for run in self.files.runs.iter().rev() {
            layers.push(runs::scan(run, prefix, start)?);
        }
        Ok(runs::overlay(layers).filter_map_ok(|(key, value)| Some((key, value?))))
    }

    /// The puts and deletes under `prefix` since the last seal, as if `pending` were committed.
    pub fn unsealed<'a>(
        &'a self,
        prefix: &[u8],
        pending: &'a Writes,
    ) -> impl Iterator<Item = Result<(&'a [u8], Option<&'a [u8]>)>> + use<'a> {
        runs::overlay(self.unsealed_layers(prefix, prefix, pending))
    }

    fn unsealed_layers<'a>(
        &'a self,
        prefix: &[u8],
        start: &[u8],
        pending: &'a Writes,
    ) -> Vec<Changes<'a>> {
        fn layer<'a>(
            prefix: Vec<u8>,
            changes: impl Iterator<Item = runs::Change<'a>> + 'a,
        ) -> Changes<'a> {
            Box::new(changes.take_while(move |(key, _)| key.starts_with(&prefix)).map(Ok))
        }
        let from = (Bound::Included(start), Bound::Unbounded);
        let pending = pending.range::<[u8], _>(from).map(|(k, v)| (&k[..], v.as_deref()));
        let recent = self.recent.range::<_, [u8]>(from).map(|(k, v)| (&k[..], v.as_deref()));
        vec![layer(prefix.into(), pending), layer(prefix.into(), recent)]
    }
}
