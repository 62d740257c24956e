//! Reads the rows of a damaged segment without its indexes, and their vectors.

use lazaretto_index::vector::Quantized;
use lazaretto_storage::Blob;

use crate::schema::{Cell, Class, Row, ShardMeta, decode};
use crate::store::bodies::{BlockStart, bodies_in};
use crate::store::segment::section;
use crate::store::vectors::VectorFile;

/// The block of rows at `offset`, and its length in the file. Nothing unverified is unpacked.
fn block_at(blob: &Blob, offset: usize) -> Option<(Vec<Row>, usize)> {
    let bodies = blob.remains_of(section::BODIES).ok()?;
    let length = zstd::zstd_safe::find_frame_compressed_size(bodies.raw().0.get(offset..)?).ok()?;
    let block = zstd::decode_all(bodies.read::<u8>(offset..offset + length).ok()?).ok()?;
    Some((bodies_in(&block).map(|body| decode(body).ok()).collect::<Option<_>>()?, length))
}

/// Each row that can be read, with its number. A block says where it ends, so their index is needed
/// only to find the next one after damage.
pub(super) fn readable(blob: &Blob) -> impl Iterator<Item = (u32, Row)> {
    let index = blob.remains_of(section::BODIES + 1).into_iter();
    let mut starts = index.flat_map(|index| {
        (0..index.count::<BlockStart>()).filter_map(move |at| index.item::<BlockStart>(at).ok())
    });
    let (mut offset, mut number) = (0, 0);
    let blocks = std::iter::from_fn(move || {
        loop {
            if let Some((rows, length)) = block_at(blob, offset) {
                let first = number;
                (offset, number) = (offset + length, number + rows.len() as u32);
                return Some((first..).zip(rows));
            }
            let next = starts.find(|start| start.offset as usize > offset)?;
            (offset, number) = (next.offset as usize, next.first_row);
        }
    });
    blocks.flatten()
}

pub(super) fn count(blob: &Blob) -> u32 {
    blob.remains_of(section::CELLS).map_or(0, |cells| cells.count::<Cell>() as u32)
}

pub(super) fn cell(blob: &Blob, row: u32) -> Option<Cell> {
    blob.remains_of(section::CELLS).ok()?.item(row as usize).ok()
}

/// Follows rows through their vector file, which leaves observations out.
pub(super) struct VectorCursor<'a> {
    rows: &'a Blob,
    vectors: Option<VectorFile>,
    /// The row expected next, and its place in the vector file.
    next: (u32, Option<u32>),
}

impl<'a> VectorCursor<'a> {
    pub(super) fn new(rows: &'a Blob, vectors: Option<VectorFile>) -> Self {
        Self { rows, vectors, next: (0, Some(0)) }
    }

    fn place_by_shard(&self, row: u32) -> Option<u32> {
        let shards = self.rows.remains_of(section::SHARDS).ok()?;
        let ends_before = |shard: ShardMeta| Ok(shard.start + shard.rows <= row);
        let number = shards.partition_point(0..shards.count::<ShardMeta>(), ends_before).ok()?;
        let shard: ShardMeta = shards.item(number).ok()?;
        let own = if shard.class == Class::Observation as u32 { 0 } else { row - shard.start };
        Some(shard.vector_start + own)
    }

    /// Call for each readable row in order. `None` if its vector cannot be read.
    pub(super) fn read(&mut self, number: u32, row: &Row) -> Option<Option<Quantized>> {
        let place = if number == self.next.0 { self.next.1 } else { self.place_by_shard(number) };
        let has_place = row.class != Class::Observation;
        self.next = (number + 1, place.map(|place| place + u32::from(has_place)));
        if !has_place {
            return Some(None);
        }
        let window = self.vectors.as_ref()?.window(place?, 1).ok()?;
        Some(window.get(0).ok()?.map(|vector| vector.to_owned()))
    }
}
