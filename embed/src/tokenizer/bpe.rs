//! RoBERTa's tokenizer: the bytes of each word are merged pair by pair, commonest first.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};
use unicode_categories::UnicodeCategories;

use crate::files::{Image, ImageWriter, Section};

/// Merging is quadratic, so a longer word is taken in parts.
const MAX_WORD_BYTES: usize = 512;
const CONTRACTIONS: [&str; 7] = ["'s", "'t", "'re", "'ve", "'m", "'ll", "'d"];

#[derive(Serialize, Deserialize)]
pub(super) struct Bpe {
    /// The id of each single byte.
    bytes: Section<u32>,
    /// Sorted by pair.
    merges: Section<Merge>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Merge {
    pair: [u32; 2],
    rank: u32,
    merged: u32,
}

#[derive(PartialEq)]
enum Class {
    Letter,
    Number,
    Space,
    Other,
}

impl Bpe {
    /// `None` if a byte or a part of a merge has no id.
    pub fn prepare<'a>(
        ids: &HashMap<String, u32>,
        pairs: impl Iterator<Item = Option<(&'a str, &'a str)>>,
        image: &mut ImageWriter,
    ) -> Option<Self> {
        let id = |piece: &str| ids.get(piece).copied();
        // In the vocabulary, bytes that do not print are spelt with the letters from U+0100 on.
        let mut substitutes = '\u{100}'..;
        let bytes = (0..=u8::MAX).map(|byte| match byte {
            b'!'..=b'~' | 0xa1..=0xac | 0xae.. => id(&char::from(byte).to_string()),
            _ => id(&substitutes.next()?.to_string()),
        });
        let bytes: Vec<_> = bytes.collect::<Option<_>>()?;
        let merges = pairs.zip(0..).map(|(pair, rank)| {
            let (left, right) = pair?;
            Some(Merge {
                pair: [id(left)?, id(right)?],
                rank,
                merged: id(&[left, right].concat())?,
            })
        });
        let mut merges: Vec<_> = merges.collect::<Option<_>>()?;
        merges.sort_unstable_by_key(|merge| merge.pair);
        Some(Self { bytes: image.push(&bytes), merges: image.push(&merges) })
    }

    pub fn split(&self, image: &Image, mut text: &str, limit: usize, ids: &mut Vec<u32>) {
        let (byte_ids, merges) = (image.get(&self.bytes), image.get(&self.merges));
        while !text.is_empty() && ids.len() < limit {
            let word;
            (word, text) = text.split_at(word_length(crate::clip(text, MAX_WORD_BYTES)));
            ids.extend(merge(word.bytes().map(|b| byte_ids[usize::from(b)]).collect(), merges));
        }
    }
}

fn merge(mut ids: Vec<u32>, merges: &[Merge]) -> Vec<u32> {
    // The merge of the pair that starts at `at`.
    let find = |ids: &[u32], at: usize| {
        let pair = ids[at..].first_chunk()?;
        Some(merges[merges.binary_search_by_key(pair, |merge| merge.pair).ok()?])
    };
    let mut options: Vec<_> = (0..ids.len()).map(|at| find(&ids, at)).collect();
    loop {
        let open = options.iter().enumerate().filter_map(|(at, merge)| Some((at, (*merge)?)));
        let Some((at, best)) = open.min_by_key(|(_, merge)| merge.rank) else { return ids };
        ids[at] = best.merged;
        ids.remove(at + 1);
        options.remove(at + 1);
        for at in [at.saturating_sub(1), at] {
            options[at] = find(&ids, at);
        }
    }
}

/// A word is a contraction, or a run of one class of characters with the space before it.
fn word_length(text: &str) -> usize {
    if let Some(contraction) = CONTRACTIONS.iter().find(|&it| text.starts_with(it)) {
        return contraction.len();
    }
    let body = text.strip_prefix(' ').unwrap_or(text);
    let class = body.chars().next().map_or(Class::Space, Class::of);
    let after = body.trim_start_matches(|c| Class::of(c) == class);
    let run = &text[..text.len() - after.len()];
    // The last of several spaces is left for the word that follows.
    match run.char_indices().next_back() {
        Some((last @ 1.., _)) if class == Class::Space && !after.is_empty() => last,
        _ => run.len(),
    }
}

impl Class {
    fn of(c: char) -> Self {
        match c {
            _ if c.is_whitespace() => Self::Space,
            _ if c.is_numeric() => Self::Number,
            _ if c.is_ascii_alphabetic() || (!c.is_ascii() && c.is_letter()) => Self::Letter,
            _ => Self::Other,
        }
    }
}
