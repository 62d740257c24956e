//! Stored numbers that are counted on from. Nothing gets near the top of their range by counting,
//! so one that is there is damage, and any other can be added to without overflow.

use serde::{Deserialize, Deserializer};

pub(crate) fn is_plausible<T: Into<u64>>(count: T) -> bool {
    count.into() >> (8 * size_of::<T>() - 1) == 0
}

/// Reads a counter, for serde's `deserialize_with`. It must be in the lower half of its range.
pub fn counter<'de, D, T>(from: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Copy + Into<u64>,
{
    let count = Some(T::deserialize(from)?).filter(|&count| is_plausible(count));
    count.ok_or_else(|| serde::de::Error::custom("a counter is out of range"))
}
