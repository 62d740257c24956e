//! What a query is about.

use std::ops::Range;

use smallvec::SmallVec;

use super::parse::parse;
use super::term::{Term, sorted_keys};
use super::vocabulary::Vocabulary;
use crate::text::fold::readable;
use crate::text::lexicon::Key;
use crate::text::sentences::{is_question, sentences};

/// The terms of a query, which decide the sentences that are compared. The default selects every sentence.
#[derive(Clone, Debug, Default)]
pub struct Focus {
    keys: Vec<Key>,
    vocabulary: Vocabulary,
}

impl Focus {
    /// Analyses `query` once, for use with every hit.
    pub fn new(query: &str) -> Focus {
        let mut terms = Vec::new();
        parse(&readable(query), &mut terms);
        Focus { keys: sorted_keys(&terms), vocabulary: Vocabulary::of(query) }
    }

    /// The sentences that are worth parsing.
    pub(super) fn candidates(&self, text: &str) -> Vec<Range<usize>> {
        let spans: Vec<_> = sentences(text).collect();
        if spans.len() <= 1 || self.vocabulary.size() == 0 {
            return spans;
        }
        let read = |span: Range<usize>| (span.clone(), Vocabulary::of(&text[span]));
        let mut sentences = spans.into_iter().map(read).collect();
        self.narrow(text, &mut sentences);
        sentences.into_iter().map(|it| it.0).collect()
    }

    /// Keeps the sentences with some of the query's words, and the answers to such questions.
    pub(super) fn narrow(&self, text: &str, sentences: &mut Vec<(Range<usize>, Vocabulary)>) {
        let shared: SmallVec<[u32; 16]> =
            sentences.iter().map(|it| it.1.shared(&self.vocabulary)).collect();
        let least = shared.iter().max().map_or(0, |&best| if best > 3 { 2 } else { best.min(1) });
        let (mut shared, mut is_answer) = (shared.into_iter(), false);
        sentences.retain(|(span, _)| {
            let is_kept = shared.next() >= Some(least) || is_answer;
            is_answer = is_kept && is_question(&text[span.clone()]);
            is_kept
        });
    }

    pub(super) fn size(&self) -> usize {
        self.keys.len()
    }

    pub(super) fn has(&self, term: &Term) -> bool {
        self.keys.binary_search(&term.key).is_ok()
    }

    /// How many of its terms are among `terms`.
    pub(super) fn shared_with(&self, terms: &[Term]) -> usize {
        let is_first = |at: usize| terms[..at].iter().all(|earlier| earlier.key != terms[at].key);
        (0..terms.len()).filter(|&at| self.has(&terms[at]) && is_first(at)).count()
    }
}
