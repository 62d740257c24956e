//! Models in folders, and the cache of prepared images.

use std::fs;
use std::path::{Path, PathBuf};

use lazaretto_embed::{Embedder, Error, Role};
use serde_json::json;

use crate::sandbox::isolated;
use crate::{load, toy};

fn embed(spec: &str) -> Result<Vec<f32>, Error> {
    load(spec)?.embed(&["red blue"], Role::Passage)
}

fn replace(path: &Path, old: &str, new: &str) {
    let text = fs::read_to_string(path).unwrap();
    assert!(text.contains(old));
    fs::write(path, text.replace(old, new)).unwrap();
}

fn image(home: &Path) -> PathBuf {
    let mut paths =
        fs::read_dir(home.join("assets/lazaretto")).unwrap().map(|it| it.unwrap().path());
    paths.find(|path| path.extension().is_some_and(|it| it != "lock")).unwrap()
}

#[test]
fn changed_weights_are_noticed() {
    isolated(&[], |home| {
        let folder = home.join("toy");
        let before = embed(toy::write(&folder, 1)).unwrap();
        assert_eq!(before.len(), toy::WIDTH);
        assert_ne!(embed(toy::write(&folder, 2)).unwrap(), before);
        assert_eq!(embed(toy::write(&folder, 1)).unwrap(), before);
    });
}

#[test]
fn a_damaged_image_never_changes_a_vector() {
    isolated(&[], |home| {
        let folder = home.join("toy");
        let spec = toy::write(&folder, 1);
        let expected = embed(spec).unwrap();
        let path = image(home);
        let sound = fs::read(&path).unwrap();
        let mut reported = 0;
        for at in (0..1000).step_by(100).chain((1000..sound.len()).step_by(997)) {
            let mut flipped = sound.clone();
            flipped[at] ^= 0x40;
            for damaged in [&flipped, &sound[..at]] {
                fs::write(&path, damaged).unwrap();
                if let Err(error) = embed(spec).map(|vector| assert_eq!(vector, expected)) {
                    assert!(matches!(error, Error::Damaged { .. }), "{error}");
                    assert_eq!(embed(spec).unwrap(), expected);
                    reported += 1;
                }
            }
        }
        assert!(reported > 0, "no flip reached a row in use");
    });
}

#[test]
fn a_cache_that_cannot_be_written_is_done_without() {
    isolated(&[], |home| {
        fs::write(home.join("assets"), "a file, where a folder is needed").unwrap();
        assert_eq!(embed(toy::write(&home.join("toy"), 1)).unwrap().len(), toy::WIDTH);
    });
}

#[test]
fn damaged_and_missing_files_are_named() {
    isolated(&[], |home| {
        let folder = home.join("toy");
        for file in ["config.json", "tokenizer.json", "model.safetensors"] {
            let (spec, path) = (toy::write(&folder, 1), folder.join(file));
            let bytes = fs::read(&path).unwrap();
            for length in [0, 9, bytes.len() - 1] {
                fs::write(&path, &bytes[..length]).unwrap();
                assert!(matches!(embed(spec), Err(Error::Damaged { path: it, .. }) if it == path));
            }
            fs::remove_file(&path).unwrap();
            assert!(matches!(embed(spec), Err(Error::NotFound { file: it, .. }) if it == file));
        }
    });
}

#[test]
fn inconsistent_and_unsupported_models_are_refused() {
    isolated(&[], |home| {
        let folder = home.join("toy");
        for (file, old, new, message) in [
            ("config.json", "\"bert\"", "\"mpnet\"", "architecture is not supported: mpnet"),
            ("config.json", "\"gelu\"", "\"relu\"", "activation is not supported"),
            ("config.json", "heads\":2", "heads\":0", "shape is not supported"),
            ("config.json", "embeddings\":16", "embeddings\":1", "longest input"),
            ("config.json", "layers\":1", "layers\":2", "layer.1.attention.self.query"),
            ("config.json", "hidden_size\":64", "hidden_size\":128", "instead of [8, 128]"),
            ("tokenizer.json", "\"red\":3", "\"red\":300", "no token 300"),
            ("tokenizer.json", "BertPreTokenizer", "Digits", "tokenizer is not supported"),
        ] {
            let spec = toy::write(&folder, 1);
            replace(&folder.join(file), old, new);
            let error = embed(spec).unwrap_err().to_string();
            assert!(error.contains(message), "{error}");
        }
    });
}

#[test]
fn pooling_length_and_prompts_follow_the_models_files() {
    isolated(&[], |home| {
        let folder = home.join("toy");
        let spec = toy::write(&folder, 1);
        let write = |file: &str, value: serde_json::Value| {
            fs::write(folder.join(file), value.to_string()).unwrap();
        };
        let plain = embed(spec).unwrap();
        write("modules.json", json!([{ "type": "models.Pooling", "path": "1_Pooling" }]));
        let [mean, first, max] = ["mean_tokens", "cls_token", "max_tokens"].map(|mode| {
            write("1_Pooling/config.json", json!({ format!("pooling_mode_{mode}"): true }));
            embed(spec).unwrap()
        });
        assert!(mean == plain && first != mean && max != mean && max != first);

        write("sentence_bert_config.json", json!({ "max_seq_length": 8 }));
        write("config_sentence_transformers.json", json!({ "prompts": { "query": "blue " } }));
        let ids = |spec, text, role| load(spec).unwrap().token_ids(text, role).unwrap();
        let long = "red ".repeat(20);
        assert_eq!(ids(spec, &long, Role::Query), [1, 4, 3, 3, 3, 3, 3, 2]);
        assert_eq!(ids(spec, "red", Role::Passage), [1, 3, 2]);
        let e5 = home.join("e5-toy");
        assert_eq!(ids(toy::write(&e5, 1), "red", Role::Passage), [1, 6, 7, 3, 2]);
    });
}
