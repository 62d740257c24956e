//! Cuts text into words, Han characters and marks.

use super::chars::is_han;
use super::lexicon::Key;
use super::stem::stem_key;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    /// Letters and digits, with any apostrophes between letters.
    Word,
    Han,
    /// Anything else but white space. A line break is a mark.
    Mark(char),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub start: usize,
    pub end: usize,
    pub shape: Shape,
    pub key: Key,
}

impl Token {
    pub fn text<'a>(&self, source: &'a str) -> &'a str {
        &source[self.start..self.end]
    }

    /// The key without any inflection or possessive ending.
    #[inline]
    pub fn stem(&self, source: &str) -> Key {
        let word = self.text(source);
        if self.shape == Shape::Word && word.is_ascii() {
            stem_key(word.strip_suffix("'s").unwrap_or(word).as_bytes())
        } else {
            word.strip_suffix("'s")
                .and_then(|owner| tokens(owner).next())
                .map_or(self.key, |owner| owner.key)
        }
    }

    pub fn is_mark(&self) -> bool {
        matches!(self.shape, Shape::Mark(_))
    }
}

#[derive(Clone)]
pub(super) struct Tokens<'a> {
    text: &'a str,
    at: usize,
}

pub(super) fn tokens(text: &str) -> Tokens<'_> {
    Tokens { text, at: 0 }
}

impl Tokens<'_> {
    /// Continues from a later character boundary.
    pub fn skip_to(&mut self, at: usize) {
        self.at = at;
    }

    #[inline]
    fn word(&mut self) -> Token {
        let (bytes, start) = (self.text.as_bytes(), self.at);
        let (mut key, mut end) = (Key::EMPTY, start);
        while let Some(&byte) = bytes.get(end) {
            if byte.is_ascii_alphanumeric()
                || byte == b'\'' && bytes.get(end + 1).is_some_and(u8::is_ascii_alphabetic)
            {
                key = key.with_letter(byte);
                end += 1;
            } else if byte >= 0x80
                && let Some(letter) =
                    self.text[end..].chars().next().filter(|&c| !is_han(c) && c.is_alphanumeric())
            {
                key = letter.to_lowercase().fold(key, |key, lower| key.with(lower as u64));
                end += letter.len_utf8();
            } else {
                break;
            }
        }
        self.at = end;
        Token { start, end, shape: Shape::Word, key }
    }
}

impl Iterator for Tokens<'_> {
    type Item = Token;

    #[inline]
    fn next(&mut self) -> Option<Token> {
        let bytes = self.text.as_bytes();
        while matches!(bytes.get(self.at)?, b' ' | b'\t' | b'\r') {
            self.at += 1;
        }
        let start = self.at;
        if bytes[start].is_ascii_alphanumeric() {
            return Some(self.word());
        }
        let c = self.text[start..].chars().next()?;
        let shape = match c {
            _ if is_han(c) => Shape::Han,
            _ if !c.is_ascii() && c.is_alphanumeric() => return Some(self.word()),
            _ => Shape::Mark(c),
        };
        self.at += c.len_utf8();
        Some(Token { start, end: self.at, shape, key: Key::of(&bytes[start..self.at]) })
    }
}
