//! One vector at 16-bit precision.
//!
//! A component `x` becomes the integer `256 * coarse + fine`, scaled so that the largest is
//! ±127 * 256. [`Quantized::to_bytes`] writes, for `w` = [`padded`] dimensions:
//!
//! ```text
//! coarse: [i8; w] | fine: [i8; w] | step: f32 | peak: f32
//! ```

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice, cast_slice_mut, pod_read_unaligned};

use super::kernel::{BLOCK, dots, dots_of};
use crate::Damaged;

/// The most dimensions that a vector may have.
pub const MAX_DIMENSIONS: usize = 8192;

const FINE_PER_COARSE: f64 = 256.0;
const PEAK_LEVEL: f64 = 127.0 * FINE_PER_COARSE;

/// How many bytes the coarse codes of one vector take, and the fine ones too.
pub fn padded(dimensions: usize) -> usize {
    dimensions.next_multiple_of(BLOCK)
}

/// Why a vector cannot be stored or searched for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadVector {
    /// It has no components.
    #[error("the vector is empty")]
    Empty,
    /// It has this many dimensions, which is over [`MAX_DIMENSIONS`].
    #[error("the vector has {0} dimensions; the limit is {MAX_DIMENSIONS}")]
    TooLong(usize),
    /// A component is NaN or infinite.
    #[error("the vector has a component that is NaN or infinite")]
    NotFinite,
    /// Every component is zero.
    #[error("the vector is all zeros, so it has no direction")]
    Zero,
}

/// What turns a row's codes back into numbers. All zeros, the default, marks a row with no vector.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Scale {
    /// One over the length of the coarse codes. Rough cosines are thus true cosines between codes,
    /// and nothing is roughly nearer to a vector than itself.
    pub(super) step: f32,
    /// The largest original magnitude. Unlike the norm, it cannot overflow.
    peak: f32,
}

impl Scale {
    /// Whether the row has a vector.
    #[inline]
    pub fn is_present(self) -> bool {
        self.step > 0.0
    }

    /// The cosine of two coarse codes, given their dot product.
    #[inline]
    pub(super) fn rough_cosine(self, other: Self, dot: i32) -> f32 {
        dot as f32 * (self.step * other.step)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
struct AlignedBlock([i8; BLOCK]);

/// An owned vector.
#[derive(Clone, Debug, PartialEq)]
pub struct Quantized {
    /// The coarse codes, then the fine ones.
    codes: Box<[AlignedBlock]>,
    scale: Scale,
}

impl Quantized {
    /// Quantizes a vector of any finite, non-zero magnitude.
    pub fn new(components: &[f32]) -> Result<Self, BadVector> {
        if components.len() > MAX_DIMENSIONS {
            return Err(BadVector::TooLong(components.len()));
        }
        // As bits, magnitudes keep their order, and NaN and infinity come last.
        let peak = components.iter().map(|x| x.abs().to_bits()).max().ok_or(BadVector::Empty)?;
        let peak = f32::from_bits(peak);
        if !peak.is_finite() {
            return Err(BadVector::NotFinite);
        }
        if peak == 0.0 {
            return Err(BadVector::Zero);
        }
        let gain = PEAK_LEVEL / f64::from(peak);
        Ok(Self::filled(padded(components.len()), |coarse, fine| {
            for ((&x, coarse), fine) in components.iter().zip(&mut *coarse).zip(fine) {
                let level = round(f64::from(x) * gain);
                (*coarse, *fine) = (((level + 128) >> 8) as i8, level as i8);
            }
            let [squares] = dots_of(coarse, [coarse]);
            Scale { step: f64::from(squares).sqrt().recip() as f32, peak }
        }))
    }

    /// Reads what [`Self::to_bytes`] wrote, at any alignment.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Damaged> {
        let (codes, scale) = bytes.split_at(bytes.len().saturating_sub(size_of::<Scale>()));
        if !(1..=2 * MAX_DIMENSIONS).contains(&codes.len()) || codes.len() % (2 * BLOCK) != 0 {
            return Err(Damaged::new(format_args!("no vector is {} bytes long", bytes.len())));
        }
        let scale: Scale = pod_read_unaligned(scale);
        if ![scale.step, scale.peak].iter().all(|x| x.is_finite() && *x > 0.0) {
            return Err(Damaged::new("a vector's scale is not a positive number"));
        }
        let (coarse, fine) = cast_slice(codes).split_at(codes.len() / 2);
        Ok(VectorRef { coarse, fine, scale }.to_owned())
    }

    /// The codes and the scale as one string.
    pub fn to_bytes(&self) -> Vec<u8> {
        [cast_slice(&self.codes), bytes_of(&self.scale)].concat()
    }

    /// The first `dimensions` components, at their original magnitude.
    pub fn to_f32(&self, dimensions: usize) -> Vec<f32> {
        self.as_ref().to_f32(dimensions)
    }

    /// Borrows the vector.
    #[inline]
    pub fn as_ref(&self) -> VectorRef<'_> {
        let codes: &[i8] = cast_slice(&self.codes);
        let (coarse, fine) = codes.split_at(codes.len() / 2);
        VectorRef { coarse, fine, scale: self.scale }
    }

    fn filled(width: usize, fill: impl FnOnce(&mut [i8], &mut [i8]) -> Scale) -> Self {
        let mut codes = vec![AlignedBlock::zeroed(); 2 * width / BLOCK].into_boxed_slice();
        let (coarse, fine) = cast_slice_mut(&mut codes).split_at_mut(width);
        Self { scale: fill(coarse, fine), codes }
    }
}

/// Adding 1.5 * 2^52 leaves the nearest integer in the low bits. Unlike `f64::round`, this
/// vectorises on baseline x86-64.
fn round(x: f64) -> i32 {
    (x + (3u64 << 51) as f64).to_bits() as i32
}

/// A borrowed vector.
#[derive(Clone, Copy, Debug)]
pub struct VectorRef<'a> {
    pub(super) coarse: &'a [i8],
    pub(super) fine: &'a [i8],
    pub(super) scale: Scale,
}

impl<'a> VectorRef<'a> {
    /// The high byte of each component, padded with zeros.
    pub fn coarse(self) -> &'a [u8] {
        cast_slice(self.coarse)
    }

    /// The low byte of each component, padded with zeros.
    pub fn fine(self) -> &'a [u8] {
        cast_slice(self.fine)
    }

    /// The scale to store beside the codes.
    pub fn scale(self) -> Scale {
        self.scale
    }

    /// The cosine at full precision; exactly 1 for equal vectors, and 0 if the widths differ.
    pub fn cosine(self, other: VectorRef) -> f32 {
        self.cosines()(other)
    }

    /// The cosine of the coarse codes, typically within 0.001 of [`Self::cosine`].
    pub fn rough_cosine(self, other: VectorRef) -> f32 {
        if self.coarse.len() != other.coarse.len() {
            return 0.0;
        }
        let [dot] = dots_of(self.coarse, [other.coarse]);
        self.scale.rough_cosine(other.scale, dot)
    }

    /// The first `dimensions` components, at their original magnitude.
    pub fn to_f32(self, dimensions: usize) -> Vec<f32> {
        let component = |(&coarse, &fine): (&i8, &i8)| {
            let level = f64::from(coarse) * FINE_PER_COARSE + f64::from(fine);
            (level / PEAK_LEVEL * f64::from(self.scale.peak)) as f32
        };
        self.coarse.iter().zip(self.fine).take(dimensions).map(component).collect()
    }

    /// Copies the vector.
    pub fn to_owned(self) -> Quantized {
        Quantized::filled(self.coarse.len(), |coarse, fine| {
            coarse.copy_from_slice(self.coarse);
            fine.copy_from_slice(self.fine);
            self.scale
        })
    }

    /// [`Self::cosine`] for many others, measuring this vector once.
    pub fn cosines(self) -> impl Fn(VectorRef) -> f32 {
        let [own] = self.full_dots([self]);
        move |other| {
            if self.coarse.len() != other.coarse.len() {
                return 0.0;
            }
            let [shared, others] = other.full_dots([self, other]);
            (shared / (own * others).max(1.0).sqrt()) as f32
        }
    }

    /// Exact: the products of 16-bit levels sum to less than 2^53.
    #[inline]
    fn full_dots<const N: usize>(self, others: [VectorRef; N]) -> [f64; N] {
        let rows = others.map(|other| [other.coarse, other.fine]);
        let mut sums = [0.0; N];
        for codes in [self.coarse, self.fine] {
            let mut parts = [[0; 2]; N];
            dots(codes, rows.as_flattened(), parts.as_flattened_mut());
            for (sum, [coarse, fine]) in sums.iter_mut().zip(parts) {
                *sum = (*sum + f64::from(coarse)) * FINE_PER_COARSE + f64::from(fine);
            }
        }
        sums
    }
}
