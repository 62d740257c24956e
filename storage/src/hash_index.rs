//! Finds a [`SortedMap`]'s key in one probe or two. In a large map a binary search misses the cache
//! at most of its steps, which a query pays for every term.
//!
//! ```text
//! section := seed:u32 slot:u32*     a power of two of slots, each 0 or an entry's index plus 1
//! ```

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::blob::{Blob, BlobWriter};
use crate::error::Result;
use crate::sorted_map::SortedMap;

/// A map of no more entries stays in the cache.
const CACHED_ENTRIES: usize = 4096;

/// The slots to try, in order, counted past the seed.
fn probes(key: &[u8], seed: u32, slots: usize) -> impl Iterator<Item = usize> {
    let first = xxh3_64_with_seed(key, seed.into()) as usize;
    (0..slots).map(move |step| 1 + (first.wrapping_add(step) & (slots - 1)))
}

/// Writes the section for a map of these keys. Its seed is random, so no text can be made to collide.
pub fn write<'a>(
    blob: &mut BlobWriter,
    keys: impl ExactSizeIterator<Item = &'a [u8]>,
) -> Result<()> {
    let (slots, seed) = ((keys.len() * 3 / 2 + 1).next_power_of_two(), fastrand::u32(..));
    let mut section = vec![0; 1 + slots];
    section[0] = seed;
    for (index, key) in keys.enumerate() {
        if let Some(free) = probes(key, seed, slots).find(|&slot| section[slot] == 0) {
            section[free] = index as u32 + 1;
        }
    }
    blob.section(&section)
}

/// The value of each key in the map at `section` of `blob`, whose index is the section after its two.
pub fn get<'a>(
    blob: &'a Blob,
    section: usize,
    keys: &[impl AsRef<[u8]>],
) -> Result<Vec<Option<&'a [u8]>>> {
    let (map, slots) = (SortedMap::open(blob, section)?, blob.section(section + 2)?);
    let (seed, keys) = (slots.item(0)?, keys.iter().map(AsRef::as_ref));
    let probes = |key| probes(key, seed, slots.count::<u32>() - 1);
    if map.count() > CACHED_ENTRIES {
        // A look-up misses the cache three times in a row. Taking each step for all keys overlaps them.
        let mut places: Vec<_> = keys.clone().map(|key| probes(key).next().unwrap_or(1)).collect();
        for place in &mut places {
            *place = slots.item::<u32>(*place)?.saturating_sub(1) as usize;
        }
        map.touch(places)?;
    }
    let value = |key| -> Result<_> {
        for slot in probes(key) {
            let Some(index) = slots.item::<u32>(slot)?.checked_sub(1) else { break };
            if let Some(value) = map.value_at(index as usize, key)? {
                return Ok(Some(value));
            }
        }
        Ok(None)
    };
    let mut values = Vec::with_capacity(keys.len());
    for key in keys {
        values.push(value(key)?);
    }
    Ok(values)
}
