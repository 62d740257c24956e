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

use std::io::Read;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use bytemuck::{Pod, Zeroable};

use crate::batch::Batch;
use crate::disk::{Disk, File};
use crate::error::{Error, InFile, Result};
use crate::manifest::FileId;

/// Written as zeros up front: a sync then changes no metadata, and a full disk leaves room.
pub(crate) const ALLOCATED: u32 = 1024 * 1024;

const MAGIC: [u8; 4] = *b"LZ\xF1\x01";
const HEADER: usize = size_of::<Header>();
/// Past this many bytes of new frames, a reader takes a chunk at a time.
const NEAR: u32 = 4096;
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

enum Next {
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
    has_synced: AtomicBool,
}

impl Log {
    pub(crate) fn create(disk: &dyn Disk, id: FileId) -> Result<()> {
        let name = id.name("log");
        let file = disk.create(&name).in_file(&name)?;
        write_zeros(&*file, 0, ALLOCATED.into()).and_then(|()| file.sync()).in_file(&name)
    }

    pub(crate) fn open(disk: &dyn Disk, id: FileId, salt: u64) -> Result<Self> {
        let name = id.name("log");
        let file = disk.open(&name).in_file(&name)?;
        let log = Self { file, id, name, salt, has_synced: false.into() };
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
        let length = (frame.len() - HEADER) as u32;
        let header = Header { length, synced, body_crc: crc, ..Header::zeroed() };
        let header = header.signed(self.salt, self.id, at.offset);
        frame[..HEADER].copy_from_slice(bytemuck::bytes_of(&header));
        self.file.write_at(at.offset.into(), &frame).in_file(&self.name)?;
        frame.drain(..HEADER);
        Ok((frame, Position { offset, crc }))
    }

    /// Makes the log durable, given the frames that may not be yet. One caller at a time.
    pub(crate) fn sync(&self, unsynced: Range<u32>) -> Result<()> {
        // A failed sync can leave pages that are still read but never written, and only handles
        // that were open then are told. So each handle first writes again what it found unsynced.
        if !self.has_synced.swap(true, SeqCst) {
            let mut frames = vec![0; unsynced.len()];
            self.read(unsynced.start, &mut frames)?;
            self.file.write_at(unsynced.start.into(), &frames).in_file(&self.name)?;
        }
        self.file.sync().in_file(&self.name)
    }

    /// Applies every whole frame from `at` on, and says whether debris follows them. If `thorough`,
    /// it also looks past zeros. `synced` says how much of the log is known to be durable.
    pub(crate) fn follow(
        &self,
        mut at: Position,
        thorough: bool,
        synced: impl Fn() -> u32,
        mut apply: impl FnMut(&[u8], Position) -> Result<()>,
    ) -> Result<bool> {
        let (first, mut known_durable) = (at.offset, false);
        loop {
            let next = self.next(at, |offset, buffer| self.read(offset, buffer))?;
            if let Next::Frame(body, end) = next {
                apply(&body, end)?;
                let is_far_behind = end.offset - first > NEAR;
                at = if is_far_behind { self.follow_chunk(end, &mut apply)? } else { end };
                known_durable = false;
                continue;
            }
            if known_durable {
                let detail = format!("the committed batch at byte {} is unreadable", at.offset);
                return Err(Error::damaged(&self.name, detail));
            }
            let torn = matches!(next, Next::Debris);
            let witness = if torn || thorough { self.most_synced_from(at.offset)? } else { None };
            // A writer may have finished the frame since we looked, so look once more.
            known_durable = synced().max(witness.unwrap_or(0)) > at.offset;
            if !known_durable {
                return Ok(torn || witness.is_some());
            }
        }
    }

    /// Applies the frames that one read brings whole. What follows them is for a fresh read to judge.
    fn follow_chunk(
        &self,
        mut at: Position,
        mut apply: impl FnMut(&[u8], Position) -> Result<()>,
    ) -> Result<Position> {
        let (start, mut chunk) = (at.offset, vec![0; CHUNK]);
        let filled = self.read(start, &mut chunk)?;
        let read = |offset: u32, buffer: &mut [u8]| {
            let mut rest = chunk[..filled].get((offset - start) as usize..).unwrap_or_default();
            rest.read(buffer).in_file(&self.name)
        };
        while let Next::Frame(body, end) = self.next(at, read)? {
            apply(&body, end)?;
            at = end;
        }
        Ok(at)
    }

    fn next(&self, at: Position, read: impl Fn(u32, &mut [u8]) -> Result<usize>) -> Result<Next> {
        let mut header = Header::zeroed();
        read(at.offset, bytemuck::bytes_of_mut(&mut header))?;
        if header == Header::zeroed() {
            return Ok(Next::End);
        }
        if header != header.signed(self.salt, self.id, at.offset) {
            return Ok(Next::Debris);
        }
        // Only a hold on a full disk goes past the allocated bytes, so this rarely costs a read.
        let end = (at.offset + HEADER as u32).checked_add(header.length);
        match end {
            Some(end) if end <= ALLOCATED || read(end - 1, &mut [0])? == 1 => {}
            _ => return Ok(Next::Debris),
        }
        let (start, mut body) = (at.offset + HEADER as u32, vec![0; header.length as usize]);
        if read(start, &mut body)? < body.len() || chained_crc(at.crc, &body) != header.body_crc {
            return Ok(Next::Debris);
        }
        Ok(Next::Frame(body, Position { offset: start + header.length, crc: header.body_crc }))
    }

    /// The most that any frame from `offset` on says was durable, if there is such a frame.
    fn most_synced_from(&self, offset: u32) -> Result<Option<u32>> {
        let (mut start, mut buffer, mut most) = (offset, vec![0; CHUNK], None);
        loop {
            let filled = self.read(start, &mut buffer)?;
            let genuine = headers(&buffer[..filled])
                .filter(|&(at, header)| header == header.signed(self.salt, self.id, start + at));
            most = most.max(genuine.map(|(_, header)| header.synced).max());
            if filled < CHUNK {
                return Ok(most);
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
}

impl Header {
    fn signed(self, salt: u64, log: FileId, offset: u32) -> Self {
        let mut crc = crc32fast::Hasher::new();
        crc.update(bytemuck::bytes_of(&[salt, log.0]));
        crc.update(bytemuck::bytes_of(&[offset, self.length, self.synced, self.body_crc]));
        Self { magic: MAGIC, header_crc: crc.finalize(), ..self }
    }
}

/// Whatever starts as a header does, and where.
fn headers(bytes: &[u8]) -> impl Iterator<Item = (u32, Header)> {
    memchr::memmem::find_iter(bytes, &MAGIC).filter_map(|at| {
        Some((at as u32, bytemuck::pod_read_unaligned(bytes.get(at..at + HEADER)?)))
    })
}

/// A frame's body, or the bytes of committed frames that cannot be read.
pub(crate) type Remnant<'a> = std::result::Result<&'a [u8], Range<u32>>;

/// What is left of a damaged log, in order. Without the salt, that ends at the first damage.
pub(crate) fn remains(
    bytes: &[u8],
    id: FileId,
    salt: Option<u64>,
    synced: u32,
) -> Vec<Remnant<'_>> {
    let genuine: Vec<_> = headers(bytes)
        .filter(|&(at, header)| salt.is_none_or(|salt| header == header.signed(salt, id, at)))
        .collect();
    let mut durable = genuine.iter().map(|(_, header)| header.synced).fold(synced, u32::max);
    // `chain` is the end of the last frame that has a header, whatever became of its body.
    let (mut found, mut end, mut chain) = (Vec::new(), 0, Position::default());
    for (at, header) in genuine {
        if at != end && (salt.is_none() || end >= durable) {
            break;
        }
        let body = bytes[at as usize + HEADER..].get(..header.length as usize);
        let body =
            body.filter(|it| chain.offset == at && chained_crc(chain.crc, it) == header.body_crc);
        let offset = (at + HEADER as u32).saturating_add(header.length);
        chain = Position { offset, crc: header.body_crc };
        if let Some(body) = body {
            found.extend((at != end).then_some(Err(end..at)));
            found.push(Ok(body));
            end = offset;
        }
    }
    // Nobody knows what stood in a part that was cut off.
    let ends_in_zeros = bytes[end as usize..].starts_with(&[0; HEADER]);
    if bytes.len() < ALLOCATED as usize && !ends_in_zeros {
        durable = durable.max(ALLOCATED);
    }
    found.extend((durable > end).then_some(Err(end..durable)));
    found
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
