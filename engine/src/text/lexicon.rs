//! Word lists, hashed at compile time.
//!
//! A list is a string of entries separated by white space. `_` joins the words of an English phrase; each Han character
//! is a word, so Chinese entries need no joiner. An entry may be in several lists.

use super::stem::stem_key;

const ODD: u64 = 0x9E37_79B9_7F4A_7C15;

/// The hash of a word, which ignores ASCII case, or of a phrase.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key(u64);

impl Key {
    pub const EMPTY: Key = Key(0x243F_6A88_85A3_08D3);

    pub const fn of(word: &[u8]) -> Key {
        Key::ending_in(word, 0)
    }

    /// Of `start` and one more letter, if `last` is not zero.
    pub const fn ending_in(mut start: &[u8], last: u8) -> Key {
        let mut key = Key::EMPTY;
        while let Some((sixteen, rest)) = start.split_first_chunk() {
            (key, start) = (key.with_letters(u128::from_le_bytes(*sixteen)), rest);
        }
        match packed(start) | (last as u128) << (8 * start.len()) {
            0 => key,
            letters => key.with_letters(letters),
        }
    }

    /// Takes up to 16 bytes, the first in the lowest place.
    #[inline]
    pub const fn with_letters(self, letters: u128) -> Key {
        const HIGH_BITS: u128 = u128::from_le_bytes([0x80; 16]);
        let lower = letters | (!letters & HIGH_BITS) >> 2;
        let [first, second] = [lower as u64 ^ self.0, (lower >> 64) as u64 ^ ODD];
        let product = first as u128 * second as u128;
        Key((product as u64 ^ (product >> 64) as u64).wrapping_mul(ODD))
    }

    pub const fn with(self, value: u64) -> Key {
        Key((self.0.rotate_left(23) ^ value).wrapping_mul(ODD))
    }

    pub const fn then(self, word: Key) -> Key {
        self.with(word.0)
    }

    /// The best-mixed byte.
    pub const fn byte(self) -> u8 {
        (self.0 >> 56) as u8
    }
}

/// Fewer than 16 bytes as one number, by two loads that may overlap.
const fn packed(bytes: &[u8]) -> u128 {
    let bits = 8 * bytes.len();
    if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        u64::from_le_bytes(*first) as u128 | (u64::from_le_bytes(*last) as u128) << (bits - 64)
    } else if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        (u32::from_le_bytes(*first) as u64 | (u32::from_le_bytes(*last) as u64) << (bits - 32))
            as u128
    } else if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last()) {
        (u16::from_le_bytes(*first) as u32 | (*last as u32) << (bits - 8)) as u128
    } else if let [only] = bytes {
        *only as u128
    } else {
        0
    }
}

/// Whether entries are keyed as written or by their stems.
#[derive(Clone, Copy)]
pub(super) enum Forms {
    Exact,
    Stemmed,
}

/// A slot holds the top 48 bits of a key, then the number of its list counted from one, or `PREFIX`.
const LIST_BITS: u64 = 0xFFFF;
/// Marks the first words of a longer entry.
const PREFIX: u64 = LIST_BITS;

/// An open-addressed table of `SLOTS` slots from words and phrases to the meanings of the lists that hold them.
pub(super) struct Lexicon<T: 'static, const SLOTS: usize> {
    lists: &'static [(T, &'static str)],
    slots: [u64; SLOTS],
    /// For each slot, a bit for each key that belongs there. Most words are in no list, and this says so without a probe.
    homes: [u16; SLOTS],
    /// Likewise, for the keys of whole entries.
    wholes: [u16; SLOTS],
}

impl<T: Copy, const SLOTS: usize> Lexicon<T, SLOTS> {
    pub const fn new(forms: Forms, lists: &'static [(T, &'static str)]) -> Self {
        let mut lexicon =
            Lexicon { lists, slots: [0; SLOTS], homes: [0; SLOTS], wholes: [0; SLOTS] };
        let (mut list, mut used) = (0, 0);
        while list < lists.len() {
            let mut rest = lists[list].1.as_bytes();
            let mut phrase = None;
            while let [first, tail @ ..] = rest {
                if matches!(*first, b' ' | b'\n' | b'_') {
                    rest = tail;
                    continue;
                }
                let word;
                (word, rest) = rest.split_at(word_length(rest));
                let word =
                    if matches!(forms, Forms::Stemmed) { stem_key(word) } else { Key::of(word) };
                let key = if let Some(start) = phrase { Key::then(start, word) } else { word };
                let ends = matches!(rest, [] | [b' ' | b'\n', ..]);
                used += lexicon.insert(key, if ends { list as u64 + 1 } else { PREFIX }) as usize;
                assert!(used < SLOTS * 2 / 3, "the lexicon needs more slots");
                phrase = if ends { None } else { Some(key) };
            }
            list += 1;
        }
        lexicon
    }

    const fn insert(&mut self, key: Key, list: u64) -> bool {
        let slot = key.0 & !LIST_BITS | list;
        let mut at = Self::home(key);
        self.homes[at] |= Self::home_bit(key);
        self.wholes[at] |= if list == PREFIX { 0 } else { Self::home_bit(key) };
        while self.slots[at] != 0 && self.slots[at] != slot {
            at = (at + 1) % SLOTS;
        }
        let is_new = self.slots[at] == 0;
        self.slots[at] = slot;
        is_new
    }

    const fn home(key: Key) -> usize {
        (key.0 >> 48) as usize % SLOTS
    }

    const fn home_bit(key: Key) -> u16 {
        1 << (key.0 >> 44 & 15)
    }

    /// False for nearly every key that starts no entry.
    #[inline]
    pub fn may_hold(&self, key: Key) -> bool {
        self.homes[Self::home(key)] & Self::home_bit(key) != 0
    }

    /// False for nearly every word that starts no entry when `next` follows it. It has no branch.
    #[inline]
    pub fn may_start(&self, word: Key, next: Key) -> bool {
        (self.wholes[Self::home(word)] & Self::home_bit(word) != 0) | self.may_hold(word.then(next))
    }

    /// Passes each meaning of `key` to `found`, in list order, and returns whether a longer entry starts with it.
    #[inline]
    pub fn look_up(&self, key: Key, mut found: impl FnMut(T)) -> bool {
        if !self.may_hold(key) {
            return false;
        }
        let (mut at, mut continues) = (Self::home(key), false);
        while self.slots[at] != 0 {
            match self.slots[at] ^ (key.0 & !LIST_BITS) {
                PREFIX => continues = true,
                list @ 1..PREFIX => found(self.lists[list as usize - 1].0),
                _ => {}
            }
            at = (at + 1) % SLOTS;
        }
        continues
    }

    /// The first meaning of `key`.
    #[inline]
    pub fn get(&self, key: Key) -> Option<T> {
        let mut first = None;
        self.look_up(key, |meaning| first = first.or(Some(meaning)));
        first
    }

    /// The longest entry that `words` start with.
    #[inline]
    pub fn longest(&self, words: impl IntoIterator<Item = Key>) -> Option<Entry<T>> {
        let (mut longest, mut phrase) = (None, None::<Key>);
        for (index, word) in words.into_iter().enumerate() {
            let key = phrase.map_or(word, |start| start.then(word));
            let mut first = None;
            let continues = self.look_up(key, |meaning| first = first.or(Some(meaning)));
            longest = first.map(|meaning| Entry { meaning, key, words: index + 1 }).or(longest);
            if !continues {
                break;
            }
            phrase = Some(key);
        }
        longest
    }
}

/// A word or phrase found in a lexicon, with its first meaning.
#[derive(Clone, Copy)]
pub(super) struct Entry<T> {
    pub meaning: T,
    pub key: Key,
    pub words: usize,
}

const fn word_length(list: &[u8]) -> usize {
    if list[0] >= 0x80 {
        return list[0].leading_ones() as usize;
    }
    let mut length = 0;
    while length < list.len() && matches!(list[length], b'!'..=b'^' | b'`'..=b'~') {
        length += 1;
    }
    length
}
