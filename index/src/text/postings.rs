//! One term's rows. Tantivy writes the blocks; we read them in place, which its own cursor cannot
//! do outside a Tantivy segment.
//!
//! ```text
//! list  := rows:u32 max_frequency:u8 min_length_per_occurrence:u8 skips? block* rest
//! skips := size:vint (last_row:u32 row_bits:u8 frequency_bits:u8 unused:u16)*   one for each block
//! block := 128 row gaps, then 128 frequencies, each less one and bit-packed
//! rest  := the last rows % 128 gaps, then their frequencies, as vints
//! ```

use bitpacking::{BitPacker, BitPacker4x};
use tantivy::fieldnorm::FieldNormReader;
use tantivy::postings::serializer::PostingsSerializer;
use tantivy::schema::IndexRecordOption;

use crate::{Damaged, prefetch};

pub(super) const BLOCK: usize = BitPacker4x::BLOCK_LEN;
/// The row of a cursor that has passed its last one.
pub(super) const END: u32 = u32::MAX;
/// Past this much of a list, the processor has seen that it is read in order.
const PREFETCHED: usize = 1024;

pub(super) struct ListWriter {
    serializer: PostingsSerializer,
    rows: Vec<u32>,
    frequencies: Vec<u8>,
    list: Vec<u8>,
}

fn serializer() -> PostingsSerializer {
    PostingsSerializer::new(0.0, IndexRecordOption::WithFreqs, None)
}

impl ListWriter {
    pub(super) fn new() -> Self {
        let (rows, frequencies, list) = Default::default();
        Self { serializer: serializer(), rows, frequencies, list }
    }

    /// `occurrences` has a row once for each time that it holds the term, in order.
    pub(super) fn encode(&mut self, occurrences: &[u32], lengths: &[u8]) -> &[u8] {
        self.count(occurrences);
        self.write(lengths);
        // The serializer carries the last row of a full block over into the next term.
        if self.rows.len() >= BLOCK {
            self.serializer = serializer();
        }
        &self.list
    }

    /// No branch depends on whether a row repeats.
    fn count(&mut self, occurrences: &[u32]) {
        self.rows.resize(occurrences.len(), 0);
        self.frequencies.resize(occurrences.len(), 0);
        let (mut count, mut last, mut frequency) = (0, END, 0u8);
        for &row in occurrences {
            count += usize::from(row != last);
            frequency = (frequency * u8::from(row == last)).saturating_add(1);
            (self.rows[count - 1], self.frequencies[count - 1], last) = (row, frequency, row);
        }
        self.rows.truncate(count);
    }

    fn write(&mut self, lengths: &[u8]) {
        let (rows, frequencies) = (&self.rows, &self.frequencies);
        let count = rows.len() as u32;
        let (mut max_frequency, mut min_ratio) = (0, u32::from(u8::MAX));
        self.serializer.new_term(count, true);
        for (&row, &frequency) in rows.iter().zip(frequencies) {
            self.serializer.write_doc(row, frequency.into());
            let length = FieldNormReader::id_to_fieldnorm(lengths[row as usize]);
            max_frequency = frequency.max(max_frequency);
            if length < min_ratio * u32::from(frequency) {
                min_ratio = length / u32::from(frequency);
            }
        }
        self.list.clear();
        self.list.extend(count.to_le_bytes());
        self.list.extend([max_frequency, min_ratio as u8]);
        self.serializer.close_term(count, &mut self.list).expect("a Vec takes every write");
    }
}

/// An encoded list of the rows that hold a term.
#[derive(Clone, Copy)]
pub struct PostingList<'a> {
    rows: u32,
    pub(super) max_frequency: u8,
    pub(super) min_length_per_occurrence: u8,
    skips: &'a [[u8; 8]],
    blocks: &'a [u8],
}

#[cold]
pub(super) fn malformed() -> Damaged {
    Damaged::new("a posting list is malformed")
}

#[inline]
fn vint(bytes: &mut &[u8]) -> Option<u32> {
    let mut value = 0;
    for shift in [0, 7, 14, 21, 28] {
        let byte = *bytes.split_off_first()?;
        value |= u32::from(byte & 127) << shift;
        if byte >= 128 {
            return Some(value);
        }
    }
    None
}

impl<'a> PostingList<'a> {
    /// Reads the header.
    pub fn open(bytes: &'a [u8]) -> Result<Self, Damaged> {
        let parse = || {
            let (rows, rest) = bytes.split_first_chunk()?;
            let (&[max_frequency, min_length_per_occurrence], mut blocks) =
                rest.split_first_chunk()?;
            let rows = u32::from_le_bytes(*rows);
            let size = if rows as usize >= BLOCK { vint(&mut blocks)? } else { 0 };
            let skips = blocks.split_off(..size as usize)?.as_chunks().0;
            let list = Self { rows, max_frequency, min_length_per_occurrence, skips, blocks };
            (skips.len() == rows as usize / BLOCK).then_some(list)
        };
        parse().ok_or_else(malformed)
    }

    /// How many rows hold the term.
    pub fn rows(&self) -> u32 {
        self.rows
    }

    pub(super) fn prefetch(&self) {
        for part in [self.skips.as_flattened(), self.blocks] {
            prefetch(&part[..part.len().min(PREFETCHED)]);
        }
    }

    /// Appends every row, ascending.
    pub fn append_to(self, rows: &mut Vec<u32>) -> Result<(), Damaged> {
        let mut cursor = Cursor::new(self);
        while cursor.seek(0)? != END {
            rows.extend(&cursor.rows[..cursor.length]);
            cursor.position = cursor.length;
        }
        Ok(())
    }

    /// Calls `holds` with the index of each of `rows`, which must ascend, that holds the term.
    pub fn intersect(
        self,
        rows: impl Iterator<Item = u32>,
        mut holds: impl FnMut(usize),
    ) -> Result<(), Damaged> {
        let mut cursor = Cursor::new(self);
        for (index, row) in rows.enumerate() {
            if cursor.seek(row)? == row {
                holds(index);
            }
        }
        Ok(())
    }
}

/// Moves forward through a list, a block at a time.
pub(super) struct Cursor<'a> {
    /// What is not decoded yet.
    pub(super) rest: PostingList<'a>,
    last_row: u32,
    packer: BitPacker4x,
    rows: [u32; BLOCK],
    /// Each less one. Stale while they are still `packed`, which most look-ups leave them.
    frequencies: [u32; BLOCK],
    packed: Option<(&'a [u8], u8)>,
    /// The postings not yet passed are at `position..length`.
    pub(super) position: usize,
    length: usize,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(list: PostingList<'a>) -> Self {
        let (rows, frequencies, packer) = ([0; BLOCK], [0; BLOCK], BitPacker4x::new());
        Self {
            rest: list,
            last_row: 0,
            packer,
            rows,
            frequencies,
            packed: None,
            position: 0,
            length: 0,
        }
    }

    /// Moves to the first row at or after `target` and returns it, or [`END`]. Never moves back.
    #[inline]
    pub(super) fn seek(&mut self, target: u32) -> Result<u32, Damaged> {
        while self.position == self.length || self.rows[self.length - 1] < target {
            if self.rest.rows == 0 {
                self.position = self.length;
                return Ok(END);
            }
            self.decode_block_of(target).ok_or_else(malformed)?;
        }
        if self.rows[self.position] < target {
            self.position = self.rows[..self.length].partition_point(|&row| row < target);
        }
        self.rows[..self.length].get(self.position).copied().ok_or_else(malformed)
    }

    /// The postings of this block that are not yet passed: their rows, and frequencies less one.
    #[inline]
    pub(super) fn postings(&mut self) -> (&[u32], &[u32]) {
        if let Some((bytes, bits)) = self.packed.take() {
            self.packer.decompress(bytes, &mut self.frequencies, bits);
        }
        (&self.rows[self.position..self.length], &self.frequencies[self.position..self.length])
    }

    fn decode_block_of(&mut self, target: u32) -> Option<()> {
        while let Some(skip) = self.rest.skips.split_off_first() {
            let (row_bits, frequency_bits) = (skip[4] & 31, skip[5].min(32));
            let rows = self.rest.blocks.split_off(..usize::from(row_bits) * BLOCK / 8)?;
            let frequencies =
                self.rest.blocks.split_off(..usize::from(frequency_bits) * BLOCK / 8)?;
            let previous = Some(self.last_row).filter(|&row| row > 0);
            self.last_row = u32::from_le_bytes(*skip.first_chunk()?);
            self.rest.rows -= BLOCK as u32;
            if self.last_row >= target {
                self.packer.decompress_strictly_sorted(previous, rows, &mut self.rows, row_bits);
                self.packed = Some((frequencies, frequency_bits));
                (self.position, self.length) = (0, BLOCK);
                return Some(());
            }
        }
        (self.position, self.length) = (0, std::mem::take(&mut self.rest.rows) as usize);
        let (mut bytes, mut last_row) = (self.rest.blocks, self.last_row);
        for row in &mut self.rows[..self.length] {
            last_row = last_row.checked_add(vint(&mut bytes)?)?;
            *row = last_row;
        }
        self.packed = None;
        let frequencies = self.frequencies[..self.length].iter_mut();
        // Nearly always each takes one byte, and then no branch is needed.
        if bytes.len() == self.length && bytes.iter().fold(true, |all, &it| all & (it > 128)) {
            frequencies.zip(bytes).for_each(|(to, &byte)| *to = u32::from(byte) - 129);
            return Some(());
        }
        for frequency in frequencies {
            *frequency = vint(&mut bytes)?.checked_sub(1)?;
        }
        Some(())
    }
}
