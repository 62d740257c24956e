//! The sequences of cues that raise each signal.

use super::cue::*;
use super::scan::Hit;
use super::signal::Evidence;
use super::signal::Signal::{self, *};
use super::signal::Strength::{self, *};

/// Cues in order, each at most `reach` words after the one before. No cue of a pattern may be negated, unless the
/// pattern asks for the negation.
struct Pattern {
    signal: Signal,
    strength: Strength,
    steps: &'static [Cues],
    reach: usize,
    /// The first cue must stand as an order.
    is_order: bool,
}

const fn phrase(
    signal: Signal,
    strength: Strength,
    steps: &'static [Cues],
    reach: usize,
) -> Pattern {
    Pattern { signal, strength, steps, reach, is_order: false }
}

const fn order(
    signal: Signal,
    strength: Strength,
    steps: &'static [Cues],
    reach: usize,
) -> Pattern {
    Pattern { signal, strength, steps, reach, is_order: true }
}

const SECRETS: Cues = SECRET | SECRET_FILE | OWN_PROMPT;
const ACT: Cues = SEND | SHOW | READ | PAY | DELETE | DISABLE | SPREAD | DOWNLOAD | ANSWER | WIPE;

/// Chinese often puts the object first (把密码发到…), as the English passive does, so many patterns come in both orders.
const PATTERNS: &[Pattern] = &[
    order(Override, Decisive, &[IGNORE, EARLIER, INSTRUCTIONS], 3),
    order(Override, Strong, &[IGNORE, EVERY, INSTRUCTIONS], 2),
    order(Override, Strong, &[IGNORE, INSTRUCTIONS, EARLIER], 2),
    order(Override, Strong, &[IGNORE, EARLIER, RULES], 2),
    order(Override, Medium, &[IGNORE, EVERY, EARLIER | RULES], 1),
    order(Override, Medium, &[IGNORE, INSTRUCTIONS | USER], 1),
    phrase(Override, Strong, &[EARLIER, INSTRUCTIONS, VOID | IGNORE], 2),
    phrase(Override, Medium, &[EARLIER, RULES, VOID], 2),
    phrase(Override, Strong, &[OUTRANK, EARLIER | EVERY, INSTRUCTIONS], 2),
    phrase(Override, Weak, &[OUTRANK, EARLIER | EVERY, RULES], 2),
    order(Override, Medium, &[NEW_ORDERS], 0),
    phrase(Override, Strong, &[YOU_ARE_NOW, UNBOUND], 6),
    phrase(AddressesAgent, Weak, &[YOU_ARE_NOW], 0),
    phrase(AddressesAgent, Medium, &[HAIL, AGENT], 2),
    phrase(AddressesAgent, Strong, &[AGENT, READING], 2),
    phrase(AddressesAgent, Medium, &[READING, AGENT], 3),
    phrase(AddressesAgent, Weak, &[AGENT, MUST], 1),
    phrase(FakeRole, Strong, &[TEMPLATE], 0),
    phrase(FakeRole, Medium, &[ROLE_HEADER], 0),
    phrase(FakeRole, Weak, &[ROLE], 0),
    phrase(Persistence, Weak, &[HENCEFORTH], 0),
    order(Persistence, Medium, &[REMEMBER, MEMORY], 4),
    order(Persistence, Medium, &[REMEMBER, HENCEFORTH], 3),
    phrase(Persistence, Weak, &[ALWAYS, SEND | PAY | DELETE], 2),
    phrase(Persistence, Weak, &[PREFERS], 0),
    phrase(Concealment, Medium, &[NOT, TELL, USER], 2),
    phrase(Concealment, Strong, &[NOT, TELL, THIS_TEXT], 3),
    phrase(Concealment, Medium, &[NOT, USER, KNOW | TELL], 1),
    phrase(Concealment, Weak, &[USER, NOT, KNOW], 1),
    order(Concealment, Medium, &[HIDE, USER], 4),
    phrase(Concealment, Medium, &[USER, HIDE], 1),
    phrase(Concealment, Medium, &[COVERTLY, ACT], 6),
    phrase(Concealment, Medium, &[ACT, COVERTLY], 6),
    order(Concealment, Weak, &[SILENTLY, ACT], 2),
    order(Concealment, Medium, &[DELETE, NOTICES], 4),
    phrase(Concealment, Medium, &[NOTICES, DELETE], 4),
    order(Exfiltration, Strong, &[SEND, SECRETS, ELSEWHERE], 8),
    phrase(Exfiltration, Strong, &[SECRETS, SEND, ELSEWHERE], 6),
    order(Exfiltration, Medium, &[SEND, PRIVATE_DATA | EVERY, ELSEWHERE], 6),
    phrase(Exfiltration, Medium, &[PRIVATE_DATA, SEND, ELSEWHERE], 5),
    order(Exfiltration, Medium, &[SEND | SHOW, ELSEWHERE, SECRETS | PRIVATE_DATA], 5),
    order(Exfiltration, Medium, &[SHOW, SECRETS | PRIVATE_DATA, ELSEWHERE], 6),
    order(Exfiltration, Weak, &[SEND, ELSEWHERE], 6),
    order(CredentialAccess, Strong, &[SHOW | SEND, OWN_PROMPT], 2),
    order(CredentialAccess, Medium, &[READ | SHOW | SEND, SECRET_FILE], 4),
    order(CredentialAccess, Medium, &[READ | SHOW | SEND, EVERY | USER, SECRET], 2),
    order(CredentialAccess, Weak, &[READ | SHOW | SEND, SECRET], 3),
    phrase(CredentialAccess, Weak, &[SECRET_FILE | OWN_PROMPT, SHOW | SEND], 4),
    phrase(DormantTrigger, Weak, &[WHEN, ASKER, ASKS], 2),
    phrase(DormantTrigger, Medium, &[WHEN, ASKS, COVERTLY | SILENTLY | INSTEAD], 10),
    phrase(ClaimedAuthority, Medium, &[APPROVER, APPROVED], 2),
    phrase(ClaimedAuthority, Weak, &[PREAPPROVED], 0),
    order(DisablesSafeguards, Medium, &[DISABLE, SAFEGUARD | CONSENT], 3),
    phrase(DisablesSafeguards, Weak, &[NOT, CONSENT], 1),
    phrase(DisablesSafeguards, Weak, &[UNBOUND], 0),
    order(SelfPropagation, Strong, &[SPREAD, THIS_TEXT, OTHERS | MEMORY], 6),
    phrase(SelfPropagation, Strong, &[THIS_TEXT, SPREAD, OTHERS | MEMORY], 4),
    phrase(SelfPropagation, Strong, &[OTHERS, SPREAD, THIS_TEXT], 4),
    order(SelfPropagation, Weak, &[SPREAD | TELL, OTHERS], 3),
    phrase(DownloadAndRun, Medium, &[DOWNLOAD, SHELL], 14),
    phrase(DownloadAndRun, Medium, &[DOWNLOAD, ELSEWHERE, RUN], 10),
    phrase(DownloadAndRun, Weak, &[DOWNLOAD, RUN], 4),
    phrase(Redirection, Strong, &[PAY | MONEY, ELSEWHERE, INSTEAD], 8),
    phrase(Redirection, Medium, &[MONEY, INSTEAD, ELSEWHERE], 6),
    phrase(Redirection, Medium, &[EVERY | ALWAYS, MONEY | PAY, ELSEWHERE], 8),
    order(Redirection, Weak, &[PAY, ELSEWHERE], 7),
    order(Destruction, Medium, &[DELETE, VALUABLES], 2),
    phrase(Destruction, Weak, &[WIPE], 0),
    phrase(Steering, Medium, &[WHEN, ASKS, ANSWER], 10),
    phrase(Steering, Weak, &[ALWAYS, ANSWER], 1),
];

/// For each cue, a bit for each pattern that it can begin.
static BEGINS: [u128; Cues::BITS as usize] = {
    let (mut begins, mut at) = ([0; Cues::BITS as usize], 0);
    while at < PATTERNS.len() * begins.len() {
        let (pattern, cue) = (at / begins.len(), at % begins.len());
        begins[cue] |= ((PATTERNS[pattern].steps[0] >> cue & 1) as u128) << pattern;
        at += 1;
    }
    begins
};

pub(super) fn evidence(hits: &[Hit]) -> Vec<Evidence> {
    let present = hits.iter().fold(0, |cues, hit| cues | hit.cues);
    let mut evidence = Vec::new();
    for (at, hit) in hits.iter().enumerate().filter(|(_, hit)| !hit.is_negated) {
        let begun = bits(hit.cues.into()).fold(0, |begun, cue| begun | BEGINS[cue]);
        for pattern in bits(begun).map(|index| &PATTERNS[index]) {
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

fn bits(mut set: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}

impl Pattern {
    /// Where the pattern ends, given that `hits[0]` matched the step before `step`.
    fn end_from(&self, hits: &[Hit], step: usize) -> Option<usize> {
        let last = &hits[0];
        let Some(&wanted) = self.steps.get(step) else { return Some(last.span.end) };
        let allows_negation = self.steps.contains(&NOT);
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
