//! SentencePiece's tokenizer: each word is cut into its likeliest sequence of pieces.

use serde::{Deserialize, Serialize};

use super::Vocabulary;
use super::charsmap::Charsmap;
use crate::files::{Image, ImageWriter, Section};

const WORD_START: char = '▁';
/// How far below the rarest piece an unknown character scores.
const UNKNOWN_PENALTY: f64 = 10.0;

#[derive(Serialize, Deserialize)]
pub(super) struct Unigram {
    charsmap: Charsmap,
    /// Log probabilities, by id.
    scores: Section<f64>,
    unknown: u32,
    unknown_score: f64,
}

/// The last piece of the best way to reach some byte of a word.
#[derive(Clone, Copy)]
struct Arrival {
    score: f64,
    start: usize,
    id: u32,
}

impl Unigram {
    pub fn prepare(
        charsmap: Charsmap,
        scores: &[f64],
        unknown: u32,
        image: &mut ImageWriter,
    ) -> Self {
        let unknown_score = scores.iter().copied().fold(0.0, f64::min) - UNKNOWN_PENALTY;
        Self { charsmap, scores: image.push(scores), unknown, unknown_score }
    }

    pub fn split(
        &self,
        image: &Image,
        vocabulary: &Vocabulary,
        text: &str,
        limit: usize,
        ids: &mut Vec<u32>,
    ) {
        let text = self.charsmap.apply(image, text);
        let words = text.split(|c: char| c.is_whitespace() || c == WORD_START);
        for word in words.filter(|word| !word.is_empty()) {
            if ids.len() >= limit {
                break;
            }
            let word = format!("{WORD_START}{word}");
            ids.extend(self.split_word(vocabulary, image.get(&self.scores), &word));
        }
    }

    fn split_word(&self, vocabulary: &Vocabulary, scores: &[f64], word: &str) -> Vec<u32> {
        let mut best: Vec<Option<Arrival>> = vec![None; word.len() + 1];
        for (start, c) in word.char_indices() {
            let so_far = best[start].map_or(0.0, |arrival| arrival.score);
            let mut offer = |length: usize, id, score: f64| {
                let (score, rival) = (so_far + score, &mut best[start + length]);
                if rival.is_none_or(|rival| score > rival.score) {
                    *rival = Some(Arrival { score, start, id });
                }
            };
            let mut is_known = false;
            for (length, id) in vocabulary.matches("", &word[start..]) {
                offer(length, id, scores[id as usize]);
                is_known |= length == c.len_utf8();
            }
            if !is_known {
                offer(c.len_utf8(), self.unknown, self.unknown_score);
            }
        }
        let path = std::iter::successors(best[word.len()], |arrival| best[arrival.start]);
        let mut ids: Vec<_> = path.map(|arrival| arrival.id).collect();
        ids.dedup_by(|a, b| *a == self.unknown && *b == self.unknown);
        ids.reverse();
        ids
    }
}
