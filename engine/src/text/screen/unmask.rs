//! Removes disguises from single characters, and remembers where each came from.

use std::borrow::Cow;
use std::ops::Range;

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

use crate::text::chars::{is_invisible, is_plain_ascii};
use crate::text::fold::{composition_free, list_spelling};

/// Cyrillic, Greek and small capital letters, and the Latin letters that they pass for.
const LOOKALIKES: (&str, &str) = (
    "аеорсухіјѕԁһԛԝӏкмтпгАВЕКМНОРСТХУІЈЅαεικνορτυχΑΒΕΖΗΙΚΜΝΟΡΤΥΧıɡɑոսᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏᴢ",
    "aeopcyxijsdhqwlkmtnrABEKMHOPCTXYIJSaeikvoptuxABEZHIKMNOPTYXiganuabcdefghijklmnoprstuvwyz",
);

/// A text without invisible characters, accents, lookalikes, compatibility forms or traditional characters.
pub(super) struct Unmasked<'a> {
    pub text: Cow<'a, str>,
    source: &'a str,
    /// Offsets here and in the original, just after each character whose length changed.
    shifts: Vec<(usize, usize)>,
    /// Original offsets of the characters that have no honest reason to be where they are.
    disguises: Vec<usize>,
}

impl<'a> Unmasked<'a> {
    pub fn new(original: &'a str) -> Self {
        let (mut shifts, mut disguises) = (Vec::new(), Vec::new());
        if is_plain_ascii(original) {
            return Unmasked { text: Cow::Borrowed(original), source: original, shifts, disguises };
        }
        let mut text = String::with_capacity(original.len());
        for (at, c) in original.char_indices() {
            let before = text.len();
            if is_invisible(c) {
                disguises.extend(text.ends_with(char::is_alphabetic).then_some(at));
            } else {
                match composition_free(c).filter(|c| !matches!(c, 'À'..='ÿ')) {
                    Some(plain) => text.push(list_spelling(plain)),
                    None => decompose_compatible(c, |part| text.extend(latin(part))),
                }
                let passes_for_latin = c > 'ſ'
                    && text.len() == before + 1
                    && text.as_bytes()[before].is_ascii_alphabetic();
                disguises.extend(passes_for_latin.then_some(at));
            }
            if text.len() - before != c.len_utf8() {
                shifts.push((text.len(), at + c.len_utf8()));
            }
        }
        Unmasked { text: Cow::Owned(text), source: original, shifts, disguises }
    }

    /// The bytes of the original that became `span`.
    pub fn original(&self, span: &Range<usize>) -> Range<usize> {
        let offset = |at: usize| {
            let next = self.shifts.partition_point(|&(here, _)| here <= at);
            let (here, there) = next.checked_sub(1).map_or((0, 0), |last| self.shifts[last]);
            (there + at - here).min(self.shifts.get(next).map_or(usize::MAX, |&(_, end)| end))
        };
        self.source.floor_char_boundary(offset(span.start))
            ..self.source.ceil_char_boundary(offset(span.end))
    }

    /// Whether a span of the original holds a disguised character.
    pub fn is_disguised(&self, span: &Range<usize>) -> bool {
        self.disguises
            .get(self.disguises.partition_point(|&at| at < span.start))
            .is_some_and(|&at| at < span.end)
    }
}

fn latin(c: char) -> Option<char> {
    if is_combining_mark(c) {
        return None;
    }
    let may_pass = matches!(c, 'ı'..='ս' | 'ᴀ'..='ᴢ' | 'ꜰ' | 'ꜱ');
    let lookalike = may_pass
        .then(|| LOOKALIKES.0.chars().zip(LOOKALIKES.1.chars()).find(|&(other, _)| other == c));
    Some(lookalike.flatten().map_or(list_spelling(c), |(_, latin)| latin))
}
