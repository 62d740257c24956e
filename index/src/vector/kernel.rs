//! Dot products of int8 codes, with the fastest kernel that the processor has.

use simsimd::SpatialSimilarity;

#[cfg(target_arch = "x86_64")]
pub(super) use self::vnni::totals;

/// Codes come in whole blocks of this many: one cache line, and one AVX-512 register.
pub(super) const BLOCK: usize = 64;

/// Sets `out[i]` to the dot product of `query` and `rows[i]`, which are equally many blocks long.
#[inline]
#[allow(unsafe_code)]
pub(super) fn dots(query: &[i8], rows: &[&[i8]], out: &mut [i32]) {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx512vnni") {
        // SAFETY: the processor has the one feature that the kernel enables.
        return unsafe { vnni::dots(query, rows, out) };
    }
    portable_dots(query, rows, out);
}

/// [`dots`] for a fixed number of rows.
#[inline]
pub(super) fn dots_of<const N: usize>(query: &[i8], rows: [&[i8]; N]) -> [i32; N] {
    let mut out = [0; N];
    dots(query, &rows, &mut out);
    out
}

fn portable_dots(query: &[i8], rows: &[&[i8]], out: &mut [i32]) {
    for (row, out) in rows.iter().zip(out) {
        *out = i8::dot(query, row).expect("codes are equally long") as i32;
    }
}

/// VNNI multiplies unsigned bytes by signed ones. Flipping a row's sign bits adds 128 to each code,
/// so every sum starts at -128 times the sum of the query's codes.
#[cfg(target_arch = "x86_64")]
mod vnni {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    use super::BLOCK;

    type Block = [i8; BLOCK];

    #[target_feature(enable = "avx512vnni")]
    pub(super) fn dots(query: &[i8], rows: &[&[i8]], out: &mut [i32]) {
        let query = query.as_chunks::<BLOCK>().0;
        let mut excess = _mm512_setzero_si512();
        for &block in query {
            excess = _mm512_dpbusd_epi32(excess, _mm512_set1_epi8(i8::MIN), cast(block));
        }
        let start = _mm512_sub_epi32(_mm512_setzero_si512(), excess);

        let (fours, rest) = rows.as_chunks::<4>();
        let (out_fours, out_rest) = out[..rows.len()].as_chunks_mut::<4>();
        for (&rows, out) in fours.iter().zip(out_fours) {
            *out = totals(lane_sums(query, start, rows));
        }
        for (&row, out) in rest.iter().zip(out_rest) {
            *out = _mm512_reduce_add_epi32(lane_sums(query, start, [row])[0]);
        }
    }

    #[inline]
    #[target_feature(enable = "avx512vnni")]
    fn lane_sums<const N: usize>(
        query: &[Block],
        start: __m512i,
        rows: [&[i8]; N],
    ) -> [__m512i; N] {
        let mut blocks = [query; N];
        for (blocks, row) in blocks.iter_mut().zip(rows) {
            *blocks = &row.as_chunks().0[..query.len()];
        }
        let mut sums = [start; N];
        for (at, &block) in query.iter().enumerate() {
            for (sum, row) in sums.iter_mut().zip(blocks) {
                let unsigned = _mm512_xor_si512(cast(row[at]), _mm512_set1_epi8(i8::MIN));
                *sum = _mm512_dpbusd_epi32(*sum, unsigned, cast(block));
            }
        }
        sums
    }

    /// Sums the lanes of four registers at once, by transposing as it adds.
    #[inline]
    #[target_feature(enable = "avx512f")]
    pub(in crate::vector) fn totals([a, b, c, d]: [__m512i; 4]) -> [i32; 4] {
        let ab = _mm512_add_epi32(_mm512_unpacklo_epi32(a, b), _mm512_unpackhi_epi32(a, b));
        let cd = _mm512_add_epi32(_mm512_unpacklo_epi32(c, d), _mm512_unpackhi_epi32(c, d));
        let all = _mm512_add_epi32(_mm512_unpacklo_epi64(ab, cd), _mm512_unpackhi_epi64(ab, cd));
        let half = _mm256_add_epi32(_mm512_castsi512_si256(all), _mm512_extracti64x4_epi64(all, 1));
        cast(_mm_add_epi32(_mm256_castsi256_si128(half), _mm256_extracti128_si256(half, 1)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kernels_agree_with_plain_arithmetic() {
        for width in [64, 384, 448, 8192] {
            let mut codes = vec![vec![i8::MIN; width], vec![i8::MAX; width]];
            codes.extend((1..8).map(|n| (0..width).map(|i| (i * i * n / 7 + n) as i8).collect()));
            let rows: Vec<&[i8]> = codes.iter().map(Vec::as_slice).collect();
            for (skipped, query) in rows.iter().enumerate() {
                let rows = &rows[..rows.len() - skipped];
                let plain = |row: &&[i8]| -> i32 {
                    row.iter().zip(*query).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum()
                };
                for kernel in [dots, portable_dots] {
                    let mut out = vec![0; rows.len()];
                    kernel(query, rows, &mut out);
                    assert_eq!(out, rows.iter().map(plain).collect::<Vec<_>>());
                }
            }
        }
    }
}
