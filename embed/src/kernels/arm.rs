//! The integer tile for 64-bit Arm with the dot-product extension.

use std::arch::aarch64::{int8x16_t, int32x4_t};
use std::arch::{asm, is_aarch64_feature_detected};

use bytemuck::cast;

use super::{Isa, PANEL, Step};

/// Four registers of four columns each: with six rows, 24 of the 32 registers hold sums.
const STRIP: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct DotProd(());

impl DotProd {
    pub fn detect() -> Option<Self> {
        is_aarch64_feature_detected!("dotprod").then_some(Self(()))
    }
}

impl Isa for DotProd {
    const CODE_OFFSET: u8 = 0;

    #[inline(always)]
    fn tile<const ROWS: usize>(
        self,
        rows: [&[[u8; 4]]; ROWS],
        panel: &[Step],
    ) -> [[i32; PANEL]; ROWS] {
        // SAFETY: `self` exists, so the extension was detected.
        unsafe { tile(rows, panel) }
    }
}

#[inline]
#[target_feature(enable = "dotprod")]
fn tile<const ROWS: usize>(rows: [&[[u8; 4]]; ROWS], panel: &[Step]) -> [[i32; PANEL]; ROWS] {
    assert!(rows.iter().all(|row| row.len() == panel.len()));
    let mut tile = [[0; PANEL]; ROWS];
    for strip in 0..PANEL / STRIP {
        let mut sums: [[int32x4_t; 4]; ROWS] = [cast([0; STRIP]); ROWS];
        for (at, step) in panel.iter().enumerate() {
            let weights: [int8x16_t; 4] = cast(step.0.as_chunks::<STRIP>().0[strip]);
            for row in 0..ROWS {
                let codes = cast([i32::from_ne_bytes(rows[row][at]); 4]);
                for part in 0..4 {
                    sums[row][part] = dot(sums[row][part], codes, weights[part]);
                }
            }
        }
        for (tile, sums) in tile.iter_mut().zip(sums) {
            tile.as_chunks_mut::<STRIP>().0[strip] = cast(sums);
        }
    }
    tile
}

/// `vdotq_s32`, which stable Rust lacks.
#[inline]
#[target_feature(enable = "dotprod")]
fn dot(mut sums: int32x4_t, codes: int8x16_t, weights: int8x16_t) -> int32x4_t {
    // SAFETY: the instruction belongs to the enabled extension, and touches only these registers.
    unsafe {
        asm!(
            "sdot {0:v}.4s, {1:v}.16b, {2:v}.16b",
            inout(vreg) sums,
            in(vreg) codes,
            in(vreg) weights,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    sums
}
