//! Whether evidence says all that a claim does.

use super::kinds::{is_alternative_of, is_kind_of};
use super::roles::are_exchanged;
use super::statement::Statement;
use super::synonyms::word;
use super::term::{Ending, Kind, Link, Sentence, Term, TermSet};
use super::usage::Usage;

pub(super) fn supports(evidence: &Statement, claim: &Statement) -> bool {
    let mut claimed = claim.parts().iter().filter(|part| part.is_claimed);
    // A very long claim is supported only by a copy.
    claim.leading_parts().len() == claim.parts().len()
        && claimed.clone().count() > 0
        && claimed.all(|ours| {
            // Only a few terms can be covered by a narrower word, so most must be there as they are.
            let mut candidates = evidence
                .parts()
                .iter()
                .filter(|theirs| ours.keys.shared(&theirs.keys) + 3 >= ours.keys.count());
            candidates.any(|theirs| covers(&evidence.sentence(theirs), &claim.sentence(ours)))
        })
}

fn covers(evidence: &Sentence, claim: &Sentence) -> bool {
    let (theirs, ours) = (evidence.mood, claim.mood);
    if theirs.is_hedged && !ours.is_hedged
        || theirs.has_choice && !ours.has_choice
        || theirs.is_inverted != ours.is_inverted
        || theirs.is_past && !theirs.is_present && ours.is_present && !ours.is_past
    {
        return false;
    }
    let Some(pairs) = align(claim, evidence) else { return false };
    let used = pairs.iter().fold(0, |used: TermSet, &(_, at)| used | 1 << at);
    let unused = evidence.select(|_| true) & !used;
    let in_used_clause =
        |term: &Term| evidence.members(used).any(|used| used.clause == term.clause);
    let has_unmatched_one =
        pairs.len() < claim.terms.len() && claim.terms.iter().any(|term| term.is_article);
    // Saying more narrows a denial: "no refunds after May" does not mean "no refunds".
    let is_weakened = evidence.members(unused).any(|extra| {
        in_used_clause(extra)
            && (extra.is_negated
                || Usage::Undoing.fits(extra)
                || has_unmatched_one && extra.kind == Kind::Number)
    });
    // A dropped word may be added or left out, but not put in the place of another word.
    let count = |sentence: &Sentence, word: u8| {
        sentence.terms.iter().filter(|term| term.after == word).count()
    };
    let is_moved = |word: u8| count(claim, word) <= count(evidence, word);
    let is_replaced = pairs.iter().any(|&(ours, theirs)| {
        let (ours, other) = (&claim.terms[ours], &evidence.terms[theirs]);
        let skips_word = theirs > 0 && used >> (theirs - 1) & 1 == 0;
        ours.after != 0
            && ours.after != other.after
            && !is_moved(ours.after)
            && (skips_word || other.after != 0)
            && ours.rank > 0
    });
    // Words gathered from several clauses show nothing if one of those clauses has a rival value.
    let is_gathered = pairs.windows(2).any(|pair| {
        claim.terms[pair[0].0].clause == claim.terms[pair[1].0].clause
            && evidence.terms[pair[0].1].clause != evidence.terms[pair[1].1].clause
    });
    let is_rival = |extra: &Term| {
        extra.kind != Kind::Word
            && in_used_clause(extra)
            && claim.terms.iter().any(|term| term.kind == extra.kind)
    };
    let is_patched = is_gathered && evidence.members(unused).any(is_rival);
    !pairs.is_empty()
        && !is_patched
        && !is_replaced
        && !is_weakened
        && !are_exchanged(claim, evidence, &pairs)
}

/// A word that adds nothing to its neighbour: a "young" child, "coloured" red, or "wearing" what the evidence has someone in.
fn is_implied(claim: &Sentence, at: usize, evidence: &Sentence) -> bool {
    let (term, neighbours) = (&claim.terms[at], &claim.terms[at.saturating_sub(1)..]);
    let Some(next) = claim.terms.get(at + 1) else { return false };
    let is_worn = || {
        evidence
            .terms
            .iter()
            .any(|theirs| theirs.is_same(next) && matches!(theirs.link, Link::At | Link::With))
    };
    is_kind_of(next, term) && term.key == word("young")
        || term.key == word("wear") && is_worn()
        || term.key == word("colour")
            && term.ending == Ending::Ed
            && neighbours.iter().take(3).any(|other| is_alternative_of(other, term))
}

/// Pairs each term of `claim` with one of `evidence`, keeping runs of terms together.
fn align(claim: &Sentence, evidence: &Sentence) -> Option<Vec<(usize, usize)>> {
    const LOOK_AHEAD: usize = 6;
    let is_alike = |ours: &Term, theirs: &Term| {
        ours.is_negated == theirs.is_negated && ours.is_former == theirs.is_former
    };
    let (mut pairs, mut used, mut next) = (Vec::new(), 0 as TermSet, 0);
    for (at, ours) in claim.terms.iter().enumerate() {
        let free = (0..evidence.terms.len())
            .filter(|&other| used >> other & 1 == 0 && is_alike(ours, &evidence.terms[other]));
        let run = |other: usize| {
            claim.terms[at..]
                .iter()
                .zip(&evidence.terms[other..])
                .take(LOOK_AHEAD)
                .take_while(|(a, b)| a.is_same(b))
                .count()
        };
        let same = free.clone().filter(|&other| ours.is_same(&evidence.terms[other]));
        let same = same.max_by_key(|&other| {
            (other == next && at > 0, run(other), other >= next, std::cmp::Reverse(other))
        });
        let narrower = || {
            free.clone().find(|&other| {
                let theirs = &evidence.terms[other];
                let is_wanted = || claim.terms[at..].iter().any(|later| later.is_same(theirs));
                (if ours.is_negated { is_kind_of(ours, theirs) } else { is_kind_of(theirs, ours) })
                    && !is_wanted()
            })
        };
        match same.or_else(narrower) {
            Some(other) => {
                pairs.push((at, other));
                (used, next) = (used | 1 << other, other + 1);
            }
            None if ours.is_article || is_implied(claim, at, evidence) => {}
            None => return None,
        }
    }
    Some(pairs)
}
