//! Whether evidence says all that a claim does.

use super::kinds::is_kind_of;
use super::roles::are_exchanged;
use super::statement::Statement;
use super::term::{Kind, Sentence, Term, TermSet};
use super::usage::Usage;

/// A longer claim is supported only by a copy, which keeps the comparison linear.
const MAX_CLAIMED: usize = 64;

pub(super) fn supports(evidence: &Statement, claim: &Statement) -> bool {
    let mut claimed = claim.parts().iter().filter(|part| part.is_claimed);
    (1..=MAX_CLAIMED).contains(&claimed.clone().count())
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
    let in_used_clause =
        |term: &Term| evidence.members(used).any(|used| used.clause == term.clause);
    let has_unmatched_one = pairs.len() < claim.terms.len();
    // Saying more narrows a denial: "no refunds after May" does not mean "no refunds".
    let is_weakened = evidence.members(evidence.select(|_| true) & !used).any(|extra| {
        in_used_clause(extra)
            && (extra.is_negated
                || Usage::Undoing.fits(extra)
                || has_unmatched_one && extra.kind == Kind::Number)
    });
    !pairs.is_empty() && !is_weakened && !are_exchanged(claim, evidence, &pairs)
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
            None if ours.is_article => {}
            None => return None,
        }
    }
    Some(pairs)
}
