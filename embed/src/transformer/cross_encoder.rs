//! A transformer that reads two texts together, and classifies the pair.

use serde::{Deserialize, Serialize};

use super::classifier::Classifier;
use super::{Config, Transformer};
use crate::Error;
use crate::files::{Image, ImageWriter, Source};

#[derive(Serialize, Deserialize)]
pub(crate) struct CrossEncoder {
    transformer: Transformer,
    classifier: Classifier,
}

impl CrossEncoder {
    pub fn prepare(
        source: &mut Source,
        config: &Config,
        image: &mut ImageWriter,
    ) -> Result<Self, Error> {
        let (transformer, checkpoint) = Transformer::prepare(source, config, None, image)?;
        Ok(Self { transformer, classifier: Classifier::prepare(&checkpoint, config, image)? })
    }

    /// What `read` makes of each pair's logits.
    pub fn run<T: Clone + Default + Send>(
        &self,
        image: &Image,
        pairs: &[(&str, &str)],
        read: impl Fn(&[f32]) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        let (Self { transformer, classifier }, mut results) =
            (self, vec![T::default(); pairs.len()]);
        transformer.run(
            image,
            pairs.iter().zip(&mut results),
            pairs.iter().map(|(first, second)| first.len() + second.len()),
            |pair| transformer.tokenizer.encode_pair(image, pair.0, pair.1),
            |states, result| {
                *result = read(&classifier.logits(image, &states[..transformer.width()]))?;
                Ok(())
            },
        )?;
        Ok(results)
    }
}
