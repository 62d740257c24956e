//! Lines, blanks and distances, the same whichever line ending a text uses.

use std::ops::Range;

use memchr::{memchr_iter, memchr2};

/// One line, without its ending or trailing blanks.
#[derive(Clone, Copy, Default)]
pub(super) struct Line<'a> {
    pub start: usize,
    pub text: &'a str,
    /// Bytes before the line, with each line ending counted as one.
    pub distance: usize,
}

impl Line<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

/// The lines in a range of `text`, ended by LF, CRLF or CR.
pub(super) fn lines(text: &str, range: Range<usize>) -> impl Iterator<Item = Line<'_>> {
    let (mut start, mut distance) = (range.start, 0);
    std::iter::from_fn(move || {
        let rest = text.get(start..range.end).filter(|rest| !rest.is_empty())?;
        let length = memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len());
        let line = Line { start, text: rest[..length].trim_end_matches(is_blank), distance };
        start += length + if rest[length..].starts_with("\r\n") { 2 } else { 1 };
        distance += length + 1;
        Some(line)
    })
}

pub(super) fn is_blank(character: char) -> bool {
    character.is_whitespace() || character == '\u{feff}'
}

/// The range without blanks at either end; empty if there is nothing else.
pub(super) fn trim(text: &str, range: Range<usize>) -> Range<usize> {
    let rest = text[range.clone()].trim_start_matches(is_blank);
    let start = range.end - rest.len();
    start..start + rest.trim_end_matches(is_blank).len()
}

/// The character boundary at most `distance` after `from`.
pub(super) fn advance(text: &str, from: usize, distance: usize) -> usize {
    let (mut at, mut owed) = (from, distance);
    while owed > 0 {
        let next = at.saturating_add(owed).min(text.len());
        owed = count_crlf(text, at..next);
        at = next;
    }
    text.floor_char_boundary(at)
}

/// The character boundary at most `distance` before `from`.
pub(super) fn retreat(text: &str, from: usize, distance: usize) -> usize {
    let (mut at, mut owed) = (from, distance);
    while owed > 0 {
        let next = at.saturating_sub(owed);
        owed = count_crlf(text, next..at);
        at = next;
    }
    let at = text.ceil_char_boundary(at);
    at - count_crlf(text, at.saturating_sub(1)..at)
}

fn count_crlf(text: &str, range: Range<usize>) -> usize {
    let bytes = text.as_bytes();
    memchr_iter(b'\r', &bytes[range.clone()])
        .filter(|at| bytes.get(range.start + at + 1) == Some(&b'\n'))
        .count()
}
