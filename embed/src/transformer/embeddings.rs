//! The first state of each token: its word, position and text embeddings, summed and normalised.

use half::f16;
use half::slice::HalfFloatSliceExt;
use half::vec::HalfFloatVecExt;
use serde::{Deserialize, Serialize};

use super::weights::Norm;
use super::{Checkpoint, Config};
use crate::Error;
use crate::files::{Image, ImageWriter, Rows, Section};
use crate::tokenizer::Tokens;

#[derive(Serialize, Deserialize)]
pub(super) struct Embeddings {
    pub width: usize,
    words: Rows<f16>,
    positions: Section<f32>,
    /// A row for each text of a pair, or one for both.
    texts: Section<f32>,
    norm: Norm,
}

impl Embeddings {
    pub fn prepare(
        checkpoint: &Checkpoint,
        config: &Config,
        max_tokens: usize,
        image: &mut ImageWriter,
    ) -> Result<Self, Error> {
        let width = config.hidden_size;
        let table = |name: &str, rows| {
            checkpoint.tensor(&format!("embeddings.{name}_embeddings.weight"), &[rows, width])
        };
        let words = Vec::from_f32_slice(&table("word", config.vocab_size)?);
        let positions = table("position", config.max_position_embeddings)?;
        Ok(Self {
            width,
            words: image.push_rows(&words, width),
            positions: image
                .push(&positions[config.first_position() * width..][..max_tokens * width]),
            texts: image.push(&table("token_type", config.type_vocab_size)?),
            norm: Norm::prepare(checkpoint, config, "embeddings", image)?,
        })
    }

    pub fn look_up(
        &self,
        image: &Image,
        inputs: &[Tokens],
        states: &mut [f32],
    ) -> Result<(), Error> {
        let (first, rest) = image.get(&self.texts).split_at(self.width);
        let second = rest.get(..self.width).unwrap_or(first);
        let mut states = states.chunks_exact_mut(self.width);
        for input in inputs {
            let positions = image.get(&self.positions).chunks_exact(self.width);
            for (at, ((&id, position), state)) in
                input.ids.iter().zip(positions).zip(&mut states).enumerate()
            {
                image.row(&self.words, id as usize)?.convert_to_f32_slice(state);
                let text = if at < input.first_text { first } else { second };
                state.iter_mut().zip(text).for_each(|(sum, x)| *sum += x);
                self.norm.apply(image, state, position);
            }
        }
        Ok(())
    }
}
