//! Word lists, hashed at compile time.
//!
//! A list is a string of entries separated by white space. `_` joins the words of an English phrase; each Han character
//! is a word, so Chinese entries need no joiner. An entry may be in several lists.

use super::stem::stem_key;

/// The hash of a word, which ignores ASCII case, or of a phrase.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key(u64);

impl Key {
    pub const EMPTY: Key = Key(0x243F_6A88_85A3_08D3);

    pub const fn of(word: &[u8]) -> Key {
        let (mut key, mut at) = (Key::EMPTY, 0);
        while at < word.len() {
            key = key.with_letter(word[at]);
            at += 1;
        }
        key
    }

    pub const fn with_letter(self, letter: u8) -> Key {
        self.with((letter | 0x20) as u64 | ((letter & 0x80) as u64 * (letter as u64)) << 8)
    }

    pub const fn with(self, value: u64) -> Key {
        Key((self.0.rotate_left(23) ^ value).wrapping_mul(0x9E37_79B9_7F4A_7C15))
    }

    pub const fn then(self, word: Key) -> Key {
        self.with(word.0)
    }

    /// The best-mixed byte.
    pub const fn byte(self) -> u8 {
        (self.0 >> 56) as u8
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
}

impl<T: Copy, const SLOTS: usize> Lexicon<T, SLOTS> {
    pub const fn new(forms: Forms, lists: &'static [(T, &'static str)]) -> Self {
        let mut lexicon = Lexicon { lists, slots: [0; SLOTS] };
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

    /// Passes each meaning of `key` to `found`, in list order, and returns whether a longer entry starts with it.
    #[inline]
    pub fn look_up(&self, key: Key, mut found: impl FnMut(T)) -> bool {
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
