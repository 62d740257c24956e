//! BERT's tokenizer: words are cut greedily into their longest known pieces.

use serde::{Deserialize, Serialize};
use unicode_categories::UnicodeCategories;
use unicode_normalization::UnicodeNormalization;

use super::Vocabulary;

#[derive(Serialize, Deserialize)]
pub(super) struct WordPiece {
    pub normalizer: Normalizer,
    pub unknown: u32,
    /// Marks a piece that continues a word.
    pub marker: String,
    pub max_word_chars: usize,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Normalizer {
    clean_text: bool,
    handle_chinese_chars: bool,
    /// Follows `lowercase` if absent.
    strip_accents: Option<bool>,
    lowercase: bool,
}

impl WordPiece {
    pub fn split(&self, vocabulary: &Vocabulary, text: &str, limit: usize, ids: &mut Vec<u32>) {
        let text = self.normalizer.apply(text);
        let mut rest = text.trim_start();
        while let Some(first) = rest.chars().next().filter(|_| ids.len() < limit) {
            let end = rest.find(|c: char| c.is_whitespace() || is_punctuation(c));
            let (word, after) = rest.split_at(end.unwrap_or(rest.len()).max(first.len_utf8()));
            let start = ids.len();
            if self.split_word(vocabulary, word, ids).is_none() {
                ids.truncate(start);
                ids.push(self.unknown);
            }
            rest = after.trim_start();
        }
    }

    /// `None` if any part of the word is unknown.
    fn split_word(&self, vocabulary: &Vocabulary, word: &str, ids: &mut Vec<u32>) -> Option<()> {
        if word.chars().count() > self.max_word_chars {
            return None;
        }
        let (mut marker, mut rest) = ("", word);
        while !rest.is_empty() {
            let (length, id) = vocabulary.matches(marker, rest).last()?;
            ids.push(id);
            (marker, rest) = (&self.marker, &rest[length..]);
        }
        Some(())
    }
}

impl Normalizer {
    fn apply(&self, text: &str) -> String {
        let mut clean = String::with_capacity(text.len());
        for c in text.chars().filter(|&c| !(self.clean_text && is_noise(c))) {
            if self.handle_chinese_chars && is_ideograph(c) {
                clean.extend([' ', c, ' ']);
            } else {
                clean.push(c);
            }
        }
        if self.strip_accents.unwrap_or(self.lowercase) && !clean.is_ascii() {
            clean = clean.nfd().filter(|c| c.is_ascii() || !c.is_mark_nonspacing()).collect();
        }
        // Letter by letter: `str::to_lowercase` would give a final sigma its own form.
        if self.lowercase { clean.chars().flat_map(char::to_lowercase).collect() } else { clean }
    }
}

fn is_punctuation(c: char) -> bool {
    if c.is_ascii() { c.is_ascii_punctuation() } else { c.is_punctuation() }
}

fn is_noise(c: char) -> bool {
    !matches!(c, ' '..='~' | '\t' | '\n' | '\r') && (c == '\u{fffd}' || c.is_other())
}

/// The ranges that BERT's tokenizer treats as Chinese.
fn is_ideograph(c: char) -> bool {
    matches!(
        u32::from(c),
        0x3400..=0x4dbf
            | 0x4e00..=0x9fff
            | 0xf900..=0xfaff
            | 0x20000..=0x2a6df
            | 0x2a700..=0x2b81f
            | 0x2b920..=0x2ceaf
            | 0x2f800..=0x2fa1f
    )
}
