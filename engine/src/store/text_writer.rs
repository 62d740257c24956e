//! Builds a segment's text index, one shard after another.

use lazaretto_index::text::PostingsBuilder;
use lazaretto_storage::{BlobWriter, hash_index};

use super::map_buffer::MapBuffer;
use crate::model::Result;
use crate::parallel;
use crate::schema::Filed;

/// Each thread analyses every word that it meets afresh, so it needs this many rows to repay that.
const ROWS_PER_THREAD: usize = 2048;
const TERMS_PER_THREAD: usize = 8192;
const MOST_THREADS: usize = 8;

#[derive(Default)]
pub(super) struct TextWriter {
    /// Of the open shard: the builder that has its rows, and those that help it.
    builders: Vec<PostingsBuilder>,
    terms: MapBuffer,
    lengths: Vec<u8>,
    total_lengths: Vec<u64>,
}

/// How many of `items` each thread takes.
fn share(items: usize, least: usize) -> usize {
    let wanted = (items / least).min(MOST_THREADS);
    items.div_ceil(if wanted > 1 { wanted.min(parallel::cores()) } else { 1 }).max(1)
}

impl TextWriter {
    /// Adds rows to the open shard, or opens one.
    pub(super) fn add(&mut self, rows: &[&Filed]) {
        let shares = rows.chunks(share(rows.len(), ROWS_PER_THREAD));
        self.builders.resize_with(self.builders.len().max(shares.len()), Default::default);
        parallel::each(self.builders.iter_mut().zip(shares), |(builder, rows)| {
            rows.iter().for_each(|filed| builder.add(filed.row.searchable()));
        });
        if let [builder, helpers @ ..] = &mut self.builders[..] {
            helpers.iter_mut().for_each(|helper| builder.append(helper));
        }
    }

    pub(super) fn end_shard(&mut self) {
        let Some(builder) = self.builders.drain(..).next() else { return };
        let shard = self.total_lengths.len() as u32;
        self.lengths.extend_from_slice(builder.lengths());
        self.total_lengths.push(builder.total_length());
        let inverted = builder.invert();
        let (count, share) =
            (inverted.terms().len(), share(inverted.terms().len(), TERMS_PER_THREAD));
        let encode = |start: usize| {
            let (places, mut map) = (start..count.min(start + share), MapBuffer::default());
            inverted.encode(places, |term, list| map.push(shard, term.as_bytes(), list));
            map
        };
        let maps = parallel::each(inverted.terms().step_by(share), encode);
        maps.into_iter().for_each(|map| self.terms.append(map));
    }

    /// Writes the lengths, the total lengths, the terms and their hash index.
    pub(super) fn write(&self, blob: &mut BlobWriter) -> Result<()> {
        blob.section(&self.lengths)?;
        blob.section(&self.total_lengths)?;
        self.terms.write(blob)?;
        Ok(hash_index::write(blob, self.terms.entries().map(|entry| entry.0))?)
    }
}
