//! The BERT family of encoders, with 8-bit weights and activations in the linear layers.

mod batch;
mod checkpoint;
mod classifier;
mod config;
mod cross_encoder;
mod embeddings;
mod layer;
mod weights;

use serde::{Deserialize, Serialize};

pub(crate) use checkpoint::Checkpoint;
pub(crate) use config::Config;
pub(crate) use cross_encoder::CrossEncoder;

use crate::Error;
use crate::files::{Image, ImageWriter, Source, TOKENIZER, WEIGHTS};
use crate::tokenizer::{Tokenizer, Tokens};
use embeddings::Embeddings;
use layer::{Layer, Scratch};

#[derive(Serialize, Deserialize)]
pub(crate) struct Transformer {
    pub tokenizer: Tokenizer,
    embeddings: Embeddings,
    layers: Vec<Layer>,
}

impl Transformer {
    /// Also hands back the checkpoint, which may hold a head.
    pub fn prepare(
        source: &mut Source,
        config: &Config,
        max_tokens: Option<usize>,
        image: &mut ImageWriter,
    ) -> Result<(Self, Checkpoint), Error> {
        // The weights come last, so that an unsupported model is refused before the long download.
        let max_tokens = config.max_tokens(max_tokens)?;
        let tokenizer =
            Tokenizer::prepare(&source.required(TOKENIZER)?, config.vocab_size, max_tokens, image)?;
        let checkpoint = Checkpoint::open(source.required(WEIGHTS)?)?;
        let embeddings = Embeddings::prepare(&checkpoint, config, max_tokens, image)?;
        let layers = (0..config.num_hidden_layers)
            .map(|number| Layer::prepare(&checkpoint, config, number, image))
            .collect::<Result<_, _>>()?;
        Ok((Self { tokenizer, embeddings, layers }, checkpoint))
    }

    /// The length of a token's state.
    pub fn width(&self) -> usize {
        self.embeddings.width
    }

    /// Fills `states` with a row for each token of `inputs`, end to end and without padding.
    fn forward(
        &self,
        image: &Image,
        inputs: &[Tokens],
        states: &mut [f32],
        scratch: &mut Scratch,
    ) -> Result<(), Error> {
        self.embeddings.look_up(image, inputs, states)?;
        for layer in &self.layers {
            layer.forward(image, inputs, states, scratch);
        }
        Ok(())
    }
}
