//! Encoded rows, in zstd blocks small enough to unpack one for each hit.
//!
//! ```text
//! blocks := zstd((length:u32 postcard(Row))*)*
//! index  := BlockStart*      one for each block, and one for the end
//! ```

use std::cell::{Cell, RefCell};

use bytemuck::{Pod, Zeroable};
use lazaretto_index::prefetch;
use lazaretto_storage::{Blob, BlobWriter};
use zstd::bulk::{Compressor, Decompressor};

use crate::model::{Error, Result};
use crate::schema::{Row, decode, encode_into};

const BLOCK_BYTES: usize = 1024;
/// Negative levels skip entropy coding, which at this block size costs more than the rest.
const LEVEL: i32 = -3;
/// Four bytes of zstd stand for at most a block of 128 KiB.
const MOST_PACKED: usize = 32 << 10;
/// How many blocks a corrected guess is usually off by, at most.
const NEAR: usize = 4;
const GUESSES: usize = 3;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct BlockStart {
    pub(super) offset: u64,
    pub(super) first_row: u32,
    unpacked_bytes: u32,
}

thread_local! {
    static COMPRESSOR: RefCell<Option<Compressor<'static>>> = const { RefCell::new(None) };
    /// The last reader's block, for the next. To allocate one costs as much as to fill it.
    static SPARE_BLOCK: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
    static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default();
}

fn zstd_failed(error: std::io::Error) -> Error {
    Error::Internal(format!("zstd: {error}"))
}

/// Fills a blob's open section with blocks, and the next with their index.
#[derive(Default)]
pub(super) struct BodyWriter {
    block: Vec<u8>,
    packed: Vec<u8>,
    index: Vec<BlockStart>,
    first_row: u32,
    rows: u32,
}

impl BodyWriter {
    pub(super) fn add(&mut self, blob: &mut BlobWriter, row: &Row) -> Result<()> {
        let start = self.block.len();
        self.block.extend([0; 4]);
        encode_into(row, &mut self.block);
        let length = (self.block.len() - start - 4) as u32;
        self.block[start..start + 4].copy_from_slice(&length.to_le_bytes());
        self.rows += 1;
        if self.block.len() >= BLOCK_BYTES { self.flush(blob) } else { Ok(()) }
    }

    pub(super) fn finish(mut self, blob: &mut BlobWriter) -> Result<()> {
        if !self.block.is_empty() {
            self.flush(blob)?;
        }
        self.start_block(blob);
        blob.end_section()?;
        Ok(blob.section(&self.index)?)
    }

    fn start_block(&mut self, blob: &BlobWriter) {
        let (offset, unpacked_bytes) = (blob.position(), self.block.len() as u32);
        self.index.push(BlockStart { offset, first_row: self.first_row, unpacked_bytes });
        self.first_row = self.rows;
    }

    fn flush(&mut self, blob: &mut BlobWriter) -> Result<()> {
        self.start_block(blob);
        self.packed.clear();
        self.packed.reserve(zstd::compress_bound(self.block.len()));
        let packed = COMPRESSOR.with_borrow_mut(|slot| {
            let compressor = match slot {
                Some(compressor) => compressor,
                None => slot.insert(Compressor::new(LEVEL)?),
            };
            compressor.compress_to_buffer(&self.block, &mut self.packed)
        });
        packed.map_err(zstd_failed)?;
        self.block.clear();
        Ok(blob.write(&self.packed)?)
    }
}

pub(super) fn bodies_in(mut block: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let length = u32::from_le_bytes(block.split_off(..4)?.try_into().ok()?);
        block.split_off(..length as usize)
    })
}

/// Reads rows, keeping the last block unpacked.
pub(super) struct BodyReader<'a> {
    blob: &'a Blob,
    section: usize,
    block: Vec<u8>,
    rows: std::ops::Range<u32>,
}

impl<'a> BodyReader<'a> {
    pub(super) fn new(blob: &'a Blob, section: usize) -> Self {
        Self { blob, section, block: SPARE_BLOCK.take(), rows: 0..0 }
    }

    pub(super) fn row(&mut self, row: u32) -> Result<Row> {
        if !self.rows.contains(&row) {
            self.unpack_block_of(row)?;
        }
        let body = bodies_in(&self.block).nth(row.wrapping_sub(self.rows.start) as usize);
        decode(body.ok_or_else(|| self.blob.damaged("a row is missing from its block"))?)
    }

    pub(super) fn prefetch(&self, row: u32) -> Result<()> {
        let [start, end] = self.block_of(row)?.map(|it| it.offset as usize);
        let blocks = self.blob.section(self.section)?.raw().0;
        prefetch(blocks.get(start..end.min(start.saturating_add(BLOCK_BYTES))).unwrap_or_default());
        Ok(())
    }

    /// Where the row's block starts, and where the next does.
    fn block_of(&self, row: u32) -> Result<[BlockStart; 2]> {
        let index = self.blob.section(self.section + 1)?;
        let blocks = index.count::<BlockStart>().saturating_sub(1);
        let is_before = |it: BlockStart| Ok(it.first_row <= row);
        // Blocks have about equally many rows, so guessing spares most of a search's cache misses.
        let per_row = blocks as f64 / f64::from(index.item::<BlockStart>(blocks)?.first_row.max(1));
        let mut guess = 0;
        for _ in 0..GUESSES {
            let short = f64::from(row) - f64::from(index.item::<BlockStart>(guess)?.first_row);
            guess = ((guess as f64 + short * per_row) as usize).min(blocks);
        }
        let (low, high) = (guess.saturating_sub(NEAR), (guess + NEAR).min(blocks));
        let is_near = is_before(index.item(low)?)? && !is_before(index.item(high)?)?;
        let next = index
            .partition_point(if is_near { low + 1..high } else { 1..blocks + 1 }, is_before)?;
        Ok([index.item(next - 1)?, index.item(next)?])
    }

    fn unpack_block_of(&mut self, row: u32) -> Result<()> {
        let [start, end] = self.block_of(row)?;
        let packed =
            self.blob.section(self.section)?.read(start.offset as usize..end.offset as usize)?;
        self.rows = 0..0;
        self.block.clear();
        self.block.reserve((start.unpacked_bytes as usize).min(packed.len() * MOST_PACKED));
        DECOMPRESSOR
            .with_borrow_mut(|it| it.decompress_to_buffer(packed, &mut self.block))
            .map_err(|error| self.blob.damaged(error))?;
        self.rows = start.first_row..end.first_row;
        Ok(())
    }
}

impl Drop for BodyReader<'_> {
    fn drop(&mut self) {
        if self.block.capacity() <= 8 * BLOCK_BYTES {
            SPARE_BLOCK.set(std::mem::take(&mut self.block));
        }
    }
}
