//! The places where text can be cut.

use std::ops::Range;

use memchr::memchr2_iter;

use super::Syntax;
use super::lines::is_blank;

/// A kind of place to cut. The place itself is the first byte after the text that it ends.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Break {
    /// A blank line before an unindented one.
    Definition,
    Paragraph,
    /// The end of a line before a list item or table row.
    Item,
    Sentence,
    Line,
    Clause,
    Word,
}

impl Break {
    /// The kinds that suit a syntax, best first.
    pub fn ranked(syntax: Syntax) -> &'static [Break] {
        use Break::*;
        match syntax {
            Syntax::Code => &[Definition, Paragraph, Line, Clause, Word],
            _ => &[Paragraph, Item, Sentence, Line, Clause, Word],
        }
    }

    pub fn cuts_paragraph(self) -> bool {
        !matches!(self, Break::Definition | Break::Paragraph)
    }

    /// The last break of this kind in a window of `text`.
    pub fn last(self, text: &str, window: Range<usize>) -> Option<usize> {
        match self {
            Break::Sentence | Break::Clause | Break::Word => {
                window.rev().find(|&at| self.is_at(text, at))
            }
            _ => line_ends(text, window).rev().find(|&at| self.is_at(text, at)),
        }
    }

    /// The first break of this kind in a window of `text`.
    pub fn first(self, text: &str, mut window: Range<usize>) -> Option<usize> {
        window.find(|&at| self.is_at(text, at))
    }

    #[inline(always)]
    fn is_at(self, text: &str, at: usize) -> bool {
        let (before, after) = text.as_bytes().split_at(at);
        let spaced = || after.first().is_some_and(u8::is_ascii_whitespace);
        // A byte of 0x80 or more that is followed by another character may end a Chinese mark.
        let wide = || before.last().is_some_and(|&byte| byte >= 0x80) && text.is_char_boundary(at);
        match self {
            Break::Word => spaced(),
            Break::Line => next_line(after).is_some(),
            Break::Paragraph => next_line(after).and_then(next_line).is_some(),
            Break::Definition => next_line(after)
                .and_then(next_line)
                .is_some_and(|line| line.first().is_some_and(u8::is_ascii_graphic)),
            Break::Item => next_line(after).is_some_and(|line| {
                matches!(skip_indent(line), [b'|', ..] | [b'-' | b'*' | b'+', b' ', ..])
            }),
            Break::Sentence if spaced() => {
                ends_sentence(&text[..at]) && !is_abbreviated(before, after)
            }
            Break::Sentence => {
                wide() && ends_sentence(&text[..at]) && !text[at..].starts_with(CLOSERS)
            }
            Break::Clause if wide() => text[..at].ends_with(['，', '、', '：', '\u{3000}']),
            Break::Clause => matches!(before.last(), Some(b',' | b';' | b':')) && spaced(),
        }
    }
}

const CLOSERS: [char; 8] = ['"', '\'', ')', '”', '’', '）', '」', '』'];

/// Whether `text` ends with a sentence's last mark, and perhaps a closing quote or bracket.
#[inline]
pub(super) fn ends_sentence(text: &str) -> bool {
    if text.as_bytes().last().is_some_and(u8::is_ascii_alphanumeric) {
        return false;
    }
    let text = text.strip_suffix(CLOSERS).unwrap_or(text);
    text.ends_with(['.', '!', '?', '。', '！', '？', '；', '…'])
}

/// Whether `line` could be a title: short, and not ending as a sentence or clause does.
pub(super) fn is_title(line: &str) -> bool {
    line.len() <= 200
        && !ends_sentence(line)
        && !line.trim_end_matches(is_blank).ends_with([',', ';', ':', '，', '：', '、'])
}

/// Whether a full stop belongs to an initial, a list number or a short form such as "Art. 17".
fn is_abbreviated(before: &[u8], after: &[u8]) -> bool {
    match before {
        [.., b' ' | b'.' | b'\n' | b'\r', letter, b'.'] if letter.is_ascii_alphanumeric() => true,
        [.., b'M' | b'D', b'r' | b's', b'.'] => true,
        [.., b'.'] => matches!(after, [b' ', b'a'..=b'z' | b'0'..=b'9', ..]),
        _ => false,
    }
}

fn line_ends(text: &str, window: Range<usize>) -> impl DoubleEndedIterator<Item = usize> {
    let bytes = text.as_bytes().get(window.clone()).unwrap_or_default();
    memchr2_iter(b'\n', b'\r', bytes).map(move |at| window.start + at)
}

/// What follows the line ending at the front of `bytes`, if only an indent comes before it.
fn next_line(bytes: &[u8]) -> Option<&[u8]> {
    match skip_indent(bytes) {
        [b'\r', b'\n', rest @ ..] | [b'\n' | b'\r', rest @ ..] => Some(rest),
        _ => None,
    }
}

/// Looks a bounded way ahead, so that a long run of spaces is not read once for each byte.
fn skip_indent(bytes: &[u8]) -> &[u8] {
    &bytes[bytes.iter().take(80).take_while(|byte| matches!(byte, b' ' | b'\t')).count()..]
}
