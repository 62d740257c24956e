//! Distances in bands less than 1% wide. A walk needs no finer order, and bands keep that order by
//! counting, where a heap or a sorted list would mispredict a branch for every node.

/// A band is a distance's exponent and this many bits of its fraction.
const FRACTION_BITS: u32 = 7;
const SHIFT: u32 = f32::MANTISSA_DIGITS - 1 - FRACTION_BITS;
/// The first band ends a little past `2^-19`, below which unequal codes hardly lie, and the last at 2.
pub(super) const BANDS: usize = 20 << FRACTION_BITS;
const FIRST: i32 = (2f32.to_bits() >> SHIFT) as i32 - BANDS as i32;

/// The band of a cosine, nearest first. Any float has one.
#[inline]
pub(super) fn band_of(cosine: f32) -> usize {
    (((1.0 - cosine).to_bits().cast_signed() >> SHIFT) - FIRST).clamp(0, BANDS as i32 - 1) as usize
}

/// The cosine at the far edge of a band.
#[inline]
pub(super) fn far_edge(band: usize) -> f32 {
    1.0 - f32::from_bits((band as u32 + 1 + FIRST as u32) << SHIFT)
}
