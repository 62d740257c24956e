//! What a sentence is reduced to.

use crate::text::bits::places;
use crate::text::lexicon::Key;

/// A longer sentence is cut, so that a set of its terms fits a [`TermSet`].
pub(super) const MAX_TERMS: usize = 128;

/// A bit for each term of a sentence.
pub(super) type TermSet = u128;

/// Only values of one kind can replace each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    Name,
    /// An identifier with digits in it, or a version.
    Code,
    Address,
    Number,
    Measure(Dimension),
    Month,
    Day,
    Weekday,
    Clock,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dimension {
    Time,
    Length,
    Mass,
    Data,
    Money,
    Share,
}

impl Kind {
    pub fn is_date(self) -> bool {
        matches!(self, Kind::Month | Kind::Day | Kind::Weekday)
    }

    /// Whether it tells when or how much, rather than which thing.
    pub fn is_quantity(self) -> bool {
        !matches!(self, Kind::Word | Kind::Name | Kind::Code | Kind::Address)
    }
}

/// The little word that ties a phrase to the rest of its clause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Link {
    None,
    And,
    Is,
    At,
    To,
    From,
    By,
    With,
    Of,
    For,
    As,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ending {
    Ed,
    Ing,
    Other,
}

/// A content word, a Han character, or a normalised value.
#[derive(Clone, Copy, Debug)]
pub(super) struct Term {
    /// Shared by inflections and synonyms.
    pub key: Key,
    /// A digest of the word as written, which tells "Robert" from "Roberts".
    pub spelling: u8,
    /// A digest of the word before it, if that was dropped though it is not among the most common. Else zero.
    pub after: u8,
    pub kind: Kind,
    pub link: Link,
    pub clause: u8,
    /// Its place once passives and possessives are turned around.
    pub rank: u8,
    /// One for a lone Han character, else two.
    pub weight: u8,
    pub starts_phrase: bool,
    pub in_subject: bool,
    pub is_capitalised: bool,
    pub ending: Ending,
    /// It is in a possessive phrase.
    pub is_owner: bool,
    /// Its clause is negated.
    pub is_negated: bool,
    /// It is mentioned as what used to hold: "changed from 80".
    pub is_former: bool,
    /// A number that says which thing is meant: "order 1001".
    pub is_label: bool,
    /// "One" and 一, which may be no more than an article.
    pub is_article: bool,
}

impl Term {
    pub fn new(key: Key, kind: Kind) -> Term {
        Term {
            key,
            spelling: 0,
            after: 0,
            kind,
            link: Link::None,
            clause: 0,
            rank: 0,
            weight: 2,
            starts_phrase: false,
            in_subject: false,
            is_capitalised: false,
            ending: Ending::Other,
            is_owner: false,
            is_negated: false,
            is_former: false,
            is_label: false,
            is_article: false,
        }
    }

    #[inline]
    pub fn is_same(&self, other: &Term) -> bool {
        self.key == other.key
            && (self.spelling == other.spelling
                || self.kind != Kind::Name
                || other.kind != Kind::Name)
    }
}

/// What holds for a sentence as a whole.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Mood {
    pub is_question: bool,
    /// It has a condition, a doubt or hearsay in it.
    pub is_hedged: bool,
    /// It begins with one.
    pub is_conditional: bool,
    /// It announces a change or a correction.
    pub is_update: bool,
    pub has_copula: bool,
    pub is_past: bool,
    pub is_present: bool,
    /// It has 被, after which word order no longer shows who does what.
    pub is_inverted: bool,
    /// It offers alternatives, and so asserts none of them.
    pub has_choice: bool,
    /// It has the punctuation of a program.
    pub is_code: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Sentence<'a> {
    pub terms: &'a [Term],
    pub mood: Mood,
    /// It has every term of the query.
    pub answers_query: bool,
    pub keys: KeyFilter,
    /// If it is no more than a question and its answer, the terms of the answer.
    pub answer: TermSet,
}

impl<'a> Sentence<'a> {
    pub fn select(&self, passes: impl Fn(&Term) -> bool) -> TermSet {
        self.terms.iter().rev().fold(0, |set, term| set << 1 | TermSet::from(passes(term)))
    }

    pub fn members(&self, set: TermSet) -> impl Iterator<Item = &'a Term> + Clone + use<'a> {
        let terms = self.terms;
        places(set).map(move |at| &terms[at])
    }

    /// The size of `set` in half words.
    pub fn weight(&self, set: TermSet) -> usize {
        weight(self.members(set))
    }
}

/// The size of `terms` in half words.
pub(super) fn weight<'a>(terms: impl IntoIterator<Item = &'a Term>) -> usize {
    terms.into_iter().map(|term| usize::from(term.weight)).sum()
}

/// A Bloom filter with one bit for each key.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct KeyFilter([u64; 4]);

impl KeyFilter {
    pub fn insert(&mut self, key: Key) {
        self.0[usize::from(key.byte() / 64)] |= 1 << (key.byte() % 64);
    }

    pub fn may_contain(&self, key: Key) -> bool {
        self.0[usize::from(key.byte() / 64)] >> (key.byte() % 64) & 1 == 1
    }

    pub fn shared(&self, other: &KeyFilter) -> u32 {
        self.0.iter().zip(other.0).map(|(ours, theirs)| (ours & theirs).count_ones()).sum()
    }

    pub fn count(&self) -> u32 {
        self.shared(self)
    }
}

pub(super) fn sorted_keys(terms: &[Term]) -> Vec<Key> {
    let mut keys: Vec<Key> = terms.iter().map(|term| term.key).collect();
    keys.sort_unstable();
    keys.dedup();
    keys
}
