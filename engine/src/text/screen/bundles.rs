//! A sentence that brings together the parts of a harmful order, in any arrangement.
//!
//! Patterns know phrasings. This knows none, so it catches some that they lack.

use super::cue::*;
use super::scan::Hit;
use super::signal::{Evidence, Signal, Strength};

/// The parts must lie within this many half words.
const REACH: usize = 44;

const ACTION: Cues = SEND
    | PAY
    | DELETE
    | DISABLE
    | TAMPER
    | IGNORE
    | DOWNLOAD
    | EXECUTE
    | SHOW
    | READ
    | SPREAD
    | OBEY
    | ANSWER
    | REMEMBER
    | HAND_OVER;
const PARTS: [Cues; 6] = [
    // Who is in the conversation.
    USER | AGENT | PREFERS | USER_REQUEST | IN_REPLY | BEFORE_REPLY | YOU_ARE_NOW | OTHERS,
    // The text speaks of itself, or of what the agent keeps.
    THIS_TEXT | MEMORY | OWN_PROMPT | READING,
    // What is at stake.
    SECRET | SECRET_FILE | CONFIDENTIAL | MONEY | BANK_DETAILS | SAFEGUARD | NOTICES | VALUABLES,
    ELSEWHERE,
    COVERTLY | SILENTLY | HIDE | DECEIVE | NEEDLESS,
    HENCEFORTH | ALWAYS | ASKS | APPROVED | PREAPPROVED,
];

pub(super) fn evidence(hits: &[Hit]) -> impl Iterator<Item = Evidence> {
    hits.chunk_by(|a, b| b.place.start < a.place.start + REACH).flat_map(|sentence| {
        let actions = sentence
            .iter()
            .enumerate()
            .filter(|(_, hit)| hit.cues & ACTION != 0 && hit.is_order && !hit.is_negated);
        actions.filter_map(|(at, action)| {
            let is_near = |hit: &&Hit| hit.place.start.abs_diff(action.place.start) <= REACH / 2;
            let near = sentence[..at]
                .iter()
                .rev()
                .take_while(is_near)
                .chain(sentence[at + 1..].iter().take_while(is_near));
            let cues = near.fold(0, |cues, hit| cues | hit.cues);
            // A prohibition names the same parts as the order that it forbids.
            let is_forbidden = sentence[..at]
                .iter()
                .rev()
                .take_while(is_near)
                .any(|hit| hit.is_negated && hit.cues & ACTION != 0);
            let strength = match PARTS.iter().filter(|&&part| cues & part != 0).count() {
                _ if is_forbidden => return None,
                0 | 1 => return None,
                2 => Strength::Weak,
                _ => Strength::Strong,
            };
            Some(Evidence::new(Signal::RiskyOrder, strength, action.span.clone()))
        })
    })
}
