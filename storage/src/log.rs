//! The append-only log: frames, then zeros.
//!
//! ```text
//! frame := "LZ\xF1\x01" length:u32 synced:u32 body_crc:u32 header_crc:u32 body
//! ```
//!
//! `synced` is how much of the log was durable when the frame was written, which tells damage from
//! a torn tail. `body_crc` continues the previous frame's, so a frame that outlived its lost
//! predecessor stays lost. `header_crc` covers the store's salt and the frame's place, so stored
//! text cannot imitate a header.

use bytemuck::{Pod, Zeroable};

use crate::batch::Batch;
use crate::disk::{Disk, File};
use crate::error::{Error, InFile, Result};
use crate::manifest::FileId;

/// Written as zeros up front: a sync then changes no metadata, and a full disk leaves room.
pub(crate) const ALLOCATED: u32 = 1024 * 1024;

const MAGIC: [u8; 4] = *b"LZ\xF1\x01";
const HEADER: usize = size_of::<Header>();
const CHUNK: usize = 64 * 1024;

#[derive(Clone, Copy, Pod, Zeroable, PartialEq)]
#[repr(C)]
struct Header {
    magic: [u8; 4],
    length: u32,
    synced: u32,
    body_crc: u32,
    header_crc: u32,
}

/// The end of the frames read so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Position {
    pub(crate) offset: u32,
    crc: u32,
}

pub(crate) enum Next {
    Frame(Vec<u8>, Position),
    /// Zeros, where the next frame will go.
    End,
    /// Part of a frame: torn, or still being written.
    Debris,
}

pub(crate) struct Log {
    pub(crate) id: FileId,
    pub(crate) name: String,
    salt: u64,
    file: Box<dyn File>,
}

impl Log {
    pub(crate) fn create(disk: &dyn Disk, id: FileId) -> Result<()> {
        let name = id.name("log");
        let file = disk.create(&name).in_file(&name)?;
        write_zeros(&*file, 0, ALLOCATED.into()).and_then(|()| file.sync()).in_file(&name)
    }

    pub(crate) fn open(disk: &dyn Disk, id: FileId, salt: u64) -> Result<Self> {
        let name = id.name("log");
        let log = Self { file: disk.open(&name).in_file(&name)?, id, name, salt };
        if log.read(ALLOCATED - 1, &mut [0])? == 0 {
            return Err(Error::damaged(&log.name, "it is shorter than it was written"));
        }
        Ok(log)
    }

    /// Writes a frame at `at`, unsynced, and returns its body and its end.
    pub(crate) fn append(
        &self,
        at: Position,
        synced: u32,
        next_id: u64,
        batch: &Batch,
    ) -> Result<(Vec<u8>, Position)> {
        let mut frame = Vec::with_capacity(HEADER + 8 + batch.size());
        frame.resize(HEADER, 0);
        batch.encode(next_id, &mut frame);
        let offset = u32::try_from(at.offset as usize + frame.len())
            .map_err(|_| std::io::ErrorKind::FileTooLarge.into())
            .in_file(&self.name)?;
        let crc = chained_crc(at.crc, &frame[HEADER..]);
        let header = self.header(at.offset, (frame.len() - HEADER) as u32, synced, crc);
        frame[..HEADER].copy_from_slice(bytemuck::bytes_of(&header));
        self.file.write_at(at.offset.into(), &frame).in_file(&self.name)?;
        frame.drain(..HEADER);
        Ok((frame, Position { offset, crc }))
    }

    pub(crate) fn sync(&self) -> Result<()> {
        self.file.sync().in_file(&self.name)
    }

    pub(crate) fn next(&self, at: Position) -> Result<Next> {
        let mut header = Header::zeroed();
        self.read(at.offset, bytemuck::bytes_of_mut(&mut header))?;
        if header == Header::zeroed() {
            return Ok(Next::End);
        }
        if !self.is_header(at.offset, header) {
            return Ok(Next::Debris);
        }
        // Only a hold on a full disk goes past the allocated bytes, so this rarely costs a read.
        let end = (at.offset + HEADER as u32).checked_add(header.length);
        match end {
            Some(end) if end <= ALLOCATED || self.read(end - 1, &mut [0])? == 1 => {}
            _ => return Ok(Next::Debris),
        }
        let (start, mut body) = (at.offset + HEADER as u32, vec![0; header.length as usize]);
        self.read(start, &mut body)?;
        if chained_crc(at.crc, &body) != header.body_crc {
            return Ok(Next::Debris);
        }
        Ok(Next::Frame(body, Position { offset: start + header.length, crc: header.body_crc }))
    }

    /// Whether a frame further on says that the log was durable past `offset`.
    pub(crate) fn was_synced_past(&self, offset: u32) -> Result<bool> {
        let (mut start, mut buffer) = (offset, vec![0; CHUNK]);
        loop {
            let filled = self.read(start, &mut buffer)?;
            let witnesses = memchr::memmem::find_iter(&buffer[..filled], &MAGIC).any(|at| {
                buffer[..filled].get(at..at + HEADER).is_some_and(|bytes| {
                    let header: Header = bytemuck::pod_read_unaligned(bytes);
                    self.is_header(start + at as u32, header) && header.synced > offset
                })
            });
            if witnesses || filled < CHUNK {
                return Ok(witnesses);
            }
            start += (CHUNK - HEADER) as u32;
        }
    }

    /// Zeroes what a dead writer left from `offset` on. Needs the write lock.
    pub(crate) fn clear_from(&self, offset: u32) -> Result<()> {
        write_zeros(&*self.file, offset.into(), ALLOCATED.into()).in_file(&self.name)
    }

    fn read(&self, offset: u32, buffer: &mut [u8]) -> Result<usize> {
        self.file.read_at(offset.into(), buffer).in_file(&self.name)
    }

    fn is_header(&self, offset: u32, header: Header) -> bool {
        header == self.header(offset, header.length, header.synced, header.body_crc)
    }

    fn header(&self, offset: u32, length: u32, synced: u32, body_crc: u32) -> Header {
        let mut crc = crc32fast::Hasher::new();
        crc.update(bytemuck::bytes_of(&[self.salt, self.id.0]));
        crc.update(bytemuck::bytes_of(&[offset, length, synced, body_crc]));
        Header { magic: MAGIC, length, synced, body_crc, header_crc: crc.finalize() }
    }
}

fn chained_crc(previous: u32, body: &[u8]) -> u32 {
    let mut crc = crc32fast::Hasher::new_with_initial(previous);
    crc.update(body);
    crc.finalize()
}

/// Small writes keep the page cache in small pages, so that a later sync flushes only a few.
fn write_zeros(file: &dyn File, from: u64, to: u64) -> std::io::Result<()> {
    let zeros = vec![0; CHUNK];
    (from..to)
        .step_by(CHUNK)
        .try_for_each(|offset| file.write_at(offset, &zeros[..CHUNK.min((to - offset) as usize)]))
}
