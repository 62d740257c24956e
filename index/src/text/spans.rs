//! Finds the stretches of a text that yield terms, without copying or normalising it.

use super::blocks::{ALPHANUMERIC, Block, ByteSet, is_among};

const JOINERS: ByteSet =
    &[(b'\'', b'\''), (b'-', b'/'), (b':', b':'), (b'@', b'@'), (b'\\', b'\\'), (b'_', b'_')];
/// Three cover `://`; more are a rule or an ellipsis.
const MOST_JOINERS: u32 = 3;

/// A span is a word, words joined as in an identifier or a path, a CJK character or a pair of them.
#[inline]
pub(super) fn for_each_span<'a>(text: &'a str, mut emit: impl FnMut(&'a str)) {
    let mut at = 0;
    // Where the CJK character just before `at` starts.
    let mut previous_cjk = None;
    while at < text.len() {
        let (class, width) = classify(text, at);
        match class {
            Class::Cjk => {
                emit(&text[at..at + width]);
                if let Some(previous) = previous_cjk.replace(at) {
                    emit(&text[previous..at + width]);
                }
                at += width;
            }
            Class::Word => {
                let mut end = ascii_spans(text, at, &mut emit);
                if end == at {
                    end = span_end(text, at + width);
                    emit(&text[at..end]);
                }
                (at, previous_cjk) = (end, None);
            }
            Class::Invisible => at += width,
            Class::Joiner | Class::Break => (at, previous_cjk) = (at + width, None),
        }
    }
}

/// Emits the spans from `at` on that ASCII bytes alone settle, and returns how far that came.
#[inline(always)]
fn ascii_spans<'a>(text: &'a str, mut at: usize, emit: &mut impl FnMut(&'a str)) -> usize {
    while at < text.len() {
        let block = Block::at(text.as_bytes(), at);
        let (words, joiners) = (block.among(ALPHANUMERIC), block.among(JOINERS));
        let (mut inside, mut starts) = (words, words << 1);
        for count in 1..=MOST_JOINERS {
            starts &= joiners >> (count - 1);
            inside |= (starts & words >> count) * ((1 << count) - 1);
        }
        // The byte after a span's joiners decides whether it goes on.
        let known = block.among(&[(0x80, 0xFF)]).trailing_zeros();
        let settled = u64::MAX.unbounded_shr(u64::BITS + MOST_JOINERS - known);
        let (mut starts, mut ends) = (inside & !(inside << 1), !inside & inside << 1 & settled);
        while ends != 0 {
            emit(&text[at + starts.trailing_zeros() as usize..at + ends.trailing_zeros() as usize]);
            (starts, ends) = (starts & (starts - 1), ends & (ends - 1));
        }
        match starts.trailing_zeros().min(known) {
            0 => break,
            passed => at += passed as usize,
        }
    }
    at
}

fn span_end(text: &str, mut at: usize) -> usize {
    let (mut end, mut joiners) = (at, 0);
    while at < text.len() {
        let (class, width) = classify(text, at);
        at += width;
        match class {
            Class::Word => (end, joiners) = (at, 0),
            Class::Invisible => {}
            Class::Joiner if joiners < MOST_JOINERS => joiners += 1,
            _ => break,
        }
    }
    end
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Word,
    Joiner,
    Cjk,
    Invisible,
    Break,
}

#[inline]
fn classify(text: &str, at: usize) -> (Class, usize) {
    match text.as_bytes()[at] {
        0x80.. => {}
        byte if is_among(byte, ALPHANUMERIC) => return (Class::Word, 1),
        byte if is_among(byte, JOINERS) => return (Class::Joiner, 1),
        _ => return (Class::Break, 1),
    }
    let character = text[at..].chars().next().unwrap_or_default();
    let class = match character {
        _ if is_unspaced(character) => Class::Cjk,
        '’' | '．' | '＿' | '－' | '／' | '＠' | '‐' | '‑' => Class::Joiner,
        _ if is_invisible(character) => Class::Invisible,
        _ if is_word(character) => Class::Word,
        _ => Class::Break,
    };
    (class, character.len_utf8())
}

/// Scripts written without spaces between words, and emoji.
#[inline]
pub(super) fn is_unspaced(character: char) -> bool {
    matches!(character,
        '\u{4E00}'..='\u{9FFF}' | '\u{3400}'..='\u{4DBF}' | '\u{20000}'..='\u{323AF}'
        | '\u{2E80}'..='\u{2FDF}' | '\u{F900}'..='\u{FAFF}' | '\u{3005}'..='\u{3007}'
        | '\u{3041}'..='\u{30FA}' | '\u{30FC}'..='\u{30FF}' | '\u{FF66}'..='\u{FF9F}'
        | '\u{AC00}'..='\u{D7AF}' | '\u{0E01}'..='\u{0EFF}' | '\u{1780}'..='\u{17D3}'
        | '\u{1F300}'..='\u{1FAFF}')
}

/// Whether a text is mainly in a script without spaces, in which a character is worth three letters.
pub fn is_mostly_unspaced(text: &str) -> bool {
    let weight = |c: char| if is_unspaced(c) { 3 } else { -i64::from(c.is_alphabetic()) };
    text.chars().map(weight).sum::<i64>() > 0
}

pub(super) fn is_invisible(character: char) -> bool {
    matches!(character,
        '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{2069}'
        | '\u{FE00}'..='\u{FE0F}' | '\u{FEFF}')
}

pub(super) fn is_word(character: char) -> bool {
    character.is_alphanumeric() || unicode_normalization::char::is_combining_mark(character)
}
