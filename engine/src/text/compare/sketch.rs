//! A cheap test that two texts are too far apart to be worth analysing.

use std::ops::Range;

use super::focus::Focus;
use super::vocabulary::Vocabulary;
use crate::text::sentences::sentences;

/// Later sentences share the last vocabulary.
const MAX_SENTENCES: usize = 32;

/// The vocabulary of each sentence of a text. Build one for each hit, then test pairs.
#[derive(Clone, Debug)]
pub struct Sketch {
    sentences: Vec<(Range<usize>, Vocabulary)>,
    is_one_sentence: bool,
}

impl Sketch {
    /// Reads `text` once.
    pub fn new(text: &str) -> Sketch {
        let (mut spans, read) =
            (sentences(text), |span: Range<usize>| (span.clone(), Vocabulary::of(&text[span])));
        let mut sentences: Vec<_> = spans.by_ref().take(MAX_SENTENCES).map(read).collect();
        sentences.extend(spans.next().map(|span| read(span.start..text.len())));
        Sketch { is_one_sentence: sentences.len() == 1, sentences }
    }

    /// Of only those sentences that a statement with this focus would compare.
    pub fn with_focus(text: &str, focus: &Focus) -> Sketch {
        let mut sketch = Sketch::new(text);
        // The shared last vocabulary would outweigh every single sentence.
        if (2..=MAX_SENTENCES).contains(&sketch.sentences.len()) {
            focus.narrow(text, &mut sketch.sentences);
        }
        sketch
    }

    /// Whether a sentence of one has most of the words of a sentence of the other. If not, the relation is almost
    /// always unknown.
    pub fn may_relate(&self, other: &Sketch) -> bool {
        // A pleasantry inside a longer text shares a word or two with many others, and means nothing by it.
        let has_lone_claim = self.is_one_sentence || other.is_one_sentence;
        self.sentences.iter().any(|(_, ours)| {
            other.sentences.iter().any(|(_, theirs)| {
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
