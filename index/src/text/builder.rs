//! Inverts rows of text into posting lists.

use std::ops::Range;

use foldhash::HashMap;
use tantivy::fieldnorm::FieldNormReader;

use super::analyser::{Role, span_terms};
use super::postings::ListWriter;
use super::spans::for_each_span;

#[derive(Clone, Copy)]
struct Occurrence {
    term: u32,
    role: Role,
}

#[derive(Clone, Copy, Default)]
struct TermState {
    rows: u32,
    /// One past its newest entry in [`PostingsBuilder::terms`].
    last_entry: u32,
}

/// Takes texts in row order, then yields one list for each term.
#[derive(Default)]
pub struct PostingsBuilder {
    vocabulary: Vocabulary,
    states: Vec<TermState>,
    /// The distinct terms of each row, one row after another, and their frequencies.
    terms: Vec<u32>,
    frequencies: Vec<u8>,
    row_ends: Vec<u32>,
    lengths: Vec<u8>,
    total_length: u64,
}

/// Analyses each distinct span once.
#[derive(Default)]
struct Vocabulary {
    numbers: HashMap<Box<str>, u32>,
    short_spans: HashMap<[u64; 2], Range<u32>>,
    long_spans: HashMap<Box<str>, Range<u32>>,
    occurrences: Vec<Occurrence>,
}

impl Vocabulary {
    /// `span` is part of `text`.
    #[inline]
    fn occurrences(&mut self, text: &str, span: &str) -> &[Occurrence] {
        let range = match short_key(text, span) {
            Some(key) => self.short_spans.get(&key).cloned().unwrap_or_else(|| {
                let range = self.analyse(span);
                self.short_spans.insert(key, range.clone());
                range
            }),
            None => self.long_spans.get(span).cloned().unwrap_or_else(|| {
                let range = self.analyse(span);
                self.long_spans.insert(span.into(), range.clone());
                range
            }),
        };
        &self.occurrences[range.start as usize..range.end as usize]
    }

    #[inline(never)]
    fn analyse(&mut self, span: &str) -> Range<u32> {
        let start = self.occurrences.len() as u32;
        span_terms(span, &mut |text, role| {
            let term = self.numbers.get(text).copied().unwrap_or_else(|| {
                let term = self.numbers.len() as u32;
                self.numbers.insert(text.into(), term);
                term
            });
            self.occurrences.push(Occurrence { term, role });
        });
        start..self.occurrences.len() as u32
    }
}

/// A span of up to 16 bytes, padded with zeros, which no span contains.
#[inline]
fn short_key(text: &str, span: &str) -> Option<[u64; 2]> {
    let spare = 16usize.checked_sub(span.len())?;
    let from_span = &text.as_bytes()[span.as_ptr() as usize - text.as_ptr() as usize..];
    let bytes = from_span.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; 16];
        padded[..span.len()].copy_from_slice(span.as_bytes());
        padded
    });
    let key = u128::from_le_bytes(bytes) & (u128::MAX >> (8 * spare));
    Some([key as u64, (key >> 64) as u64])
}

impl PostingsBuilder {
    /// Adds the next row, made of these texts.
    pub fn add<'a>(&mut self, texts: impl Iterator<Item = &'a str> + Clone) {
        let start = self.terms.len();
        let mut length = texts.clone().map(|text| self.add_terms(text, start, false)).sum();
        if self.terms.len() == start {
            length = texts.map(|text| self.add_terms(text, start, true)).sum();
        }
        self.row_ends.push(self.terms.len() as u32);
        self.lengths.push(FieldNormReader::fieldnorm_to_id(length));
        self.total_length += u64::from(length);
    }

    #[inline]
    fn add_terms(&mut self, text: &str, row_start: usize, keep_stop_words: bool) -> u32 {
        let mut length = 0;
        for_each_span(text, |span| {
            for &Occurrence { term, role } in self.vocabulary.occurrences(text, span) {
                if role == Role::Stop && !keep_stop_words {
                    continue;
                }
                length += u32::from(role != Role::Whole);
                if term as usize >= self.states.len() {
                    self.states.resize(term as usize + 1, TermState::default());
                }
                let state = &mut self.states[term as usize];
                if state.last_entry as usize > row_start {
                    let frequency = &mut self.frequencies[state.last_entry as usize - 1];
                    *frequency = frequency.saturating_add(1);
                } else {
                    self.terms.push(term);
                    self.frequencies.push(1);
                    *state =
                        TermState { rows: state.rows + 1, last_entry: self.terms.len() as u32 };
                }
            }
        });
        length
    }

    /// Each row's length, as a one-byte code.
    pub fn lengths(&self) -> &[u8] {
        &self.lengths
    }

    /// The sum of the rows' lengths.
    pub fn total_length(&self) -> u64 {
        self.total_length
    }

    /// Hands over each term and its encoded [`super::PostingList`], in byte order of the terms.
    pub fn finish(self, mut emit: impl FnMut(&str, &[u8])) {
        // A counting sort by term. Afterwards each term's place is the end of its postings.
        let mut places = Vec::with_capacity(self.states.len());
        self.states.iter().fold(0, |start, state| {
            places.push(start);
            start + state.rows
        });
        let mut rows = vec![0; self.terms.len()];
        let mut frequencies = vec![0; self.terms.len()];
        let mut start = 0;
        for (row, &end) in self.row_ends.iter().enumerate() {
            for entry in start as usize..end as usize {
                let place = &mut places[self.terms[entry] as usize];
                rows[*place as usize] = row as u32;
                frequencies[*place as usize] = self.frequencies[entry];
                *place += 1;
            }
            start = end;
        }

        let in_use = |term: u32| self.states.get(term as usize).is_some_and(|it| it.rows > 0);
        let terms = self.vocabulary.numbers.iter().filter(|entry| in_use(*entry.1));
        let mut terms: Vec<_> = terms.map(|(text, &term)| (head(text), &**text, term)).collect();
        terms.sort_unstable();
        let mut writer = ListWriter::new();
        for (_, text, term) in terms {
            let end = places[term as usize] as usize;
            let postings = end - self.states[term as usize].rows as usize..end;
            emit(
                text,
                writer.encode(&rows[postings.clone()], &frequencies[postings], &self.lengths),
            );
        }
    }
}

/// Orders most terms without following their pointers.
fn head(text: &str) -> u64 {
    let mut bytes = [0; 8];
    bytes.iter_mut().zip(text.bytes()).for_each(|(slot, byte)| *slot = byte);
    u64::from_be_bytes(bytes)
}
