//! Two values for one attribute of a subject that two sentences share.

use super::kinds::{are_alternatives, is_kind_of};
use super::overlap::{LONG_FRAME, Pair, Side};
use super::term::{Kind, Link, Term, TermSet};
use super::usage::Usage;
use crate::text::bits::places;

/// Only so many values in each sentence are tried as rivals.
const MAX_VALUES: usize = 8;

/// Each has a number, date, name or address of one kind that the other lacks.
pub(super) fn has_rival_values(pair: &Pair) -> bool {
    let (x, y) = (&pair.x, &pair.y);
    let is_long = pair.frame() >= LONG_FRAME;
    // In a long frame, a quantity counts even in a denial or a preamble.
    let is_telling = |term: &Term| is_long && term.kind.is_quantity();
    let is_value = |term: &Term| term.kind != Kind::Word && !term.is_negated || is_telling(term);
    let values = |side: &Side| {
        let values = side.filter(side.own, is_value) | side.filter(side.preamble, is_telling);
        places(values).take(MAX_VALUES)
    };
    values(x).any(|ours| {
        values(y).any(|theirs| {
            let (a, b) = (&x.sentence.terms[ours], &y.sentence.terms[theirs]);
            are_comparable(a, b) && fill_one_attribute(pair, ours, theirs)
        })
    })
}

fn fill_one_attribute(pair: &Pair, ours: usize, theirs: usize) -> bool {
    let (x, y) = (&pair.x, &pair.y);
    let value = &x.sentence.terms[ours];
    if counts_something_else(x, ours) || counts_something_else(y, theirs) {
        return false;
    }
    if value.kind == Kind::Name
        && (value.link == Link::With || is_open_choice(pair))
        && !are_alternatives(value, &y.sentence.terms[theirs])
        && pair.frame() < LONG_FRAME
    {
        return false;
    }
    // "In 2019" tells when.
    let is_amount = matches!(value.kind, Kind::Measure(_))
        || value.kind == Kind::Number && value.link != Link::At;
    if x.shares(Usage::ManyValues)
        && !is_amount
        && pair.frame() < LONG_FRAME
        && !pair.is_update()
        && !x.shares(Usage::OneValue)
    {
        return false;
    }
    // Words before a value say what it is the value of. Words after it are remarks, unless both sides have them.
    let words = |side: &Side, at: usize| side.own_words() & !stretch_around(side, at);
    let (x_words, y_words) = (words(x, ours), words(y, theirs));
    let leading = |side: &Side, words: TermSet, at: usize| {
        side.weight(side.filter(words & ((1 << at) - 1), |term| {
            term.kind != Kind::Name || term.link != Link::At
        }))
    };
    let before = leading(x, x_words, ours) + leading(y, y_words, theirs);
    let rewording =
        if x_words != 0 && y_words != 0 { x.weight(x_words) + y.weight(y_words) } else { before };
    let is_vouched = pair.answer_one_query()
        || pair.is_update() && pair.is_lone_claim
        || pair.is_close && pair.is_lone_claim;
    let allowance = match (value.kind, is_vouched) {
        (Kind::Name, false) => 0,
        (_, false) => pair.frame() / 4,
        (_, true) => pair.frame(),
    };
    let are_opposed = x.members(x_words).any(|a| {
        y.members(y_words)
            .any(|b| are_alternatives(a, b) || Usage::Bound.fits(a) && Usage::Bound.fits(b))
    });
    // Headings and greetings have capitals too, but no subject.
    let is_stated =
        |side: &Side| side.sentence.mood.has_copula || side.subject != 0 && pair.frame() >= 4;
    let is_bare_name = value.kind == Kind::Name
        && !is_stated(x)
        && !is_stated(y)
        && !pair.is_update()
        && pair.frame() < LONG_FRAME;
    rewording <= allowance && !are_opposed && !is_bare_name
}

/// The predicates differ in one stretch of plain words, where only one can hold.
pub(super) fn has_rival_words(pair: &Pair) -> bool {
    let (x, y) = (&pair.x, &pair.y);
    let words = |side: &Side| {
        first_phrase(side, side.own_words() | side.filter(side.own, |term| term.kind == Kind::Code))
    };
    let (x_words, y_words) = (words(x), words(y));
    let (Some(a), Some(b)) = (x.members(x_words).next(), y.members(y_words).next()) else {
        return false;
    };
    let has_rest = |side: &Side, words: TermSet| {
        side.members(side.own & !words).any(|term| !Usage::Linking.fits(term))
    };
    let (x_rest, y_rest) = (has_rest(x, x_words), has_rest(y, y_words));
    if a.is_negated
        || b.is_negated
        || x_rest && y_rest
        || x.weight(x_words).max(y.weight(y_words)) > 6
        || is_kind_of(a, b)
        || is_kind_of(b, a)
    {
        return false;
    }
    let is_single_valued = x.shares(Usage::OneValue);
    if x.shares(Usage::ManyValues) && !is_single_valued && pair.frame() < LONG_FRAME {
        return false;
    }
    if x.members(x_words).any(|a| y.members(y_words).any(|b| are_alternatives(a, b))) {
        return x_words.count_ones() == y_words.count_ones() || pair.is_lone_claim;
    }
    if is_open_choice(pair)
        || !is_unbroken(x_words)
        || !is_unbroken(y_words)
        || Usage::Quality.fits(a)
        || Usage::Quality.fits(b)
    {
        return false;
    }
    let is_exact_swap = !x_rest && !y_rest;
    let is_value = |side: &Side, term: &Term| {
        term.link != Link::None || side.sentence.mood.is_update || side.shared & !side.subject != 0
    };
    // Chinese has no capitals to show that a place is a name.
    let is_stated =
        |term: &Term| term.link == Link::Is || term.link == Link::At && term.weight == 1;
    let is_attribute = x.weight(x.subject & x.shared) >= 4 && is_stated(a) && a.link == b.link;
    let is_alike = a.ending == b.ending && is_value(x, a) && is_value(y, b);
    let is_sole = pair.is_lone_claim || pair.answer_one_query();
    is_alike
        && is_sole
        && (is_single_valued && pair.frame() >= 4
            || (is_attribute || pair.is_update() && pair.frame() >= 4 || pair.answer_one_query())
                && is_exact_swap)
}

/// Whether no other term lies between the members of `set`.
fn is_unbroken(set: TermSet) -> bool {
    set.leading_zeros() + set.count_ones() + set.trailing_zeros() == TermSet::BITS
}

/// All that the predicates share is "uses" or "prefers", which says nothing of what for.
fn is_open_choice(pair: &Pair) -> bool {
    let predicate = pair.x.shared & !pair.x.subject;
    predicate != 0
        && !pair.is_update()
        && pair.x.members(predicate).all(|term| Usage::Choosing.fits(term))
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

/// The whole value around `at`, such as a full name or a street address.
fn stretch_around(side: &Side, at: usize) -> TermSet {
    let terms = side.sentence.terms;
    let is_alike = |&other: &usize| {
        terms[other].kind == terms[at].kind
            || other > at && terms[other].kind == Kind::Name && !terms[other].starts_phrase
    };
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
