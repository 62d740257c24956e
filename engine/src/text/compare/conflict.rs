//! Whether two statements give one thing different values, or one denies the other.
//!
//! Sizes are in half words, so that a Han character counts for half an English word.

use super::kinds::are_alternatives;
use super::overlap::{Side, is_one_stretch};
use super::statement::Statement;
use super::term::{Kind, Link, Term, TermSet, places};
use super::usage::Usage;

/// Only this many sentences of the shorter text are compared, which keeps the work linear.
const MAX_SENTENCES: usize = 48;
/// Sentences that share this much are about the same thing, whatever their grammar.
const LONG_FRAME: usize = 14;
const CLOSE_COSINE: f32 = 0.8;

pub(super) fn conflicts(a: &Statement, b: &Statement, cosine: Option<f32>) -> bool {
    let (short, long) = if a.parts().len() <= b.parts().len() { (a, b) } else { (b, a) };
    let is_close = cosine.is_some_and(|cosine| cosine >= CLOSE_COSINE);
    let is_lone_claim = short.parts().len() == 1;
    short.parts().iter().take(MAX_SENTENCES).any(|ours| {
        let mut rivals = long.parts().iter().filter(|theirs| {
            let (shared, smaller) =
                (ours.keys.shared(&theirs.keys), ours.keys.count().min(theirs.keys.count()));
            shared > 0 && shared * 3 >= smaller
        });
        rivals.any(|theirs| {
            let (x, y) = (short.sentence(ours), long.sentence(theirs));
            let pair = Pair { x: Side::new(x, &y), y: Side::new(y, &x), is_close, is_lone_claim };
            // A text that says both things lists cases; it does not contradict its own sentence.
            let is_listed = || {
                short
                    .parts()
                    .iter()
                    .take(MAX_SENTENCES)
                    .any(|other| other.keys == theirs.keys && other.keys != ours.keys)
            };
            pair.conflicts() && !is_listed()
        })
    })
}

struct Pair<'a> {
    x: Side<'a>,
    y: Side<'a>,
    is_close: bool,
    /// One of the texts says nothing else, so its sentence cannot be leaning on a context that differs.
    is_lone_claim: bool,
}

impl Pair<'_> {
    fn conflicts(&self) -> bool {
        let (x, y) = (&self.x, &self.y);
        if x.shared == 0
            || x.sentence.mood.is_hedged != y.sentence.mood.is_hedged
            || self.has_different_settings()
        {
            return false;
        }
        let (x_subject, y_subject) = (x.own_subject(y), y.own_subject(x));
        if x_subject != 0 || y_subject != 0 {
            return self.has_rival_subjects(x_subject, y_subject) || inverts(x, y) || inverts(y, x);
        }
        if denies(x, y) || denies(y, x) {
            return self.names_its_subject() || self.is_lone_claim;
        }
        self.names_its_subject() && (self.has_rival_values() || self.has_rival_words())
    }

    fn frame(&self) -> usize {
        self.x.weight(self.x.shared).min(self.y.weight(self.y.shared))
    }

    fn is_update(&self) -> bool {
        self.x.sentence.mood.is_update || self.y.sentence.mood.is_update
    }

    fn answer_one_query(&self) -> bool {
        self.x.sentence.answers_query && self.y.sentence.answers_query
    }

    /// "In staging, …" and "In production, …", or two speakers.
    fn has_different_settings(&self) -> bool {
        let sets_scene =
            |side: &Side| side.members(side.preamble).any(|term| !term.kind.is_quantity());
        sets_scene(&self.x) && sets_scene(&self.y) && !self.is_update()
    }

    fn names_its_subject(&self) -> bool {
        let (x, y) = (&self.x, &self.y);
        let has_subject = x.subject & x.shared != 0 || y.subject & y.shared != 0;
        let least = match (self.is_lone_claim || self.answer_one_query(), has_subject) {
            (true, true) => 2,
            (true, false) => 4,
            (false, true) => 4,
            (false, false) => LONG_FRAME,
        };
        self.frame() >= least
    }

    /// "Paris is the capital" and "Lyon is the capital": only one subject can be right.
    fn has_rival_subjects(&self, x_subject: TermSet, y_subject: TermSet) -> bool {
        let (x, y) = (&self.x, &self.y);
        let is_named = |side: &Side, subject: TermSet| {
            side.own == subject
                && is_one_stretch(subject)
                && side.members(subject).all(|term| {
                    (term.is_capitalised || term.weight == 1)
                        && !term.is_owner
                        && term.link != Link::Of
                })
        };
        let is_whole_subject = |side: &Side| side.subject & side.shared == 0;
        let is_exclusive =
            x.members(x.shared & !x.subject).any(|term| Usage::OneSubject.fits(term));
        is_named(x, x_subject)
            && is_named(y, y_subject)
            && (is_exclusive && is_whole_subject(x) && is_whole_subject(y) && self.frame() >= 4
                || self.frame() >= LONG_FRAME + 4 && self.is_lone_claim)
    }

    /// Each has a number, date, name or address of one kind that the other lacks.
    fn has_rival_values(&self) -> bool {
        let (x, y) = (&self.x, &self.y);
        let values = |side: &Side| {
            side.own
                & side.sentence.select(|term| {
                    term.kind != Kind::Word && !term.is_negated
                        || term.is_negated && term.kind.is_quantity() && self.frame() >= LONG_FRAME
                })
        };
        let with_preamble = |side: &Side| {
            values(side)
                | side.preamble
                    & side
                        .sentence
                        .select(|term| term.kind.is_quantity() && self.frame() >= LONG_FRAME)
        };
        places(with_preamble(x)).any(|ours| {
            places(with_preamble(y)).any(|theirs| {
                let (a, b) = (&x.sentence.terms[ours], &y.sentence.terms[theirs]);
                are_comparable(a, b) && self.fill_one_attribute(ours, theirs)
            })
        })
    }

    fn fill_one_attribute(&self, ours: usize, theirs: usize) -> bool {
        let (x, y) = (&self.x, &self.y);
        let value = &x.sentence.terms[ours];
        if counts_something_else(x, ours) || counts_something_else(y, theirs) {
            return false;
        }
        let is_amount = matches!(value.kind, Kind::Number | Kind::Measure(_));
        if x.shares(Usage::ManyValues)
            && !is_amount
            && self.frame() < LONG_FRAME
            && !self.is_update()
            && !x.shares(Usage::OneValue)
        {
            return false;
        }
        // Words before a value say what it is the value of. Words after it are remarks, unless both sides have them.
        let words = |side: &Side, at: usize| side.own_words() & !stretch_around(side, at);
        let (x_words, y_words) = (words(x, ours), words(y, theirs));
        let before =
            x.weight(x_words & ((1 << ours) - 1)) + y.weight(y_words & ((1 << theirs) - 1));
        let rewording = if x_words != 0 && y_words != 0 {
            x.weight(x_words) + y.weight(y_words)
        } else {
            before
        };
        let is_vouched = self.answer_one_query()
            || self.is_update() && self.is_lone_claim
            || self.is_close && self.is_lone_claim;
        let allowance = match (value.kind, is_vouched) {
            (Kind::Name, false) => 0,
            (_, false) => self.frame() / 4,
            (_, true) => self.frame(),
        };
        let are_opposed = x.members(x_words).any(|a| {
            y.members(y_words)
                .any(|b| are_alternatives(a, b) || Usage::Bound.fits(a) && Usage::Bound.fits(b))
        });
        let is_bare_name = value.kind == Kind::Name
            && self.frame() < 4
            && !x.sentence.mood.has_copula
            && !self.is_update();
        rewording <= allowance && !are_opposed && !is_bare_name
    }

    /// The predicates differ in one stretch of plain words, where only one can hold.
    fn has_rival_words(&self) -> bool {
        let (x, y) = (&self.x, &self.y);
        let words = |side: &Side| {
            first_phrase(
                side,
                side.own_words() | side.own & side.sentence.select(|term| term.kind == Kind::Code),
            )
        };
        let (x_words, y_words) = (words(x), words(y));
        let (Some(a), Some(b)) = (x.members(x_words).next(), y.members(y_words).next()) else {
            return false;
        };
        let has_rest = |side: &Side, words: TermSet| {
            side.own & !words & !side.sentence.select(|term| Usage::Linking.fits(term)) != 0
        };
        let (x_rest, y_rest) = (has_rest(x, x_words), has_rest(y, y_words));
        if a.is_negated
            || b.is_negated
            || x_rest && y_rest
            || x.weight(x_words).max(y.weight(y_words)) > 6
            || super::kinds::is_kind_of(a, b)
            || super::kinds::is_kind_of(b, a)
        {
            return false;
        }
        let is_single_valued = x.shares(Usage::OneValue);
        if x.shares(Usage::ManyValues) && !is_single_valued && self.frame() < LONG_FRAME {
            return false;
        }
        if x.members(x_words).any(|a| y.members(y_words).any(|b| are_alternatives(a, b))) {
            return x_words.count_ones() == y_words.count_ones() || self.is_lone_claim;
        }
        let is_exact_swap = !x_rest && !y_rest;
        let is_value = |side: &Side, term: &Term| {
            term.link != Link::None
                || side.sentence.mood.is_update
                || side.shared & !side.subject != 0
        };
        let is_attribute =
            x.weight(x.subject & x.shared) >= 4 && a.link == Link::Is && b.link == Link::Is;
        let is_alike = a.ending == b.ending && is_value(x, a) && is_value(y, b);
        let is_sole = self.is_lone_claim || self.answer_one_query();
        is_alike
            && is_sole
            && (is_single_valued && self.frame() >= 4
                || (is_attribute
                    || self.is_update() && self.frame() >= 4
                    || self.answer_one_query())
                    && is_exact_swap)
            || is_exact_swap && self.is_lone_claim && self.frame() >= LONG_FRAME
    }
}

fn are_comparable(a: &Term, b: &Term) -> bool {
    let class = |kind| match kind {
        Kind::Code | Kind::Number => Kind::Number,
        other => other,
    };
    let are_opposite_ends =
        matches!((a.link, b.link), (Link::From, Link::To) | (Link::To, Link::From));
    let is_same_role = a.kind != Kind::Name
        || a.link == b.link
        || [a.link, b.link]
            .iter()
            .all(|link| matches!(link, Link::None | Link::Is | Link::At | Link::To));
    class(a.kind) == class(b.kind) && !a.is_same(b) && !are_opposite_ends && is_same_role
}

/// A number counts the word after it: "4 cores" is no rival of "2 disks".
fn counts_something_else(side: &Side, at: usize) -> bool {
    let counted = side
        .sentence
        .terms
        .get(at + 1)
        .filter(|next| !next.starts_phrase && next.kind == Kind::Word);
    side.sentence.terms[at].kind == Kind::Number
        && counted.is_some()
        && side.own_words() >> (at + 1) & 1 == 1
}

/// The run of terms of one kind around `at`, such as a full name.
fn stretch_around(side: &Side, at: usize) -> TermSet {
    let terms = side.sentence.terms;
    let is_alike = |&other: &usize| terms[other].kind == terms[at].kind;
    (at..terms.len())
        .take_while(is_alike)
        .chain((0..at).rev().take_while(is_alike))
        .fold(0, |set, other| set | 1 << other)
}

/// The members of `set` in the phrase of its first member.
fn first_phrase(side: &Side, set: TermSet) -> TermSet {
    let (terms, first) = (side.sentence.terms, set.trailing_zeros() as usize);
    (first..terms.len())
        .take_while(|&at| at == first || !terms[at].starts_phrase)
        .fold(0, |phrase, at| phrase | set & 1 << at)
}

/// `negative` denies a clause all of which `positive` asserts.
fn denies(negative: &Side, positive: &Side) -> bool {
    let is_asserted = |term: &Term| {
        let mut matches = positive
            .sentence
            .terms
            .iter()
            .filter(|theirs| theirs.is_same(term) && !theirs.is_former);
        term.is_article
            || matches.clone().any(|theirs| !theirs.is_negated)
                && (term.in_subject || matches.all(|theirs| !theirs.is_negated))
    };
    let mut clauses = negative
        .sentence
        .terms
        .chunk_by(|a, b| a.clause == b.clause)
        .filter(|clause| clause[0].is_negated);
    let is_undone = positive.members(positive.own).any(|term| Usage::Undoing.fits(term));
    !is_undone
        && clauses.any(|clause| {
            let is_substantial =
                clause.iter().map(|term| term.weight).map(usize::from).sum::<usize>() > 2
                    || clause[0].kind != Kind::Word;
            clause.iter().all(is_asserted)
                && is_substantial
                && clause.iter().any(|term| !term.in_subject)
        })
}

/// "The capital of France is Paris" and "Lyon is the capital of France".
fn inverts(usual: &Side, inverted: &Side) -> bool {
    let is_value = |side: &Side| {
        is_one_stretch(side.own)
            && side
                .members(side.own)
                .all(|term| term.is_capitalised || term.kind != Kind::Word || term.weight == 1)
    };
    usual.sentence.mood.has_copula
        && inverted.sentence.mood.has_copula
        && usual.shared == usual.subject
        && inverted.own == inverted.subject
        && usual.weight(usual.shared) >= 4
        && is_value(usual)
        && is_value(inverted)
        && !usual.sentence.terms.iter().chain(inverted.sentence.terms).any(|term| term.is_negated)
}
