//! The instruction sets of x86-64.
//!
//! The operations on lanes are spelt out because the compiler would vectorise the loops around
//! them instead, with slow gathers.

use std::arch::x86_64::*;

use bytemuck::{cast, cast_mut, cast_ref};

use super::{Isa, Lanes, PANEL, Step};

/// Defines an instruction set, which `detect` alone constructs, around its tile function.
macro_rules! instruction_set {
    ($set:ident, $tile:ident, offset $offset:literal, $registers:ty, $fmadd:ident, $max:ident, $($feature:tt),*) => {
        #[derive(Clone, Copy)]
        pub(super) struct $set(());

        impl $set {
            pub fn detect() -> Option<Self> {
                ($(is_x86_feature_detected!($feature))&&*).then_some(Self(()))
            }
        }

        impl Isa for $set {
            const CODE_OFFSET: u8 = $offset;

            #[inline(always)]
            fn tile<const ROWS: usize>(
                self,
                rows: [&[[u8; 4]]; ROWS],
                panel: &[Step],
            ) -> [[i32; PANEL]; ROWS] {
                // SAFETY: `self` exists, so the features that the function needs were detected.
                unsafe { $tile(rows, panel) }
            }

            #[inline(always)]
            fn accumulate(self, sums: &mut Lanes, lanes: &Lanes, factor: f32) {
                let [mut result, lanes, factor]: [$registers; 3] =
                    [cast(*sums), cast(*lanes), cast::<Lanes, _>([factor; _])];
                for part in 0..result.len() {
                    // SAFETY: as for `tile`.
                    result[part] = unsafe { $fmadd(lanes[part], factor[part], result[part]) };
                }
                *sums = cast(result);
            }

            #[inline(always)]
            fn raise(self, highest: &mut Lanes, lanes: &Lanes) {
                let [mut result, lanes]: [$registers; 2] = [cast(*highest), cast(*lanes)];
                for part in 0..result.len() {
                    // SAFETY: as for `tile`.
                    result[part] = unsafe { $max(result[part], lanes[part]) };
                }
                *highest = cast(result);
            }
        }
    };
}

instruction_set!(
    Avx512, avx512_tile, offset 128, [__m512; 1], _mm512_fmadd_ps, _mm512_max_ps,
    "avx512f", "avx512bw", "avx512dq", "avx512vl", "avx512vnni"
);
instruction_set!(
    AvxVnni, avx_vnni_tile, offset 128, [__m256; 2], _mm256_fmadd_ps, _mm256_max_ps,
    "avx2", "fma", "avxvnni"
);
instruction_set!(
    Avx2, avx2_tile, offset 0, [__m256; 2], _mm256_fmadd_ps, _mm256_max_ps, "avx2", "fma"
);

#[inline]
#[target_feature(enable = "avx512f,avx512vnni")]
fn avx512_tile<const ROWS: usize>(
    rows: [&[[u8; 4]]; ROWS],
    panel: &[Step],
) -> [[i32; PANEL]; ROWS] {
    assert!(rows.iter().all(|row| row.len() == panel.len()));
    let mut sums = [[_mm512_setzero_si512(); 4]; ROWS];
    for (at, step) in panel.iter().enumerate() {
        let weights: &[__m512i; 4] = cast_ref(step);
        for row in 0..ROWS {
            let codes = _mm512_set1_epi32(i32::from_ne_bytes(rows[row][at]));
            for part in 0..4 {
                sums[row][part] = _mm512_dpbusd_epi32(sums[row][part], codes, weights[part]);
            }
        }
    }
    let mut tile = [[0; PANEL]; ROWS];
    for row in 0..ROWS {
        tile[row] = cast(sums[row]);
    }
    tile
}

#[inline]
#[target_feature(enable = "avx2,avxvnni")]
fn avx_vnni_tile<const ROWS: usize>(
    rows: [&[[u8; 4]]; ROWS],
    panel: &[Step],
) -> [[i32; PANEL]; ROWS] {
    narrow_tile::<ROWS, 2>(rows, panel, |sums, codes, weights| {
        _mm256_dpbusd_avx_epi32(sums, codes, weights)
    })
}

#[inline]
#[target_feature(enable = "avx2")]
fn avx2_tile<const ROWS: usize>(rows: [&[[u8; 4]]; ROWS], panel: &[Step]) -> [[i32; PANEL]; ROWS] {
    narrow_tile::<ROWS, 1>(rows, panel, |sums, codes, weights| {
        // With the weights' signs moved to the codes, a pair of products cannot saturate.
        let pairs =
            _mm256_maddubs_epi16(_mm256_abs_epi8(weights), _mm256_sign_epi8(codes, weights));
        _mm256_add_epi32(sums, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)))
    })
}

/// With only 16 registers, a panel is taken in strips that are `PARTS` registers wide.
#[inline(always)]
fn narrow_tile<const ROWS: usize, const PARTS: usize>(
    rows: [&[[u8; 4]]; ROWS],
    panel: &[Step],
    dot: impl Fn(__m256i, __m256i, __m256i) -> __m256i,
) -> [[i32; PANEL]; ROWS] {
    assert!(rows.iter().all(|row| row.len() == panel.len()));
    let mut tile = [[0; PANEL]; ROWS];
    for strip in (0..8).step_by(PARTS) {
        let mut sums = [[cast([0; 8]); PARTS]; ROWS];
        for (at, step) in panel.iter().enumerate() {
            let weights = &cast_ref::<_, [__m256i; 8]>(step)[strip..][..PARTS];
            for row in 0..ROWS {
                let codes = cast([i32::from_ne_bytes(rows[row][at]); 8]);
                for part in 0..PARTS {
                    sums[row][part] = dot(sums[row][part], codes, weights[part]);
                }
            }
        }
        for (tile, sums) in tile.iter_mut().zip(sums) {
            cast_mut::<_, [[i32; 8]; 8]>(tile)[strip..][..PARTS].copy_from_slice(&sums.map(cast));
        }
    }
    tile
}
