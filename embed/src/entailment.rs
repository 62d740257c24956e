//! A cross-encoder that judges whether one text follows from another.

use serde::{Deserialize, Serialize};

use crate::files::{self, Image, ImageWriter, Layout, Source};
use crate::transformer::{Config, CrossEncoder};
use crate::{Download, Error};

const DEFAULT: &str = "hf:cross-encoder/nli-MiniLM2-L6-H768";

/// A local natural-language-inference model.
pub struct Entailment {
    image: Image,
    model: Judge,
}

/// How a premise bears on a hypothesis. The three probabilities sum to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Judgement {
    /// The hypothesis follows from the premise.
    pub entails: f32,
    /// The premise does not settle it.
    pub neutral: f32,
    /// The premise rules it out.
    pub contradicts: f32,
}

#[derive(Serialize, Deserialize)]
struct Judge {
    encoder: CrossEncoder,
    /// The classifier's outputs in the order of [`Judgement`]'s fields.
    outputs: [usize; 3],
}

impl Layout for Judge {
    const TASK: &str = "entailment";

    fn prepare(source: &mut Source, image: &mut ImageWriter) -> Result<Self, Error> {
        let config = Config::read(source)?;
        let labels: Vec<_> = config.id2label.values().map(|label| label.to_lowercase()).collect();
        let output = |stem| labels.iter().position(|label| label.starts_with(stem));
        let ([Some(entails), Some(neutral), Some(contradicts)], 3) =
            (["entail", "neutral", "contradict"].map(output), labels.len())
        else {
            return Err(Error::unsupported("set of labels", format!("{labels:?}")));
        };
        let encoder = CrossEncoder::prepare(source, &config, image)?;
        Ok(Self { encoder, outputs: [entails, neutral, contradicts] })
    }
}

impl Entailment {
    /// Loads a hub model or a folder. `default` names cross-encoder/nli-MiniLM2-L6-H768.
    pub fn load(spec: &str, progress: &dyn Fn(Download)) -> Result<Self, Error> {
        let spec = if spec == "default" { DEFAULT } else { spec };
        let (image, model) = files::load(&spec.parse()?, progress)?;
        Ok(Self { image, model })
    }

    /// One judgement for each `(premise, hypothesis)`: "does B support A" is the pair `(B, A)`.
    ///
    /// A pair that is too long loses the end of its longer text.
    pub fn judge(&self, pairs: &[(&str, &str)]) -> Result<Vec<Judgement>, Error> {
        let Judge { encoder, outputs } = &self.model;
        encoder
            .run(&self.image, pairs, |logits| Judgement::from_logits(outputs.map(|it| logits[it])))
    }
}

impl Judgement {
    fn from_logits(logits: [f32; 3]) -> Result<Self, Error> {
        let max = logits.into_iter().fold(f32::MIN, f32::max);
        let odds = logits.map(|logit| (logit - max).exp());
        let total: f32 = odds.iter().sum();
        let [entails, neutral, contradicts] = odds.map(|odds| odds / total);
        total.is_normal().then_some(Self { entails, neutral, contradicts }).ok_or(Error::Degenerate)
    }
}
