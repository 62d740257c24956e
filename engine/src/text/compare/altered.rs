//! A sentence copied with one thing changed.

use super::kinds::is_kind_of;
use super::overlap::LONG_FRAME;
use super::term::{Sentence, Term, weight};
use super::usage::Usage;

/// Two long sentences that are the same but for one value, or, if `is_at_issue`, one name or word of the predicate.
pub(super) fn is_altered_copy(x: &Sentence, y: &Sentence, is_at_issue: bool) -> bool {
    const MAX_CHANGE: usize = 8;
    let is_same = |(a, b): &(&Term, &Term)| a.is_same(b) && a.is_negated == b.is_negated;
    let start = x.terms.iter().zip(y.terms).take_while(is_same).count();
    let end = x.terms[start..]
        .iter()
        .rev()
        .zip(y.terms[start..].iter().rev())
        .take_while(is_same)
        .count();
    let (ours, theirs) =
        (&x.terms[start..x.terms.len() - end], &y.terms[start..y.terms.len() - end]);
    let (Some(a), Some(b)) = (ours.first(), theirs.first()) else { return false };
    let is_numbered = start > 0 && Usage::Numbered.fits(&x.terms[start - 1])
        || a.is_label && a.clause == 0 && !a.starts_phrase;
    let is_reordered = ours.iter().any(|term| theirs.iter().any(|other| other.is_same(term)));
    let is_value = |term: &Term| {
        term.kind.is_quantity() || is_at_issue && !(term.in_subject && term.clause == 0)
    };
    weight(x.terms) - weight(ours) >= LONG_FRAME
        && weight(ours).max(weight(theirs)) <= MAX_CHANGE
        && is_value(a)
        && is_value(b)
        && !is_numbered
        && !is_reordered
        && !is_kind_of(a, b)
        && !is_kind_of(b, a)
}
