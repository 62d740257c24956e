//! A query in four bits for each dimension, and its distance from rows of one bit for each, counted
//! with the fastest instructions that the processor has.

/// How many bits a query has for each bit of a row.
pub(super) const PLANES: usize = 4;
pub(super) const WORDS_PER_LINE: usize = 8;

/// One cache line, and one AVX-512 register.
pub(super) type Line = [u64; WORDS_PER_LINE];

/// Plane `n` has bit `n` of every dimension's level.
pub(super) struct Planes(Vec<Stretch>);

/// The part of each plane that one line of a row is compared with.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
struct Stretch {
    planes: [Line; PLANES],
    /// How many of the line's words count.
    words: usize,
}

/// One bit of each of 64 bytes, the first in the lowest place.
pub(super) fn bits(bytes: &[u8; 64], bit: usize) -> u64 {
    let gather = |eight: &[u8; 8]| {
        let lowest = u64::from_le_bytes(*eight) >> bit & 0x0101_0101_0101_0101;
        lowest.wrapping_mul(0x0102_0408_1020_4080) >> 56
    };
    bytes.as_chunks().0.iter().rev().fold(0, |all, eight| all << 8 | gather(eight))
}

impl Planes {
    pub(super) fn new(levels: impl ExactSizeIterator<Item = [u8; 64]>) -> Self {
        let mut stretches = vec![Stretch::default(); levels.len().div_ceil(WORDS_PER_LINE)];
        for (at, levels) in levels.enumerate() {
            let (stretch, word) = (&mut stretches[at / WORDS_PER_LINE], at % WORDS_PER_LINE);
            (0..PLANES).for_each(|plane| stretch.planes[plane][word] = bits(&levels, plane));
            stretch.words += 1;
        }
        Self(stretches)
    }

    /// Sets `out[i]` to the number of bits in which `rows[i]` differs from each plane, where plane
    /// `n` counts `2^n` times. Words of a row past those of the planes are ignored.
    #[inline]
    #[allow(unsafe_code)]
    pub(super) fn differences(&self, rows: &[[&[Line]; 4]], out: &mut [[i32; 4]]) {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx512vpopcntdq") {
            // SAFETY: the processor has the one feature that the kernel enables.
            return unsafe { x86::by_lines(&self.0, rows, out) };
        } else if is_x86_feature_detected!("popcnt") {
            // SAFETY: the processor has the one feature that the kernel enables.
            return unsafe { x86::by_words(&self.0, rows, out) };
        }
        by_words(&self.0, rows, out);
    }
}

#[inline(always)]
fn by_words(query: &[Stretch], rows: &[[&[Line]; 4]], out: &mut [[i32; 4]]) {
    for (row, out) in rows.as_flattened().iter().zip(out.as_flattened_mut()) {
        let mut difference = 0;
        for (Stretch { planes, words }, line) in query.iter().zip(*row) {
            for (at, word) in line.iter().enumerate().take(*words) {
                for (weight, plane) in planes.iter().enumerate() {
                    difference += (plane[at] ^ word).count_ones() << weight;
                }
            }
        }
        *out = difference as i32;
    }
}

/// Baseline x86-64 has no instruction that counts bits.
#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    use super::{Line, Stretch};
    use crate::vector::kernel::totals;

    #[target_feature(enable = "popcnt")]
    pub(super) fn by_words(query: &[Stretch], rows: &[[&[Line]; 4]], out: &mut [[i32; 4]]) {
        super::by_words(query, rows, out);
    }

    #[target_feature(enable = "avx512vpopcntdq")]
    pub(super) fn by_lines(query: &[Stretch], rows: &[[&[Line]; 4]], out: &mut [[i32; 4]]) {
        for (rows, out) in rows.iter().zip(out) {
            let mut sums = [_mm512_setzero_si512(); 4];
            for (at, Stretch { planes, words }) in query.iter().enumerate() {
                for (sum, row) in sums.iter_mut().zip(rows) {
                    let mut weighted = _mm512_setzero_si512();
                    for &plane in planes.iter().rev() {
                        let differing = _mm512_xor_si512(cast(plane), cast(row[at]));
                        let doubled = _mm512_add_epi64(weighted, weighted);
                        weighted = _mm512_add_epi64(doubled, _mm512_popcnt_epi64(differing));
                    }
                    *sum = _mm512_mask_add_epi64(*sum, !(u32::MAX << words) as u8, *sum, weighted);
                }
            }
            *out = totals(sums);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kernels_agree_with_plain_arithmetic() {
        let mut rng = fastrand::Rng::with_seed(1);
        for words in [1, 6, 8, 24, 128] {
            let levels: Vec<u8> = (0..64 * words).map(|_| rng.u8(..16)).collect();
            let planes = Planes::new(levels.as_chunks().0.iter().copied());
            let rows = [(); 4].map(|()| Vec::from_iter((0..136).map(|_| rng.u64(..))));
            let plain = rows.each_ref().map(|row| {
                let against = |(at, &level): (usize, &u8)| match row[at / 64] >> (at % 64) & 1 {
                    0 => i32::from(level),
                    _ => i32::from(15 - level),
                };
                levels.iter().enumerate().map(against).sum::<i32>()
            });
            let (rows, mut out) = ([rows.each_ref().map(|row| row.as_chunks().0)], [[0; 4]; 2]);
            planes.differences(&rows, &mut out[..1]);
            by_words(&planes.0, &rows, &mut out[1..]);
            assert_eq!(out, [plain; 2]);
        }
    }
}
