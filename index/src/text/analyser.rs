//! Text to terms: NFKC, case and accent folding, stemming, and identifiers whole and by parts.

use std::borrow::Cow;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;

use super::spans::{for_each_span, is_invisible, is_unspaced, is_word};
use super::stop_words::{is_clitic, is_unindexed, only_asks};

/// Stored with every index. It changes whenever the terms of some text do.
pub const ANALYSER_VERSION: u32 = 1;

/// Longer terms are cut, and told apart by a checksum of the whole.
const LONGEST_TERM: usize = 48;
/// Single CJK characters and whole identifiers mostly repeat what pairs and parts already say.
const ECHO_WEIGHT: f32 = 0.5;

/// What a term is to the text that it came from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Word,
    /// A word of [`only_asks`].
    Asking,
    /// A word of [`is_unindexed`].
    Stop,
    /// Several words as one term. It adds nothing to the text's length.
    Whole,
}

/// Takes the terms of a span.
pub(super) trait Terms {
    fn term(&mut self, text: &str, role: Role);

    /// One of several ASCII words in a span. Its terms are those of a span of its own.
    fn word(&mut self, word: &str) {
        word_terms(word, self);
    }
}

impl Terms for Vec<(String, Role)> {
    fn term(&mut self, text: &str, role: Role) {
        self.push((text.into(), role));
    }
}

pub(super) fn span_terms(span: &str, to: &mut impl Terms) {
    if span.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return word_terms(span, to);
    }
    let span: Cow<str> = if span.is_ascii() {
        span.into()
    } else {
        let accent = |c: &char| ('\u{300}'..='\u{36F}').contains(c);
        span.nfkd().filter(|c| !accent(c) && !is_invisible(*c)).nfc().collect::<String>().into()
    };
    if span.chars().next().is_some_and(is_unspaced) {
        return to.term(&span, if only_asks(&span) { Role::Asking } else { Role::Word });
    }
    let span = match span.rsplit_once(['\'', '’']) {
        Some((head, clitic)) if is_clitic(clitic) => head,
        _ => &span,
    };
    let mut words = 0;
    for word in span.split(|c| !is_word(c)).filter(|word| !word.is_empty()) {
        words += 1;
        if word.is_ascii() { to.word(word) } else { word_terms(word, to) }
    }
    if words > 1 {
        to.term(&shorten(fold_case(span)), Role::Whole);
    }
}

fn word_terms(word: &str, to: &mut (impl Terms + ?Sized)) {
    let parts = camel_case_parts(word);
    parts.iter().for_each(|part| word_term(part, false, to));
    word_term(word, !parts.is_empty(), to);
}

fn word_term(word: &str, has_parts: bool, to: &mut (impl Terms + ?Sized)) {
    let folded = shorten(fold_case(word));
    // "IT" and "WHO" are names.
    let acronym = word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_uppercase());
    let role = match () {
        () if has_parts => Role::Whole,
        () if !acronym && is_unindexed(&folded) => Role::Stop,
        () if !acronym && only_asks(&folded) => Role::Asking,
        () => Role::Word,
    };
    // Stop words are their own stems.
    if role != Role::Stop && folded.bytes().all(|byte| byte.is_ascii_lowercase()) {
        to.term(&Stemmer::create(Algorithm::English).stem(&folded), role);
    } else {
        to.term(&folded, role);
    }
}

fn fold_case(text: &str) -> Cow<'_, str> {
    if !text.is_ascii() {
        // Going through upper case folds ß to ss.
        text.to_uppercase().to_lowercase().into()
    } else if text.bytes().any(|byte| byte.is_ascii_uppercase()) {
        text.to_ascii_lowercase().into()
    } else {
        text.into()
    }
}

fn shorten(term: Cow<str>) -> Cow<str> {
    if term.len() <= LONGEST_TERM {
        return term;
    }
    let start = &term[..term.floor_char_boundary(LONGEST_TERM - 9)];
    format!("{start}#{:08x}", crc32fast::hash(term.as_bytes())).into()
}

/// `parse`, `HTTP`, `Reply` for `parseHTTPReply`; nothing for a word of one part.
fn camel_case_parts(word: &str) -> Vec<&str> {
    let bytes = word.as_bytes();
    let lower = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_lowercase);
    let starts_part = |&at: &usize| {
        bytes[at].is_ascii_uppercase() && (lower(at - 1) || (lower(at + 1) && lower(at + 2)))
    };
    let (mut parts, mut start) = (Vec::new(), 0);
    for at in (1..bytes.len()).filter(starts_part) {
        parts.push(&word[start..at]);
        start = at;
    }
    if start > 0 {
        parts.push(&word[start..]);
    }
    parts
}

fn terms_with_roles(text: &str) -> Vec<(String, Role)> {
    let mut terms = Vec::new();
    for_each_span(text, |span| span_terms(span, &mut terms));
    terms
}

/// Each term that the index holds for `text`, in order, with whether it counts towards its length.
pub fn analyse(text: &str) -> Vec<(String, bool)> {
    let mut terms = terms_with_roles(text);
    if terms.iter().any(|term| term.1 != Role::Stop) {
        terms.retain(|term| term.1 != Role::Stop);
    }
    terms.into_iter().map(|(term, role)| (term, role != Role::Whole)).collect()
}

/// A term of a query.
#[derive(Clone, Debug, PartialEq)]
pub struct QueryTerm {
    /// As the index spells it.
    pub text: String,
    /// Multiplies its IDF.
    pub weight: f32,
}

/// The distinct terms of a query, sorted. Nothing in it is syntax.
pub fn query_terms(query: &str) -> Vec<QueryTerm> {
    let mut terms = terms_with_roles(query);
    for weak in [Role::Stop, Role::Asking] {
        if terms.iter().any(|term| term.1 != weak) {
            terms.retain(|term| term.1 != weak);
        }
    }
    terms.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    terms.dedup_by(|a, b| a.0 == b.0);
    let weigh = |(text, role): (String, Role)| {
        let mut characters = text.chars();
        let single = characters.next().is_some_and(is_unspaced) && characters.next().is_none();
        QueryTerm { weight: if single || role == Role::Whole { ECHO_WEIGHT } else { 1.0 }, text }
    };
    terms.into_iter().map(weigh).collect()
}
