//! Self-attention within one input, at full precision.
//!
//! Each lane follows one query token, so softmax never has to combine lanes.

use std::f32::consts::LOG2_E;

use super::Isa;
use super::lanes::{Buffer, LANES, Lanes, ROUNDER, max};
use super::rows::polynomial;

/// How many sums are kept in registers at once. A head's width is a multiple of it.
pub(crate) const HEAD_BLOCK: usize = 8;

/// Taylor's series for 2^x, highest first: within 4e-6 from -0.5 to 0.5.
const EXP2: [f32; 6] =
    [1.333_355_8e-3, 9.618_129e-3, 5.550_411e-2, 0.240_226_5, std::f32::consts::LN_2, 1.0];
/// Smaller weights make no difference, and could be slow subnormal numbers.
const MIN_EXPONENT: f32 = -60.0;

/// `projected` holds each token's query, key and value; `out` gets each token's context.
#[inline(always)]
pub(super) fn attend<I: Isa>(
    isa: I,
    projected: &[f32],
    width: usize,
    heads: usize,
    scratch: &mut Buffer,
    out: &mut [f32],
) {
    let (tokens, head_width, stride) = (out.len() / width, width / heads, 3 * width);
    let scratch = scratch.resized((head_width + tokens.next_multiple_of(HEAD_BLOCK)) * LANES);
    let (queries, scores) = scratch.as_chunks_mut().0.split_at_mut(head_width);
    let scale = LOG2_E / (head_width as f32).sqrt();
    for head in (0..width).step_by(head_width) {
        for first in (0..tokens).step_by(LANES) {
            // The last token stands in for any that are missing.
            let part = |token: usize, start: usize| {
                &projected[token.min(tokens - 1) * stride + start + head..][..head_width]
            };
            for lane in 0..LANES {
                for (lanes, &value) in queries.iter_mut().zip(part(first + lane, 0)) {
                    lanes[lane] = value;
                }
            }
            for (block, scores) in scores.as_chunks_mut().0.iter_mut().enumerate() {
                let keys = std::array::from_fn(|key| part(block * HEAD_BLOCK + key, width));
                *scores = score(isa, queries, keys);
            }
            let inverse_totals = exponentiate(isa, &mut scores[..tokens], scale);
            for start in (head..head + head_width).step_by(HEAD_BLOCK) {
                let values = &projected[2 * width + start..];
                let sums = blend(isa, &scores[..tokens], values, stride);
                for (lane, row) in out[first * width..].chunks_mut(width).take(LANES).enumerate() {
                    for (value, sum) in row[start..][..HEAD_BLOCK].iter_mut().zip(&sums) {
                        *value = sum[lane] * inverse_totals[lane];
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn score(isa: impl Isa, queries: &[Lanes], keys: [&[f32]; HEAD_BLOCK]) -> [Lanes; HEAD_BLOCK] {
    let mut sums = [[0.0; LANES]; HEAD_BLOCK];
    for (dimension, queries) in queries.iter().enumerate() {
        for key in 0..HEAD_BLOCK {
            isa.accumulate(&mut sums[key], queries, keys[key][dimension]);
        }
    }
    sums
}

/// The weighted sums of the first [`HEAD_BLOCK`] values of each row.
#[inline(always)]
fn blend(isa: impl Isa, weights: &[Lanes], rows: &[f32], stride: usize) -> [Lanes; HEAD_BLOCK] {
    let mut sums = [[0.0; LANES]; HEAD_BLOCK];
    for (token, weights) in weights.iter().enumerate() {
        let values = &rows[token * stride..][..HEAD_BLOCK];
        for dimension in 0..HEAD_BLOCK {
            isa.accumulate(&mut sums[dimension], weights, values[dimension]);
        }
    }
    sums
}

/// Turns scores into softmax's numerators, and returns the inverse of its denominator.
#[inline(always)]
fn exponentiate<I: Isa>(isa: I, scores: &mut [Lanes], scale: f32) -> Lanes {
    let mut highest = [f32::MIN; LANES];
    for scores in &*scores {
        isa.raise(&mut highest, scores);
    }
    let mut totals = [0.0; LANES];
    for scores in scores {
        for lane in 0..LANES {
            scores[lane] = exp2::<I>(max((scores[lane] - highest[lane]) * scale, MIN_EXPONENT));
        }
        isa.accumulate(&mut totals, scores, 1.0);
    }
    for total in &mut totals {
        *total = total.recip();
    }
    totals
}

#[inline(always)]
fn exp2<I: Isa>(x: f32) -> f32 {
    let rounded = x + ROUNDER;
    let fraction = polynomial::<I, _>(&EXP2, x - (rounded - ROUNDER));
    let exponent = rounded.to_bits() << (f32::MANTISSA_DIGITS - 1);
    f32::from_bits(fraction.to_bits().wrapping_add(exponent))
}
