//! Inverts rows of text into posting lists.

use std::ops::Range;

use tantivy::fieldnorm::FieldNormReader;

use super::analyser::Role;
use super::numbering::Numbering;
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
    /// For each term, its number in the builder that this one is appended to.
    renumbered: Vec<u32>,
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

    /// Takes over the rows of a builder that worked beside this one. The helper keeps what it knows
    /// of words, and may be given more rows and appended again, but to no other builder.
    pub fn append(&mut self, helper: &mut Self) {
        let (ours, theirs) = (&mut self.vocabulary.terms, &helper.vocabulary.terms);
        let new_terms = helper.renumbered.len() as u32..theirs.len();
        helper.renumbered.extend(new_terms.map(|term| ours.number(theirs.text(term))));
        let start = self.terms.len() as u32;
        self.terms.extend(helper.terms.drain(..).map(|term| helper.renumbered[term as usize]));
        self.row_ends.extend(helper.row_ends.drain(..).map(|end| start + end));
        self.lengths.append(&mut helper.lengths);
        self.total_length += std::mem::take(&mut helper.total_length);
    }

    /// Each row's length, as a one-byte code.
    pub fn lengths(&self) -> &[u8] {
        &self.lengths
    }

    /// The sum of the rows' lengths.
    pub fn total_length(&self) -> u64 {
        self.total_length
    }

    /// Gathers the rows of each term.
    pub fn invert(self) -> Inverted {
        let ((rows, starts), texts) = (self.by_term(), self.vocabulary.terms);
        let in_use = (0..texts.len()).filter(|&it| starts[it as usize] < starts[it as usize + 1]);
        let mut order: Vec<_> = in_use.map(|term| (head(texts.text(term)), term)).collect();
        order.sort_unstable_by(|a, b| {
            a.0.cmp(&b.0).then_with(|| texts.text(a.1).cmp(texts.text(b.1)))
        });
        let order = order.into_iter().map(|it| it.1).collect();
        Inverted { texts, order, rows, starts, lengths: self.lengths }
    }

    /// A counting sort: the row of each occurrence, and where each term's start and the last's end.
    fn by_term(&self) -> (Vec<u32>, Vec<u32>) {
        let mut places = vec![0; self.vocabulary.terms.len() as usize + 2];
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

/// The rows of every term, which any number of threads can encode.
pub struct Inverted {
    texts: Numbering,
    /// The terms that some row holds, in byte order of their texts.
    order: Vec<u32>,
    rows: Vec<u32>,
    starts: Vec<u32>,
    lengths: Vec<u8>,
}

impl Inverted {
    /// The places of all terms, in byte order.
    pub fn terms(&self) -> Range<usize> {
        0..self.order.len()
    }

    /// Hands over the terms at these places, each with its encoded [`super::PostingList`].
    pub fn encode(&self, places: Range<usize>, mut emit: impl FnMut(&str, &[u8])) {
        let mut writer = ListWriter::new();
        for &term in &self.order[places] {
            let [start, end] = [term, term + 1].map(|it| self.starts[it as usize] as usize);
            emit(self.texts.text(term), writer.encode(&self.rows[start..end], &self.lengths));
        }
    }
}

/// Orders most terms without following their pointers.
fn head(text: &str) -> u128 {
    super::blocks::sixteen_at(text.as_bytes(), 0).swap_bytes()
}
