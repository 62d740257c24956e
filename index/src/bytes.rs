//! Stored bytes that are verified on first use.

use std::ops::Range;

use bytemuck::Pod;

const CACHE_LINE: usize = 64;

/// Stored index data cannot be trusted.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Damaged(pub Box<str>);

impl Damaged {
    /// Names what is wrong.
    #[cold]
    pub fn new(what: impl ToString) -> Self {
        Self(what.to_string().into())
    }
}

/// Verifies parts of a buffer that it owns.
pub trait Guard: Sync {
    /// Succeeds if `part`, a subslice of the guarded buffer, is intact.
    fn check(&self, part: &[u8]) -> Result<(), Damaged>;
}

/// A slice whose parts are checked as they are read. Without a guard, a read is a bounds check.
#[derive(Clone, Copy, Default)]
pub struct Bytes<'a> {
    raw: &'a [u8],
    guard: Option<&'a dyn Guard>,
}

impl<'a> Bytes<'a> {
    /// Bytes known to be intact.
    pub fn trusted(raw: &'a [u8]) -> Self {
        Self { raw, guard: None }
    }

    /// Bytes that `guard` must approve before they are read.
    pub fn guarded(raw: &'a [u8], guard: &'a dyn Guard) -> Self {
        Self { raw, guard: Some(guard) }
    }

    /// The length in bytes.
    pub fn len(&self) -> usize {
        self.raw.len()
    }

    /// Whether there are no bytes.
    pub fn is_empty(&self) -> bool {
        self.raw.is_empty()
    }

    /// A window on these bytes. Verifies nothing.
    #[inline]
    pub fn slice(&self, range: Range<usize>) -> Result<Self, Damaged> {
        let raw = self.raw.get(range).ok_or_else(|| Damaged::new("an offset is out of range"))?;
        Ok(Self { raw, guard: self.guard })
    }

    /// Verified items, where `range` counts items of `T`.
    #[inline(always)]
    pub fn read<T: Pod>(&self, range: Range<usize>) -> Result<&'a [T], Damaged> {
        let bytes = |items: usize| items.saturating_mul(size_of::<T>());
        let part = self.slice(bytes(range.start)..bytes(range.end))?.raw;
        if let Some(guard) = self.guard {
            guard.check(part)?;
        }
        bytemuck::try_cast_slice(part).map_err(|_| Damaged::new("an array is misaligned"))
    }

    /// One verified item.
    #[inline]
    pub fn item<T: Pod>(&self, index: usize) -> Result<T, Damaged> {
        Ok(self.read(index..index.saturating_add(1))?[0])
    }

    /// Every item, verified.
    pub fn all<T: Pod>(&self) -> Result<&'a [T], Damaged> {
        self.read(0..self.len() / size_of::<T>())
    }

    /// Asks the processor to cache some rows of `size` bytes, none of which starts inside a cache
    /// line that it does not end in. Checks nothing.
    #[inline]
    pub(crate) fn prefetch(&self, rows: &[u32], size: usize) {
        for &row in rows {
            let start = self.raw.as_ptr().wrapping_add(row as usize * size);
            prefetch_line(start);
            (1..size / CACHE_LINE)
                .for_each(|it| prefetch_line(start.wrapping_add(it * CACHE_LINE)));
        }
    }
}

/// Asks the processor to cache these bytes, so that waiting for them overlaps with other work.
#[inline]
pub fn prefetch(bytes: &[u8]) {
    bytes.chunks(CACHE_LINE).for_each(|line| prefetch_line(line.as_ptr()));
}

#[inline(always)]
#[allow(unsafe_code)]
fn prefetch_line(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch neither faults nor writes.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: PRFM is in the base instruction set, and neither faults nor writes.
    unsafe {
        std::arch::asm!(
            "prfm pldl1keep, [{}]",
            in(reg) address,
            options(nostack, readonly, preserves_flags),
        );
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = address;
}
