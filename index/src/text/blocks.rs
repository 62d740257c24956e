//! Classifies many bytes of a text at once. A loop over single bytes mispredicts a branch at the end
//! of every word, which costs more than all its other work.
//!
//! Bit `n` of a mask stands for the `n`th byte. Bytes past the end of the text read as zero.

use wide::u8x16;

/// Inclusive ranges of bytes. Pass a constant, so that the comparisons are unrolled.
pub type ByteSet = &'static [(u8, u8)];

/// ASCII letters and digits.
pub const ALPHANUMERIC: ByteSet = &[(b'0', b'9'), (b'A', b'Z'), (b'a', b'z')];

/// Whether `byte` is in `set`.
#[inline(always)]
pub fn is_among(byte: u8, set: ByteSet) -> bool {
    set.iter().any(|&(low, high)| (low..=high).contains(&byte))
}

/// For each byte, whether it is in `set`.
pub const fn table(mut set: ByteSet) -> [bool; 256] {
    let mut table = [false; 256];
    while let [(low, high), rest @ ..] = set {
        let mut byte = *low as usize;
        while byte <= *high as usize {
            table[byte] = true;
            byte += 1;
        }
        set = rest;
    }
    table
}

/// The 16 bytes from `at` on, the first in the lowest place.
#[inline(always)]
pub fn sixteen_at(bytes: &[u8], at: usize) -> u128 {
    let rest = &bytes[at..];
    match (rest.first_chunk(), bytes.last_chunk()) {
        (Some(&next), _) => u128::from_le_bytes(next),
        (_, Some(&last)) => u128::from_le_bytes(last).unbounded_shr(8 * (16 - rest.len() as u32)),
        _ => rest.iter().rev().fold(0, |all, &byte| all << 8 | u128::from(byte)),
    }
}

/// The first `count` of 16 bytes, and zeros after them.
#[inline(always)]
pub fn first_of(sixteen: u128, count: usize) -> u128 {
    const KEPT: [[u8; 16]; 2] = [[0xFF; 16], [0; 16]];
    let kept = KEPT.as_flattened()[16 - count..].first_chunk();
    sixteen & kept.map_or(0, |&kept| u128::from_le_bytes(kept))
}

/// The mask of those of 16 bytes that are in `set`.
#[inline(always)]
pub fn sixteen_among(sixteen: u128, set: ByteSet) -> u32 {
    lanes_among(u8x16::from_array(sixteen.to_le_bytes()), set)
}

#[inline(always)]
fn lanes_among(lanes: u8x16, set: ByteSet) -> u32 {
    let mut found = u8x16::splat(0);
    for &(low, high) in set {
        let offset = lanes - u8x16::splat(low);
        found |= offset.min(u8x16::splat(high - low)).simd_eq(offset);
    }
    found.to_bitmask()
}

/// 64 bytes of a text.
pub struct Block {
    lanes: [u8x16; 4],
    /// Near its end a text is loaded from further back, and masks drop so many bits.
    behind: u32,
}

impl Block {
    /// How many bytes it has.
    pub const BYTES: usize = 64;

    /// The bytes from `at` on.
    #[inline(always)]
    pub fn at(bytes: &[u8], at: usize) -> Self {
        let start = at.min(bytes.len().saturating_sub(Self::BYTES));
        let lanes = match bytes[start..].first_chunk::<{ Self::BYTES }>() {
            Some(&whole) => bytemuck::cast(whole),
            None => {
                let mut padded = [0; Self::BYTES];
                padded[..bytes.len()].copy_from_slice(bytes);
                bytemuck::cast(padded)
            }
        };
        Self { lanes, behind: (at - start) as u32 }
    }

    /// The mask of the bytes that are in `set`. If that holds zero, it may mark places past the end.
    #[inline(always)]
    pub fn among(&self, set: ByteSet) -> u64 {
        let mut mask = 0;
        for (index, &lanes) in self.lanes.iter().enumerate() {
            mask |= u64::from(lanes_among(lanes, set)) << (16 * index);
        }
        mask.unbounded_shr(self.behind)
    }
}

/// The first place from `at` on that `marks` has a bit for. It may look `reach` bytes past a place.
#[inline(always)]
pub fn find(
    bytes: &[u8],
    mut at: usize,
    reach: usize,
    marks: impl Fn(&Block) -> u64,
) -> Option<usize> {
    while at < bytes.len() {
        match marks(&Block::at(bytes, at)) & (u64::MAX >> reach) {
            0 => at += Block::BYTES - reach,
            found => return Some(at + found.trailing_zeros() as usize),
        }
    }
    None
}

/// The first place from `at` on where `length` bytes in a row, at most 32, are in `set`.
#[inline(always)]
pub fn find_run(bytes: &[u8], at: usize, length: usize, set: ByteSet) -> Option<usize> {
    find(
        bytes,
        at,
        length - 1,
        #[inline(always)]
        |block| {
            let (mut starts, mut known) = (block.among(set), 1);
            while known < length {
                let more = known.min(length - known);
                (starts, known) = (starts & starts >> more, known + more);
            }
            starts
        },
    )
}
