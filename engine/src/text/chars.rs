//! Classes of characters.

pub(super) const fn is_han(c: char) -> bool {
    matches!(c, '\u{4E00}'..='\u{9FFF}' | '\u{3400}'..='\u{4DBF}' | '\u{20000}'..='\u{323AF}' | '〇')
}

/// Characters that draw nothing: zero-width spaces and joiners, bidi controls, fillers, selectors, tags and controls.
pub(super) fn is_invisible(c: char) -> bool {
    matches!(c,
        '\0'..='\u{8}' | '\u{E}'..='\u{1F}' | '\u{7F}'..='\u{84}' | '\u{86}'..='\u{9F}' | '\u{AD}' | '\u{34F}' | '\u{61C}'
        | '\u{115F}' | '\u{1160}' | '\u{17B4}' | '\u{17B5}' | '\u{180B}'..='\u{180F}' | '\u{200B}'..='\u{200F}'
        | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{206F}' | '\u{3164}' | '\u{FE00}'..='\u{FE0F}' | '\u{FEFF}'
        | '\u{FFA0}' | '\u{FFF0}'..='\u{FFFB}' | '\u{1BCA0}'..='\u{1BCA3}' | '\u{1D173}'..='\u{1D17A}'
        | '\u{E0000}'..='\u{E0FFF}')
}

/// Whether every byte is visible ASCII or white space, so that no normalisation can change the text.
pub(super) fn is_plain_ascii(text: &str) -> bool {
    // No early exit within a block, so that the loop vectorises.
    let is_plain = |byte: u8| (b' '..=b'~').contains(&byte) | (b'\t'..=b'\r').contains(&byte);
    text.as_bytes()
        .chunks(64)
        .all(|block| block.iter().fold(true, |plain, &byte| plain & is_plain(byte)))
}
