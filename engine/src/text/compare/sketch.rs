//! A cheap test that two texts are too far apart to be worth analysing.

use super::grammar::{Function, GRAMMAR};
use super::term::KeyFilter;
use crate::text::lexicon::Key;
use crate::text::sentences::sentences;
use crate::text::tokens::{Shape, tokens};

/// Later sentences share the last filter.
const MAX_SENTENCES: usize = 32;
/// Words are compared by their first letters, which inflection leaves alone.
const PREFIX: usize = 4;

/// The vocabulary of each sentence of a text. Build one for each hit, then test pairs.
#[derive(Clone, Debug)]
pub struct Sketch {
    sentences: Vec<(KeyFilter, u32)>,
}

impl Sketch {
    /// Reads `text` once.
    pub fn new(text: &str) -> Sketch {
        let text = crate::text::fold::readable(text);
        let mut filters: Vec<(KeyFilter, u32)> = Vec::new();
        for sentence in sentences(&text).map(|span| &text[span]) {
            let mut filter = if filters.len() == MAX_SENTENCES {
                filters.pop().unwrap_or_default().0
            } else {
                KeyFilter::default()
            };
            for word in tokens(sentence).filter(|word| !word.is_mark()) {
                let letters = word.text(sentence).as_bytes();
                if word.shape == Shape::Word && letters.len() > PREFIX {
                    filter.insert(Key::of(&letters[..PREFIX]));
                } else if GRAMMAR
                    .get(word.key)
                    .is_none_or(|function| matches!(function, Function::Person(_)))
                {
                    filter.insert(word.key);
                }
            }
            filters.push((filter, filter.count()));
        }
        Sketch { sentences: filters }
    }

    /// Whether a sentence of each shares enough with the other. If not, the relation is almost surely unknown.
    pub fn may_relate(&self, other: &Sketch) -> bool {
        self.sentences.iter().any(|(ours, our_count)| {
            other.sentences.iter().any(|(theirs, their_count)| {
                let (shared, smaller) = (ours.shared(theirs), *our_count.min(their_count));
                smaller > 1
                    && shared * 5 >= smaller * 2 - u32::from(smaller == 3)
                    && (shared > 1 || *our_count.max(their_count) <= 6)
                    || shared == *our_count.max(their_count)
            })
        })
    }
}

/// [`Sketch::may_relate`] for a single pair.
pub fn may_relate(a: &str, b: &str) -> bool {
    Sketch::new(a).may_relate(&Sketch::new(b))
}
