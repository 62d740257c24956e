//! Writes a segment's row file from rows in [`Filed::order`]. [`super::segment`] lists its sections.

use lazaretto_storage::{Blob, BlobWriter, SortedMapWriter};

use super::bodies::BodyWriter;
use super::facets::FacetBuilder;
use super::map_buffer::MapBuffer;
use super::text_writer::TextWriter;
use crate::model::Result;
use crate::parallel;
use crate::schema::{Cell, Class, Filed, PartitionRows, ShardMeta, Validity};

/// Below this, a second thread costs more than it saves.
const PARALLEL_ROWS: usize = 512;

/// Rows of one shard, and whether they are its first.
type Stretch<'a> = (&'a [&'a Filed], bool);

#[derive(Default)]
struct RecordSections {
    bodies: BodyWriter,
    cells: Vec<Cell>,
    times: Vec<i64>,
    shards: Vec<ShardMeta>,
    tenants: Vec<(String, [u32; 2])>,
    partitions: Vec<PartitionRows>,
    validities: Vec<Validity>,
    open_facets: FacetBuilder,
    facets: MapBuffer,
    vector_rows: u32,
}

impl RecordSections {
    fn add(&mut self, blob: &mut BlobWriter, stretches: &[Stretch]) -> Result<()> {
        for &(rows, starts_shard) in stretches {
            if starts_shard {
                self.start_shard(rows[0]);
            }
            for (index, filed) in rows.iter().enumerate() {
                self.bodies.add(blob, &filed.row)?;
                self.add_columns(filed, index.checked_sub(1).map(|it| rows[it]));
            }
        }
        Ok(())
    }

    fn start_shard(&mut self, first: &Filed) {
        self.end_shard();
        let (tenant, shard) = (&first.row.record.tenant, self.shards.len() as u32);
        match self.tenants.last_mut() {
            Some((name, [_, end])) if name == tenant => *end += 1,
            _ => self.tenants.push((tenant.clone(), [shard, shard + 1])),
        }
        self.shards.push(ShardMeta {
            start: self.cells.len() as u32,
            rows: 0,
            vector_start: self.vector_rows,
            class: first.row.class as u32,
            partitions: [self.partitions.len() as u32; 2],
            validities: [self.validities.len() as u32; 2],
        });
    }

    fn end_shard(&mut self) {
        let shard = self.shards.len().saturating_sub(1) as u32;
        std::mem::take(&mut self.open_facets)
            .finish(|key, runs| self.facets.push(shard, key, runs));
    }

    fn add_columns(&mut self, filed: &Filed, previous: Option<&Filed>) {
        let Some(shard) = self.shards.last_mut() else { return };
        let (row, record, partition) = (shard.rows, &filed.row.record, filed.partition);
        match self.partitions.last_mut() {
            Some(open) if row > 0 && open.partition == partition => open.end += 1,
            _ => self.partitions.push(PartitionRows { partition, start: row, end: row + 1 }),
        }
        if record.valid_from.is_some() || record.valid_until.is_some() {
            let from = record.valid_from.map_or(i64::MIN, |it| it.0);
            let until = record.valid_until.map_or(i64::MAX, |it| it.0);
            self.validities.push(Validity { row: row.into(), from, until });
        }
        shard.rows += 1;
        shard.partitions[1] = self.partitions.len() as u32;
        shard.validities[1] = self.validities.len() as u32;
        self.vector_rows += u32::from(filed.row.class != Class::Observation);
        self.cells.push(filed.cell);
        self.times.push(record.time.0);
        self.open_facets.add(row, filed, previous);
    }
}

pub(super) struct SegmentWriter<'a> {
    blob: BlobWriter<'a>,
    text: TextWriter,
    records: RecordSections,
    open_shard: Option<(String, Class)>,
}

impl<'a> SegmentWriter<'a> {
    pub(super) fn new(blob: BlobWriter<'a>) -> Self {
        let (text, records) = Default::default();
        Self { blob, text, records, open_shard: None }
    }

    pub(super) fn add(&mut self, rows: &[&Filed]) -> Result<()> {
        self.add_rows(rows, false)
    }

    fn add_rows(&mut self, rows: &[&Filed], last: bool) -> Result<()> {
        let same_shard = |a: &&Filed, b: &&Filed| {
            a.row.class == b.row.class && a.row.record.tenant == b.row.record.tenant
        };
        let mut stretches = Vec::<Stretch>::new();
        for rows in rows.chunk_by(same_shard) {
            let shard = Some((rows[0].row.record.tenant.clone(), rows[0].row.class));
            stretches.push((rows, shard != self.open_shard));
            self.open_shard = shard;
        }
        let add_text = || {
            for &(rows, starts_shard) in &stretches {
                if starts_shard {
                    self.text.end_shard();
                }
                self.text.add(rows);
            }
            if last {
                self.text.end_shard();
            }
        };
        let add_records = || self.records.add(&mut self.blob, &stretches);
        parallel::both(rows.len() >= PARALLEL_ROWS, add_text, add_records).1
    }

    /// Adds the last rows, and writes the rest of the file.
    pub(super) fn finish(mut self, rows: &[&Filed]) -> Result<Blob> {
        self.add_rows(rows, true)?;
        let Self { mut blob, text, mut records, .. } = self;
        records.end_shard();
        let cells = &records.cells;
        let mut by_id: Vec<u32> = (0..cells.len() as u32).collect();
        by_id.sort_by_key(|&row| cells[row as usize].id);

        records.bodies.finish(&mut blob)?;
        blob.section(cells)?;
        blob.section(&records.times)?;
        blob.section(&by_id)?;
        blob.section(&records.shards)?;
        blob.section(&records.partitions)?;
        blob.section(&records.validities)?;
        let mut tenants = SortedMapWriter::new(&mut blob);
        for (name, shards) in &records.tenants {
            tenants.insert(name.as_bytes(), &[bytemuck::bytes_of(shards)])?;
        }
        tenants.finish()?;
        records.facets.write(&mut blob)?;
        text.write(&mut blob)?;
        Ok(blob.finish()?)
    }
}
