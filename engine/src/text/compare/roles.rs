//! Who does what to whom, as far as word order and prepositions show it.

use std::ops::Range;

use super::term::{Ending, Kind, Link, MAX_TERMS, Sentence, Term};
use super::usage::Usage;

/// Marks the phrase that `clause` ends with as an owner: "Alice's" is "of Alice".
pub(super) fn mark_owner(clause: &mut [Term]) {
    for term in clause.iter_mut().rev() {
        (term.link, term.is_owner) = (Link::Of, true);
        if term.starts_phrase {
            break;
        }
    }
}

/// Marks the old value in 从80改为, which comes before the verb of change.
pub(super) fn mark_former(clause: &mut [Term]) {
    // Without a bound, each of many such verbs in a clause would go back to its start.
    let before = clause.iter_mut().rev().take(MAX_TERMS);
    let old = before.take_while(|term| matches!(term.link, Link::From | Link::By));
    old.for_each(|term| term.is_former = true);
}

/// Marks the numbers that say which thing is meant: "order 1001", "room 5 is free", "revenue in 2023 was".
pub(super) fn mark_labels(clause: &mut [Term]) {
    for at in 1..clause.len() {
        let (noun, number) = (&clause[at - 1], &clause[at]);
        if number.kind == Kind::Number && !noun.kind.is_quantity() {
            let has_value_next = clause
                .get(at + 1)
                .is_some_and(|next| next.kind.is_quantity() && next.kind != Kind::Month);
            let is_attached = !number.starts_phrase
                || matches!(number.link, Link::At | Link::For) && number.in_subject;
            clause[at].is_label = is_attached
                && (number.in_subject && noun.weight > 1
                    || has_value_next
                    || Usage::Numbered.fits(noun));
        }
    }
}

/// Ranks terms in the order of an active sentence without possessives.
pub(super) fn rank(terms: &mut [Term]) {
    for terms in terms.chunks_mut(MAX_TERMS) {
        let mut order: [u8; MAX_TERMS] = std::array::from_fn(|at| at as u8);
        turn_possessives(terms, &mut order);
        clauses(terms).for_each(|clause| turn_passive(terms, clause, &mut order));
        for (rank, &at) in order[..terms.len()].iter().enumerate() {
            terms[usize::from(at)].rank = rank as u8;
        }
    }
}

/// Puts each owner after what it owns.
fn turn_possessives(terms: &[Term], order: &mut [u8]) {
    for owner in (0..terms.len()).filter(|&at| terms[at].starts_phrase && terms[at].is_owner) {
        let owned = phrase_end(terms, owner);
        order[owner..phrase_end(terms, owned)].rotate_left(owned - owner);
    }
}

/// If `clause` is passive, puts its agent before its verb and its subject after.
fn turn_passive(terms: &[Term], clause: Range<usize>, order: &mut [u8]) {
    let verb = clause.clone().find(|&at| !terms[at].in_subject);
    let Some(verb) = verb.filter(|&verb| verb > clause.start) else { return };
    let is_agent = |&at: &usize| terms[at].link == Link::By && !terms[at].kind.is_quantity();
    let Some(agent) = (verb + 1..clause.end).find(is_agent) else { return };
    if terms[verb].link == Link::Is && terms[verb].ending != Ending::Ing {
        let verb_end = phrase_end(terms, verb).min(agent);
        let agent_end = (agent..clause.end)
            .find(|&at| !matches!(terms[at].link, Link::By | Link::Of | Link::And))
            .unwrap_or(clause.end);
        order[clause.start..verb_end].rotate_left(verb - clause.start);
        order[clause.start..agent_end].rotate_left(agent - clause.start);
    }
}

fn phrase_end(terms: &[Term], start: usize) -> usize {
    (start + 1..terms.len()).find(|&at| terms[at].starts_phrase).unwrap_or(terms.len())
}

fn clauses(terms: &[Term]) -> impl Iterator<Item = Range<usize>> {
    terms.chunk_by(|a, b| a.clause == b.clause).scan(0, |end, clause| {
        *end += clause.len();
        Some(*end - clause.len()..*end)
    })
}

/// Whether any of `pairs`, each a term of `claim` and its match in `evidence`, have changed places.
///
/// Moving one phrase leaves a sentence in two ordered parts. Exchanging two phrases around a third reverses all three.
pub(super) fn are_exchanged(
    claim: &Sentence,
    evidence: &Sentence,
    pairs: &[(usize, usize)],
) -> bool {
    let mut pairs: Vec<(&Term, &Term)> =
        pairs.iter().map(|&(a, b)| (&claim.terms[a], &evidence.terms[b])).collect();
    pairs.sort_unstable_by_key(|(ours, _)| ours.rank);
    let is_between = |at: usize| {
        let middle = pairs[at].1.rank;
        pairs[..at].iter().any(|(_, earlier)| earlier.rank > middle)
            && pairs[at + 1..].iter().any(|(_, later)| later.rank < middle)
    };
    let relinked: Vec<_> = pairs.iter().filter(|(ours, theirs)| ours.link != theirs.link).collect();
    let trades_links = |&&(ours, theirs): &&(&Term, &Term)| {
        let is_symmetric = |link| matches!(link, Link::None | Link::And | Link::Is);
        let is_traded =
            relinked.iter().any(|(other, its)| (other.link, its.link) == (theirs.link, ours.link));
        let is_passive =
            [ours.link, theirs.link].contains(&Link::By) && ours.in_subject != theirs.in_subject;
        matches!(
            (ours.link, theirs.link),
            (Link::From, Link::To | Link::At) | (Link::To | Link::At, Link::From)
        ) || is_traded && !is_passive && !(is_symmetric(ours.link) && is_symmetric(theirs.link))
    };
    let is_specific = |term: &Term| term.kind != Kind::Word;
    let trades_values = pairs.windows(2).any(|pair| {
        let [(first, moved), (second, to)] = pair else { return false };
        moved.rank == to.rank + 1
            && first.kind == second.kind
            && is_specific(first)
            && second.link != Link::And
            && moved.link != Link::And
            && second.link != Link::Is
    });
    (0..pairs.len()).any(is_between) || relinked.iter().any(trades_links) || trades_values
}
