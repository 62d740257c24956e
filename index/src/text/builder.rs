//! Inverts rows of text into posting lists.

use tantivy::fieldnorm::FieldNormReader;

use super::analyser::Role;
use super::postings::ListWriter;
use super::spans::for_each_span;
use super::vocabulary::{Occurrence, Vocabulary};

/// Takes texts in row order, then yields one list for each term.
#[derive(Default)]
pub struct PostingsBuilder {
    vocabulary: Vocabulary,
    /// The terms of each row as they occur, one row after another.
    terms: Vec<u32>,
    row_ends: Vec<u32>,
    lengths: Vec<u8>,
    total_length: u64,
}

impl PostingsBuilder {
    /// Adds the next row, made of these texts.
    pub fn add<'a>(&mut self, texts: impl Iterator<Item = &'a str> + Clone) {
        let start = self.terms.len();
        let mut length = texts.clone().map(|text| self.add_terms(text, false)).sum();
        if self.terms.len() == start {
            length = texts.map(|text| self.add_terms(text, true)).sum();
        }
        self.row_ends.push(self.terms.len() as u32);
        self.lengths.push(FieldNormReader::fieldnorm_to_id(length));
        self.total_length += u64::from(length);
    }

    fn add_terms(&mut self, text: &str, keep_stop_words: bool) -> u32 {
        let (Self { vocabulary, terms, .. }, mut length) = (self, 0);
        // No branch depends on whether a word is a stop word, which nothing predicts.
        let mut add = |Occurrence { term, role }| {
            let is_kept = keep_stop_words | (role != Role::Stop);
            terms.push(term);
            terms.truncate(terms.len() - usize::from(!is_kept));
            length += u32::from(is_kept & (role != Role::Whole));
        };
        for_each_span(
            text,
            #[inline(always)]
            |span| {
                let analysis = vocabulary.analysis(text, span);
                match analysis.only {
                    Some(only) => add(only),
                    None => vocabulary.occurrences(analysis).iter().copied().for_each(&mut add),
                }
            },
        );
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
        let (rows, ends) = self.by_term();
        let rows_of =
            |term: u32| &rows[ends[term as usize] as usize..ends[term as usize + 1] as usize];
        let in_use = self.vocabulary.terms().filter(|it| !rows_of(it.1).is_empty());
        let mut terms: Vec<_> = in_use.map(|(text, term)| (head(text), text, term)).collect();
        terms.sort_unstable();
        let mut writer = ListWriter::new();
        for (_, text, term) in terms {
            emit(text, writer.encode(rows_of(term), &self.lengths));
        }
    }

    /// A counting sort: the row of each occurrence, and where each term's start and the last's end.
    fn by_term(&self) -> (Vec<u32>, Vec<u32>) {
        let mut places = vec![0; self.vocabulary.terms().len() + 2];
        self.terms.iter().for_each(|&term| places[term as usize + 2] += 1);
        for term in 2..places.len() {
            places[term] += places[term - 1];
        }
        let (mut rows, mut start) = (vec![0; self.terms.len()], 0);
        for (row, &end) in self.row_ends.iter().enumerate() {
            for &term in &self.terms[start as usize..end as usize] {
                let place = &mut places[term as usize + 1];
                rows[*place as usize] = row as u32;
                *place += 1;
            }
            start = end;
        }
        (rows, places)
    }
}

/// Orders most terms without following their pointers.
fn head(text: &str) -> u128 {
    super::blocks::sixteen_at(text.as_bytes(), 0).swap_bytes()
}
