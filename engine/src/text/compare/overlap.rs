//! What two sentences share, seen from one of them.

use super::kinds::is_kind_of;
use super::term::{Kind, Sentence, Term, TermSet, places};
use super::usage::Usage;

pub(super) struct Side<'a> {
    pub sentence: Sentence<'a>,
    pub shared: TermSet,
    /// The terms that the other lacks, in the clauses that share something and in a bare value after them.
    pub own: TermSet,
    /// The terms of clauses that come before anything shared, such as a heading or a speaker.
    pub preamble: TermSet,
    pub subject: TermSet,
}

impl<'a> Side<'a> {
    pub fn new(sentence: Sentence<'a>, other: &Sentence) -> Side<'a> {
        let shared = sentence.select(|ours| {
            !ours.is_former
                && other.terms.iter().any(|theirs| {
                    ours.is_same(theirs) && !theirs.is_former && !is_ruled_out(theirs, other)
                })
        });
        let shared = shared & !sentence.select(|ours| is_ruled_out(ours, &sentence));
        let clause_bit = |term: &Term| 1u64 << (term.clause % 64);
        let touched = sentence.members(shared).fold(0, |clauses, term| clauses | clause_bit(term));
        let with_subject = sentence
            .terms
            .iter()
            .filter(|term| term.in_subject)
            .fold(0, |clauses, term| clauses | clause_bit(term));
        let continued = touched << 1 & !with_subject;
        let is_live =
            |term: &Term| !term.is_former && !term.is_article && !is_ruled_out(term, &sentence);
        let own = !shared
            & sentence.select(|term| {
                is_live(term)
                    && (touched & clause_bit(term) != 0
                        || continued & clause_bit(term) != 0 && term.kind != Kind::Word)
            });
        let preamble = sentence.select(|term| clause_bit(term) < touched & touched.wrapping_neg());
        let subject = sentence.select(|term| term.in_subject && touched & clause_bit(term) != 0);
        Side { sentence, shared, own, preamble, subject }
    }

    pub fn members(&self, set: TermSet) -> impl Iterator<Item = &'a Term> + Clone + use<'a> {
        self.sentence.members(set)
    }

    pub fn weight(&self, set: TermSet) -> usize {
        self.sentence.weight(set)
    }

    pub fn shares(&self, usage: Usage) -> bool {
        self.members(self.shared).any(|term| usage.fits(term))
    }

    /// Own words and names that say more than "is".
    pub fn own_words(&self) -> TermSet {
        self.own
            & self.sentence.select(|term| {
                term.kind == Kind::Name || term.kind == Kind::Word && !Usage::Linking.fits(term)
            })
    }

    /// Own terms that say which thing is meant.
    pub fn own_subject(&self, other: &Side) -> TermSet {
        let is_alias = |term: &Term| {
            other
                .members(other.own)
                .any(|theirs| is_kind_of(term, theirs) || is_kind_of(theirs, term))
        };
        let picks_thing = |term: &Term| {
            term.is_label
                || term.in_subject
                    && !term.kind.is_quantity()
                    && !Usage::Linking.fits(term)
                    && !is_alias(term)
        };
        places(self.own)
            .filter(|&at| picks_thing(&self.sentence.terms[at]))
            .fold(0, |set, at| set | 1 << at)
    }
}

/// The 80 of "it is 8080, not 80": a short negated clause beside an asserted one.
fn is_ruled_out(term: &Term, sentence: &Sentence) -> bool {
    term.is_negated
        && !term.in_subject
        && term.kind != Kind::Word
        && sentence.terms.iter().any(|other| !other.is_negated && other.kind == term.kind)
}

/// Whether the members of `set` are adjacent, but for at most one term between them.
pub(super) fn is_one_stretch(set: TermSet) -> bool {
    set != 0 && (TermSet::BITS - set.leading_zeros() - set.trailing_zeros()) <= set.count_ones() + 1
}
