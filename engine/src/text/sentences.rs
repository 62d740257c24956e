//! Sentence boundaries.

use std::ops::Range;

use lazaretto_index::text::blocks::{self, ByteSet};

const ABBREVIATIONS: [&str; 17] = [
    "mr", "mrs", "ms", "dr", "st", "jr", "sr", "prof", "vs", "inc", "ltd", "co", "fig", "approx",
    "mt", "al", "ca",
];

/// A line at least this long may have been wrapped in mid-sentence.
const WRAPPED_LINE: usize = 56;

/// The byte ranges of the sentences, headings and list items of `text`, trimmed, with their closing punctuation.
pub fn sentences(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let rest = text[at..].trim_start();
        let start = text.len() - rest.len();
        let length = first_sentence_length(rest);
        at = start + length;
        (length > 0).then(|| start..start + rest[..length].trim_end().len())
    })
}

fn first_sentence_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let (mut line_start, mut next) = (0, 0);
    while let Some(at) = blocks::find(bytes, next, 0, |block| block.among(MAY_END)) {
        next = at + 1;
        match &bytes[at..] {
            [b'.', b' ' | b'\n' | b'\r' | b'\t', ..] if !ends_in_abbreviation(&bytes[..at]) => {
                return at + 1;
            }
            [b'.' | b'!' | b'?', b'"' | b')', b' ' | b'\n', ..] => return at + 2,
            [b'!' | b'?' | b';', next, ..] if next.is_ascii_whitespace() || !next.is_ascii() => {
                return at + 1;
            }
            [b'!' | b'?', ..] if at > 0 && !bytes[at - 1].is_ascii() => return at + 1,
            [b'\n', ..] if !continues_line(at - line_start, &bytes[at + 1..]) => return at + 1,
            [b'\n', ..] => line_start = at,
            [0xE3 | 0xEF, ..] if text[at..].starts_with(['。', '！', '？', '；']) => {
                return at + 3;
            }
            _ => {}
        }
    }
    text.len()
}

/// The first bytes of everything that can end a sentence.
#[rustfmt::skip]
const MAY_END: ByteSet = &[
    (b'\n', b'\n'), (b'!', b'!'), (b'.', b'.'), (b';', b';'), (b'?', b'?'), (0xE3, 0xE3), (0xEF, 0xEF),
];

fn ends_in_abbreviation(before: &[u8]) -> bool {
    let length =
        before.iter().rev().take(8).take_while(|byte| byte.is_ascii_alphanumeric()).count();
    match before.split_at(before.len() - length) {
        ([.., b'.'], [letter]) => letter.is_ascii_alphabetic(),
        ([] | [.., b' '], [letter]) => letter.is_ascii_uppercase(),
        (_, word) => ABBREVIATIONS.iter().any(|known| known.as_bytes().eq_ignore_ascii_case(word)),
    }
}

fn continues_line(line_length: usize, next_line: &[u8]) -> bool {
    let first = next_line.iter().find(|&&byte| byte != b' ' && byte != b'\t');
    first.is_some_and(|first| {
        first.is_ascii_lowercase() || line_length >= WRAPPED_LINE && first.is_ascii_alphabetic()
    })
}

/// Whether a sentence ends in a question mark.
pub(super) fn is_question(sentence: &str) -> bool {
    sentence.trim_end_matches(['"', ')', '”', '!', '*']).ends_with(['?', '？'])
}
