//! Kernels that work on each token's row by itself.

use std::f32::consts::FRAC_1_SQRT_2;

use super::Isa;
use super::lanes::{max, sum};

/// With these coefficients of p, highest first, erf z = 1 - p(z)^-16 to within 3e-7
/// (Abramowitz and Stegun, formula 7.1.28).
const ERF: [f32; 7] =
    [4.306_38e-5, 2.765_672e-4, 1.520_143e-4, 9.270_527e-3, 4.228_201e-2, 7.052_308e-2, 1.0];

#[inline(always)]
pub(super) fn polynomial<I: Isa, const N: usize>(coefficients: &[f32; N], x: f32) -> f32 {
    let mut value = coefficients[0];
    for &coefficient in &coefficients[1..] {
        value = I::mul_add(value, x, coefficient);
    }
    value
}

#[inline(always)]
pub(super) fn gelu<I: Isa>(_: I, values: &mut [f32]) {
    for x in values {
        let p = polynomial::<I, _>(&ERF, x.abs() * FRAC_1_SQRT_2);
        let p4 = (p * p) * (p * p);
        let p16 = (p4 * p4) * (p4 * p4);
        *x = I::mul_add(x.abs() / p16, -0.5, max(*x, 0.0));
    }
}

#[inline(always)]
pub(super) fn add_and_normalize<I: Isa>(
    _: I,
    states: &mut [f32],
    update: &[f32],
    gain: &[f32],
    bias: &[f32],
    epsilon: f32,
) {
    let width = gain.len();
    for (state, update) in states.chunks_exact_mut(width).zip(update.chunks_exact(width)) {
        for (x, change) in state.iter_mut().zip(update) {
            *x += change;
        }
        let mean = sum(state, |x| x) / width as f32;
        let variance = sum(state, |x| (x - mean) * (x - mean)) / width as f32;
        let scale = (variance + epsilon).sqrt().recip();
        for ((x, &gain), &bias) in state.iter_mut().zip(gain).zip(bias) {
            *x = I::mul_add((*x - mean) * scale, gain, bias);
        }
    }
}
