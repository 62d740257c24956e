//! Token counts without a tokenizer.

use super::chars::is_han;

/// Costs are in twelfths of a token.
const WHOLE: usize = 12;
/// A run of letters longer than this is no word, and close to random.
const LONGEST_WORD: usize = 14;

/// What came just before: a space, something else, or so many letters, ending in either case.
const AFTER_SPACE: usize = 0;
const AFTER_OTHER: usize = 1;
const STATES: usize = 2 * (LONGEST_WORD + 2);

/// The cost of an ASCII character, and the state after it.
const fn step(state: usize, byte: u8) -> (usize, usize) {
    let (letters, after_lower) = (state / 2 + 1, state > AFTER_OTHER && state % 2 == 1);
    let run = 2 * if letters > LONGEST_WORD { LONGEST_WORD + 1 } else { letters };
    match byte {
        b'A'..=b'Z' if letters == 1 => (WHOLE, run),
        b'A'..=b'Z' => (if after_lower { WHOLE * 3 / 2 } else { WHOLE / 2 }, run),
        // Common words are one token, and long ones several.
        b'a'..=b'z' if letters == 1 => (WHOLE, run + 1),
        b'a'..=b'z' if letters <= 4 => (1, run + 1),
        b'a'..=b'z' => (if letters <= LONGEST_WORD { WHOLE / 4 } else { WHOLE * 2 / 3 }, run + 1),
        b'0'..=b'9' if state == AFTER_SPACE => (WHOLE * 2, AFTER_OTHER),
        b' ' => (if state == AFTER_SPACE { WHOLE / 4 } else { 0 }, AFTER_SPACE),
        _ => (WHOLE, AFTER_OTHER),
    }
}

/// [`step`] by byte and state. Branching on each character would cost more than a search.
static STEPS: [[[u8; 2]; STATES]; 128] = {
    let (mut steps, mut index) = ([[[0; 2]; STATES]; 128], 0);
    while index < 128 * STATES {
        let (cost, next) = step(index % STATES, (index / STATES) as u8);
        steps[index / STATES][index % STATES] = [cost as u8, next as u8];
        index += 1;
    }
    steps
};

/// An estimate of the tokens that a language model would count, which errs on the high side.
pub fn estimate_tokens(text: &str) -> usize {
    let (mut twelfths, mut state) = (0, AFTER_SPACE);
    for c in text.chars() {
        let cost;
        (cost, state) = match STEPS.get(c as usize) {
            Some(steps) => steps[state % STATES].map(usize::from).into(),
            None if is_han(c) => (WHOLE * 3 / 2, AFTER_OTHER),
            None => (WHOLE * (c.len_utf8() - 1), AFTER_OTHER),
        };
        twelfths += cost;
    }
    twelfths.div_ceil(WHOLE)
}
