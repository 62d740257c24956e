//! How a sentence-transformers model turns token states into one vector.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::files::Source;
use crate::{Error, Role};

#[derive(Serialize, Deserialize)]
pub(crate) struct Recipe {
    pub pooling: Pooling,
    pub max_tokens: Option<usize>,
    lowercase: bool,
    query_prompt: String,
    passage_prompt: String,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Pooling {
    Mean,
    Max,
    First,
}

#[derive(Deserialize)]
struct Module {
    #[serde(rename = "type")]
    class: String,
    path: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Input {
    max_seq_length: Option<usize>,
    do_lower_case: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Prompts {
    prompts: BTreeMap<String, String>,
    default_prompt_name: Option<String>,
}

impl Recipe {
    /// A plain encoder, without any of these files, is mean-pooled.
    pub fn read(source: &mut Source) -> Result<Self, Error> {
        let mut pooling = Pooling::Mean;
        for module in source.optional_json::<Vec<Module>>("modules.json")?.unwrap_or_default() {
            match module.class.rsplit('.').next() {
                Some("Transformer") if module.path.is_empty() => {}
                Some("Normalize") => {}
                Some("Pooling") if module.path == "1_Pooling" => pooling = Pooling::read(source)?,
                _ => return Err(Error::unsupported("module", module.class)),
            }
        }
        let input: Input = source.optional_json("sentence_bert_config.json")?.unwrap_or_default();
        let named: Prompts =
            source.optional_json("config_sentence_transformers.json")?.unwrap_or_default();
        // The E5 models need prompts, but say so only in their descriptions.
        let is_e5 = source.short_name().split('-').any(|word| word.eq_ignore_ascii_case("e5"));
        let prompt = |names: &[&str], e5: &str| {
            let names = names.iter().copied().chain(named.default_prompt_name.as_deref());
            let mut prompts = names.filter_map(|name| named.prompts.get(name).map(String::as_str));
            prompts.find(|prompt| !prompt.is_empty()).or(is_e5.then_some(e5)).unwrap_or("").into()
        };
        Ok(Self {
            pooling,
            max_tokens: input.max_seq_length,
            lowercase: input.do_lower_case,
            query_prompt: prompt(&["query"], "query: "),
            passage_prompt: prompt(&["document", "passage"], "passage: "),
        })
    }

    /// What the tokenizer is given for `text`.
    pub fn input(&self, text: &str, role: Role) -> String {
        let prompt = match role {
            Role::Query => &self.query_prompt,
            Role::Passage => &self.passage_prompt,
        };
        let input = [prompt, text].concat();
        if self.lowercase { input.to_lowercase() } else { input }
    }
}

impl Pooling {
    fn read(source: &mut Source) -> Result<Self, Error> {
        let config: BTreeMap<String, Value> =
            crate::files::read_json(&source.required("1_Pooling/config.json")?)?;
        if config.get("include_prompt") == Some(&Value::Bool(false)) {
            return Err(Error::unsupported("pooling", "include_prompt = false"));
        }
        let flags = config.iter().filter(|(_, value)| **value == true);
        let flagged = flags.filter_map(|(key, _)| key.strip_prefix("pooling_mode_"));
        let named = config.get("pooling_mode").and_then(Value::as_str);
        match flagged.chain(named).collect::<Vec<_>>()[..] {
            ["mean" | "mean_tokens" | "mean_sqrt_len_tokens"] => Ok(Self::Mean),
            ["max" | "max_tokens"] => Ok(Self::Max),
            ["cls" | "cls_token"] => Ok(Self::First),
            ref modes => Err(Error::unsupported("pooling", format!("{modes:?}"))),
        }
    }

    /// Combines the rows of `states`, of which there is at least one. The scale is arbitrary.
    pub fn apply(self, states: &[f32], vector: &mut [f32]) {
        let (first, rest) = states.split_at(vector.len());
        vector.copy_from_slice(first);
        for state in rest.chunks_exact(first.len()) {
            let pairs = vector.iter_mut().zip(state);
            match self {
                Self::Mean => pairs.for_each(|(sum, x)| *sum += x),
                Self::Max => pairs.for_each(|(max, x)| *max = x.max(*max)),
                Self::First => return,
            }
        }
    }
}
