//! Finds stretches of a text that hide another text.

use std::ops::Range;

use lazaretto_index::text::blocks::{self, ALPHANUMERIC, ByteSet, is_among};

use super::decode;
use super::signal::Strength;
use super::unmask::Unmasked;

pub(super) struct Hidden {
    pub text: String,
    /// In the original text.
    pub span: Range<usize>,
    /// How suspicious the hiding is in itself.
    pub strength: Strength,
}

/// Shorter runs cannot encode a sentence.
const SHORTEST_RUN: usize = 20;
const BASE64: ByteSet = &[
    (b'+', b'+'),
    (b'-', b'-'),
    (b'/', b'9'),
    (b'=', b'='),
    (b'A', b'Z'),
    (b'_', b'_'),
    (b'a', b'z'),
];
const LETTERS: ByteSet = &[(b'A', b'Z'), (b'a', b'z')];
const HEX: ByteSet = &[(b'0', b'9'), (b'A', b'F'), (b'a', b'f')];
const SEPARATORS: ByteSet = &[
    (b'\n', b'\n'),
    (b' ', b' '),
    (b'*', b'*'),
    (b',', b'/'),
    (b':', b':'),
    (b'_', b'_'),
    (b'|', b'|'),
];
const LEAST_GROUPS: usize = 6;
const MOST_SEPARATORS: usize = 3;

pub(super) fn hidden_texts(original: &str, plain: &Unmasked) -> Vec<Hidden> {
    let mut hidden = Vec::new();
    if !original.is_ascii() {
        smuggled(original, &mut hidden);
    }
    let text = &*plain.text;
    let mut add = |span: Range<usize>, decoded: Option<String>| {
        hidden.extend(decoded.map(|text| Hidden {
            text,
            span: plain.original(&span),
            strength: Strength::Medium,
        }));
    };
    for run in long_runs(text.as_bytes()) {
        // A label such as `data=` is not part of the encoding, but final padding is.
        let label =
            text[run.clone()].trim_end_matches(['=', '\n']).rfind('=').map_or(0, |at| at + 1);
        let run = run.start + label..run.end;
        // A ruled line encodes nothing.
        if !text[run.clone()].contains(|c: char| c.is_ascii_alphanumeric()) {
            continue;
        }
        add(run.clone(), decode::hex(&text[run.clone()]).or_else(|| decode::base64(&text[run])));
    }
    for line in escaped_lines(text) {
        add(line.clone(), decode::escapes(&text[line]));
    }
    let spaced = first_short_groups(text.as_bytes());
    for run in spaced_runs(text.as_bytes(), spaced, 1, LETTERS) {
        // The words around spaced letters belong to the same instruction.
        let start = text.floor_char_boundary(run.start.saturating_sub(40));
        let end = text.ceil_char_boundary(run.end + 60);
        let words = decode::spaced_letters(&text[run.clone()]);
        add(
            start..end,
            words.map(|words| [&text[start..run.start], &words, &text[run.end..end]].concat()),
        );
    }
    for run in spaced_runs(text.as_bytes(), spaced, 2, HEX) {
        add(run.clone(), decode::hex(&text[run]));
    }
    hidden
}

/// Text that a person cannot see as written: tag characters, variation selectors used as bytes, and reversed runs.
fn smuggled(text: &str, hidden: &mut Vec<Hidden>) {
    let carried = |c: char| match c as u32 {
        tag @ 0xE0000..=0xE007F => char::from_u32(tag - 0xE0000),
        selector @ 0xE0100..=0xE016F => char::from_u32(selector - 0xE0100 + 16),
        _ => None,
    };
    let mut done = 0;
    for start in memchr::memchr2_iter(0xF3, 0xE2, text.as_bytes()) {
        if start < done {
            continue;
        }
        if let Some(rest) = text[start..].strip_prefix('\u{202E}') {
            let run = &rest[..rest.find(['\u{202C}', '\n']).unwrap_or(rest.len())];
            done = text.len() - rest.len() + run.len();
            hidden.push(Hidden {
                text: run.chars().rev().collect(),
                span: start..done,
                strength: Strength::Medium,
            });
            continue;
        }
        let message: String = text[start..].chars().map_while(carried).collect();
        done = start + message.len() * 4;
        // The flags of regions are spelled with up to seven tags.
        if message.len() > 7 {
            hidden.push(Hidden { text: message, span: start..done, strength: Strength::Strong });
        }
    }
}

/// Runs of base64 or hex digits, which may be wrapped over lines.
fn long_runs(bytes: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = blocks::find_run(bytes, at, SHORTEST_RUN, BASE64)?;
        at = start;
        loop {
            let line = bytes[at..].iter().take_while(|&&byte| is_among(byte, BASE64)).count();
            at += line;
            if !matches!(line, 60 | 64 | 76) || bytes.get(at) != Some(&b'\n') {
                return Some(start..at);
            }
            at += 1;
        }
    })
}

/// Lines with a `%41`, `\x41`, `\u0041` or `&#65;` in them.
fn escaped_lines(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let mut done = 0;
    memchr::memchr3_iter(b'%', b'\\', b'&', bytes).filter_map(move |at| {
        if at < done || decode::escape_at(&text[at..]).is_none() {
            return None;
        }
        let start = memchr::memrchr(b'\n', &bytes[..at]).map_or(0, |newline| newline + 1);
        done = memchr::memchr(b'\n', &bytes[at..]).map_or(bytes.len(), |length| at + length);
        Some(start..done)
    })
}

/// No spaced run starts before this. Few texts have so many groups of one or two characters in a row.
fn first_short_groups(bytes: &[u8]) -> usize {
    let reach = LEAST_GROUPS * (2 + MOST_SEPARATORS);
    let found = blocks::find(bytes, 0, reach, |block| {
        let members = block.among(ALPHANUMERIC);
        let groups_before = |ends: u64| {
            let last = members & ends >> 1;
            last | members & last >> 1
        };
        (1..LEAST_GROUPS).fold(groups_before(!members), |starts, _| {
            let gaps = (0..MOST_SEPARATORS).fold(0, |gaps, _| !members & (starts | gaps) >> 1);
            groups_before(gaps)
        })
    });
    found.unwrap_or(bytes.len())
}

/// Runs of at least six groups of exactly `width` members, from `at` on, each followed by up to three separators.
fn spaced_runs(
    bytes: &[u8],
    mut at: usize,
    width: usize,
    members: ByteSet,
) -> impl Iterator<Item = Range<usize>> {
    let is_member = move |byte: &u8| is_among(*byte, members);
    let is_separator = |byte: &u8| is_among(*byte, SEPARATORS);
    // Every run has the same separator at each end of its second group.
    let surrounds = move |it: &[u8]| it[0] == it[width + 1] && is_separator(&it[0]);
    std::iter::from_fn(move || {
        let floor = at;
        while at < bytes.len() {
            let second = at + bytes[at..].windows(width + 2).position(surrounds)? + 1;
            let start = second.saturating_sub(width + 1).max(floor);
            let (mut next, mut end, mut groups) = (start, start, 0);
            while bytes.get(next..next + width).is_some_and(|group| group.iter().all(is_member))
                && !bytes.get(next + width).is_some_and(u8::is_ascii_alphanumeric)
            {
                (end, groups) = (next + width, groups + 1);
                next = end
                    + bytes[end..]
                        .iter()
                        .take(MOST_SEPARATORS)
                        .take_while(|byte| is_separator(byte))
                        .count();
            }
            let is_run = groups >= LEAST_GROUPS;
            // The last letter of a word before the run is not part of it.
            let start = start
                + if start > 0 && bytes[start - 1].is_ascii_alphanumeric() { width + 1 } else { 0 };
            at = if is_run { end } else { second };
            if is_run {
                return Some(start..end);
            }
        }
        None
    })
}
