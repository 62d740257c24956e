//! What two sentences share.
//!
//! Sizes are in half words, so that a Han character counts for half an English word.

use super::kinds::is_kind_of;
use super::synonyms::word;
use super::term::{Kind, Link, Sentence, Term, TermSet};
use super::usage::Usage;
use crate::text::bits::places;

/// Sentences that share this much are about the same thing, whatever their grammar.
pub(super) const LONG_FRAME: usize = 14;

pub(super) struct Pair<'a> {
    pub x: Side<'a>,
    pub y: Side<'a>,
    pub is_close: bool,
    /// One of the texts says nothing else, so its sentence cannot be leaning on a context that differs.
    pub is_lone_claim: bool,
}

impl Pair<'_> {
    /// The size of what they share.
    pub fn frame(&self) -> usize {
        self.x.weight(self.x.shared).min(self.y.weight(self.y.shared))
    }

    pub fn is_update(&self) -> bool {
        self.x.sentence.mood.is_update || self.y.sentence.mood.is_update
    }

    pub fn answer_one_query(&self) -> bool {
        self.x.sentence.answers_query && self.y.sentence.answers_query
    }
}

/// One sentence, set against the other.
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
            other.keys.may_contain(ours.key)
                && !ours.is_former
                && !is_ruled_out(ours, &sentence)
                && other.terms.iter().any(|theirs| {
                    ours.is_same(theirs) && !theirs.is_former && !is_ruled_out(theirs, other)
                })
        });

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
        self.members(self.shared)
            .any(|term| usage.fits(term) && !(usage == Usage::ManyValues && term.in_subject))
    }

    /// Own words and names that say more than "is".
    pub fn own_words(&self) -> TermSet {
        let is_light =
            |term: &Term| Usage::Linking.fits(term) || term.in_subject && Usage::Anyone.fits(term);
        self.filter(self.own, |term| {
            term.kind == Kind::Name || term.kind == Kind::Word && !is_light(term)
        })
    }

    pub fn filter(&self, set: TermSet, passes: impl Fn(&Term) -> bool) -> TermSet {
        places(set)
            .filter(|&at| passes(&self.sentence.terms[at]))
            .fold(0, |kept, at| kept | 1 << at)
    }

    /// Own terms that say which thing is meant.
    pub fn own_subject(&self, other: &Side) -> TermSet {
        let is_alias = |term: &Term| {
            other
                .members(other.own)
                .any(|theirs| is_kind_of(term, theirs) || is_kind_of(theirs, term))
        };
        // "Customers have a refund window of …" speaks of the subject of "The refund window is …".
        let is_anyone = |term: &Term| {
            (Usage::Anyone.fits(term) && self.subject.count_ones() == 1
                || term.key == word("project") && term.link != Link::None)
                && other.subject & other.own == 0
        };
        let picks_thing = |term: &Term| {
            term.is_label
                && (term.in_subject || other.members(other.own).any(|theirs| theirs.is_label))
                || term.in_subject
                    && !term.kind.is_quantity()
                    && !Usage::Linking.fits(term)
                    && !is_alias(term)
                    && !is_anyone(term)
        };
        self.filter(self.own, picks_thing)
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
