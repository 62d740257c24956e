//! A sorted map of a segment, kept until its turn in the file.

use lazaretto_storage::{BlobWriter, SortedMapWriter};

use crate::model::Result;

#[derive(Default)]
pub(super) struct MapBuffer {
    bytes: Vec<u8>,
    lengths: Vec<(u32, u32)>,
}

impl MapBuffer {
    pub(super) fn push(&mut self, shard: u32, key: &[u8], value: &[u8]) {
        [&shard.to_be_bytes(), key, value].iter().for_each(|it| self.bytes.extend_from_slice(it));
        self.lengths.push((4 + key.len() as u32, value.len() as u32));
    }

    pub(super) fn append(&mut self, mut later: Self) {
        self.bytes.append(&mut later.bytes);
        self.lengths.append(&mut later.lengths);
    }

    pub(super) fn entries(&self) -> impl ExactSizeIterator<Item = (&[u8], &[u8])> {
        let mut rest = &self.bytes[..];
        self.lengths.iter().map(move |&(key_length, value_length)| {
            let entry;
            (entry, rest) = rest.split_at((key_length + value_length) as usize);
            entry.split_at(key_length as usize)
        })
    }

    pub(super) fn write(&self, blob: &mut BlobWriter) -> Result<()> {
        let mut map = SortedMapWriter::new(blob);
        self.entries().try_for_each(|(key, value)| map.insert(key, &[value]))?;
        Ok(map.finish()?)
    }
}
