//! Rows that wait for their vectors, and how those are stored when they come.

use std::sync::Arc;

use foldhash::HashMap;
use lazaretto_index::vector::Quantized;
use lazaretto_storage::disk::LockGuard;

use super::commit::Store;
use super::segment::{Segment, VECTORS};
use super::snapshot::Snapshot;
use super::vectors;
use crate::model::{Error, Result};
use crate::schema::{Class, Filed, Row};

impl Snapshot {
    /// How many rows have no vector.
    pub(crate) fn waiting_for_vectors(&self) -> Result<u64> {
        let sealed = self.sealed()?.iter().map(|segment| segment.waiting()).sum::<Result<u64>>()?;
        Ok(sealed + self.waiting_in_log()?)
    }

    fn waiting_in_log(&self) -> Result<u64> {
        let rows = (0..self.version.row_count()).map(|row| self.version.row(row));
        rows.map(|row| Filed::waits_in_log(row).map(u64::from)).sum()
    }
}

impl Store {
    /// A segment's rows that have no vector, if any segment has some. Unless `wait`, there are none
    /// while another process does upkeep.
    pub(crate) fn backlog(&self, wait: bool) -> Result<Option<Backlog<'_>>> {
        if self.snapshot()?.waiting_for_vectors()? == 0 {
            return Ok(None);
        }
        let Some(lock) = self.storage.upkeep(wait)? else { return Ok(None) };
        let mut snapshot = self.snapshot()?;
        if snapshot.waiting_in_log()? > 0 {
            self.seal_log()?;
            snapshot = self.snapshot()?;
        }
        for segment in snapshot.sealed()?.iter().cloned() {
            if segment.waiting()? > 0 {
                return Backlog::new(self, snapshot, segment, lock).map(Some);
            }
        }
        Ok(None)
    }
}

/// The rows of one segment that wait for vectors.
pub(crate) struct Backlog<'a> {
    store: &'a Store,
    pub(crate) snapshot: Snapshot,
    segment: Arc<Segment>,
    /// Each one's row in the vector file and in the segment.
    rows: Vec<(u32, u32)>,
    dead: u64,
    _lock: LockGuard,
}

impl<'a> Backlog<'a> {
    fn new(
        store: &'a Store,
        snapshot: Snapshot,
        segment: Arc<Segment>,
        lock: LockGuard,
    ) -> Result<Self> {
        let (flags, mut rows, mut dead) = (segment.flags(&snapshot)?, Vec::new(), 0);
        for shard in segment.shards()?.iter().filter(|shard| shard.class != Class::Observation) {
            for row in 0..shard.row_count() {
                if shard.vector(row)?.is_some() {
                    continue;
                }
                match flags.as_ref().is_some_and(|it| it.dead.contains(shard.meta.start + row)) {
                    true => dead += 1,
                    false => rows.push((shard.meta.vector_start + row, shard.meta.start + row)),
                }
            }
        }
        Ok(Self { store, snapshot, segment, rows, dead, _lock: lock })
    }

    pub(crate) fn segment_rows(&self) -> u32 {
        self.segment.row_count()
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = Result<Row>> + '_ {
        let mut bodies = self.segment.bodies();
        self.rows.iter().map(move |&(_, row)| bodies.row(row))
    }

    /// Stores the vectors of the first of [`Self::rows`]. The rest go on waiting.
    pub(crate) fn store(self, dimensions: usize, new: &[Quantized]) -> Result<()> {
        let Self { store, segment, .. } = &self;
        let new: HashMap<u32, _> = self.rows.iter().map(|it| it.0).zip(new).collect();
        let rows = segment.vector_rows()? as u32;
        let old = segment.vectors.as_ref().map(|file| file.window(0, rows)).transpose()?;
        let vector = |row: usize| match (new.get(&(row as u32)), &old) {
            (Some(vector), _) => Ok(Some(vector.as_ref())),
            (None, Some(old)) => Ok(old.get(row as u32)?),
            (None, None) => Ok(None),
        };
        let staging = store.storage.staging()?;
        let file =
            vectors::write(staging.create(VECTORS)?, dimensions, rows as usize, self.dead, vector)?;
        let output = Segment::open(segment.rows.clone(), Some(Arc::new(file)), None)?;
        // The model may have been changed while these were made.
        store.replace(std::slice::from_ref(segment), Some(&output), |now| {
            let same_model = now.settings()?.embedder == self.snapshot.settings()?.embedder;
            if same_model && now.dimensions() == Some(dimensions) {
                Ok(None)
            } else {
                Err(Error::Conflict)
            }
        })
    }
}
