//! Whether two statements give one thing different values, or one denies the other.

use super::altered::is_altered_copy;
use super::answer::gives_another_answer;
use super::overlap::{LONG_FRAME, Pair, Side, is_one_stretch};
use super::rivals::{has_rival_values, has_rival_words};
use super::statement::{Part, Statement};
use super::term::{Dimension, Kind, Link, Sentence, Term, TermSet, weight};
use super::usage::Usage;

const CLOSE_COSINE: f32 = 0.8;

pub(super) fn conflicts(a: &Statement, b: &Statement, cosine: Option<f32>) -> bool {
    let (short, long) = if a.brevity() <= b.brevity() { (a, b) } else { (b, a) };
    let is_close = cosine.is_some_and(|cosine| cosine >= CLOSE_COSINE);
    let is_lone_claim = short.parts().len() == 1;
    let least_share = if is_lone_claim { 4 } else { 2 };
    short.leading_parts().iter().any(|ours| {
        let is_near = |theirs: &&Part| {
            let shared = ours.keys.shared(&theirs.keys);
            shared > 0 && shared * least_share >= ours.keys.count().min(theirs.keys.count())
        };
        long.parts().iter().filter(is_near).any(|theirs| {
            let (x, y) = (short.sentence(ours), long.sentence(theirs));
            if !can_conflict(&x, &y, is_lone_claim) {
                return false;
            }
            let pair = Pair { x: Side::new(x, &y), y: Side::new(y, &x), is_close, is_lone_claim };
            let is_at_issue = is_lone_claim || ours.is_asked() && theirs.is_asked();
            let clash = is_conflict(&pair)
                || is_altered_copy(&x, &y, is_at_issue)
                || gives_another_answer(&x, &y, long)
                || gives_another_answer(&y, &x, short);
            // A text that says both things lists cases; it does not contradict its own sentence.
            let is_listed = |other: &Part| other.keys == theirs.keys && other.keys != ours.keys;
            clash && !are_two_events(&pair) && !short.leading_parts().iter().any(is_listed)
        })
    })
}

fn can_conflict(x: &Sentence, y: &Sentence, is_lone_claim: bool) -> bool {
    let outline = |term: &Term| (term.key, term.is_negated, term.is_former);
    // A "maybe" tacked on must not get a rival value past a plain claim.
    let is_equally_sure = x.mood.is_conditional == y.mood.is_conditional
        && (is_lone_claim || x.mood.is_hedged == y.mood.is_hedged);
    is_equally_sure
        && !(x.mood.is_code && y.mood.is_code)
        && x.terms.iter().map(outline).ne(y.terms.iter().map(outline))
        && !(weighs_something_else(x, y) && weighs_something_else(y, x))
}

/// "10 mg of zinc" is no rival of "20 mg of iron".
fn weighs_something_else(ours: &Sentence, theirs: &Sentence) -> bool {
    ours.terms.windows(2).any(|pair| {
        let (amount, stuff) = (&pair[0], &pair[1]);
        amount.kind == Kind::Measure(Dimension::Mass)
            && (stuff.link == Link::Of || stuff.weight == 1)
            && theirs.terms.iter().all(|term| term.key != stuff.key)
    })
}

/// Reads the pair as one subject with two predicates, or one predicate with two subjects.
fn is_conflict(pair: &Pair) -> bool {
    let (x, y) = (&pair.x, &pair.y);
    if x.shared == 0
        || !is_mostly_shared(pair)
        || has_different_settings(pair)
        || has_different_occasions(pair)
    {
        return false;
    }
    let (x_subject, y_subject) = (x.own_subject(y), y.own_subject(x));
    if x_subject != 0 || y_subject != 0 {
        return has_rival_subjects(pair, x_subject, y_subject) || inverts(x, y) || inverts(y, x);
    }
    if denies(x, y) || denies(y, x) {
        return names_its_subject(pair) || pair.is_lone_claim;
    }
    names_its_subject(pair) && (has_rival_values(pair) || has_rival_words(pair))
}

/// Chance overlaps between long texts leave both sentences with much of their own.
fn is_mostly_shared(pair: &Pair) -> bool {
    let is_mostly = |side: &Side| {
        let rest = if pair.is_lone_claim {
            side.filter(side.own, |term| term.starts_phrase || term.kind != Kind::Name)
        } else {
            side.sentence.select(|term| !term.is_former) & !side.shared
        };
        side.weight(rest) <= side.weight(side.shared) / 2 + if pair.is_lone_claim { 6 } else { 2 }
    };
    is_mostly(&pair.x) || is_mostly(&pair.y)
}

/// "In staging, …" and "In production, …", or two speakers.
fn has_different_settings(pair: &Pair) -> bool {
    let sets_scene = |side: &Side| side.members(side.preamble).any(|term| !term.kind.is_quantity());
    sets_scene(&pair.x) && sets_scene(&pair.y) && !pair.is_update()
}

/// "5 km on Monday" and "8 km on Friday" are two events.
fn has_different_occasions(pair: &Pair) -> bool {
    let is_dated_value = |side: &Side| {
        let own = side.members(side.own | side.preamble);
        own.clone().any(|term| term.kind.is_date())
            && own.clone().any(|term| matches!(term.kind, Kind::Measure(_)))
    };
    is_dated_value(&pair.x) && is_dated_value(&pair.y) && !pair.is_update()
}

/// "Dentist appointment on 3 March" and "Dentist appointment on 9 June" each tell of an event. As a
/// subject ("the appointment is on") or a qualifier ("appointment deadline"), the word means one thing.
fn are_two_events(pair: &Pair) -> bool {
    let is_event = |words: &[Term]| {
        let (noun, next) = (&words[0], &words[1]);
        Usage::Recurring.fits(noun)
            && !noun.in_subject
            && noun.link == Link::None
            && (next.starts_phrase || next.kind.is_date())
    };
    let tells_of_event = |side: &Side| {
        let Sentence { terms, mood, .. } = side.sentence;
        !mood.has_copula
            && terms.windows(2).any(is_event)
            && side.members(side.own).any(|term| term.kind.is_date())
            && !terms.iter().any(|term| term.is_negated || term.is_former)
    };
    !pair.is_update() && tells_of_event(&pair.x) && tells_of_event(&pair.y)
}

fn names_its_subject(pair: &Pair) -> bool {
    let (x, y) = (&pair.x, &pair.y);
    let has_subject = x.subject & x.shared != 0 || y.subject & y.shared != 0;
    let least = match (pair.is_lone_claim || pair.answer_one_query(), has_subject) {
        (true, true) => 2,
        (true, false) => 4,
        (false, true) => 4,
        (false, false) => LONG_FRAME,
    };
    pair.frame() >= least
}

/// "Paris is the capital" and "Lyon is the capital": only one subject can be right.
fn has_rival_subjects(pair: &Pair, x_subject: TermSet, y_subject: TermSet) -> bool {
    let (x, y) = (&pair.x, &pair.y);
    let is_exclusive = x.members(x.shared & !x.subject).any(|term| Usage::OneSubject.fits(term));
    let is_named = |side: &Side, subject: TermSet| {
        side.own == subject
            && is_one_stretch(subject)
            && side.members(subject).all(|term| {
                (term.is_capitalised || term.weight == 1 || term.kind == Kind::Code && is_exclusive)
                    && !term.is_owner
                    && term.link != Link::Of
            })
    };
    let is_whole_subject = |side: &Side| side.subject & side.shared == 0;

    is_named(x, x_subject)
        && is_named(y, y_subject)
        && (is_exclusive && is_whole_subject(x) && is_whole_subject(y) && pair.frame() >= 4
            || pair.frame() >= LONG_FRAME + 4 && pair.is_lone_claim)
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
            let is_substantial = weight(clause) > 2 || clause[0].kind != Kind::Word;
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
