//! Gives each distinct term a number, counting from zero.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

/// The texts lie in one string, since to allocate and free each would cost more than to number it.
#[derive(Default)]
pub(super) struct Numbering {
    texts: String,
    ends: Vec<usize>,
    /// Each number beside the top of its text's hash, which is all that growing the table reads.
    table: HashTable<(u32, u32)>,
    hasher: RandomState,
}

impl Numbering {
    pub(super) fn number(&mut self, text: &str) -> u32 {
        let short = (self.hasher.hash_one(text) >> 32) as u32;
        let spread = |short: u32| u64::from(short) << 32 | u64::from(short);
        let known = self.table.find(spread(short), |it| it.1 == short && self.text(it.0) == text);
        if let Some(&(number, _)) = known {
            return number;
        }
        let number = self.len();
        self.texts.push_str(text);
        self.ends.push(self.texts.len());
        self.table.insert_unique(spread(short), (number, short), |it| spread(it.1));
        number
    }

    pub(super) fn text(&self, number: u32) -> &str {
        let start = number.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.texts[start..self.ends[number as usize]]
    }

    pub(super) fn len(&self) -> u32 {
        self.ends.len() as u32
    }
}
