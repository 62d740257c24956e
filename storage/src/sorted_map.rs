//! An ordered map in two sections of a blob. A look-up verifies only the blocks that it touches,
//! so its first use costs the same in a map of any size.
//!
//! ```text
//! entries := (key value)*
//! places  := (offset:48 key_length:16)*     one u64 for each entry, and one for the end
//! ```

use crate::blob::{Blob, BlobWriter, Section};
use crate::error::Result;

/// Writes a map from entries in ascending order of key.
pub struct SortedMapWriter<'a, 'b> {
    blob: &'a mut BlobWriter<'b>,
    places: Vec<u64>,
}

impl<'a, 'b> SortedMapWriter<'a, 'b> {
    /// The map takes the blob's next two sections.
    pub fn new(blob: &'a mut BlobWriter<'b>) -> Self {
        Self { blob, places: Vec::new() }
    }

    /// Adds an entry whose value is the parts joined. The key must be shorter than 64 KiB.
    pub fn insert(&mut self, key: &[u8], value: &[&[u8]]) -> Result<()> {
        debug_assert!(key.len() <= u16::MAX.into());
        self.places.push(self.blob.position() << 16 | key.len() as u64);
        self.blob.write(key)?;
        value.iter().try_for_each(|part| self.blob.write(part))
    }

    /// Closes both sections.
    pub fn finish(mut self) -> Result<()> {
        self.places.push(self.blob.position() << 16);
        self.blob.end_section()?;
        self.blob.section(&self.places)
    }
}

/// A map read in place.
#[derive(Clone, Copy)]
pub struct SortedMap<'a> {
    entries: Section<'a>,
    places: Section<'a>,
}

impl<'a> SortedMap<'a> {
    /// The map in `section` of `blob` and the section after it.
    pub fn open(blob: &'a Blob, section: usize) -> Result<Self> {
        Ok(Self { entries: blob.section(section)?, places: blob.section(section + 1)? })
    }

    /// Each entry of the map in a damaged blob's first sections, or why it cannot be read.
    pub(crate) fn remains(
        blob: &'a Blob,
    ) -> Result<impl Iterator<Item = Result<(&'a [u8], &'a [u8])>>> {
        let map = Self { entries: blob.remains_of(0)?, places: blob.remains_of(1)? };
        Ok((0..map.count()).map(move |index| map.entry(index)))
    }

    /// How many entries there are.
    pub fn count(&self) -> usize {
        self.places.count::<u64>().saturating_sub(1)
    }

    /// The value of `key`.
    pub fn get(&self, key: &[u8]) -> Result<Option<&'a [u8]>> {
        self.value_at(self.lower_bound(key)?, key)
    }

    /// The value of the entry at `index`, if there is one and it has this key.
    pub(crate) fn value_at(&self, index: usize, key: &[u8]) -> Result<Option<&'a [u8]>> {
        if index == self.count() || self.key(self.places.item(index)?)? != key {
            return Ok(None);
        }
        Ok(Some(self.entry(index)?.1))
    }

    /// Brings the starts of these entries into the cache.
    pub(crate) fn touch(&self, mut indexes: Vec<usize>) -> Result<()> {
        for index in &mut indexes {
            *index = (self.places.item::<u64>(*index)? >> 16) as usize;
        }
        let starts = indexes.iter().filter_map(|&start| self.entries.raw().0.get(start));
        std::hint::black_box(starts.fold(0, |all, byte| all | byte));
        Ok(())
    }

    /// Keys and values in order, from `start` on, while keys begin with `prefix`.
    pub fn scan<P: AsRef<[u8]>>(
        self,
        prefix: P,
        start: &[u8],
    ) -> Result<impl Iterator<Item = Result<(&'a [u8], &'a [u8])>> + use<'a, P>> {
        let entries = (self.lower_bound(start)?..self.count()).map(move |index| self.entry(index));
        Ok(entries.take_while(move |entry| {
            entry.as_ref().map_or(true, |(key, _)| key.starts_with(prefix.as_ref()))
        }))
    }

    fn lower_bound(&self, key: &[u8]) -> Result<usize> {
        let is_before = |place| Ok(self.key(place)? < key);
        // Every call reads the counters, whose key comes before all others.
        if self.count() == 0 || !is_before(self.places.item(0)?)? {
            return Ok(0);
        }
        self.places.partition_point(1..self.count(), is_before)
    }

    #[inline]
    fn key(&self, place: u64) -> Result<&'a [u8]> {
        let start = (place >> 16) as usize;
        self.entries.read(start..start + usize::from(place as u16))
    }

    fn entry(&self, index: usize) -> Result<(&'a [u8], &'a [u8])> {
        let places: &[u64] = self.places.read(index..index + 2)?;
        let key = self.key(places[0])?;
        let value = (places[0] >> 16) as usize + key.len()..(places[1] >> 16) as usize;
        Ok((key, self.entries.read(value)?))
    }
}
