//! Token counts without a tokenizer.

use lazaretto_index::text::blocks::Block;

use super::chars::is_han;

/// Costs are in twelfths of a token.
const WHOLE: usize = 12;
/// A run of letters longer than this is no word, and close to random.
const LONGEST_WORD: usize = 14;

/// An estimate of the tokens that a language model would count, which errs on the high side.
pub fn estimate_tokens(text: &str) -> usize {
    let (mut twelfths, mut done) = (0, 0);
    while done < text.len() {
        // A letter's cost depends on the run before it, so blocks overlap.
        let start = done.saturating_sub(LONGEST_WORD);
        let end = text.len().min(start + Block::BYTES);
        let fresh = u64::MAX << (done - start) & u64::MAX >> (start + Block::BYTES - end);
        twelfths += ascii_cost(&Block::at(text.as_bytes(), start), fresh);
        done = end;
    }
    if !text.is_ascii() {
        let cost = |c: char| if is_han(c) { WHOLE * 3 / 2 } else { WHOLE * (c.len_utf8() - 1) };
        twelfths += text.chars().map(cost).sum::<usize>();
    }
    twelfths.div_ceil(WHOLE)
}

/// Of the ASCII characters among the `counted` bytes. A text starts as if after a space.
fn ascii_cost(block: &Block, counted: u64) -> usize {
    let (lower, upper) = (block.among(&[(b'a', b'z')]), block.among(&[(b'A', b'Z')]));
    let (space, digit) = (block.among(&[(b' ', b' ')]), block.among(&[(b'0', b'9')]));
    let (letter, after_space) = (lower | upper, space << 1 | 1);
    let past = |letters: usize| (1..=letters).fold(letter, |run, back| run & letter << back);
    let (inside, long, overlong) = (past(1), past(4), past(LONGEST_WORD));
    let other = block.among(&[(0, 0x7F)]) & !space & !inside;
    let costs = [
        (other, WHOLE),
        (digit & after_space, WHOLE),
        (upper & inside, WHOLE / 2),
        (upper & lower << 1, WHOLE),
        // Common words are one token, and long ones several.
        (lower & inside & !long, 1),
        (lower & long & !overlong | space & after_space, WHOLE / 4),
        (lower & overlong, WHOLE * 2 / 3),
    ];
    costs.iter().map(|(bytes, cost)| (bytes & counted).count_ones() as usize * cost).sum()
}
