//! Which scripts a local model can read.

use crate::files::{self, CONFIG};
use crate::spec::{DEFAULT, ModelSpec};
use crate::transformer::Config;

/// The sizes of the English vocabularies: BERT cased, BERT uncased and RoBERTa. They list some
/// letters of other scripts too, but the models have learnt next to nothing about those.
const ENGLISH_VOCABULARIES: [usize; 3] = [28_996, 30_522, 50_265];

pub(crate) fn readable_share(model: &ModelSpec, text: &str) -> f32 {
    if text.is_ascii() {
        return 1.0;
    }
    let letters = text.chars().filter(|c| c.is_alphabetic());
    let (latin, all) = letters.fold((0, 0), |(n, all), c| (n + usize::from(is_latin(c)), all + 1));
    if latin < all && is_english(model) { latin as f32 / all as f32 } else { 1.0 }
}

fn is_latin(letter: char) -> bool {
    matches!(letter, '\0'..='\u{2ff}' | '\u{1e00}'..='\u{1eff}')
}

fn is_english(model: &ModelSpec) -> bool {
    matches!(model, ModelSpec::Hub { repo } if repo == DEFAULT)
        || files::folder_on_disk(model)
            .and_then(|folder| files::read_json::<Config>(&folder.join(CONFIG)).ok())
            .is_some_and(|config| ENGLISH_VOCABULARIES.contains(&config.vocab_size))
}
