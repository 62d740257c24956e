//! A score and a row packed so that one integer comparison orders them.

/// Smaller is better: a higher score, then a lower row. The order is total, even for NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank(u64);

impl Rank {
    #[inline]
    pub(super) fn new(row: u32, score: f32) -> Self {
        Self(u64::from(descending(score.to_bits())) << 32 | u64::from(row))
    }

    #[inline]
    pub(super) fn row(self) -> u32 {
        self.0 as u32
    }

    #[inline]
    pub(super) fn score(self) -> f32 {
        f32::from_bits(descending((self.0 >> 32) as u32))
    }

    /// One minus the score.
    #[inline]
    pub(super) fn distance(self) -> f32 {
        1.0 - self.score()
    }
}

/// Maps a float's bits to an integer that falls as the float rises. It is its own inverse.
#[inline]
fn descending(bits: u32) -> u32 {
    bits ^ (!(bits.cast_signed() >> 31).cast_unsigned() >> 1)
}
