//! Top-k BM25 under a mask, a term at a time within windows of rows that fit the first-level cache.
//! Terms too weak to lift a row into the top by themselves are only looked up for rows that others
//! found (MaxScore).

use std::ops::Range;

use smallvec::SmallVec;
use tantivy::fieldnorm::FieldNormReader;

use super::postings::{BLOCK, Cursor, END, PostingList, malformed};
use crate::{Damaged, Mask, Scored};

const K1: f32 = 1.2;
const B: f32 = 0.75;
const WINDOW: usize = 4096;
/// Weak terms may add up to this share of the score to beat. Nearer 1, looking up the many rows
/// that stay in the running costs more than scanning their lists.
const WEAK_SHARE: f32 = 0.48;

/// Looking up one row in one list costs about as much as scanning this many postings.
const POSTINGS_PER_LOOK_UP: usize = 8;

/// The weight of a term that `holding` of `rows` rows hold.
pub fn idf(holding: u64, rows: u64) -> f32 {
    ((rows.saturating_sub(holding) as f32 + 0.5) / (holding as f32 + 0.5)).ln_1p()
}

/// How row length damps a term's frequency, in a collection of a given average length.
pub struct Bm25 {
    per_term: f32,
    damping: [f32; 256],
}

impl Bm25 {
    /// For `rows` rows whose lengths add up to `total_length`.
    pub fn new(total_length: u64, rows: u64) -> Self {
        let per_term = K1 * B * rows as f32 / total_length.max(1) as f32;
        let length = |code: usize| FieldNormReader::id_to_fieldnorm(code as u8) as f32;
        let damping = std::array::from_fn(|code| K1 * (1.0 - B) + per_term * length(code));
        Self { per_term, damping }
    }

    /// No row of `list` scores above this share of its term's weight.
    fn ceiling(&self, list: &PostingList) -> f32 {
        let damping = K1 * (1.0 - B) / f32::from(list.max_frequency)
            + self.per_term * f32::from(list.min_length_per_occurrence);
        (K1 + 1.0) / (1.0 + damping) * 1.0001
    }
}

struct Term<'a> {
    cursor: Cursor<'a>,
    /// Times `K1 + 1`.
    weight: f32,
    /// The most that this term and all weaker ones can add.
    ceiling: f32,
}

/// One query against one set of rows. A row of average length that holds each term once scores the
/// sum of their weights.
pub struct Scorer<'a> {
    bm25: &'a Bm25,
    lengths: &'a [u8],
    /// Weakest first.
    terms: Vec<Term<'a>>,
    /// In all their lists.
    postings: usize,
}

struct Window {
    scores: [f32; WINDOW],
    /// No score from here on has been added to.
    used: usize,
    /// A bit for each slot whose score has passed what is needed.
    risen: [u64; WINDOW / 64],
}

impl<'a> Scorer<'a> {
    /// `terms` pairs each list with its weight; `lengths` has the code of every row.
    pub fn new(bm25: &'a Bm25, lengths: &'a [u8], terms: &[(PostingList<'a>, f32)]) -> Self {
        let mut order: Vec<_> = terms.iter().map(|it| (it.1 * bm25.ceiling(&it.0), it)).collect();
        order.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut ceiling, postings) = (0.0, terms.iter().map(|it| it.0.rows() as usize).sum());
        let terms = order.into_iter().map(|(own, &(list, weight))| {
            ceiling += own;
            Term { cursor: Cursor::new(list), weight: weight * (K1 + 1.0), ceiling }
        });
        Self { bm25, lengths, terms: terms.collect(), postings }
    }

    /// The best `k` allowed rows that score above `floor`: best first, ties by row.
    pub fn top(mut self, mask: &Mask, k: usize, mut floor: f32) -> Result<Vec<Scored>, Damaged> {
        let (mut best, mut found) = (Vec::new(), Vec::new());
        if k == 0 || self.terms.last().is_none_or(|term| term.ceiling <= floor) {
            return Ok(best);
        }
        self.terms.iter().for_each(|term| term.cursor.rest.prefetch());
        if mask.estimate() * self.terms.len() * POSTINGS_PER_LOOK_UP < self.postings {
            // The estimate is from a sample, so count before trusting it.
            let most = self.postings / POSTINGS_PER_LOOK_UP;
            best.extend(mask.rows().take(most).map(|row| Scored { row, score: 0.0 }));
            if best.len() < most {
                self.score(&mut best)?;
                best.retain(|row| row.score > floor.max(0.0));
                best.sort_unstable_by(best_first);
                best.truncate(k);
                return Ok(best);
            }
            best.clear();
        }
        floor = floor.max(self.least_of_best(mask, k)?);
        let mut window = Window { scores: [0.0; WINDOW], used: 0, risen: [0; _] };
        [&mut best, &mut found].into_iter().for_each(|rows| rows.reserve(BLOCK));
        // Small windows at first raise the floor before many rows have to be weighed against it.
        let mut width = WINDOW as u32 / 8;
        for range in mask.ranges() {
            let mut start = range.start;
            loop {
                start = mask.first_unblocked(start..range.end);
                if start == range.end {
                    break;
                }
                let weak = self.terms.partition_point(|term| term.ceiling < floor * WEAK_SHARE);
                let mut next = END;
                for term in &mut self.terms[weak..] {
                    next = next.min(term.cursor.seek(start)?);
                }
                if next >= range.end {
                    break;
                }
                let end = range.end.min(next.saturating_add(width));
                let needed = (floor - self.ceiling_of(weak)).max(0.0);
                for term in &mut self.terms[weak..] {
                    term.add_to(&mut window, next..end, needed, self.bm25, self.lengths)?;
                }
                found.clear();
                window.drain(next, mask, &mut found);
                for term in (0..weak).rev() {
                    self.look_up(term, &mut found)?;
                    let needed = floor - self.ceiling_of(term);
                    found.retain(|row| row.score > needed);
                }
                best.extend_from_slice(&found);
                if best.len() >= k && !found.is_empty() {
                    floor = best.select_nth_unstable_by(k - 1, best_first).1.score;
                    best.truncate(k);
                }
                (start, width) = (end, (width * 2).min(WINDOW as u32));
            }
        }
        best.sort_unstable_by(best_first);
        Ok(best)
    }

    /// Adds its score to each of `rows`, which must ascend.
    pub fn score(mut self, rows: &mut [Scored]) -> Result<(), Damaged> {
        (0..self.terms.len()).try_for_each(|term| self.look_up(term, rows))
    }

    /// A score that `k` allowed rows are sure to beat, from the first block of one strong term.
    fn least_of_best(&mut self, mask: &Mask, k: usize) -> Result<f32, Damaged> {
        let term = self.terms.iter_mut().rfind(|term| term.cursor.rest.rows() as usize >= k);
        let Some(Term { cursor, weight, .. }) = term else { return Ok(0.0) };
        cursor.seek(mask.ranges().first().map_or(0, |range| range.start))?;
        let mut impacts = SmallVec::<[u32; BLOCK]>::new();
        let (rows, frequencies) = cursor.postings();
        for (&row, &frequency) in rows.iter().zip(frequencies) {
            if let Some(&code) = self.lengths.get(row as usize).filter(|_| mask.allows(row)) {
                // As bits, positive floats keep their order.
                impacts.push(
                    impact(*weight, frequency, self.bm25.damping[usize::from(code)]).to_bits(),
                );
            }
        }
        let kth = impacts.len().checked_sub(k).map(|at| *impacts.select_nth_unstable(at).1);
        Ok(kth.map_or(0.0, |bits| f32::from_bits(bits) * 0.9999))
    }

    /// The most that the `count` weakest terms can add.
    fn ceiling_of(&self, count: usize) -> f32 {
        count.checked_sub(1).map_or(0.0, |last| self.terms[last].ceiling)
    }

    fn look_up(&mut self, term: usize, rows: &mut [Scored]) -> Result<(), Damaged> {
        let Term { cursor, weight, .. } = &mut self.terms[term];
        for scored in rows {
            if cursor.seek(scored.row)? == scored.row {
                let code = *self.lengths.get(scored.row as usize).ok_or_else(malformed)?;
                let damping = self.bm25.damping[usize::from(code)];
                scored.score += impact(*weight, cursor.postings().1[0], damping);
            }
        }
        Ok(())
    }
}

#[inline]
fn impact(weight: f32, frequency_less_one: u32, damping: f32) -> f32 {
    let frequency = frequency_less_one as i32 as f32 + 1.0;
    weight * frequency / (frequency + damping)
}

fn best_first(a: &Scored, b: &Scored) -> std::cmp::Ordering {
    b.score.total_cmp(&a.score).then(a.row.cmp(&b.row))
}

impl Term<'_> {
    /// Adds the term's score for each of its rows in `start..end`, and moves past them. Inlined, its
    /// loop would run out of registers.
    #[inline(never)]
    fn add_to(
        &mut self,
        window: &mut Window,
        Range { start, end }: Range<u32>,
        needed: f32,
        bm25: &Bm25,
        lengths: &[u8],
    ) -> Result<(), Damaged> {
        let (lengths, weight) = (lengths.get(..end as usize).ok_or_else(malformed)?, self.weight);
        while self.cursor.seek(start)? < end {
            let (rows, frequencies) = self.cursor.postings();
            let (mut passed, mut slot) = (0, 0);
            for (&row, &frequency) in rows.iter().zip(frequencies) {
                let Some(&code) = lengths.get(row as usize) else { break };
                slot = row.wrapping_sub(start) as usize % WINDOW;
                let after = window.scores[slot]
                    + impact(weight, frequency, bm25.damping[usize::from(code)]);
                window.scores[slot] = after;
                // Few rows rise so far, so this branch is cheaper than none.
                if after > needed {
                    window.risen[slot / 64] |= 1 << (slot % 64);
                }
                passed += 1;
            }
            window.used = window.used.max(slot + 1);
            self.cursor.position += passed;
        }
        Ok(())
    }
}

impl Window {
    /// Moves the allowed rows that have risen to `found`, in order, and clears the window.
    #[inline]
    fn drain(&mut self, start: u32, mask: &Mask, found: &mut Vec<Scored>) {
        let mut filled = self.risen.iter().rev().fold(0, |all, &it| all << 1 | u64::from(it != 0));
        while filled != 0 {
            let word = filled.trailing_zeros();
            let bits = &mut self.risen[word as usize];
            let slot = word * 64 + bits.trailing_zeros();
            *bits &= *bits - 1;
            filled &= !(u64::from(*bits == 0) << word);
            if mask.allows(start + slot) {
                found.push(Scored { row: start + slot, score: self.scores[slot as usize] });
            }
        }
        self.scores[..self.used].fill(0.0);
        self.used = 0;
    }
}
