//! Token counts without a tokenizer.

use super::chars::is_han;

/// An estimate of the tokens that a language model would count, which errs on the high side.
pub fn estimate_tokens(text: &str) -> usize {
    const WHOLE: usize = 12;
    let (mut twelfths, mut previous, mut letters) = (0, ' ', 0);
    for c in text.chars() {
        letters = if c.is_ascii_alphabetic() { letters + 1 } else { 0 };
        twelfths += match c {
            _ if letters == 1 => WHOLE,
            'A'..='Z' if previous.is_ascii_lowercase() => WHOLE * 3 / 2,
            'A'..='Z' => WHOLE / 2,
            // Common words are one token, long ones several, and a run longer than any word is close to random.
            'a'..='z' if letters <= 4 => 1,
            'a'..='z' if letters <= 14 => WHOLE / 4,
            'a'..='z' => WHOLE * 2 / 3,
            '0'..='9' if previous == ' ' => WHOLE * 2,
            ' ' if previous == ' ' => WHOLE / 4,
            ' ' => 0,
            _ if c.is_ascii() => WHOLE,
            _ if is_han(c) => WHOLE * 3 / 2,
            _ => WHOLE * (c.len_utf8() - 1),
        };
        previous = c;
    }
    twelfths.div_ceil(WHOLE)
}
