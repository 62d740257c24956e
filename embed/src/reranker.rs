//! A cross-encoder that scores how well a passage answers a query.

use serde::{Deserialize, Serialize};

use crate::files::{self, Image, ImageWriter, Layout, Source};
use crate::transformer::{Config, CrossEncoder};
use crate::{Download, Error, ModelSpec};

const DEFAULT: &str = "hf:cross-encoder/ms-marco-MiniLM-L6-v2";

/// A local reranking model.
pub struct Reranker {
    spec: ModelSpec,
    image: Image,
    model: Scorer,
}

#[derive(Serialize, Deserialize)]
struct Scorer(CrossEncoder);

impl Layout for Scorer {
    const TASK: &str = "reranking";

    fn prepare(source: &mut Source, image: &mut ImageWriter) -> Result<Self, Error> {
        let config = Config::read(source)?;
        if config.id2label.len() != 1 {
            return Err(Error::unsupported("set of labels", format!("{:?}", config.id2label)));
        }
        CrossEncoder::prepare(source, &config, image).map(Self)
    }
}

impl Reranker {
    /// Loads a hub model or a folder. `default` names cross-encoder/ms-marco-MiniLM-L6-v2.
    pub fn load(spec: &str, progress: &dyn Fn(Download)) -> Result<Self, Error> {
        let spec = if spec == "default" { DEFAULT } else { spec }.parse()?;
        let (image, model) = files::load(&spec, progress)?;
        Ok(Self { spec, image, model })
    }

    /// The share of a text's letters that are in a script that the model has learnt.
    pub fn reads(&self, text: &str) -> f32 {
        self.spec.reads(text)
    }

    /// A logit for each `(query, passage)`: above zero, the passage probably answers the query.
    ///
    /// A pair that is too long loses the end of its longer text.
    pub fn score(&self, pairs: &[(&str, &str)]) -> Result<Vec<f32>, Error> {
        let only =
            |logits: &[f32]| logits[0].is_finite().then_some(logits[0]).ok_or(Error::Degenerate);
        self.model.0.run(&self.image, pairs, only)
    }
}
