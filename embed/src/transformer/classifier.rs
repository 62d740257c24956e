//! A sequence-classification head: two small dense layers over the first token's state.

use serde::{Deserialize, Serialize};

use super::config::Family;
use super::{Checkpoint, Config};
use crate::Error;
use crate::files::{Image, ImageWriter, Section};

#[derive(Serialize, Deserialize)]
pub(crate) struct Classifier {
    hidden: Dense,
    output: Dense,
}

/// Weights and biases at full precision, since they are applied once for each input.
#[derive(Serialize, Deserialize)]
struct Dense([Section<f32>; 2]);

impl Classifier {
    pub fn prepare(
        checkpoint: &Checkpoint,
        config: &Config,
        image: &mut ImageWriter,
    ) -> Result<Self, Error> {
        let (hidden, output) = match config.model_type {
            Family::Bert => ("pooler.dense", "classifier"),
            Family::Roberta => ("classifier.dense", "classifier.out_proj"),
        };
        let mut dense = |name, outputs| {
            let module = checkpoint.module(name, &[outputs, config.hidden_size])?;
            Ok::<_, Error>(Dense(module.map(|values| image.push(&values))))
        };
        Ok(Self {
            hidden: dense(hidden, config.hidden_size)?,
            output: dense(output, config.id2label.len())?,
        })
    }

    /// One logit for each label.
    pub fn logits(&self, image: &Image, state: &[f32]) -> Vec<f32> {
        let hidden: Vec<_> = self.hidden.apply(image, state).map(f32::tanh).collect();
        self.output.apply(image, &hidden).collect()
    }
}

impl Dense {
    fn apply(&self, image: &Image, input: &[f32]) -> impl Iterator<Item = f32> {
        let [weights, biases] = self.0.each_ref().map(|section| image.get(section));
        let dot = move |row: &[f32]| row.iter().zip(input).map(|(w, x)| w * x).sum::<f32>();
        weights.chunks_exact(input.len()).map(dot).zip(biases).map(|(sum, bias)| sum + bias)
    }
}
