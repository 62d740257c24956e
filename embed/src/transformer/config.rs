//! A model's shape, from `config.json`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::Error;
use crate::files::{CONFIG, Source, read_json};
use crate::kernels::{HEAD_BLOCK, PANEL};

/// Room for the special tokens of a pair, and for some text.
const MIN_TOKENS: usize = 8;
const MAX_TOKENS: usize = 8192;

#[derive(Deserialize)]
pub(crate) struct Config {
    pub model_type: Family,
    pub vocab_size: usize,
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub num_hidden_layers: usize,
    pub num_attention_heads: usize,
    pub max_position_embeddings: usize,
    pub type_vocab_size: usize,
    pub layer_norm_eps: f32,
    #[serde(default)]
    pub id2label: BTreeMap<usize, String>,
    pad_token_id: Option<u16>,
    hidden_act: String,
    position_embedding_type: Option<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Family {
    Bert,
    #[serde(alias = "xlm-roberta", alias = "camembert")]
    Roberta,
}

impl Config {
    pub fn read(source: &mut Source) -> Result<Self, Error> {
        let path = source.required(CONFIG)?;
        let json: Value = read_json(&path)?;
        if let Some(name) = json["model_type"].as_str()
            && Family::deserialize(&json["model_type"]).is_err()
        {
            let found = format!("{name} (BERT, RoBERTa and XLM-RoBERTa are)");
            return Err(Error::unsupported("architecture", found));
        }
        let config = Self::deserialize(json).map_err(|problem| Error::damaged(&path, problem))?;
        config.check()?;
        Ok(config)
    }

    fn check(&self) -> Result<(), Error> {
        let (width, inner, heads) =
            (self.hidden_size, self.intermediate_size, self.num_attention_heads);
        let fills = |size: usize, block: usize| size > 0 && size.is_multiple_of(block);
        if !(fills(width, PANEL)
            && fills(inner, PANEL)
            && fills(width / HEAD_BLOCK, heads)
            && self.type_vocab_size > 0)
        {
            let found = format!("width {width}, feed-forward width {inner}, {heads} heads");
            return Err(Error::unsupported("shape", found));
        }
        if self.hidden_act != "gelu" {
            return Err(Error::unsupported("activation", &self.hidden_act));
        }
        match self.position_embedding_type.as_deref() {
            None | Some("absolute") => Ok(()),
            Some(other) => Err(Error::unsupported("position embedding", other)),
        }
    }

    /// RoBERTa counts positions from just past its padding id.
    pub(super) fn first_position(&self) -> usize {
        match self.model_type {
            Family::Bert => 0,
            Family::Roberta => usize::from(self.pad_token_id.unwrap_or(1)) + 1,
        }
    }

    /// The longest input: `wanted`, if the model has that many positions.
    pub(super) fn max_tokens(&self, wanted: Option<usize>) -> Result<usize, Error> {
        let positions = self.max_position_embeddings.saturating_sub(self.first_position());
        match wanted.unwrap_or(positions).min(positions).min(MAX_TOKENS) {
            tokens @ MIN_TOKENS.. => Ok(tokens),
            tokens => Err(Error::unsupported("longest input", format!("{tokens} tokens"))),
        }
    }
}
