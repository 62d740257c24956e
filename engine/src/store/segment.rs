//! An immutable set of rows with their indexes: sealed in files, or in memory for the log's rows.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::Pod;
use foldhash::HashMap;
use lazaretto_storage::{Blob, BlobWriter, FileId, SegmentFiles, SortedMap};
use parking_lot::Mutex;

use super::bodies::BodyReader;
use super::bytes::Guarded;
use super::flags::CachedFlags;
use super::segment_writer::SegmentWriter;
use super::vectors::{self, VectorFile};
use super::view::ShardCache;
use crate::model::{RecordId, Result};
use crate::schema::{Cell, Class, Filed, ShardMeta};

pub(super) const ROWS: &str = "rows";
pub(super) const VECTORS: &str = "vectors";
pub(super) const GRAPH: &str = "graph";

/// The sections of a row file. Bodies and maps take two each.
pub(super) mod section {
    pub(in super::super) const BODIES: usize = 0;
    pub(in super::super) const CELLS: usize = 2;
    pub(in super::super) const TIMES: usize = 3;
    /// Row numbers, in order of id.
    pub(in super::super) const BY_ID: usize = 4;
    pub(in super::super) const SHARDS: usize = 5;
    pub(in super::super) const PARTITIONS: usize = 6;
    pub(in super::super) const VALIDITIES: usize = 7;
    /// Each tenant's stretch of the shards.
    pub(in super::super) const TENANTS: usize = 8;
    pub(in super::super) const FACETS: usize = 10;
    pub(in super::super) const LENGTHS: usize = 12;
    /// One for each shard.
    pub(in super::super) const TOTAL_LENGTHS: usize = 13;
    /// `shard:u32be term` to its posting list, then a hash index of those keys.
    pub(in super::super) const TERMS: usize = 14;
}

/// Starts a file of a given kind.
pub(super) type Create<'a, 'b> = &'a dyn Fn(&'static str) -> Result<BlobWriter<'b>>;

pub(crate) struct Segment {
    pub(super) rows: Arc<Blob>,
    pub(super) vectors: Option<VectorFile>,
    pub(super) graph: Option<Guarded>,
    pub(super) flags: Mutex<Option<CachedFlags>>,
    pub(super) shard_caches: Mutex<HashMap<u32, ShardCache>>,
    row_count: u32,
    ids: Range<u64>,
}

impl Segment {
    pub(super) fn open(
        rows: Arc<Blob>,
        vectors: Option<Arc<Blob>>,
        graph: Option<Arc<Blob>>,
    ) -> Result<Self> {
        let mut segment = Self {
            row_count: rows.section(section::CELLS)?.count::<Cell>() as u32,
            rows,
            vectors: vectors.map(VectorFile::open).transpose()?,
            graph: graph.map(Guarded),
            flags: Mutex::default(),
            shard_caches: Mutex::default(),
            ids: 0..0,
        };
        if let Some(last) = segment.row_count.checked_sub(1) {
            let id =
                |rank| -> Result<_> { Ok(segment.cell(segment.item(section::BY_ID, rank)?)?.id) };
            segment.ids = id(0)?..id(last)?.saturating_add(1);
        }
        Ok(segment)
    }

    /// Files `rows`, which come in any order.
    pub(super) fn build(create: Create, rows: &[Filed], dimensions: Option<usize>) -> Result<Self> {
        // Rows are too large to move.
        let mut rows: Vec<_> = rows.iter().collect();
        rows.sort_by(|a, b| a.order().cmp(&b.order()));
        let row_file = SegmentWriter::new(create(ROWS)?).finish(&rows)?;
        let recallable: Vec<_> =
            rows.iter().filter(|it| it.row.class != Class::Observation).collect();
        let vector = |row: usize| Ok(recallable[row].vector.as_ref().map(|it| it.as_ref()));
        let vector_file = dimensions
            .filter(|_| recallable.iter().any(|filed| filed.vector.is_some()))
            .map(|dimensions| {
                vectors::write(create(VECTORS)?, dimensions, recallable.len(), 0, vector)
            });
        Self::open(Arc::new(row_file), vector_file.transpose()?.map(Arc::new), None)
    }

    pub(super) fn id(&self) -> FileId {
        self.rows.id()
    }

    pub(super) fn files(&self) -> SegmentFiles {
        let vectors = self.vectors.as_ref().map(|it| (VECTORS, it.blob().id()));
        let graph = self.graph.as_ref().map(|it| (GRAPH, it.0.id()));
        let files = [Some((ROWS, self.id())), vectors, graph].into_iter().flatten();
        files.map(|(kind, id)| (kind.into(), id)).collect()
    }

    pub(super) fn row_count(&self) -> u32 {
        self.row_count
    }

    #[inline]
    pub(super) fn item<T: Pod>(&self, section: usize, index: u32) -> Result<T> {
        Ok(self.rows.section(section)?.item(index as usize)?)
    }

    #[inline]
    pub(super) fn cell(&self, row: u32) -> Result<Cell> {
        self.item(section::CELLS, row)
    }

    pub(super) fn bodies(&self) -> BodyReader<'_> {
        BodyReader::new(&self.rows, section::BODIES)
    }

    /// Each row filed under `id`, with its revision.
    pub(super) fn rows_of(&self, id: RecordId) -> Result<smallvec::SmallVec<[(u32, u32); 1]>> {
        let mut found = smallvec::SmallVec::new();
        if !self.ids.contains(&id.0) {
            return Ok(found);
        }
        let (by_id, cells) =
            (self.rows.section(section::BY_ID)?, self.rows.section(section::CELLS)?);
        let before = |row: u32| Ok(cells.item::<Cell>(row as usize)?.id < id.0);
        for rank in
            by_id.partition_point(0..self.row_count as usize, before)?..self.row_count as usize
        {
            let row = by_id.item(rank)?;
            let cell = self.cell(row)?;
            if cell.id != id.0 {
                break;
            }
            found.push((row, cell.revision));
        }
        Ok(found)
    }

    /// The numbers of a tenant's shards, or of all.
    pub(super) fn shards_of(&self, tenant: Option<&str>) -> Result<Range<u32>> {
        let Some(tenant) = tenant else {
            return Ok(0..self.rows.section(section::SHARDS)?.count::<ShardMeta>() as u32);
        };
        let stretch = SortedMap::open(&self.rows, section::TENANTS)?.get(tenant.as_bytes())?;
        Ok(stretch.and_then(|it| super::facets::runs(it).next()).unwrap_or_default())
    }

    pub(super) fn tenants(&self) -> Result<Vec<&str>> {
        let entries = SortedMap::open(&self.rows, section::TENANTS)?.scan([], &[])?;
        let name = |key| str::from_utf8(key).map_err(|error| self.rows.damaged(error));
        Ok(entries.map(|entry| name(entry?.0)).collect::<std::result::Result<_, _>>()?)
    }

    /// The number of the shard that holds `row`.
    pub(super) fn shard_holding(&self, row: u32) -> Result<u32> {
        let shards = self.rows.section(section::SHARDS)?;
        let ends_before = |shard: ShardMeta| Ok(shard.start.saturating_add(shard.rows) <= row);
        Ok(shards.partition_point(0..shards.count::<ShardMeta>(), ends_before)? as u32)
    }
}
