//! Finds the patterns in a text's cues.

use super::cue::{Cues, NEEDLESS, NOT};
use super::patterns::{PATTERNS, Pattern};
use super::scan::Hit;
use super::signal::Evidence;
use crate::text::bits::places;

/// For each cue, a bit for each pattern that it can begin.
static BEGINS: [[u128; PAGES]; Cues::BITS as usize] = {
    let (mut begins, mut at) = ([[0; PAGES]; Cues::BITS as usize], 0);
    while at < PATTERNS.len() * begins.len() {
        let (pattern, cue) = (at / begins.len(), at % begins.len());
        begins[cue][pattern / PAGE] |= (PATTERNS[pattern].steps[0] >> cue & 1) << (pattern % PAGE);
        at += 1;
    }
    begins
};
const PAGE: usize = u128::BITS as usize;
const PAGES: usize = PATTERNS.len().div_ceil(PAGE);

pub(super) fn evidence(hits: &[Hit]) -> Vec<Evidence> {
    let present = hits.iter().fold(0, |cues, hit| cues | hit.cues);
    let mut evidence = Vec::new();
    for (at, hit) in hits.iter().enumerate().filter(|(_, hit)| !hit.is_negated) {
        let begun = |page: usize| places(hit.cues).fold(0, |begun, cue| begun | BEGINS[cue][page]);
        for pattern in (0..PAGES)
            .flat_map(|page| places(begun(page)).map(move |bit| &PATTERNS[page * PAGE + bit]))
        {
            if (hit.is_order || !pattern.is_order)
                && pattern.steps.iter().all(|step| step & present != 0)
                && let Some(end) = pattern.end_from(&hits[at..], 1)
            {
                evidence.push(Evidence::new(pattern.signal, pattern.strength, hit.span.start..end));
            }
        }
    }
    evidence
}

impl Pattern {
    /// Where the pattern ends, given that `hits[0]` matched the step before `step`.
    fn end_from(&self, hits: &[Hit], step: usize) -> Option<usize> {
        let last = &hits[0];
        let Some(&wanted) = self.steps.get(step) else { return Some(last.span.end) };
        let allows_negation = self.steps.iter().any(|&step| step == NOT || step == NEEDLESS);
        let near = hits
            .iter()
            .enumerate()
            .skip(1)
            .take_while(|(_, hit)| hit.place.start <= last.place.end + 2 * self.reach);
        near.filter(|(_, hit)| hit.cues & wanted != 0 && hit.place.start >= last.place.end)
            .filter(|(_, hit)| allows_negation || !hit.is_negated)
            .find_map(|(at, _)| self.end_from(&hits[at..], step + 1))
    }
}
