//! Sealed table runs: sorted maps whose values are `1 value`, or `0` for a deleted key.

use itertools::Itertools;

use crate::blob::{Blob, BlobWriter};
use crate::error::Result;
use crate::sorted_map::{SortedMap, SortedMapWriter};

/// A key, and its value or its deletion.
pub(crate) type Change<'a> = (&'a [u8], Option<&'a [u8]>);
pub(crate) type Changes<'a> = Box<dyn Iterator<Item = Result<Change<'a>>> + 'a>;

/// Runs of about one size merge when there are this many.
const FAN_IN: u64 = 4;

fn value(stored: &[u8]) -> Option<&[u8]> {
    stored.strip_prefix(&[1])
}

/// `None` if the run says nothing of `key`.
pub(crate) fn get<'a>(run: &'a Blob, key: &[u8]) -> Result<Option<Option<&'a [u8]>>> {
    Ok(SortedMap::open(run, 0)?.get(key)?.map(value))
}

pub(crate) fn scan<'a>(run: &'a Blob, prefix: &[u8], start: &[u8]) -> Result<Changes<'a>> {
    let entries = SortedMap::open(run, 0)?.scan(prefix.to_vec(), start)?;
    Ok(Box::new(entries.map_ok(|(key, stored)| (key, value(stored)))))
}

pub(crate) fn remains(run: &Blob) -> Result<impl Iterator<Item = Result<Change<'_>>>> {
    Ok(SortedMap::remains(run)?.map_ok(|(key, stored)| (key, value(stored))))
}

/// The newest change of each key, in key order. `layers` come newest first.
pub(crate) fn overlay<'a>(layers: Vec<Changes<'a>>) -> impl Iterator<Item = Result<Change<'a>>> {
    let aged = layers.into_iter().enumerate().map(|(age, layer)| layer.map(move |it| (it, age)));
    type Aged<'a> = (Result<Change<'a>>, usize);
    aged.kmerge_by(|left: &Aged<'a>, right: &Aged<'a>| match (&left.0, &right.0) {
        (Ok(a), Ok(b)) => (a.0, left.1) < (b.0, right.1),
        (left, _) => left.is_err(),
    })
    .map(|(change, _)| change)
    .dedup_by(|left, right| matches!((left, right), (Ok(a), Ok(b)) if a.0 == b.0))
}

pub(crate) fn write<'a>(
    mut blob: BlobWriter,
    changes: impl Iterator<Item = Result<Change<'a>>>,
) -> Result<Blob> {
    let mut map = SortedMapWriter::new(&mut blob);
    for change in changes {
        let (key, value) = change?;
        map.insert(key, &[&[u8::from(value.is_some())], value.unwrap_or_default()])?;
    }
    map.finish()?;
    blob.finish()
}

/// Where the stretch of newest runs that is due to merge starts, given sizes from the oldest:
/// at the oldest run that is outweighed several times by the runs after it.
pub(crate) fn due(sizes: &[u64]) -> Option<usize> {
    let outweighed = |&start: &usize| {
        let newer = &sizes[start + 1..];
        newer.len() as u64 >= FAN_IN - 1 && newer.iter().sum::<u64>() >= sizes[start] * 2
    };
    (0..sizes.len()).find(outweighed)
}
