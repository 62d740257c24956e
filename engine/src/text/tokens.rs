//! Cuts text into words, Han characters and marks.

use lazaretto_index::text::blocks::{ALPHANUMERIC, Block, first_of, sixteen_among, sixteen_at};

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
    /// Whether it is a word with a digit in it.
    pub has_digit: bool,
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

    /// The size of a word in half words: one for a Han character, else two.
    #[inline]
    pub fn weight(&self) -> u8 {
        if self.shape == Shape::Han { 1 } else { 2 }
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

/// The tokens that are no marks. This is faster than leaving those out of [`tokens`].
#[inline(always)]
pub(super) fn for_each_word(text: &str, mut emit: impl FnMut(Token)) {
    let (bytes, mut rest) = (text.as_bytes(), tokens(text));
    while let Some(byte) = bytes.get(rest.at) {
        let at = rest.at;
        if byte.is_ascii() {
            let block = Block::at(bytes, at);
            let (inside, digits) = (block.among(ALPHANUMERIC), block.among(&[(b'0', b'9')]));
            let usual = block.among(&[(b'\'', b'\''), (0x80, 0xFF)]).trailing_zeros();
            let mut starts = inside & !(inside << 1);
            let mut ends = !inside & inside << 1 & !u64::MAX.unbounded_shl(usual);
            while ends != 0 {
                let [start, end] = [starts, ends].map(|it| at + it.trailing_zeros() as usize);
                let has_digit = ((digits >> (start - at)).trailing_zeros() as usize) < end - start;
                let key = match end - start {
                    length @ ..=16 => {
                        Key::EMPTY.with_letters(first_of(sixteen_at(bytes, start), length))
                    }
                    _ => Key::of(&bytes[start..end]),
                };
                emit(Token { start, end, shape: Shape::Word, key, has_digit });
                (starts, ends) = (starts & (starts - 1), ends & (ends - 1));
            }
            rest.at += starts.trailing_zeros().min(usual) as usize;
        }
        if rest.at == at {
            rest.next().filter(|token| !token.is_mark()).into_iter().for_each(&mut emit);
        }
    }
}

impl Tokens<'_> {
    /// Continues from a later character boundary.
    pub fn skip_to(&mut self, at: usize) {
        self.at = at;
    }

    /// A word that is long, or has an apostrophe or a letter beyond ASCII in it or after it.
    #[inline(never)]
    fn unusual_word(&mut self, start: usize) -> Token {
        let rest = &self.text[start..];
        let is_part = |&(at, c): &(usize, char)| match c {
            '\'' => rest.as_bytes().get(at + 1).is_some_and(u8::is_ascii_alphabetic),
            _ => !is_han(c) && c.is_alphanumeric(),
        };
        let word =
            &rest[..rest.char_indices().find(|it| !is_part(it)).map_or(rest.len(), |it| it.0)];
        let key = match word.is_ascii() {
            true => Key::of(word.as_bytes()),
            false => {
                Key::of(word.chars().flat_map(char::to_lowercase).collect::<String>().as_bytes())
            }
        };
        self.at = start + word.len();
        let has_digit = word.bytes().any(|byte| byte.is_ascii_digit());
        Token { start, end: self.at, shape: Shape::Word, key, has_digit }
    }
}

impl Iterator for Tokens<'_> {
    type Item = Token;

    #[inline(always)]
    fn next(&mut self) -> Option<Token> {
        let bytes = self.text.as_bytes();
        let mut start = self.at + usize::from(*bytes.get(self.at)? == b' ');
        while matches!(bytes.get(start)?, b' ' | b'\t' | b'\r') {
            start += 1;
        }
        let sixteen = sixteen_at(bytes, start);
        let length = sixteen_among(sixteen, ALPHANUMERIC).trailing_ones() as usize;
        let (shape, length) = if length > 0 {
            if length == 16 || matches!(bytes.get(start + length), Some(b'\'' | 0x80..)) {
                return Some(self.unusual_word(start));
            }
            (Shape::Word, length)
        } else {
            match self.text[start..].chars().next()? {
                c if c.is_ascii() => (Shape::Mark(c), 1),
                c if is_han(c) => (Shape::Han, c.len_utf8()),
                c if c.is_alphanumeric() => return Some(self.unusual_word(start)),
                c => (Shape::Mark(c), c.len_utf8()),
            }
        };
        self.at = start + length;
        let key = Key::EMPTY.with_letters(first_of(sixteen, length));
        let has_digit =
            (sixteen_among(sixteen, &[(b'0', b'9')]).trailing_zeros() as usize) < length;
        Some(Token { start, end: self.at, shape, key, has_digit })
    }
}
