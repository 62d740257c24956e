//! An immutable file of numbered sections, read in place and verified block by block on first use.
//!
//! ```text
//! blob   := section* block_crc:u32* (offset:u64 length:u64)* footer
//! footer := data_length:u64 sections:u32 crc:u32
//! ```
//!
//! Sections start at multiples of 64. There is one `block_crc` for each 4,096 bytes of sections.
//! The footer's `crc` covers the directory, the footer and the file's name.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};

use bytemuck::Pod;

use crate::disk::{Disk, File, Mapping};
use crate::error::{Error, InFile, Result};
use crate::manifest::FileId;

const BLOCK: usize = 4096;
const ALIGNMENT: usize = 64;
const FOOTER: usize = 16;
/// Writes of whole, aligned huge pages let the kernel map the file with them.
const WRITE_SIZE: usize = 2 * 1024 * 1024;

pub(crate) struct AlignedBytes {
    words: Vec<u64>,
    length: usize,
}

impl AlignedBytes {
    pub(crate) fn new(bytes: &[u8]) -> Self {
        Self { words: bytemuck::pod_collect_to_vec(bytes), length: bytes.len() }
    }
}

impl AsRef<[u8]> for AlignedBytes {
    fn as_ref(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[..self.length]
    }
}

/// Writes a blob's sections in order, to a file or to memory.
pub struct BlobWriter<'a> {
    target: Option<(&'a dyn Disk, Box<dyn File>)>,
    id: FileId,
    name: String,
    buffer: Vec<u8>,
    flushed: usize,
    block_crcs: Vec<u32>,
    directory: Vec<[u64; 2]>,
    section_start: usize,
}

impl<'a> BlobWriter<'a> {
    pub(crate) fn create(disk: &'a dyn Disk, id: FileId, kind: &str) -> Result<Self> {
        let name = id.name(kind);
        let file = disk.create(&name).in_file(&name)?;
        Ok(Self { target: Some((disk, file)), id, name, ..Self::in_memory() })
    }

    /// A blob that is never stored.
    pub fn in_memory() -> Self {
        Self {
            target: None,
            id: FileId(0),
            name: "the index of unsealed rows".into(),
            buffer: Vec::new(),
            flushed: 0,
            block_crcs: Vec::new(),
            directory: Vec::new(),
            section_start: 0,
        }
    }

    /// Bytes in the open section so far.
    pub fn position(&self) -> u64 {
        (self.flushed + self.buffer.len() - self.section_start) as u64
    }

    /// Adds to the open section.
    pub fn write(&mut self, mut bytes: &[u8]) -> Result<()> {
        while let Some((_, file)) = &self.target
            && self.buffer.len() + bytes.len() >= WRITE_SIZE
        {
            let (head, rest) = bytes.split_at(WRITE_SIZE - self.buffer.len());
            self.buffer.extend_from_slice(head);
            file.write_at(self.flushed as u64, &self.buffer).in_file(&self.name)?;
            self.block_crcs.extend(self.buffer.chunks(BLOCK).map(crc32fast::hash));
            self.flushed += WRITE_SIZE;
            self.buffer.clear();
            bytes = rest;
        }
        self.buffer.extend_from_slice(bytes);
        Ok(())
    }

    /// Closes the open section and opens the next.
    pub fn end_section(&mut self) -> Result<()> {
        let length = self.position() as usize;
        self.directory.push([self.section_start as u64, length as u64]);
        self.section_start += length.next_multiple_of(ALIGNMENT);
        self.write(&[0; ALIGNMENT][..length.next_multiple_of(ALIGNMENT) - length])
    }

    /// Writes a whole section.
    pub fn section<T: Pod>(&mut self, items: &[T]) -> Result<()> {
        self.write(bytemuck::cast_slice(items))?;
        self.end_section()
    }

    /// Makes the blob durable, and opens it.
    pub fn finish(mut self) -> Result<Blob> {
        self.block_crcs.extend(self.buffer.chunks(BLOCK).map(crc32fast::hash));
        let data_length = (self.flushed + self.buffer.len()) as u64;
        self.buffer.extend_from_slice(bytemuck::cast_slice(&self.block_crcs));
        let directory_start = self.buffer.len();
        self.buffer.extend_from_slice(bytemuck::cast_slice(&self.directory));
        self.buffer.extend(data_length.to_le_bytes());
        self.buffer.extend((self.directory.len() as u32).to_le_bytes());
        let crc = footer_crc(&self.name, &self.buffer[directory_start..]);
        self.buffer.extend(crc.to_le_bytes());
        let Some((disk, file)) = self.target else {
            let blob = Blob::new(self.id, self.name, Box::new(AlignedBytes::new(&self.buffer)))?;
            blob.sections.iter().for_each(|section| section.verified.store(true, Relaxed));
            return Ok(blob);
        };
        let written = file.write_at(self.flushed as u64, &self.buffer).and_then(|()| file.sync());
        let mapping = written.and_then(|()| disk.map(&self.name)).in_file(&self.name)?;
        Blob::new(self.id, self.name, mapping)
    }
}

fn footer_crc(name: &str, bytes: &[u8]) -> u32 {
    let mut crc = crc32fast::Hasher::new_with_initial(crc32fast::hash(name.as_bytes()));
    crc.update(bytes);
    crc.finalize()
}

struct SectionState {
    range: Range<usize>,
    blocks_verified: AtomicUsize,
    verified: AtomicBool,
}

/// An open blob. Opening reads only its footer and directory.
pub struct Blob {
    id: FileId,
    pub(crate) name: String,
    mapping: Mapping,
    /// The address of the mapping's first byte.
    base: usize,
    data_length: usize,
    sections: Vec<SectionState>,
    verified_blocks: Vec<AtomicU64>,
}

impl Blob {
    pub(crate) fn open(disk: &dyn Disk, id: FileId, kind: &str) -> Result<Self> {
        let name = id.name(kind);
        let mapping = disk.map(&name).in_file(&name)?;
        Self::new(id, name, mapping)
    }

    pub(crate) fn new(id: FileId, name: String, mapping: Mapping) -> Result<Self> {
        let bytes = (*mapping).as_ref();
        let (data_length, sections) = read_directory(&name, bytes)
            .ok_or_else(|| Error::damaged(&name, "its footer is wrong or cut off"))?;
        let words = data_length.div_ceil(BLOCK * 64);
        let verified_blocks = (0..words).map(|_| AtomicU64::new(0)).collect();
        let base = bytes.as_ptr() as usize;
        Ok(Self { id, name, mapping, base, data_length, sections, verified_blocks })
    }

    /// The file's number.
    pub fn id(&self) -> FileId {
        self.id
    }

    /// The file's length in bytes.
    pub fn size(&self) -> u64 {
        self.bytes().len() as u64
    }

    /// How many sections it has.
    pub fn section_count(&self) -> usize {
        self.sections.len()
    }

    /// An error that names this file.
    pub fn damaged(&self, detail: impl ToString) -> Error {
        Error::damaged(&self.name, detail)
    }

    /// A section of a damaged blob, whose sound blocks can be read however small it is.
    pub fn remains_of(&self, index: usize) -> Result<Section<'_>> {
        Ok(Section {
            raw: &self.bytes()[self.state(index)?.range.clone()],
            blob: self,
            verified: false,
        })
    }

    #[inline]
    fn state(&self, index: usize) -> Result<&SectionState> {
        self.sections.get(index).ok_or_else(|| self.damaged("a section is missing"))
    }

    /// A section by its place in writing order.
    #[inline]
    pub fn section(&self, index: usize) -> Result<Section<'_>> {
        let state = self.state(index)?;
        let raw = &self.bytes()[state.range.clone()];
        if raw.len() <= 4 * BLOCK && !state.verified.load(Relaxed) {
            self.check(raw)?;
            state.verified.store(true, Relaxed);
        }
        Ok(Section { raw, blob: self, verified: state.verified.load(Relaxed) })
    }

    /// Verifies the blocks under `part`, a slice of one of this blob's sections.
    #[inline]
    pub fn check(&self, part: &[u8]) -> Result<()> {
        let start = part.as_ptr() as usize - self.base;
        for block in start / BLOCK..(start + part.len()).div_ceil(BLOCK) {
            if self.verified_blocks[block / 64].load(Relaxed) >> (block % 64) & 1 == 0 {
                self.first_use(block, start)?;
            }
        }
        Ok(())
    }

    /// Verifies every block afresh.
    pub fn verify(&self) -> Result<()> {
        self.verify_range(0..self.data_length)
    }

    #[cold]
    fn first_use(&self, block: usize, offset: usize) -> Result<()> {
        self.verify_block(block)?;
        // Once half of a section has been used, verifying the rest spares every later read its check.
        if let Some(section) = self.sections.iter().find(|it| it.range.contains(&offset))
            && section.blocks_verified.fetch_add(1, Relaxed) == section.range.len() / BLOCK / 2
            && self.verify_range(section.range.clone()).is_ok()
        {
            section.verified.store(true, Relaxed);
        }
        Ok(())
    }

    fn verify_range(&self, range: Range<usize>) -> Result<()> {
        (range.start / BLOCK..range.end.div_ceil(BLOCK)).try_for_each(|it| self.verify_block(it))
    }

    fn verify_block(&self, block: usize) -> Result<()> {
        let (data, crcs) = self.bytes().split_at(self.data_length);
        let range = block * BLOCK..data.len().min((block + 1) * BLOCK);
        if crc32fast::hash(&data[range.clone()]).to_le_bytes() != crcs[block * 4..][..4] {
            return Err(self.damaged(format!("bytes {range:?} fail their checksum")));
        }
        self.verified_blocks[block / 64].fetch_or(1 << (block % 64), Relaxed);
        Ok(())
    }

    #[inline]
    pub(crate) fn bytes(&self) -> &[u8] {
        (*self.mapping).as_ref()
    }
}

fn read_directory(name: &str, bytes: &[u8]) -> Option<(usize, Vec<SectionState>)> {
    let (body, footer) = bytes.split_last_chunk::<FOOTER>()?;
    let data_length = usize::try_from(u64::from_le_bytes(*footer.first_chunk()?)).ok()?;
    let [count, crc]: [u32; 2] = bytemuck::cast(*footer.last_chunk::<8>()?);
    let start = body.len().checked_sub((count as usize).checked_mul(16)?)?;
    if footer_crc(name, &bytes[start..bytes.len() - 4]) != crc
        || data_length.checked_add(data_length.div_ceil(BLOCK) * 4)? != start
    {
        return None;
    }
    let sections = body[start..].chunks_exact(16).map(|entry| {
        let [offset, length]: [u64; 2] = bytemuck::pod_read_unaligned(entry);
        let end = offset.checked_add(length).filter(|&end| end <= data_length as u64)?;
        let range = offset as usize..end as usize;
        Some(SectionState { range, blocks_verified: 0.into(), verified: false.into() })
    });
    Some((data_length, sections.collect::<Option<_>>()?))
}

/// One section of a blob.
#[derive(Clone, Copy)]
pub struct Section<'a> {
    raw: &'a [u8],
    pub(crate) blob: &'a Blob,
    verified: bool,
}

impl<'a> Section<'a> {
    /// The bytes, and whether all are verified. If not, pass each part to [`Blob::check`] first.
    #[inline]
    pub fn raw(&self) -> (&'a [u8], bool) {
        (self.raw, self.verified)
    }

    /// How many items of `T` it holds.
    #[inline]
    pub fn count<T>(&self) -> usize {
        self.raw.len() / size_of::<T>()
    }

    /// Verified items, where `range` counts items of `T`.
    #[inline]
    pub fn read<T: Pod>(&self, range: Range<usize>) -> Result<&'a [T]> {
        let items = bytemuck::try_cast_slice(self.raw).ok().and_then(|all: &[T]| all.get(range));
        let items = items.ok_or_else(|| self.blob.damaged("an offset is out of range"))?;
        if !self.verified {
            self.blob.check(bytemuck::cast_slice(items))?;
        }
        Ok(items)
    }

    /// One verified item.
    #[inline]
    pub fn item<T: Pod>(&self, index: usize) -> Result<T> {
        Ok(self.read(index..index.saturating_add(1))?[0])
    }

    /// Every item, verified.
    pub fn all<T: Pod>(&self) -> Result<&'a [T]> {
        self.read(0..self.count::<T>())
    }

    /// The first index in `range` whose item is not `before`, where those that are come first.
    #[inline]
    pub fn partition_point<T: Pod>(
        &self,
        mut range: Range<usize>,
        mut before: impl FnMut(T) -> Result<bool>,
    ) -> Result<usize> {
        while range.start < range.end {
            let middle = range.start.midpoint(range.end);
            if before(self.item(middle)?)? {
                range.start = middle + 1;
            } else {
                range.end = middle;
            }
        }
        Ok(range.start)
    }
}
