//! Which rows a search may return.

use std::ops::Range;

use smallvec::SmallVec;

/// A set of row numbers below a fixed length.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bitset {
    words: Vec<u64>,
}

/// The words that `range` touches, each with the bits of it that lie in `range`.
fn spans(range: Range<u32>) -> impl Iterator<Item = (usize, u64)> {
    let words = if range.is_empty() { 0..0 } else { range.start / 64..range.end.div_ceil(64) };
    words.map(move |word| {
        let below = range.start.saturating_sub(word * 64);
        let above = 64u32.saturating_sub(range.end - word * 64);
        (word as usize, (u64::MAX << below) & (u64::MAX >> above))
    })
}

fn ones(word: usize, mut bits: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let bit = (bits != 0).then(|| bits.trailing_zeros())?;
        bits &= bits - 1;
        Some(word as u32 * 64 + bit)
    })
}

impl Bitset {
    /// An empty set with room for rows below `len`.
    pub fn new(len: u32) -> Self {
        Self { words: vec![0; len.div_ceil(64) as usize] }
    }

    /// The set that [`Self::words`] described.
    pub fn from_words(words: &[u64]) -> Self {
        Self { words: words.to_vec() }
    }

    /// Row `n` is bit `n % 64` of word `n / 64`.
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// Rows past the length are absent.
    #[inline]
    pub fn contains(&self, row: u32) -> bool {
        self.words.get(row as usize / 64).is_some_and(|word| word >> (row % 64) & 1 == 1)
    }

    /// Adds or removes a row below the length.
    #[inline]
    pub fn set(&mut self, row: u32, present: bool) {
        let word = &mut self.words[row as usize / 64];
        *word = *word & !(1 << (row % 64)) | u64::from(present) << (row % 64);
    }

    /// Adds rows below the length.
    pub fn insert_range(&mut self, range: Range<u32>) {
        // Most runs of a tag or a value are single rows.
        if range.len() == 1 {
            return self.set(range.start, true);
        }
        let start = range.start.next_multiple_of(64).min(range.end);
        let end = (range.end - range.end % 64).max(start);
        self.words[start as usize / 64..end as usize / 64].fill(u64::MAX);
        for (word, bits) in spans(range.start..start).chain(spans(end..range.end)) {
            self.words[word] |= bits;
        }
    }

    /// Adds every row of `other`.
    pub fn union(&mut self, other: &Self) {
        self.words.iter_mut().zip(&other.words).for_each(|(word, other)| *word |= other);
    }

    /// Keeps only the rows of `other`.
    pub fn intersect(&mut self, other: &Self) {
        self.words.iter_mut().zip(&other.words).for_each(|(word, other)| *word &= other);
    }

    /// Removes every row of `other`.
    pub fn subtract(&mut self, other: &Self) {
        self.words.iter_mut().zip(&other.words).for_each(|(word, other)| *word &= !other);
    }

    /// The rows below `len` that are not in this set.
    pub fn complement(&self, len: u32) -> Self {
        Self { words: spans(0..len).map(|(word, bits)| bits & !self.word(word)).collect() }
    }

    /// The rows in `range`, numbered from its start.
    pub fn window(&self, range: Range<u32>) -> Self {
        let (first, shift) = (range.start as usize / 64, range.start % 64);
        let shifted =
            |word| (u128::from(self.word(word + 1)) << 64 | u128::from(self.word(word))) >> shift;
        let words = spans(0..range.end - range.start)
            .map(|(word, bits)| shifted(first + word) as u64 & bits);
        Self { words: words.collect() }
    }

    /// How many rows there are.
    pub fn count(&self) -> u32 {
        self.words.iter().map(|word| word.count_ones()).sum()
    }

    /// Whether there is no row.
    pub fn is_empty(&self) -> bool {
        self.words.iter().all(|&word| word == 0)
    }

    /// The rows, ascending.
    pub fn iter(&self) -> impl Iterator<Item = u32> + '_ {
        self.words.iter().enumerate().flat_map(|(word, &bits)| ones(word, bits))
    }

    fn word(&self, index: usize) -> u64 {
        self.words.get(index).copied().unwrap_or(0)
    }
}

/// The rows inside a few ranges that are not blocked.
#[derive(Clone, Debug)]
pub struct Mask<'a> {
    ranges: SmallVec<[Range<u32>; 4]>,
    blocked: Option<&'a Bitset>,
}

impl<'a> Mask<'a> {
    /// `ranges` must not overlap.
    pub fn new(ranges: impl IntoIterator<Item = Range<u32>>, blocked: Option<&'a Bitset>) -> Self {
        let mut ranges: SmallVec<[Range<u32>; 4]> =
            ranges.into_iter().filter(|range| !range.is_empty()).collect();
        ranges.sort_unstable_by_key(|range| range.start);
        Self { ranges, blocked }
    }

    /// Every row below `len` that is not blocked.
    pub fn all(len: u32, blocked: Option<&'a Bitset>) -> Self {
        Self::new(std::iter::once(0..len), blocked)
    }

    /// Whether a search may return `row`.
    #[inline]
    pub fn allows(&self, row: u32) -> bool {
        self.ranges.iter().any(|range| range.contains(&row))
            && !self.blocked.is_some_and(|blocked| blocked.contains(row))
    }

    /// Ascending and non-empty. No row outside them is allowed.
    pub fn ranges(&self) -> &[Range<u32>] {
        &self.ranges
    }

    /// How many rows are allowed. Reads one word for each 64 rows in range, if any are blocked.
    pub fn count(&self) -> u32 {
        match self.blocked {
            None => self.ranges.iter().map(|range| range.end - range.start).sum(),
            Some(_) => self.words().map(|(_, bits)| bits.count_ones()).sum(),
        }
    }

    /// About how many rows are allowed, from a bounded sample of each range.
    pub(crate) fn estimate(&self) -> usize {
        const SAMPLED_WORDS: usize = 64;
        let allowed = |range: &Range<u32>| {
            let Some(blocked) = self.blocked else { return range.len() };
            let words = range.start as usize / 64..range.end.div_ceil(64) as usize;
            let sample = words.clone().step_by(words.len().div_ceil(SAMPLED_WORDS));
            let sampled = sample.len() * 64;
            let clear: u32 = sample.map(|word| blocked.word(word).count_zeros()).sum();
            (range.len() as u64 * u64::from(clear) / sampled as u64) as usize
        };
        self.ranges.iter().map(allowed).sum()
    }

    /// The first row in `range` that is not blocked, or its end.
    pub(crate) fn first_unblocked(&self, range: Range<u32>) -> u32 {
        let Some(blocked) = self.blocked else { return range.start };
        let clear = |(word, bits): (usize, u64)| ones(word, bits & !blocked.word(word)).next();
        spans(range.clone()).find_map(clear).unwrap_or(range.end)
    }

    /// The allowed rows that lie in `window`.
    pub(crate) fn within(&self, window: Range<u32>) -> Self {
        let clip = |range: &Range<u32>| range.start.max(window.start)..range.end.min(window.end);
        Self::new(self.ranges.iter().map(clip), self.blocked)
    }

    /// The allowed rows, ascending.
    pub fn rows(&self) -> impl Iterator<Item = u32> + '_ {
        self.words().flat_map(|(word, bits)| ones(word, bits))
    }

    fn words(&self) -> impl Iterator<Item = (usize, u64)> + '_ {
        let blocked = |word| self.blocked.map_or(0, |blocked| blocked.word(word));
        let in_range = self.ranges.iter().cloned().flat_map(spans);
        in_range.map(move |(word, bits)| (word, bits & !blocked(word)))
    }
}
