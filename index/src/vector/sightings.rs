//! Which nodes a walk has seen a link to, and which it has taken for scoring.

/// Two bits for each row, so that a walk's whole state stays in the nearest caches.
#[derive(Default)]
pub(super) struct Sightings {
    words: Vec<u32>,
}

const ROWS_PER_WORD: u32 = 16;
const SEEN: u32 = 0b01;
const TAKEN: u32 = 0b10;

impl Sightings {
    pub(super) fn reset(&mut self, rows: u32) {
        self.words.clear();
        self.words.resize(rows.div_ceil(ROWS_PER_WORD) as usize, 0);
    }

    /// Notes a link to `row`, and says whether to score it now. That is so at most once: at the
    /// first sighting if `eager`, and otherwise at the second. Has no branch to mispredict.
    #[inline]
    pub(super) fn take(&mut self, row: u32, eager: bool) -> bool {
        let word = &mut self.words[(row / ROWS_PER_WORD) as usize];
        let shift = row % ROWS_PER_WORD * 2;
        let state = *word >> shift;
        let due = (state | u32::from(eager)) & SEEN;
        *word |= (SEEN | (due * TAKEN)) << shift;
        (due != 0) & (state & TAKEN == 0)
    }
}
