//! Finds the stretches of a text that yield terms, without copying or normalising it.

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
                let end = span_end(text, at + width);
                emit(&text[at..end]);
                (at, previous_cjk) = (end, None);
            }
            Class::Invisible => at += width,
            Class::Joiner | Class::Break => (at, previous_cjk) = (at + width, None),
        }
    }
}

#[inline]
fn span_end(text: &str, mut at: usize) -> usize {
    let bytes = text.as_bytes();
    let mut end = at;
    let mut joiners = 0;
    loop {
        while at < bytes.len() && ASCII[usize::from(bytes[at])] == Class::Word {
            at += 1;
            (end, joiners) = (at, 0);
        }
        if at == bytes.len() {
            return end;
        }
        let (class, width) = classify(text, at);
        at += width;
        match class {
            Class::Word => (end, joiners) = (at, 0),
            Class::Invisible => {}
            // Three cover `://`; more are a rule or an ellipsis.
            Class::Joiner if joiners < 3 => joiners += 1,
            _ => return end,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Word,
    Joiner,
    Cjk,
    Invisible,
    Break,
}

const ASCII: [Class; 256] = {
    let mut classes = [Class::Break; 256];
    let mut byte = 0u8;
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'_' | b'-' | b'.' | b'/' | b'\\' | b':' | b'@' | b'\'' => Class::Joiner,
            _ if byte.is_ascii_alphanumeric() => Class::Word,
            _ => Class::Break,
        };
        byte += 1;
    }
    classes
};

#[inline]
fn classify(text: &str, at: usize) -> (Class, usize) {
    let byte = text.as_bytes()[at];
    if byte.is_ascii() {
        return (ASCII[usize::from(byte)], 1);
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
