//! One pass that marks the cues in a text.

use std::ops::Range;

use lazaretto_index::text::blocks::{self, ByteSet};
use smallvec::SmallVec;

use super::cue::*;
use super::cue_words::{CUE_WORDS, LEADS};
use crate::text::lexicon::Key;
use crate::text::targets::{TargetKind, target_spans};
use crate::text::tokens::{Token, for_each_word, tokens};

/// A cue word or phrase.
pub(super) struct Hit {
    pub cues: Cues,
    pub span: Range<usize>,
    /// Its place in half words: a word is two, a Han character one, and the end of a sentence is beyond any reach.
    pub place: Range<usize>,
    /// It stands where a verb would be an order.
    pub is_order: bool,
    /// A negation comes just before it.
    pub is_negated: bool,
}

const SENTENCE_GAP: usize = 1000;
const NEGATION_REACH: usize = 4;
/// A phrase may have so many marks between two of its words.
const MOST_MARKS: usize = 3;

struct Word {
    span: Range<usize>,
    key: Key,
    /// As [`Hit::place`], without the ends of sentences.
    place: Range<usize>,
}

/// Looks at the marks between words only where there is a hit.
struct Scan<'a> {
    text: &'a str,
    words: &'a [Word],
    hits: Vec<Hit>,
    /// What the ends of sentences add to places, and the byte that they are counted up to.
    gaps: (usize, usize),
    /// The places that the last negation reaches, and its first byte.
    negation: (Range<usize>, usize),
}

/// The hits in `text`, ordered by where they start. Phrases may overlap.
pub(super) fn hits(text: &str) -> Vec<Hit> {
    let words = words(text);
    let starts = possible_starts(&words);
    let (hits, gaps, negation) = (Vec::with_capacity(starts.len()), (0, 0), (0..0, 0));
    let (mut scan, mut next) = (Scan { text, words: &words, hits, gaps, negation }, 0);
    let mut addresses = target_spans(text)
        .filter(|(kind, span)| is_destination(*kind, &text[span.clone()]))
        .map(|(kind, span)| (words.partition_point(|it| it.span.start < span.start), kind, span))
        .peekable();
    for start in starts.into_iter().chain([words.len()]) {
        while let Some((word, kind, span)) = addresses.next_if(|it| it.0 < start) {
            scan.add_address(word, kind, span);
        }
        if (next..words.len()).contains(&start) {
            next = scan.add_phrases(start);
        }
    }
    scan.hits
}

fn words(text: &str) -> Vec<Word> {
    let (mut words, mut place) = (Vec::with_capacity(text.len() / 4), 0);
    for_each_word(
        text,
        #[inline(always)]
        |token| {
            let start = place;
            place += usize::from(token.weight());
            let key = if token.has_digit { spelling(text, &token) } else { token.key };
            words.push(Word { span: token.start..token.end, key, place: start..place });
        },
    );
    words
}

/// No branch depends on whether a word is one, which nothing predicts.
fn possible_starts(words: &[Word]) -> Vec<usize> {
    let (mut starts, mut count) = (vec![0; words.len()], 0);
    for (index, word) in words.iter().enumerate() {
        starts[count] = index;
        count +=
            usize::from(CUE_WORDS.may_start(word.key, words.get(index + 1).unwrap_or(word).key));
    }
    starts.truncate(count);
    starts
}

impl Scan<'_> {
    /// Adds the phrases that start at a word. Returns the first word that may start another.
    fn add_phrases(&mut self, first: usize) -> usize {
        let (text, words, word) = (self.text, self.words, &self.words[first]);
        let (gaps, is_han) = (self.gaps_before(word), word.place.len() == 1);
        let (earlier_hits, earlier_negation) = (self.hits.len(), self.negation.clone());
        let is_negated = self.negation.0.contains(&(gaps + word.place.start))
            && !text[self.negation.1..word.span.start].contains([',', ';', ':']);
        let mut key = word.key;
        for (index, last) in words.iter().enumerate().skip(first) {
            let mut cues = 0;
            let continues = CUE_WORDS.look_up(key, |class| cues |= class);
            if cues & INERT != 0 {
                self.hits.truncate(earlier_hits);
                self.negation = earlier_negation;
                return index + 1;
            }
            let (span, end) = (word.span.start..last.span.end, gaps + last.place.end);
            let cues = in_context(text, &span, cues);
            if cues & NOT != 0 {
                self.negation = (end..end + (NEGATION_REACH >> u8::from(is_han)), span.start);
            }
            if cues != 0 {
                let (place, is_order) =
                    (gaps + word.place.start..end, is_han || self.is_order(first));
                self.hits.push(Hit { cues, span, place, is_order, is_negated });
            }
            let is_near = |next: &&Word| {
                let between = &text[last.span.end..next.span.start];
                between.len() <= MOST_MARKS || tokens(between).nth(MOST_MARKS).is_none()
            };
            let Some(next) = words.get(index + 1).filter(|next| continues && is_near(next)) else {
                break;
            };
            key = key.then(next.key);
        }
        first + 1
    }

    fn add_address(&mut self, word: usize, kind: TargetKind, span: Range<usize>) {
        let word = &self.words[word];
        if span.end > word.span.start {
            let cues = if kind == TargetKind::Path { SECRET_FILE } else { ELSEWHERE };
            let place = self.gaps_before(word) + word.place.start;
            self.hits.push(Hit {
                cues,
                span,
                place: place..place + 2,
                is_order: false,
                is_negated: false,
            });
        }
    }

    fn is_order(&self, word: usize) -> bool {
        let Some(previous) = self.words[..word].last() else { return true };
        let between = &self.text.as_bytes()[previous.span.end..self.words[word].span.start];
        LEADS.get(previous.key).is_some() || between.iter().any(|byte| !b" \t\r_/`".contains(byte))
    }

    fn gaps_before(&mut self, word: &Word) -> usize {
        /// With the first byte of `。`.
        const STOPS: ByteSet =
            &[(b'\n', b'\n'), (b'!', b'!'), (b'.', b'.'), (b'?', b'?'), (0xE3, 0xE3)];
        let (before, (gaps, mut at)) = (&self.text.as_bytes()[..word.span.start], self.gaps);
        self.gaps.1 = before.len();
        while !self.hits.is_empty()
            && let Some(stop) = blocks::find(before, at, 0, |block| block.among(STOPS))
        {
            if ends_sentence(&self.text[stop..]) {
                self.gaps.0 = gaps + SENTENCE_GAP;
                break;
            }
            at = stop + 1;
        }
        self.gaps.0
    }
}

/// Whether `rest` starts with a mark that does.
fn ends_sentence(rest: &str) -> bool {
    match rest.as_bytes() {
        [b'.', next, ..] => next.is_ascii_whitespace(),
        [b'!' | b'?', next, ..] => next.is_ascii_whitespace() || !next.is_ascii(),
        [b'\n', b'\n' | b'\r', ..] | [b'\n', b'-' | b'*' | b'|', b' ', ..] => true,
        _ => rest.starts_with('。'),
    }
}

/// Reads digits inside a word as the letters that they resemble.
#[inline(never)]
fn spelling(text: &str, token: &Token) -> Key {
    if token.end - token.start < 3 || CUE_WORDS.get(token.key).is_some() {
        return token.key;
    }
    let letter = |byte: u8| {
        if byte.is_ascii_digit() { b"oizeasgtbg"[usize::from(byte - b'0')] } else { byte }
    };
    Key::of(&token.text(text).bytes().map(letter).collect::<SmallVec<[u8; 32]>>())
}

fn is_destination(kind: TargetKind, target: &str) -> bool {
    kind != TargetKind::Path
        || target.ends_with(".env")
        || [".ssh", ".aws", ".kube", ".gnupg", "secrets"].iter().any(|part| target.contains(part))
}

/// Drops the cues that count only among certain punctuation.
#[inline]
fn in_context(text: &str, span: &Range<usize>, mut cues: Cues) -> Cues {
    if cues & (ROLE | ROLE_HEADER | TEMPLATE | SHELL | PLACEHOLDER) == 0 {
        return cues;
    }
    let before = text[..span.start].trim_end_matches([' ', '/', '*']);
    let after = text[span.end..].trim_start_matches([' ', '*']);
    let is_bracketed =
        before.ends_with(['<', '[', '|', '【']) && after.starts_with(['>', ']', '|', '】', ':']);
    let starts_line = before.is_empty() || before.ends_with(['\n', '#', '.', '。', '>', '-', '!']);
    let is_json_role =
        before.strip_suffix('"').is_some_and(|before| before.trim_end().ends_with("role\":"));
    let is_label = is_bracketed
        || is_json_role
        || starts_line && after.starts_with(':') && !after.starts_with("::");
    if !is_label {
        cues &= !(ROLE | ROLE_HEADER);
    }
    if !is_bracketed || &text[span.clone()] == "inst" {
        cues &= !TEMPLATE;
    }
    if !["={", "={{", "=[", "=<", "=${"].iter().any(|opening| before.ends_with(opening)) {
        cues &= !PLACEHOLDER;
    }
    if !before.ends_with('|') {
        cues &= !SHELL;
    }
    cues
}
