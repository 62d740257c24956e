//! Normal forms of text.

use std::borrow::Cow;

use lazaretto_index::text::blocks::{self, Block};
use unicode_normalization::UnicodeNormalization;

use super::chars::{is_han, is_invisible, is_plain_ascii};
use super::traditional::simplified;

/// The form in which copies are equal: NFKC, case-folded, without invisible characters, and with single spaces.
pub fn fold(text: &str) -> Cow<'_, str> {
    if is_plain_ascii(text) {
        return fold_ascii(text.trim());
    }
    let mut folded = String::with_capacity(text.len());
    for word in compatible(text).split_whitespace() {
        if !folded.is_empty() {
            folded.push(' ');
        }
        for c in word.chars() {
            if c.is_ascii() || is_han(c) {
                folded.push(c.to_ascii_lowercase());
            } else {
                // The round trip through upper case merges ß with ss, and the two sigmas.
                folded.extend(
                    c.to_lowercase().flat_map(char::to_uppercase).flat_map(char::to_lowercase),
                );
            }
        }
    }
    // Changing a letter's case can let it combine with the accent after it.
    Cow::Owned(if folded.chars().all(|c| composition_free(c).is_some()) {
        folded
    } else {
        folded.nfkc().collect()
    })
}

/// Plain ASCII has no byte below a space but white space.
fn fold_ascii(text: &str) -> Cow<'_, str> {
    let mut bytes: Vec<u8> = text.bytes().map(|byte| byte.to_ascii_lowercase().max(b' ')).collect();
    let (text, mut length, mut from) = (text.as_bytes(), 0, 0);
    let blanks = |block: &Block| block.among(&[(1, b' ')]);
    while let Some(gap) = blocks::find_run(text, from, 2, &[(1, b' ')]) {
        bytes.copy_within(from..=gap, length);
        length += gap + 1 - from;
        from = blocks::find(text, gap, 0, |block| !blanks(block)).unwrap_or(text.len());
    }
    bytes.drain(length..from);
    Cow::Owned(String::from_utf8(bytes).unwrap_or_default())
}

/// NFKC without invisible characters. Case and white space are kept.
pub(crate) fn compatible(text: &str) -> Cow<'_, str> {
    if is_plain_ascii(text) {
        return Cow::Borrowed(text);
    }
    let mut normal = String::with_capacity(text.len());
    for c in text.chars().filter(|&c| !is_invisible(c)) {
        match composition_free(c) {
            Some(c) => normal.push(c),
            None => return Cow::Owned(text.chars().filter(|&c| !is_invisible(c)).nfkc().collect()),
        }
    }
    Cow::Owned(normal)
}

/// The NFKC form of the common characters that need no tables and never combine with the one before.
pub(super) fn composition_free(c: char) -> Option<char> {
    match c {
        '\u{FF01}'..='\u{FF5E}' => char::from_u32(c as u32 - 0xFEE0),
        '\u{3000}' | '\u{A0}' => Some(' '),
        '\0'..='\u{7F}' | '·' | 'À'..='ÿ' | '–' | '—' | '‘'..='”' | '、' | '。' | '〈'..='】' => {
            Some(c)
        }
        _ => is_han(c).then_some(c),
    }
}

/// [`compatible`], spelled as the word lists are: simplified Chinese and straight apostrophes.
pub(super) fn readable(text: &str) -> Cow<'_, str> {
    match compatible(text) {
        Cow::Owned(text) => Cow::Owned(text.chars().map(list_spelling).collect()),
        ascii => ascii,
    }
}

pub(super) fn list_spelling(c: char) -> char {
    if c == '’' { '\'' } else { simplified(c) }
}
