//! The vectors of a run of rows, read in place from three parallel arrays.

use std::ops::Range;

use super::kernel::dots;
use super::quantized::{MAX_DIMENSIONS, Scale, VectorRef, padded};
use crate::{Bytes, Damaged};

/// How many rows go to the kernel at once.
pub(super) const BATCH: usize = 32;

/// One vector, or none, for each row.
#[derive(Clone, Copy)]
pub struct Vectors<'a> {
    width: usize,
    len: u32,
    coarse: Bytes<'a>,
    fine: Bytes<'a>,
    scales: Bytes<'a>,
}

impl<'a> Vectors<'a> {
    /// Each row has [`padded`] bytes in `coarse` and in `fine`, and one [`Scale`] in `scales`.
    /// Checks the lengths and reads nothing.
    pub fn new(
        dimensions: usize,
        coarse: Bytes<'a>,
        fine: Bytes<'a>,
        scales: Bytes<'a>,
    ) -> Result<Self, Damaged> {
        if !(1..=MAX_DIMENSIONS).contains(&dimensions) {
            return Err(Damaged::new(format_args!("no vector has {dimensions} dimensions")));
        }
        let (width, len) = (padded(dimensions), (scales.len() / size_of::<Scale>()) as u32);
        let expected = [width, width, size_of::<Scale>()].map(|n| n.saturating_mul(len as usize));
        let found = [coarse.len(), fine.len(), scales.len()];
        if found != expected {
            let what = format_args!("vector arrays have {found:?} bytes, not {expected:?}");
            return Err(Damaged::new(what));
        }
        Ok(Self { width, len, coarse, fine, scales })
    }

    /// How many rows there are, with or without a vector.
    pub fn len(&self) -> u32 {
        self.len
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The row's vector. Rows past the end have none.
    #[inline]
    pub fn get(&self, row: u32) -> Result<Option<VectorRef<'a>>, Damaged> {
        if row >= self.len {
            return Ok(None);
        }
        let Coarse { codes: coarse, scale } = self.coarse(row)?;
        if !scale.is_present() {
            return Ok(None);
        }
        Ok(Some(VectorRef { coarse, fine: self.fine.read(self.span(row))?, scale }))
    }

    pub(super) fn width(&self) -> usize {
        self.width
    }

    #[inline(always)]
    pub(super) fn coarse(&self, row: u32) -> Result<Coarse<'a>, Damaged> {
        let codes = self.coarse.read(self.span(row))?;
        Ok(Coarse { codes, scale: self.scales.item(row as usize)? })
    }

    /// Reports the rough cosine of `query` with each of `rows` that has a vector, in order.
    #[inline]
    pub(super) fn score(
        &self,
        query: Coarse,
        rows: &[u32],
        mut report: impl FnMut(u32, f32),
    ) -> Result<(), Damaged> {
        for rows in rows.chunks(BATCH) {
            let (mut codes, mut products) = ([query.codes; BATCH], [0; BATCH]);
            for (codes, &row) in codes.iter_mut().zip(rows) {
                *codes = self.coarse.read(self.span(row))?;
            }
            dots(query.codes, &codes[..rows.len()], &mut products);
            for (&row, dot) in rows.iter().zip(products) {
                let scale: Scale = self.scales.item(row as usize)?;
                if scale.is_present() {
                    report(row, query.scale.rough_cosine(scale, dot));
                }
            }
        }
        Ok(())
    }

    /// Starts to load a row's vector.
    pub fn prefetch(&self, row: u32) {
        self.prefetch_coarse(&[row]);
        self.prefetch_fine(row);
    }

    /// Starts to load what the rough cosines of these rows need.
    #[inline]
    pub fn prefetch_coarse(&self, rows: &[u32]) {
        self.scales.prefetch(rows, size_of::<Scale>());
        self.coarse.prefetch(rows, self.width);
    }

    #[inline]
    pub(super) fn prefetch_fine(&self, row: u32) {
        self.fine.prefetch(&[row], self.width);
    }

    #[inline]
    fn span(&self, row: u32) -> Range<usize> {
        let start = row as usize * self.width;
        start..start + self.width
    }
}

/// The half of a vector that rough cosines need.
#[derive(Clone, Copy)]
pub(super) struct Coarse<'a> {
    pub(super) codes: &'a [i8],
    pub(super) scale: Scale,
}

impl<'a> From<VectorRef<'a>> for Coarse<'a> {
    fn from(vector: VectorRef<'a>) -> Self {
        Self { codes: vector.coarse, scale: vector.scale }
    }
}
