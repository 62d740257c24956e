//! Takes the files of a store apart and puts them together with right checksums, by `docs/format.md`.

use std::collections::BTreeMap;

use bytemuck::{bytes_of, cast_slice, pod_collect_to_vec, pod_read_unaligned};
use crc32fast::hash;
use serde::{Deserialize, Serialize};

const MANIFEST_HEADER: usize = 18;
const FRAME_HEADER: usize = 20;
const LOG_BYTES: usize = 1 << 20;

/// A file of the store that release 0.1.0 wrote with every table in use.
pub(crate) fn fixture(name: &str) -> Vec<u8> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../engine/tests/format-1-governed");
    std::fs::read(format!("{folder}/{name}")).unwrap()
}

pub(crate) fn file_name(number: u64, kind: &str) -> String {
    format!("{number:08}.{kind}")
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Manifest {
    sequence: u64,
    pub(crate) salt: u64,
    next_id: u64,
    pub(crate) log: u64,
    pub(crate) runs: Vec<u64>,
    pub(crate) segments: Vec<BTreeMap<String, u64>>,
    settings: Vec<u8>,
    next_file: u64,
}

impl Manifest {
    pub(crate) fn of_fixture() -> Self {
        postcard::from_bytes(&fixture("manifest")[MANIFEST_HEADER..]).unwrap()
    }
}

pub(crate) fn manifest(body: &[u8]) -> Vec<u8> {
    [b"LAZARETTO\n", bytes_of(&[1, hash(body)]), body].concat()
}

fn continued(crc: u32, bytes: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(crc);
    hasher.update(bytes);
    hasher.finalize()
}

fn word(bytes: &[u8]) -> usize {
    pod_read_unaligned::<u32>(&bytes[..4]) as usize
}

fn directory(blob: &[u8]) -> std::ops::Range<usize> {
    let footer = blob.len() - 16;
    footer - 16 * word(&blob[footer + 8..])..footer
}

fn ended(name: &str, blocks: &[u8], directory_and_footer: &[u8]) -> Vec<u8> {
    let crc = continued(hash(name.as_bytes()), directory_and_footer);
    [blocks, directory_and_footer, bytes_of(&crc)].concat()
}

/// The blob, after a change to its directory and footer.
pub(crate) fn with_directory(name: &str, blob: &[u8], change: impl Fn(&mut Vec<u8>)) -> Vec<u8> {
    let (blocks, tail) = blob[..blob.len() - 4].split_at(directory(blob).start);
    let mut tail = tail.to_vec();
    change(&mut tail);
    ended(name, blocks, &tail)
}

pub(crate) fn sections(blob: &[u8]) -> Vec<Vec<u8>> {
    let places = pod_collect_to_vec::<_, [u64; 2]>(&blob[directory(blob)]);
    places.iter().map(|&[start, length]| blob[start as usize..][..length as usize].into()).collect()
}

pub(crate) fn blob(name: &str, sections: &[Vec<u8>]) -> Vec<u8> {
    let (mut data, mut tail) = (Vec::new(), Vec::new());
    for section in sections {
        tail.extend(bytes_of(&[data.len() as u64, section.len() as u64]));
        data.extend(section);
        data.resize(data.len().next_multiple_of(64), 0);
    }
    tail.extend((data.len() as u64).to_le_bytes());
    tail.extend((sections.len() as u32).to_le_bytes());
    let blocks: Vec<u32> = data.chunks(4096).map(hash).collect();
    ended(name, &[&data, cast_slice(&blocks)].concat(), &tail)
}

/// Each key with its value.
pub(crate) fn entries(map: &[Vec<u8>]) -> Vec<[Vec<u8>; 2]> {
    let entry = |places: &[u64]| {
        let bytes = &map[0][(places[0] >> 16) as usize..(places[1] >> 16) as usize];
        <[_; 2]>::from(bytes.split_at(usize::from(places[0] as u16))).map(Vec::from)
    };
    pod_collect_to_vec(&map[1]).windows(2).map(entry).collect()
}

pub(crate) fn map(mut entries: Vec<[Vec<u8>; 2]>) -> Vec<Vec<u8>> {
    entries.sort();
    let (mut bytes, mut places) = (Vec::new(), Vec::new());
    for [key, value] in entries.iter().chain([&Default::default()]) {
        places.extend(((bytes.len() as u64) << 16 | key.len() as u64).to_le_bytes());
        bytes.extend_from_slice(key);
        bytes.extend_from_slice(value);
    }
    vec![bytes, places]
}

/// The next id, and each operation's tag and fields.
#[derive(Clone)]
pub(crate) struct Batch(Vec<u8>, Vec<(u8, Vec<Vec<u8>>)>);

impl Batch {
    pub(crate) fn all_in(mut log: &[u8]) -> Vec<Self> {
        let mut batches = Vec::new();
        while log[0] != 0 {
            let mut body =
                &log.split_off(..FRAME_HEADER + word(&log[4..])).unwrap()[FRAME_HEADER..];
            let mut batch = Self(body.split_off(..8).unwrap().into(), Vec::new());
            while let Some(&tag) = body.split_off_first() {
                let field = |_| body.split_off(..4 + word(body)).unwrap()[4..].into();
                batch.1.push((tag, (0..1 + tag % 2).map(field).collect()));
            }
            batches.push(batch);
        }
        batches
    }

    #[cfg(test)]
    pub(crate) fn put(&mut self, key: Vec<u8>, value: Vec<u8>) {
        self.1.push((1, vec![key, value]));
    }

    pub(crate) fn fields(&mut self) -> impl Iterator<Item = &mut Vec<u8>> {
        self.1.iter_mut().flat_map(|it| &mut it.1)
    }

    /// A frame's `length` and `synced`, and its body.
    pub(crate) fn frame(&self) -> [Vec<u8>; 2] {
        let mut body = self.0.clone();
        for (tag, fields) in &self.1 {
            body.push(*tag);
            fields.iter().for_each(|it| body.extend([bytes_of(&(it.len() as u32)), it].concat()));
        }
        [bytes_of(&[body.len() as u32, 0]).into(), body]
    }
}

pub(crate) fn log(manifest: &Manifest, frames: &[[Vec<u8>; 2]]) -> Vec<u8> {
    let (mut log, mut crc) = (Vec::new(), 0);
    for [header, body] in frames {
        crc = continued(crc, body);
        let (fields, place) = ([header, bytes_of(&crc)].concat(), log.len() as u32);
        let sealed = [bytes_of(&[manifest.salt, manifest.log]), bytes_of(&place), &fields].concat();
        log.extend([b"LZ\xF1\x01", &fields[..], bytes_of(&hash(&sealed)), body].concat());
    }
    let mut whole = vec![0; LOG_BYTES];
    whole[..log.len()].copy_from_slice(&log);
    whole
}
