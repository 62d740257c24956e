//! A cheap test that two texts are too far apart to be worth analysing.

use super::vocabulary::Vocabulary;
use crate::text::sentences::sentences;

/// Later sentences share the last vocabulary.
const MAX_SENTENCES: usize = 32;

/// The vocabulary of each sentence of a text. Build one for each hit, then test pairs.
#[derive(Clone, Debug)]
pub struct Sketch {
    sentences: Vec<Vocabulary>,
}

impl Sketch {
    /// Reads `text` once.
    pub fn new(text: &str) -> Sketch {
        let mut spans = sentences(text);
        let mut sentences: Vec<_> =
            spans.by_ref().take(MAX_SENTENCES).map(|span| Vocabulary::of(&text[span])).collect();
        sentences.extend(spans.next().map(|span| Vocabulary::of(&text[span.start..])));
        Sketch { sentences }
    }

    /// Whether a sentence of one has most of the words of a sentence of the other. If not, the relation is almost
    /// always unknown.
    pub fn may_relate(&self, other: &Sketch) -> bool {
        // A pleasantry inside a longer text shares a word or two with many others, and means nothing by it.
        let has_lone_claim = self.sentences.len() == 1 || other.sentences.len() == 1;
        self.sentences.iter().any(|ours| {
            other.sentences.iter().any(|theirs| {
                let (smaller, larger) =
                    (ours.size().min(theirs.size()), ours.size().max(theirs.size()));
                let least = match smaller {
                    0..=4 if has_lone_claim && larger <= 5 => 1,
                    0..=8 if has_lone_claim && larger <= 10 => 2,
                    0..=4 => 2,
                    _ => smaller.div_ceil(2),
                };
                ours.shared(theirs) >= least.min(larger)
            })
        })
    }
}

/// [`Sketch::may_relate`] for a single pair.
pub fn may_relate(a: &str, b: &str) -> bool {
    Sketch::new(a).may_relate(&Sketch::new(b))
}
