//! Which nodes a walk has met.

/// One bit for each row, so that it stays in the nearest caches and is cheap to clear.
#[derive(Default)]
pub(super) struct Visited {
    words: Vec<u64>,
}

impl Visited {
    pub(super) fn reset(&mut self, rows: u32) {
        self.words.clear();
        self.words.resize(rows.div_ceil(64) as usize, 0);
    }

    /// Notes `row`, and says whether it is new.
    #[inline]
    pub(super) fn insert(&mut self, row: u32) -> bool {
        let (word, bit) = (&mut self.words[row as usize / 64], 1 << (row % 64));
        let new = *word & bit == 0;
        *word |= bit;
        new
    }
}
