//! One bit for each dimension of a vector, from which a cosine is estimated with a known error.
//!
//! A search waits for memory, and most rows that it meets are far too distant to matter. A sketch
//! rules such a row out from a sixth of the bytes. It holds the signs of the vector's *residual*,
//! which is what remains after the centre of all rows is taken away, turned by a fixed rotation so
//! that no dimension matters more than another. (The estimator is that of RaBitQ, Gao and Long, 2024.)
//!
//! ```text
//! sketches := centre:[f32; width] sketch*            one for each row
//! sketch   := signs:[u64; width / 64] gain:f32 lean:f32, then zeros up to a multiple of 64 bytes
//! ```

use bytemuck::{Pod, Zeroable, cast, cast_slice_mut};
use rayon::prelude::*;

use super::pages::Pages;
use super::planes::{Line, PLANES, Planes, WORDS_PER_LINE, bits};
use super::vectors::{Coarse, Vectors};
use crate::{Bytes, Damaged};

/// The standard deviation of an estimate, over a row's gain and the length of the query's residual.
/// Signs lose `1 - 2 / pi` of a normal variable's variance, and the query's planes a little more.
const DEVIATION: f32 = 0.61;
/// The step between a query's 16 levels, in its components' standard deviations, that loses least.
const LEVEL_STEP: f32 = 0.335;
/// How many rows go to the kernel at once.
const SIFTED: usize = 16;
/// One for each rotation. After a single one, a very sparse vector would still be far from normal.
const SIGN_PATTERNS: [u32; 2] = [0x9E37_79B1, 0x85EB_CA6B];
/// The centre is the mean of at most about this many rows.
const CENTRE_SAMPLE: usize = 16_384;

/// What turns a row's signs into a cosine.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Factors {
    /// Scales the signs so that their product with the residual is the residual's with itself.
    gain: f32,
    /// The product of the residual and the centre.
    lean: f32,
}

fn words_per_row(width: usize) -> usize {
    (width / 64 + 1).next_multiple_of(WORDS_PER_LINE)
}

/// The stored form of every row's sketch.
pub(super) fn encode(vectors: &Vectors) -> Result<Pages<u8>, Damaged> {
    let (width, centre) = (vectors.width(), centre(vectors)?);
    let (stride, centre_words) = (words_per_row(width), width / 2);
    let mut bytes = Pages::zeroed(8 * (centre_words + stride * vectors.len() as usize));
    let (head, rows) = cast_slice_mut::<_, u64>(&mut bytes).split_at_mut(centre_words);
    cast_slice_mut(head).copy_from_slice(&centre);
    rows.par_chunks_mut(stride).enumerate().try_for_each(|(row, words)| {
        let Residual { turned, lean, squares } = Residual::of(vectors.coarse(row as u32)?, &centre);
        for (word, block) in words.iter_mut().zip(turned.as_chunks().0) {
            *word = bits(&block.map(|component| u8::from(component > 0.0)), 0);
        }
        let gain = squares / sum(&turned, &turned, |it, _| it.abs()).max(f32::MIN_POSITIVE);
        words[width / 64] = cast(Factors { gain, lean });
        Ok(())
    })?;
    Ok(bytes)
}

fn centre(vectors: &Vectors) -> Result<Vec<f32>, Damaged> {
    let (mut sums, mut count) = (vec![0.0; vectors.width()], 0.0f32);
    for row in (0..vectors.len()).step_by(1 + vectors.len() as usize / CENTRE_SAMPLE) {
        let Coarse { codes, scale } = vectors.coarse(row)?;
        sums.iter_mut().zip(codes).for_each(|(sum, &code)| *sum += f32::from(code) * scale.step);
        count += f32::from(scale.is_present());
    }
    Ok(sums.into_iter().map(|sum| sum / count.max(1.0)).collect())
}

struct Residual {
    turned: Vec<f32>,
    lean: f32,
    squares: f32,
}

impl Residual {
    fn of(Coarse { codes, scale }: Coarse, centre: &[f32]) -> Self {
        let component = |(&code, mean): (&i8, &f32)| f32::from(code) * scale.step - mean;
        let residual: Vec<f32> = codes.iter().zip(centre).map(component).collect();
        let [lean, squares] = [centre, &residual].map(|other| product(&residual, other));
        Self { turned: SIGN_PATTERNS.into_iter().fold(residual, rotate), lean, squares }
    }
}

/// Flips signs by a fixed pattern, then spreads each component over all by rounds of sums and
/// differences. Stored sketches depend on every step of it.
fn rotate(mut from: Vec<f32>, pattern: u32) -> Vec<f32> {
    let rounds = from.len().next_power_of_two().ilog2();
    let shrink = 0.5f32.powi(rounds as i32).sqrt();
    for (at, component) in (0u32..).zip(&mut from) {
        let sign = at.wrapping_mul(at).wrapping_mul(pattern) & 1 << 31;
        *component *= f32::from_bits(shrink.to_bits() ^ sign);
    }
    let mut to = from.clone();
    for _ in 0..rounds {
        let (low, high) = from.split_at(from.len() / 2);
        for ((pair, low), high) in to.as_chunks_mut().0.iter_mut().zip(low).zip(high) {
            *pair = [low + high, low - high];
        }
        std::mem::swap(&mut from, &mut to);
    }
    from
}

fn product(a: &[f32], b: &[f32]) -> f32 {
    sum(a, b, |a, b| a * b)
}

/// Adds in 16 lanes, since the compiler may not reorder one running sum.
#[inline]
fn sum(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let mut lanes = [0.0; 16];
    for (a, b) in a.as_chunks::<16>().0.iter().zip(b.as_chunks::<16>().0) {
        (0..16).for_each(|lane| lanes[lane] += term(a[lane], b[lane]));
    }
    lanes.iter().sum()
}

/// The sketches of a graph's rows, read in place.
#[derive(Clone, Copy)]
pub(super) struct Sketches<'a> {
    width: usize,
    centre: Bytes<'a>,
    rows: Bytes<'a>,
}

impl<'a> Sketches<'a> {
    /// Checks the length, and reads nothing.
    pub(super) fn open(bytes: Bytes<'a>, width: usize, rows: u32) -> Result<Self, Damaged> {
        let (start, found) = (width * size_of::<f32>(), bytes.len());
        let end = start as u64 + u64::from(rows) * (words_per_row(width) * 8) as u64;
        if found as u64 != end {
            return Err(Damaged::new(format_args!("sketches have {found} bytes, not {end}")));
        }
        Ok(Self { width, centre: bytes.slice(0..start)?, rows: bytes.slice(start..found)? })
    }

    /// Prepares to estimate cosines with `query`.
    pub(super) fn sieve(&self, query: Coarse) -> Result<Sieve<'a>, Damaged> {
        let centre = self.centre.all()?;
        let Residual { turned, lean, squares } = Residual::of(query, centre);
        let step = (LEVEL_STEP * (squares / self.width as f32).sqrt()).max(f32::MIN_POSITIVE);
        let (top, per_step) = (f32::from((1u8 << PLANES) - 1), step.recip());
        // Adding 2^23 leaves the nearest integer in the low bits, and vectorises where `as` does not.
        let level = |it: f32| ((it * per_step + top / 2.0).clamp(0.0, top) + 8_388_608.0).to_bits();
        let levels = turned.as_chunks().0.iter().map(|block| block.map(|it| level(it) as u8));
        Ok(Sieve {
            rows: self.rows,
            lines_per_row: words_per_row(self.width) / WORDS_PER_LINE,
            sign_words: self.width / 64,
            planes: Planes::new(levels),
            step,
            all_alike: step * top / 2.0 * self.width as f32,
            lean: lean + product(centre, centre),
            deviation: DEVIATION * squares.sqrt(),
        })
    }
}

/// A row passes a [`Sieve`] if its estimate is at most so many standard deviations below a cosine.
#[derive(Clone, Copy)]
pub(super) struct Bar {
    pub(super) cosine: f32,
    pub(super) deviations: f32,
}

/// One query, set against sketches.
pub(super) struct Sieve<'a> {
    rows: Bytes<'a>,
    lines_per_row: usize,
    sign_words: usize,
    /// Of the turned residual.
    planes: Planes,
    step: f32,
    /// The product of the query's levels with signs that differ from no plane.
    all_alike: f32,
    /// The product of the query and the centre.
    lean: f32,
    deviation: f32,
}

impl Sieve<'_> {
    #[inline]
    pub(super) fn prefetch(&self, rows: &[u32]) {
        self.rows.prefetch(rows, self.lines_per_row * size_of::<Line>());
    }

    /// Makes `passed` those of `rows` that pass either bar, in order, and starts to load their codes.
    #[inline]
    pub(super) fn sift(
        &self,
        rows: &[u32],
        bars: [Bar; 2],
        vectors: &Vectors,
        passed: &mut Vec<u32>,
    ) -> Result<(), Damaged> {
        let bars = bars.map(|bar| (bar.cosine - self.lean, bar.deviations * self.deviation));
        passed.resize(rows.len(), 0);
        let (slots, mut taken) = (&mut passed[..], 0);
        let mut ahead = rows.chunks(SIFTED).skip(2);
        for rows in rows.chunks(SIFTED) {
            // A processor drops prefetches that come too many at once, so these are asked for again.
            self.prefetch(ahead.next().unwrap_or_default());
            let (mut sketches, mut factors) = ([&[][..]; SIFTED], [Factors::zeroed(); SIFTED]);
            // A short batch repeats its last row, so that every loop here has one length.
            for (at, (sketch, factors)) in sketches.iter_mut().zip(&mut factors).enumerate() {
                let start = rows[at.min(rows.len() - 1)] as usize * self.lines_per_row;
                *sketch = self.rows.read::<Line>(start..start + self.lines_per_row)?;
                *factors = cast(sketch.as_flattened()[self.sign_words]);
            }
            let mut differences = [0; SIFTED];
            self.planes.differences(sketches.as_chunks().0, differences.as_chunks_mut().0);
            let passes: [u32; SIFTED] = std::array::from_fn(|at| {
                let Factors { gain, lean } = factors[at];
                let signed = self.all_alike - self.step * differences[at] as f32;
                let [a, b] = bars.map(|(least, error)| gain * (signed + error) + lean < least);
                // A sketch that is not a number rules nothing out.
                u32::from(!(a & b))
            });
            let start = taken;
            for (&row, passes) in rows.iter().zip(passes) {
                slots[taken] = row;
                taken += passes as usize;
            }
            vectors.prefetch_coarse(&slots[start..taken]);
        }
        passed.truncate(taken);
        Ok(())
    }
}
