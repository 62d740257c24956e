//! English inflections. Derivations are left alone: "employer" does not mean "employee".
//!
//! These are `const` functions, which no stemming library offers, so that word lists are stemmed at compile time.

use super::lexicon::Key;

/// The key that a word shares with its plural, past and progressive forms.
pub(super) const fn stem_key(word: &[u8]) -> Key {
    if word.len() < 3 || !word[word.len() - 1].is_ascii_alphabetic() {
        return Key::of(word);
    }
    let singular = match word {
        [.., b's' | b'u' | b'i', b's'] | [.., b'S' | b'U' | b'I', b'S'] | [_, _, _] => word,
        [stem @ .., b's' | b'S'] => stem,
        _ => word,
    };
    let (stem, may_end_in_e) = match singular {
        [.., b'e', b'e', b'd'] => (singular, false),
        [stem @ .., b'i', b'n', b'g'] | [stem @ .., b'e', b'd']
            if stem.len() > 1 && vowel_groups(stem) > 0 =>
        {
            match stem {
                [_, _, .., a, b] if *a == *b && !matches!(*b, b'l' | b's' | b'f' | b'z' | b'e') => {
                    (stem.split_at(stem.len() - 1).0, false)
                }
                _ => (stem, true),
            }
        }
        [stem @ .., b'e' | b'E'] => (stem, true),
        _ => (singular, false),
    };
    match stem {
        [start @ .., b'y' | b'Y'] => Key::ending_in(start, b'i'),
        // The silent e tells "plane" from "plan".
        _ if may_end_in_e && is_short_syllable(stem) => Key::ending_in(stem, b'e'),
        _ => Key::of(stem),
    }
}

const fn is_vowel(letter: u8) -> bool {
    matches!(letter | 0x20, b'a' | b'e' | b'i' | b'o' | b'u' | b'y')
}

const fn vowel_groups(word: &[u8]) -> usize {
    let (mut groups, mut at) = (0, 0);
    while at < word.len() {
        groups += (is_vowel(word[at]) && (at == 0 || !is_vowel(word[at - 1]))) as usize;
        at += 1;
    }
    groups
}

const fn is_short_syllable(stem: &[u8]) -> bool {
    match stem {
        [.., b'w' | b'x'] => false,
        [vowel, last] => is_vowel(*vowel) && !is_vowel(*last),
        [.., first, vowel, last] => {
            !is_vowel(*first) && is_vowel(*vowel) && !is_vowel(*last) && vowel_groups(stem) == 1
        }
        _ => false,
    }
}
