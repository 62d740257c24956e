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

    /// Notes `rows`, appends those that are new to `list`, and returns them. No branch depends on which.
    #[inline]
    pub(super) fn add_new<'a>(&mut self, rows: &[u32], list: &'a mut Vec<u32>) -> &'a [u32] {
        let start = list.len();
        list.extend_from_slice(rows);
        let (words, slots, mut taken) = (&mut self.words[..], &mut list[start..], 0);
        for &row in rows {
            let (word, bit) = (&mut words[row as usize / 64], 1 << (row % 64));
            slots[taken] = row;
            taken += usize::from(*word & bit == 0);
            *word |= bit;
        }
        list.truncate(start + taken);
        &list[start..]
    }
}
