//! A segment's vector file and graph file.
//!
//! ```text
//! vectors := coarse codes | fine codes | scales | dimensions:u64 waiting:u64
//! graph   := the numbers of the large shards | the links of each | the sketches of each, if any
//! ```

use std::sync::Arc;

use lazaretto_index::vector::{
    self, Base, Built, GRAPH_MIN_ROWS, Graph, Scale, VectorRef, Vectors,
};
use lazaretto_storage::{Blob, BlobWriter};

use super::bytes::Guarded;
use super::segment::{Create, GRAPH, Segment};
use super::shard::Shard;
use crate::model::Result;
use crate::schema::Class;

pub(super) struct VectorFile {
    file: Guarded,
    pub(super) dimensions: usize,
    /// Rows that have no vector and should.
    pub(super) waiting: u64,
}

impl VectorFile {
    pub(super) fn open(blob: Arc<Blob>) -> Result<Self> {
        let [dimensions, waiting]: [u64; 2] = blob.section(3)?.item(0)?;
        if dimensions > vector::MAX_DIMENSIONS as u64 || waiting > u32::MAX.into() {
            return Err(blob.damaged("a count is out of range").into());
        }
        Ok(Self { file: Guarded(blob), dimensions: dimensions as usize, waiting })
    }

    /// Of a damaged file, which may have lost its own note of the dimensions.
    pub(super) fn remains(blob: Arc<Blob>, dimensions: Option<usize>) -> Option<Self> {
        let own = blob.remains_of(3).and_then(|section| section.item::<u64>(0)).ok();
        let dimensions = own.map(|it| it as usize).or(dimensions)?;
        Some(Self { file: Guarded(blob), dimensions, waiting: 0 })
    }

    pub(super) fn row_count(&self) -> Option<usize> {
        Some(self.blob().remains_of(2).ok()?.count::<Scale>())
    }

    pub(super) fn blob(&self) -> &Arc<Blob> {
        &self.file.0
    }

    #[inline]
    pub(super) fn window(&self, start: u32, rows: u32) -> Result<Vectors<'_>> {
        let part = |section, size: usize| -> Result<_> {
            Ok(self
                .file
                .bytes(section)?
                .slice(start as usize * size..(start + rows) as usize * size)?)
        };
        let code = vector::padded(self.dimensions);
        Ok(Vectors::new(
            self.dimensions,
            part(0, code)?,
            part(1, code)?,
            part(2, size_of::<Scale>())?,
        )?)
    }
}

/// `unwanted` of the rows without a vector are dead, and so do not wait for one.
pub(super) fn write<'v>(
    mut blob: BlobWriter,
    dimensions: usize,
    rows: usize,
    unwanted: u64,
    vector: impl Fn(usize) -> Result<Option<VectorRef<'v>>>,
) -> Result<Blob> {
    let absent = vec![0; vector::padded(dimensions)];
    for codes in [VectorRef::coarse, VectorRef::fine] {
        for row in 0..rows {
            blob.write(vector(row)?.map_or(&absent[..], codes))?;
        }
        blob.end_section()?;
    }
    let scale = |row| Ok(vector(row)?.map_or(bytemuck::Zeroable::zeroed(), VectorRef::scale));
    let scales: Vec<Scale> = (0..rows).map(scale).collect::<Result<_>>()?;
    let missing = scales.iter().filter(|scale| !scale.is_present()).count() as u64;
    blob.section(&scales)?;
    blob.section(&[dimensions as u64, missing.saturating_sub(unwanted)])?;
    Ok(blob.finish()?)
}

impl<'a> Shard<'a> {
    #[inline]
    pub(super) fn vectors(&self) -> Result<Option<Vectors<'a>>> {
        let file = self.segment.vectors.as_ref().filter(|_| self.class != Class::Observation);
        file.map(|it| it.window(self.meta.vector_start, self.meta.rows)).transpose()
    }

    pub(crate) fn vector(&self, row: u32) -> Result<Option<VectorRef<'a>>> {
        Ok(self.vectors()?.map(|it| it.get(row)).transpose()?.flatten())
    }

    pub(super) fn graph(&self) -> Result<Option<Graph<'a>>> {
        let Some(file) = &self.segment.graph else { return Ok(None) };
        let shards: &[u32] = file.0.section(0)?.all()?;
        let Ok(index) = shards.binary_search(&self.number) else { return Ok(None) };
        let (links, sketches) = (1 + index, 1 + shards.len() + index);
        let sketches = (sketches < file.0.section_count()).then(|| file.bytes(sketches));
        Ok(Some(Graph::open(file.bytes(links)?, sketches.transpose()?)?))
    }

    fn deserves_graph(&self) -> bool {
        self.meta.rows >= GRAPH_MIN_ROWS && self.class != Class::Observation
    }
}

impl Segment {
    /// Rows that have no vector and should.
    pub(super) fn waiting(&self) -> Result<u64> {
        match &self.vectors {
            Some(file) => Ok(file.waiting),
            None => self.vector_rows(),
        }
    }

    pub(super) fn vector_rows(&self) -> Result<u64> {
        let last = self.shards_of(None)?.next_back().map(|it| Shard::open(self, it)).transpose()?;
        Ok(last.map_or(0, |shard| {
            let own = if shard.class == Class::Observation { 0 } else { shard.meta.rows };
            u64::from(shard.meta.vector_start + own)
        }))
    }

    pub(super) fn lacks_graph(&self) -> Result<bool> {
        Ok(self.graph.is_none()
            && self.vectors.is_some()
            && self.row_count() >= GRAPH_MIN_ROWS
            && self.shards()?.iter().any(Shard::deserves_graph))
    }

    /// The same segment with graphs. `base` may offer, for a shard, a graph to extend and the new
    /// number of each of its rows.
    pub(super) fn with_graphs<'b>(
        &self,
        create: Create,
        base: impl Fn(&Shard) -> Result<Option<(Graph<'b>, Vec<u32>)>>,
    ) -> Result<Self> {
        let mut shards = self.shards()?;
        shards.retain(Shard::deserves_graph);
        let mut blob = create(GRAPH)?;
        blob.section(&shards.iter().map(|shard| shard.number).collect::<Vec<_>>())?;
        let threads = crate::parallel::cores();
        let mut built = Vec::new();
        for shard in &shards {
            let Some(vectors) = shard.vectors()? else { continue };
            let (graph, new_row) = base(shard)?.unzip();
            let base =
                graph.zip(new_row.as_deref()).map(|(graph, new_row)| Base { graph, new_row });
            built.push(vector::build_graph(vectors, base, threads)?);
        }
        for part in [Built::links, Built::sketches] {
            built.iter().try_for_each(|graph| blob.section(part(graph)))?;
        }
        let vectors = self.vectors.as_ref().map(|it| it.blob().clone());
        Self::open(self.rows.clone(), vectors, Some(Arc::new(blob.finish()?)))
    }
}
