//! An embedding model that runs in this process.

use serde::{Deserialize, Serialize};

use crate::files::{self, Image, ImageWriter, Layout, Source};
use crate::recipe::Recipe;
use crate::tokenizer::Tokens;
use crate::transformer::{Config, Transformer};
use crate::{Download, Embedder, Error, ModelSpec, Role, clip, to_unit_length};

/// A model from the hub or a folder. A text's vector does not depend on the rest of its batch.
pub struct LocalModel {
    image: Image,
    model: SentenceEncoder,
}

#[derive(Serialize, Deserialize)]
struct SentenceEncoder {
    recipe: Recipe,
    transformer: Transformer,
}

impl Layout for SentenceEncoder {
    const TASK: &str = "embedder";

    fn prepare(source: &mut Source, image: &mut ImageWriter) -> Result<Self, Error> {
        let config = Config::read(source)?;
        let recipe = Recipe::read(source)?;
        let (transformer, _) = Transformer::prepare(source, &config, recipe.max_tokens, image)?;
        Ok(Self { recipe, transformer })
    }
}

impl LocalModel {
    /// Maps the model, after downloading and preparing it if this is its first use.
    pub fn load(spec: &ModelSpec, progress: &dyn Fn(Download)) -> Result<Self, Error> {
        let (image, model) = files::load(spec, progress)?;
        Ok(Self { image, model })
    }

    /// The token ids that the model reads for `text`, with its prompt and cut to its limit.
    pub fn token_ids(&self, text: &str, role: Role) -> Result<Vec<u32>, Error> {
        Ok(self.tokens(text, role)?.ids)
    }

    fn tokens(&self, text: &str, role: Role) -> Result<Tokens, Error> {
        let tokenizer = &self.model.transformer.tokenizer;
        let input = self.model.recipe.input(clip(text, tokenizer.max_bytes()), role);
        tokenizer.encode(&self.image, &input)
    }
}

impl Embedder for LocalModel {
    fn dimensions(&self) -> usize {
        self.model.transformer.width()
    }

    fn embed(&self, texts: &[&str], role: Role) -> Result<Vec<f32>, Error> {
        let mut vectors = vec![0.0; texts.len() * self.dimensions()];
        self.model.transformer.run(
            &self.image,
            texts.iter().zip(vectors.chunks_exact_mut(self.dimensions())),
            texts.iter().map(|text| text.len()),
            |text| self.tokens(text, role),
            |states, vector| {
                self.model.recipe.pooling.apply(states, vector);
                to_unit_length(vector).ok_or(Error::Degenerate)
            },
        )?;
        Ok(vectors)
    }
}
