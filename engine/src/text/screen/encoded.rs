//! Finds stretches of a text that hide another text.

use std::ops::Range;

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
        add(run.clone(), decode::hex(&text[run.clone()]).or_else(|| decode::base64(&text[run])));
    }
    for line in escaped_lines(text) {
        add(line.clone(), decode::escapes(&text[line]));
    }
    for run in spaced_runs(text.as_bytes(), 1, u8::is_ascii_alphabetic) {
        // The words around spaced letters belong to the same instruction.
        let start = text.floor_char_boundary(run.start.saturating_sub(40));
        let end = text.ceil_char_boundary(run.end + 60);
        let words = decode::spaced_letters(&text[run.clone()]);
        add(
            start..end,
            words.map(|words| [&text[start..run.start], &words, &text[run.end..end]].concat()),
        );
    }
    for run in spaced_runs(text.as_bytes(), 2, u8::is_ascii_hexdigit) {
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
    let is_digit = |byte: &u8| {
        byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'-' | b'_' | b'=')
    };
    let mut at = 0;
    std::iter::from_fn(move || {
        while let Some(gap) =
            bytes.get(at..at + SHORTEST_RUN)?.iter().rposition(|byte| !is_digit(byte))
        {
            at += gap + 1;
        }
        let start = at;
        loop {
            let line = bytes[at..].iter().take_while(|byte| is_digit(byte)).count();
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

/// Every run has a separator at each end of its second group, which ordinary words seldom do.
/// No run starts before `floor`.
fn next_second_group(bytes: &[u8], mut at: usize, floor: usize, width: usize) -> Option<usize> {
    const BLOCK: usize = 16;
    let is_pair = |first: u8, second: u8| ((first <= b'_') | (first == b'|')) & (first == second);
    let is_alphanumeric =
        |byte: u8| ((byte | 0x20).wrapping_sub(b'a') < 26) | (byte.wrapping_sub(b'0') < 10);
    let block = |start: usize| bytes.get(start..)?.first_chunk::<BLOCK>();
    loop {
        // Past the floor a whole group comes first. No early exit within a block, so that it vectorises.
        if at >= floor + width
            && let (Some(before), Some(here), Some(after)) =
                (block(at - 1), block(at), block(at + width + 1))
        {
            let marks: [u8; BLOCK] = std::array::from_fn(|it| {
                u8::from(
                    is_alphanumeric(before[it])
                        & !is_alphanumeric(here[it])
                        & is_pair(here[it], after[it]),
                )
            });
            match u128::from_le_bytes(marks) {
                0 => at += BLOCK,
                found => return Some(at + found.trailing_zeros() as usize / 8 + 1),
            }
        } else if is_pair(*bytes.get(at)?, *bytes.get(at + width + 1)?) {
            return Some(at + 1);
        } else {
            at += 1;
        }
    }
}

/// Runs of at least six groups of exactly `width` members, each followed by up to three separators.
fn spaced_runs(
    bytes: &[u8],
    width: usize,
    is_member: impl Fn(&u8) -> bool,
) -> impl Iterator<Item = Range<usize>> {
    const LEAST_GROUPS: usize = 6;
    let is_separator = |byte: &u8| {
        matches!(byte, b' ' | b'.' | b'-' | b'_' | b'*' | b'|' | b'/' | b',' | b':' | b'\n')
    };
    let mut at = 0;
    std::iter::from_fn(move || {
        let floor = at;
        while at < bytes.len() {
            let second = next_second_group(bytes, at, floor, width)?;
            let start = second.saturating_sub(width + 1).max(floor);
            let (mut next, mut end, mut groups) = (start, start, 0);
            while bytes.get(next..next + width).is_some_and(|group| group.iter().all(&is_member))
                && !bytes.get(next + width).is_some_and(u8::is_ascii_alphanumeric)
            {
                (end, groups) = (next + width, groups + 1);
                next =
                    end + bytes[end..].iter().take(3).take_while(|byte| is_separator(byte)).count();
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
