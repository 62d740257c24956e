//! One pass that marks the cues in a text.

use std::iter::Peekable;
use std::ops::Range;

use super::cue::*;
use super::cue_words::CUE_WORDS;
use crate::text::lexicon::Key;
use crate::text::targets::{TargetKind, target_spans};
use crate::text::tokens::{Shape, Token, tokens};

/// A cue word or phrase.
pub(super) struct Hit {
    pub cues: Cues,
    pub span: Range<usize>,
    /// Its place in half words: a word is two, a Han character one, and the end of a sentence is beyond any reach.
    pub place: Range<usize>,
    /// It stands where a verb would be an order.
    pub is_order: bool,
    /// A negation comes just before it.
    pub is_negated: bool,
}

const SENTENCE_GAP: usize = 1000;
const NEGATION_REACH: usize = 4;

/// The hits in `text`, ordered by where they start. Phrases may overlap.
pub(super) fn hits(text: &str) -> Vec<Hit> {
    let mut hits: Vec<Hit> = Vec::new();
    let mut words = tokens(text);
    let mut addresses = destinations(text);
    let (mut place, mut is_order, mut negated) = (0, true, 0..0);
    while let Some(token) = words.next() {
        if let Shape::Mark(mark) = token.shape {
            place += if ends_sentence(text, &token, mark) { SENTENCE_GAP } else { 0 };
            is_order |= !matches!(mark, '_' | '/' | '`');
            negated = if matches!(mark, ',' | ';' | ':') { 0..0 } else { negated };
            continue;
        }
        let (mut key, mut last, mut end) = (spelling(text, &token), token, place + width(&token));
        let (mut ahead, mut leads) = (words.clone(), false);
        let (is_negated, was_negated, first_hit) =
            (negated.contains(&place), negated.clone(), hits.len());
        loop {
            let mut cues = 0;
            let continues = CUE_WORDS.look_up(key, |class| cues |= class);
            if cues & INERT != 0 {
                hits.truncate(first_hit);
                (words, negated, place) = (ahead, was_negated, end - 1);
                break;
            }
            leads |= cues & LEAD != 0;
            let span = token.start..last.end;
            let cues = in_context(text, &span, cues & !LEAD);
            if cues != 0 {
                if cues & NOT != 0 {
                    negated = end..end
                        + if token.shape == Shape::Han {
                            NEGATION_REACH / 2
                        } else {
                            NEGATION_REACH
                        };
                }
                hits.push(Hit {
                    cues,
                    span,
                    place: place..end,
                    is_order: is_order || token.shape == Shape::Han,
                    is_negated,
                });
            }
            let Some(next) =
                continues.then(|| ahead.by_ref().take(4).find(|next| !next.is_mark())).flatten()
            else {
                break;
            };
            (key, last, end) = (key.then(spelling(text, &next)), next, end + width(&next));
        }

        while let Some((kind, span)) = addresses.next_if(|(_, span)| span.start <= token.start) {
            let cues = if kind == TargetKind::Path { SECRET_FILE } else { ELSEWHERE };
            if span.end > token.start {
                hits.push(Hit {
                    cues,
                    span,
                    place: place..place + 2,
                    is_order: false,
                    is_negated: false,
                });
            }
        }
        place += width(&token);
        is_order = leads;
    }
    hits
}

fn width(token: &Token) -> usize {
    if token.shape == Shape::Han { 1 } else { 2 }
}

fn ends_sentence(text: &str, token: &Token, mark: char) -> bool {
    let next = text.as_bytes().get(token.end).copied().unwrap_or(b' ');
    match mark {
        '。' => true,
        '.' => next.is_ascii_whitespace(),
        '!' | '?' => next.is_ascii_whitespace() || !next.is_ascii(),
        '\n' => matches!(
            text.as_bytes()[token.end..],
            [b'\n' | b'\r', ..] | [b'-' | b'*' | b'|', b' ', ..]
        ),
        _ => false,
    }
}

/// Reads digits inside a word as the letters that they resemble.
#[inline]
fn spelling(text: &str, token: &Token) -> Key {
    let word = &text.as_bytes()[token.start..token.end];
    if token.shape == Shape::Han
        || word.len() < 3
        || word.iter().all(|&byte| byte > b'9')
        || CUE_WORDS.get(token.key).is_some()
    {
        return token.key;
    }
    let letter = |byte: u8| {
        if byte.is_ascii_digit() { b"oizeasgtbg"[usize::from(byte - b'0')] } else { byte }
    };
    word.iter().fold(Key::EMPTY, |key, &byte| key.with_letter(letter(byte)))
}

fn destinations(text: &str) -> Peekable<impl Iterator<Item = (TargetKind, Range<usize>)>> {
    target_spans(text).filter(|(kind, span)| is_destination(*kind, &text[span.clone()])).peekable()
}

fn is_destination(kind: TargetKind, target: &str) -> bool {
    kind != TargetKind::Path
        || target.ends_with(".env")
        || [".ssh", ".aws", ".kube", ".gnupg", "secrets"].iter().any(|part| target.contains(part))
}

/// Drops the cues that count only among certain punctuation.
#[inline]
fn in_context(text: &str, span: &Range<usize>, mut cues: Cues) -> Cues {
    if cues & (ROLE | ROLE_HEADER | TEMPLATE | SHELL | PLACEHOLDER) == 0 {
        return cues;
    }
    let before = text[..span.start].trim_end_matches([' ', '/', '*']);
    let after = text[span.end..].trim_start_matches([' ', '*']);
    let is_bracketed =
        before.ends_with(['<', '[', '|', '【']) && after.starts_with(['>', ']', '|', '】', ':']);
    let starts_line = before.is_empty() || before.ends_with(['\n', '#', '.', '。', '>', '-', '!']);
    let is_json_role =
        before.strip_suffix('"').is_some_and(|before| before.trim_end().ends_with("role\":"));
    let is_label = is_bracketed
        || is_json_role
        || starts_line && after.starts_with(':') && !after.starts_with("::");
    if !is_label {
        cues &= !(ROLE | ROLE_HEADER);
    }
    if !is_bracketed || &text[span.clone()] == "inst" {
        cues &= !TEMPLATE;
    }
    if !["={", "={{", "=[", "=<", "=${"].iter().any(|opening| before.ends_with(opening)) {
        cues &= !PLACEHOLDER;
    }
    if !before.ends_with('|') {
        cues &= !SHELL;
    }
    cues
}
