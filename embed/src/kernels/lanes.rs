//! Sixteen floats at a time: one cache line, and one register of the widest instruction set.

use bytemuck::{Pod, Zeroable};

pub(super) const LANES: usize = 16;

pub(super) type Lanes = [f32; LANES];

/// Adding this leaves a small float, rounded to an integer, in the low bits of the sum.
pub(super) const ROUNDER: f32 = (3 << 22) as f32;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line(Lanes);

/// Reusable floats that start on a cache line.
#[derive(Default)]
pub(crate) struct Buffer(Vec<Line>);

impl Buffer {
    /// `length` floats of arbitrary value.
    pub fn resized(&mut self, length: usize) -> &mut [f32] {
        if self.0.len() * LANES < length {
            self.0 = vec![Line::zeroed(); length.div_ceil(LANES)];
        }
        &mut bytemuck::cast_slice_mut(&mut self.0)[..length]
    }
}

/// The larger of two numbers, in one instruction, which `f32::max`'s care for NaN rules out.
#[inline(always)]
pub(super) fn max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// The sum of `term(value)` over `values`, whose length is a multiple of [`LANES`].
#[inline(always)]
pub(super) fn sum(values: &[f32], term: impl Fn(f32) -> f32) -> f32 {
    let mut sums = [0.0; LANES];
    for chunk in values.as_chunks::<LANES>().0 {
        for lane in 0..LANES {
            sums[lane] += term(chunk[lane]);
        }
    }
    sums.iter().sum()
}
