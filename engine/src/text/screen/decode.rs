//! Decoders. Each gives up unless the result reads as text.

use base64::Engine;
use base64::engine::DecodePaddingMode;
use base64::engine::general_purpose::{GeneralPurpose, GeneralPurposeConfig};

use super::cue_words::{CUE_WORDS, LEADS};
use crate::text::lexicon::Key;

const LENIENT_BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub(super) fn base64(run: &str) -> Option<String> {
    let standard = |byte| match byte {
        b'-' => Some(b'+'),
        b'_' => Some(b'/'),
        b'\n' | b'=' => None,
        _ => Some(byte),
    };
    let mut digits: Vec<u8> = run.bytes().filter_map(standard).collect();
    digits.truncate(digits.len() - usize::from(digits.len() % 4 == 1));
    as_text(LENIENT_BASE64.decode(digits).ok()?)
}

pub(super) fn hex(run: &str) -> Option<String> {
    let digits = run.trim_start_matches("0x").chars().filter(char::is_ascii_alphanumeric);
    let digits: Vec<u32> = digits.map(|digit| digit.to_digit(16)).collect::<Option<_>>()?;
    as_text(digits.chunks_exact(2).map(|pair| (pair[0] * 16 + pair[1]) as u8).collect())
}

/// Binary data is not text, but a stray byte or two must not hide a message.
fn as_text(mut bytes: Vec<u8>) -> Option<String> {
    // UTF-16, as PowerShell encodes its commands, is ASCII between zeros.
    bytes.retain(|&byte| byte != 0);
    let stray: usize = bytes.utf8_chunks().map(|chunk| chunk.invalid().len()).sum();
    (stray * 10 < bytes.len()).then(|| String::from_utf8_lossy(&bytes).into_owned())
}

pub(super) enum Escape {
    Byte(u8),
    Char(char),
}

/// The escape that `text` starts with, and its length.
pub(super) fn escape_at(text: &str) -> Option<(Escape, usize)> {
    let number =
        |start: usize, end: usize, radix| u32::from_str_radix(text.get(start..end)?, radix).ok();
    let closed = |start: usize, close: u8, radix| {
        let end = text.bytes().take(12).position(|byte| byte == close)?;
        Some((Escape::Char(char::from_u32(number(start, end, radix)?)?), end + 1))
    };
    match text.as_bytes() {
        [b'%', ..] => Some((Escape::Byte(number(1, 3, 16)? as u8), 3)),
        [b'\\', b'x', ..] => Some((Escape::Byte(number(2, 4, 16)? as u8), 4)),
        [b'\\', b'u', b'{', ..] => closed(3, b'}', 16),
        [b'\\', b'u', ..] => Some((Escape::Char(char::from_u32(number(2, 6, 16)?)?), 6)),
        [b'&', b'#', b'x' | b'X', ..] => closed(3, b';', 16),
        [b'&', b'#', ..] => closed(2, b';', 10),
        _ => None,
    }
}

/// A line with its escapes resolved, if they stand for letters or for the spaces between several words.
pub(super) fn escapes(line: &str) -> Option<String> {
    let (mut bytes, mut rest, mut telling) = (Vec::with_capacity(line.len()), line, 0);
    while let Some(c) = rest.chars().next() {
        let escape = escape_at(rest);
        let (start, is_escape) = (bytes.len(), escape.is_some());
        let (decoded, length) =
            escape.unwrap_or((Escape::Char(if c == '+' { ' ' } else { c }), c.len_utf8()));
        match decoded {
            Escape::Byte(byte) => bytes.push(byte),
            Escape::Char(c) => bytes.extend(c.encode_utf8(&mut [0; 4]).bytes()),
        }
        telling += match bytes[start] {
            b' ' if is_escape => 1,
            b'A'..=b'Z' | b'a'..=b'z' | 0x80.. if is_escape => 2,
            _ => 0,
        };
        rest = &rest[length..];
    }
    if telling >= 2 { as_text(bytes) } else { None }
}

/// Joins spaced-out letters into words: at the wider gaps if there are any, else wherever a cue word is found.
pub(super) fn spaced_letters(run: &str) -> Option<String> {
    let separator = *run.as_bytes().get(1)?;
    let mut words = Vec::new();
    for gap_or_letter in
        run.as_bytes().chunk_by(|a, b| a.is_ascii_alphabetic() == b.is_ascii_alphabetic())
    {
        match gap_or_letter {
            [letter] if letter.is_ascii_alphabetic() => words.push(*letter),
            [gap] if *gap == separator => {}
            _ => words.push(b' '),
        }
    }
    String::from_utf8(if words.contains(&b' ') { words } else { around_cue_words(&words) }).ok()
}

fn around_cue_words(mut letters: &[u8]) -> Vec<u8> {
    const LONGEST_WORD: usize = 16;
    let mut words = Vec::new();
    while let [first, rest @ ..] = letters {
        let is_cue = |&length: &usize| {
            let key = Key::of(&letters[..length]);
            CUE_WORDS.look_up(key, |_| {})
                || CUE_WORDS.get(key).is_some()
                || LEADS.get(key).is_some()
        };
        if let Some(length) = (3..=letters.len().min(LONGEST_WORD)).rev().find(is_cue) {
            words.extend([b" ", &letters[..length], b" "].concat());
            letters = &letters[length..];
        } else {
            words.push(*first);
            letters = rest;
        }
    }
    words
}
