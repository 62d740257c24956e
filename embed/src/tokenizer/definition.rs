//! Reads `tokenizer.json`, and refuses any pipeline that is not reproduced here.

use std::collections::HashMap;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::Value;

use super::bpe::Bpe;
use super::charsmap::Charsmap;
use super::unigram::Unigram;
use super::wordpiece::WordPiece;
use super::{Algorithm, Frame, Literal, StoredVocabulary, Tokenizer};
use crate::Error;
use crate::files::{ImageWriter, read_json};

#[derive(Deserialize)]
struct Definition {
    added_tokens: Vec<Literal>,
    normalizer: Value,
    pre_tokenizer: Value,
    post_processor: Value,
    model: Model,
}

/// Older files do not name the model's type, so its fields tell.
#[derive(Deserialize)]
#[serde(untagged, expecting = "a WordPiece, Unigram or BPE model")]
enum Model {
    Unigram {
        vocab: Vec<(String, f64)>,
        unk_id: u32,
    },
    Bpe {
        vocab: HashMap<String, u32>,
        merges: Vec<Pair>,
    },
    WordPiece {
        vocab: HashMap<String, u32>,
        unk_token: String,
        continuing_subword_prefix: String,
        max_input_chars_per_word: usize,
    },
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Pair {
    Joined(String),
    Apart(String, String),
}

impl Tokenizer {
    /// Every id that the tokenizer can produce is below `vocab_size`.
    pub fn prepare(
        path: &Path,
        vocab_size: usize,
        max_tokens: usize,
        image: &mut ImageWriter,
    ) -> Result<Self, Error> {
        let definition: Definition = read_json(path)?;
        let algorithm = definition.algorithm(path, image)?;
        let frame = frame(&definition.post_processor).ok_or_else(|| {
            Error::unsupported("post-processor", &definition.post_processor["type"])
        })?;
        let (pieces, unknown): (Vec<_>, _) = match &definition.model {
            Model::Unigram { vocab, unk_id } => {
                (vocab.iter().map(|(piece, _)| piece.as_str()).zip(0..).collect(), Some(*unk_id))
            }
            Model::Bpe { vocab, .. } | Model::WordPiece { vocab, .. } => {
                (vocab.iter().map(|(piece, id)| (piece.as_str(), *id)).collect(), None)
            }
        };
        let mut literals = definition.added_tokens;
        literals.retain(|literal| !literal.content.is_empty());
        let listed = pieces.iter().map(|(_, id)| *id).chain(literals.iter().map(|it| it.id));
        let mut ids = listed.chain(unknown).chain([frame.open, frame.close]);
        if let Some(id) = ids.find(|&id| id as usize >= vocab_size) {
            return Err(Error::damaged(path, format!("the model has no token {id}")));
        }
        let vocabulary = StoredVocabulary::prepare(pieces, image)
            .map_err(|problem| Error::damaged(path, problem))?;
        Ok(Self { vocabulary, algorithm, literals, frame, max_tokens })
    }
}

impl Definition {
    fn algorithm(&self, path: &Path, image: &mut ImageWriter) -> Result<Algorithm, Error> {
        let normalizers = steps(&self.normalizer, "normalizers");
        let pipeline = normalizers.iter().chain(steps(&self.pre_tokenizer, "pretokenizers"));
        // Such a `Replace` only merges spaces, as splitting into words does anyway.
        let pipeline = pipeline.filter(|step| step["pattern"]["Regex"] != " {2,}");
        let names: Vec<_> = pipeline.filter_map(|step| step["type"].as_str()).collect();
        let damaged = |problem| Error::damaged(path, problem);
        Ok(match (&self.model, &names[..]) {
            (
                Model::WordPiece {
                    vocab,
                    unk_token,
                    continuing_subword_prefix: marker,
                    max_input_chars_per_word: max_word_chars,
                },
                ["BertNormalizer", "BertPreTokenizer"],
            ) => Algorithm::WordPiece(WordPiece {
                normalizer: Deserialize::deserialize(&normalizers[0])
                    .map_err(|problem| Error::damaged(path, problem))?,
                unknown: *vocab.get(unk_token).ok_or_else(|| damaged("unk_token has no id"))?,
                marker: marker.clone(),
                max_word_chars: *max_word_chars,
            }),
            (
                Model::Unigram { vocab, unk_id },
                ["Precompiled", "Metaspace"] | ["Precompiled", "WhitespaceSplit", "Metaspace"],
            ) => {
                let charsmap = (normalizers.iter())
                    .find_map(|step| step["precompiled_charsmap"].as_str())
                    .and_then(|text| Charsmap::prepare(&BASE64_STANDARD.decode(text).ok()?, image))
                    .ok_or_else(|| damaged("precompiled_charsmap is malformed"))?;
                let scores: Vec<_> = vocab.iter().map(|(_, score)| *score).collect();
                Algorithm::Unigram(Unigram::prepare(charsmap, &scores, *unk_id, image))
            }
            (Model::Bpe { vocab, merges }, ["ByteLevel"])
                if self.pre_tokenizer["add_prefix_space"] == false =>
            {
                let bpe = Bpe::prepare(vocab, merges.iter().map(Pair::parts), image);
                Algorithm::Bpe(bpe.ok_or_else(|| damaged("a byte or a merge has no id"))?)
            }
            _ => return Err(Error::unsupported("tokenizer", names.join(", "))),
        })
    }
}

impl Pair {
    fn parts(&self) -> Option<(&str, &str)> {
        match self {
            Self::Joined(pair) => pair.split_once(' '),
            Self::Apart(left, right) => Some((left, right)),
        }
    }
}

/// The steps of a stage, which is one step or a sequence of them.
fn steps<'a>(stage: &'a Value, key: &str) -> &'a [Value] {
    stage[key].as_array().map_or(std::slice::from_ref(stage), Vec::as_slice)
}

fn frame(processor: &Value) -> Option<Frame> {
    let id = |value: &Value| u32::deserialize(value).ok();
    let special = |item: &Value| {
        id(&processor["special_tokens"][item["SpecialToken"]["id"].as_str()?]["ids"][0])
    };
    match processor["type"].as_str()? {
        "TemplateProcessing" => {
            let [open, _, close] = &processor["single"].as_array()?[..] else { return None };
            let reopens = special(&processor["pair"][3]).is_some();
            Some(Frame { open: special(open)?, close: special(close)?, reopens })
        }
        name @ ("BertProcessing" | "RobertaProcessing") => Some(Frame {
            open: id(&processor["cls"][1])?,
            close: id(&processor["sep"][1])?,
            reopens: name == "RobertaProcessing",
        }),
        _ => None,
    }
}
