//! A rough set of the words in a sentence, several times cheaper than parsing it.

use lazaretto_index::text::blocks::{ALPHANUMERIC, Block, sixteen_at};

use crate::text::chars::is_han;
use crate::text::fold::readable;

const BITS: usize = 1024;

/// A Bloom filter of Han characters, and of the first four letters of other words, which inflection leaves alone.
#[derive(Clone, Debug, Default)]
pub(super) struct Vocabulary {
    bits: [u64; BITS / 64],
    size: u32,
}

const COMMON: &str = "a an the of in on at to for by with from as is are was were be been has have had do does did will it its this \
    that and or but not no s t so now what when who which where how there they their than also into \
    的 是 了 在 和 为 有 不 这 个 也 都 就 一";

/// The code of the common word that falls on each bit, if any does.
static COMMON_CODES: [u32; BITS] = {
    let (mut codes, mut rest) = ([0; BITS], COMMON.as_bytes());
    let (mut code, mut length) = (0, 0);
    while let [byte, tail @ ..] = rest {
        if *byte != b' ' && length < 4 {
            code |= (*byte as u32) << (8 * length);
            length += 1;
        }
        if matches!(tail, [] | [b' ', ..]) {
            codes[bit(code)] = code;
            (code, length) = (0, 0);
        }
        rest = tail;
    }
    codes
};

const fn bit(code: u32) -> usize {
    (code.wrapping_mul(0x9E37_79B1) >> (32 - BITS.ilog2())) as usize
}

impl Vocabulary {
    pub fn of(sentence: &str) -> Vocabulary {
        let mut vocabulary = Vocabulary::default();
        if sentence.is_ascii() {
            vocabulary.add_ascii_words(sentence.as_bytes());
        } else {
            let sentence = readable(sentence);
            vocabulary.add_ascii_words(sentence.as_bytes());
            for letter in
                sentence.chars().filter(|&c| is_han(c) || !c.is_ascii() && c.is_alphabetic())
            {
                let mut code = [0; 4];
                letter.encode_utf8(&mut code);
                vocabulary.add(u32::from_le_bytes(code));
            }
        }
        vocabulary.size = vocabulary.shared(&vocabulary);
        vocabulary
    }

    fn add_ascii_words(&mut self, bytes: &[u8]) {
        // The first four letters of a word that starts in a stride are in its block.
        const STRIDE: usize = Block::BYTES - 4;
        let mut in_word = 0;
        for start in (0..bytes.len()).step_by(STRIDE) {
            let letters = Block::at(bytes, start).among(ALPHANUMERIC);
            let mut starts = letters & !(letters << 1 | in_word) & ((1 << STRIDE) - 1);
            in_word = letters >> (STRIDE - 1) & 1;
            while starts != 0 {
                let at = starts.trailing_zeros() as usize;
                let prefix = sixteen_at(bytes, start + at) as u32 | 0x2020_2020;
                self.add(prefix & u32::MAX >> (32 - 8 * (letters >> at).trailing_ones().min(4)));
                starts &= starts - 1;
            }
        }
    }

    #[inline]
    fn add(&mut self, code: u32) {
        let bit = bit(code);
        self.bits[bit / 64] |= u64::from(COMMON_CODES[bit] != code) << (bit % 64);
    }

    pub fn size(&self) -> u32 {
        self.size
    }

    pub fn shared(&self, other: &Vocabulary) -> u32 {
        self.bits.iter().zip(&other.bits).map(|(ours, theirs)| (ours & theirs).count_ones()).sum()
    }
}
