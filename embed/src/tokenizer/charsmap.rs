//! SentencePiece's compiled normalisation rules: a double-array trie whose leaves are offsets into
//! a list of replacements, each ended by a zero byte.

use std::ffi::CStr;

use serde::{Deserialize, Serialize};
use unicode_segmentation::UnicodeSegmentation;

use crate::files::{Image, ImageWriter, Section};

/// `tokenizers` looks up a longer grapheme one character at a time.
const MAX_GRAPHEME_BYTES: usize = 5;

const LEAF: u32 = 1 << 31;
const HAS_LEAF: u32 = 1 << 8;
const WIDE_OFFSET: u32 = 1 << 9;

#[derive(Serialize, Deserialize)]
pub(super) struct Charsmap {
    trie: Section<u32>,
    replacements: Section<u8>,
}

impl Charsmap {
    /// `compiled` is the trie's size in bytes, the trie, and the replacements.
    pub fn prepare(compiled: &[u8], image: &mut ImageWriter) -> Option<Self> {
        let (size, rest) = compiled.split_first_chunk()?;
        let (trie, replacements) = rest.split_at_checked(u32::from_le_bytes(*size) as usize)?;
        let trie: Vec<_> = trie.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        Some(Self { trie: image.push(&trie), replacements: image.push(replacements) })
    }

    pub fn apply(&self, image: &Image, text: &str) -> String {
        let (trie, replacements) = (image.get(&self.trie), image.get(&self.replacements));
        let replacement = |text: &str| {
            let stored = replacements.get(first_match(trie, text)?..)?;
            CStr::from_bytes_until_nul(stored).ok()?.to_str().ok()
        };
        let mut normal = String::with_capacity(text.len());
        for grapheme in text.graphemes(true) {
            match Some(grapheme).filter(|it| it.len() <= MAX_GRAPHEME_BYTES).and_then(replacement) {
                Some(replaced) => normal.push_str(replaced),
                None => {
                    let characters = grapheme.split_inclusive(|_| true);
                    normal.extend(characters.map(|it| replacement(it).unwrap_or(it)));
                }
            }
        }
        normal
    }
}

/// The leaf of the shortest rule that `text` starts with.
fn first_match(trie: &[u32], text: &str) -> Option<usize> {
    let offset = |unit: u32| ((unit >> 10) << if unit & WIDE_OFFSET == 0 { 0 } else { 8 }) as usize;
    let mut at = offset(*trie.first()?);
    for byte in text.bytes().take_while(|&byte| byte != 0) {
        at ^= usize::from(byte);
        let unit = *trie.get(at).filter(|&unit| unit & (LEAF | 0xff) == u32::from(byte))?;
        at ^= offset(unit);
        if unit & HAS_LEAF != 0 {
            return Some((trie.get(at)? & !LEAF) as usize);
        }
    }
    None
}
