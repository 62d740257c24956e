//! A one-layer BERT with arbitrary weights and a vocabulary of a few words.

use std::fs;
use std::path::Path;

use safetensors::Dtype;
use safetensors::tensor::TensorView;
use serde_json::{Value, json};

pub const WIDTH: usize = 64;
const WORDS: [&str; 8] = ["[UNK]", "[CLS]", "[SEP]", "red", "blue", "query", "passage", ":"];

/// Returns the folder's spec.
pub fn write(folder: &Path, seed: u32) -> &str {
    fs::create_dir_all(folder.join("1_Pooling")).unwrap();
    let config = json!({
        "model_type": "bert", "vocab_size": WORDS.len(), "hidden_size": WIDTH,
        "intermediate_size": WIDTH, "num_hidden_layers": 1, "num_attention_heads": 2,
        "max_position_embeddings": 16, "type_vocab_size": 2, "layer_norm_eps": 1e-12,
        "hidden_act": "gelu",
    });
    let tokenizer = json!({
        "added_tokens": [],
        "normalizer": {
            "type": "BertNormalizer", "clean_text": true, "handle_chinese_chars": true,
            "lowercase": true,
        },
        "pre_tokenizer": { "type": "BertPreTokenizer" },
        "post_processor": { "type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2] },
        "model": {
            "vocab": WORDS.into_iter().zip(0..).collect::<Value>(), "unk_token": "[UNK]",
            "continuing_subword_prefix": "##", "max_input_chars_per_word": 100,
        },
    });
    fs::write(folder.join("config.json"), config.to_string()).unwrap();
    fs::write(folder.join("tokenizer.json"), tokenizer.to_string()).unwrap();
    fs::write(folder.join("model.safetensors"), weights(seed)).unwrap();
    folder.to_str().unwrap()
}

fn weights(mut seed: u32) -> Vec<u8> {
    let mut shapes = Vec::new();
    for (table, rows) in [("word", WORDS.len()), ("position", 16), ("token_type", 2)] {
        shapes.push((format!("embeddings.{table}_embeddings.weight"), vec![rows, WIDTH]));
    }
    let mut module = |name: String, shape| {
        shapes.extend([(format!("{name}.weight"), shape), (format!("{name}.bias"), vec![WIDTH])]);
    };
    module("embeddings.LayerNorm".into(), vec![WIDTH]);
    for name in ["attention.output", "output"] {
        module(format!("encoder.layer.0.{name}.LayerNorm"), vec![WIDTH]);
    }
    let projections = ["query", "key", "value"].map(|name| format!("attention.self.{name}"));
    let dense = ["attention.output", "intermediate", "output"].map(|name| format!("{name}.dense"));
    for name in projections.iter().chain(&dense) {
        module(format!("encoder.layer.0.{name}"), vec![WIDTH, WIDTH]);
    }
    let mut random = || {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (seed as f32 / u32::MAX as f32 - 0.5).to_le_bytes()
    };
    let data: Vec<Vec<u8>> = (shapes.iter())
        .map(|(_, shape)| (0..shape.iter().product()).flat_map(|_| random()).collect())
        .collect();
    let tensors = (shapes.into_iter().zip(&data))
        .map(|((name, shape), data)| (name, TensorView::new(Dtype::F32, shape, data).unwrap()));
    safetensors::serialize(tensors, None).unwrap()
}
