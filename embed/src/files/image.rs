//! A prepared model as one block of bytes that is used in place.
//!
//! ```text
//! rows      each followed by its CRC-32, which is checked when the row is read
//! sections  arrays, each aligned to 64 bytes               \
//! layout    JSON that says what each section is             > checked on opening
//! trailer   offsets of sections and layout; CRC-32          /
//! ```
//!
//! Numbers are in the machine's byte order. On a machine of the other order the checksum fails.

use std::fs;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use bytemuck::{Pod, bytes_of, cast_slice, pod_read_unaligned};
use memmap2::Mmap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Error;

const ALIGNMENT: usize = 64;
const CHECKSUM_BYTES: usize = size_of::<u32>();

/// Where an array of `T` lies in an image.
#[derive(Serialize, Deserialize)]
pub(crate) struct Section<T>(usize, usize, #[serde(skip)] PhantomData<T>);

/// Where a table lies that is too large to verify whole at each start.
#[derive(Serialize, Deserialize)]
pub(crate) struct Rows<T> {
    start: usize,
    row_bytes: usize,
    #[serde(skip)]
    element: PhantomData<T>,
}

#[derive(Default)]
pub(crate) struct ImageWriter {
    rows: Vec<u8>,
    sections: Vec<u8>,
}

impl ImageWriter {
    pub fn push<T: Pod>(&mut self, values: &[T]) -> Section<T> {
        align(&mut self.sections);
        let start = self.sections.len();
        self.sections.extend_from_slice(cast_slice(values));
        Section(start, self.sections.len(), PhantomData)
    }

    pub fn push_rows<T: Pod>(&mut self, values: &[T], width: usize) -> Rows<T> {
        const { assert!(align_of::<T>() <= CHECKSUM_BYTES) };
        align(&mut self.rows);
        let start = self.rows.len();
        for row in values.chunks_exact(width).map(cast_slice) {
            self.rows.extend_from_slice(row);
            self.rows.extend(crc32fast::hash(row).to_ne_bytes());
        }
        Rows { start, row_bytes: width * size_of::<T>(), element: PhantomData }
    }

    pub(super) fn finish(self, layout: &impl Serialize) -> serde_json::Result<Vec<u8>> {
        let mut bytes = self.rows;
        align(&mut bytes);
        let sections = bytes.len();
        bytes.extend(self.sections);
        let offsets = [sections as u64, bytes.len() as u64];
        serde_json::to_writer(&mut bytes, layout)?;
        bytes.extend_from_slice(bytes_of(&offsets));
        bytes.extend(crc32fast::hash(&bytes[sections..]).to_ne_bytes());
        Ok(bytes)
    }
}

fn align(bytes: &mut Vec<u8>) {
    bytes.resize(bytes.len().next_multiple_of(ALIGNMENT), 0);
}

/// An image whose sections and layout are verified.
pub(crate) struct Image {
    bytes: Mmap,
    sections: usize,
    path: PathBuf,
}

impl Image {
    /// The image and its layout, or `None` if the bytes are damaged or laid out otherwise.
    pub(super) fn open<L: DeserializeOwned>(bytes: Mmap, path: &Path) -> Option<(Self, L)> {
        let (checked, checksum) = bytes.split_last_chunk()?;
        let (body, offsets) = checked.split_last_chunk::<{ size_of::<[u64; 2]>() }>()?;
        let [sections, layout] = pod_read_unaligned::<[u64; 2]>(offsets).map(|at| at as usize);
        if crc32fast::hash(checked.get(sections..)?) != u32::from_ne_bytes(*checksum) {
            return None;
        }
        let layout = serde_json::from_slice(body.get(layout..)?).ok()?;
        Some((Self { bytes, sections, path: path.into() }, layout))
    }

    pub fn get<T: Pod>(&self, section: &Section<T>) -> &[T] {
        cast_slice(&self.bytes[self.sections..][section.0..section.1])
    }

    pub fn row<T: Pod>(&self, rows: &Rows<T>, index: usize) -> Result<&[T], Error> {
        let stride = rows.row_bytes + CHECKSUM_BYTES;
        let stored = self.bytes[..self.sections].get(rows.start + index * stride..);
        match stored.and_then(|stored| stored.get(..stride)?.split_last_chunk()) {
            Some((row, checksum)) if crc32fast::hash(row) == u32::from_ne_bytes(*checksum) => {
                Ok(cast_slice(row))
            }
            _ => Err(self.discard()),
        }
    }

    /// Reports damage, and removes the file so that the next load prepares it afresh.
    #[cold]
    pub fn discard(&self) -> Error {
        let remedy = match fs::remove_file(&self.path) {
            Err(_) if self.path.exists() => "delete it",
            _ => "it has been removed",
        };
        Error::damaged(&self.path, format!("{remedy}, and the next load prepares it again"))
    }
}
