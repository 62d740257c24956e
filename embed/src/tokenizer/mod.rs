//! Text to token ids, as Hugging Face's `tokenizers` does it, from data that is used in place.

mod bpe;
mod charsmap;
mod definition;
mod unigram;
mod vocabulary;
mod wordpiece;

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use crate::files::Image;
use crate::{Error, clip};
use vocabulary::{StoredVocabulary, Vocabulary};

/// Text beyond this many bytes for each token allowed is never read, which bounds the work.
const MAX_BYTES_PER_TOKEN: usize = 64;

#[derive(Serialize, Deserialize)]
pub(crate) struct Tokenizer {
    vocabulary: StoredVocabulary,
    algorithm: Algorithm,
    literals: Vec<Literal>,
    frame: Frame,
    max_tokens: usize,
}

#[derive(Serialize, Deserialize)]
enum Algorithm {
    WordPiece(wordpiece::WordPiece),
    Unigram(unigram::Unigram),
    Bpe(bpe::Bpe),
}

/// A token, such as `[SEP]`, that is matched in the raw text before anything else.
#[derive(Serialize, Deserialize)]
struct Literal {
    id: u32,
    content: String,
    /// Whether it swallows the white space before it, and after it.
    lstrip: bool,
    rstrip: bool,
}

/// The special tokens around a text or a pair.
#[derive(Serialize, Deserialize)]
struct Frame {
    open: u32,
    close: u32,
    /// RoBERTa repeats `close` before the second text.
    reopens: bool,
}

/// One input to a transformer. It is never empty.
pub(crate) struct Tokens {
    pub ids: Vec<u32>,
    /// How many of `ids` belong to the first text of a pair.
    pub first_text: usize,
}

impl Tokenizer {
    pub fn max_bytes(&self) -> usize {
        self.max_tokens * MAX_BYTES_PER_TOKEN
    }

    pub fn encode(&self, image: &Image, text: &str) -> Result<Tokens, Error> {
        let body = self.split(image, text, self.max_tokens - 2)?;
        let ids = [&[self.frame.open], &body[..], &[self.frame.close]].concat();
        Ok(Tokens { first_text: ids.len(), ids })
    }

    /// Shortens the longer text first.
    pub fn encode_pair(&self, image: &Image, first: &str, second: &str) -> Result<Tokens, Error> {
        let Frame { open, close, reopens } = self.frame;
        let between = vec![close; 1 + usize::from(reopens)];
        let room = self.max_tokens - 2 - between.len();
        let (mut first, mut second) =
            (self.split(image, first, room)?, self.split(image, second, room)?);
        first.truncate((room / 2).max(room - second.len()));
        second.truncate(room - first.len());
        let ids = [&[open], &first[..], &between, &second, &[close]].concat();
        Ok(Tokens { ids, first_text: first.len() + 2 })
    }

    /// The first `limit` tokens of `text`.
    fn split(&self, image: &Image, text: &str, limit: usize) -> Result<Vec<u32>, Error> {
        let vocabulary = self.vocabulary.open(image)?;
        let mut ids = Vec::new();
        let mut rest = clip(text, self.max_bytes());
        while !rest.is_empty() && ids.len() < limit {
            let (plain, literal, after) = self.next_literal(rest);
            self.algorithm.split(image, &vocabulary, plain, limit, &mut ids);
            ids.extend(literal);
            rest = after;
        }
        ids.truncate(limit);
        Ok(ids)
    }

    /// The text before the first literal, that literal's id, and the text after it.
    fn next_literal<'t>(&self, text: &'t str) -> (&'t str, Option<u32>, &'t str) {
        let found = self.literals.iter().filter_map(|it| Some((text.find(&it.content)?, it)));
        let Some((at, literal)) = found.min_by_key(|(at, it)| (*at, Reverse(it.content.len())))
        else {
            return (text, None, "");
        };
        let (before, after) = (&text[..at], &text[at + literal.content.len()..]);
        let before = if literal.lstrip { before.trim_end() } else { before };
        (before, Some(literal.id), if literal.rstrip { after.trim_start() } else { after })
    }
}

impl Algorithm {
    /// Appends tokens to `ids`, stopping at the first word that begins beyond `limit`.
    fn split(
        &self,
        image: &Image,
        vocabulary: &Vocabulary,
        text: &str,
        limit: usize,
        ids: &mut Vec<u32>,
    ) {
        match self {
            Self::WordPiece(it) => it.split(vocabulary, text, limit, ids),
            Self::Unigram(it) => it.split(image, vocabulary, text, limit, ids),
            Self::Bpe(it) => it.split(image, text, limit, ids),
        }
    }
}
