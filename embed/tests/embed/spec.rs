//! Naming models.

use std::fs;

use lazaretto_embed::ModelSpec;

use crate::toy;

fn parse(text: &str) -> ModelSpec {
    text.parse().unwrap()
}

#[test]
fn specs_survive_being_stored() {
    let remote = "https://example.com/v1#org/model:latest";
    for text in ["default", "multilingual", "none", "external:3", "a/b", "src", "/gone", remote] {
        assert_eq!(parse(&parse(text).to_string()), parse(text));
    }
    assert_eq!(parse("default"), ModelSpec::default());
    assert!(matches!(parse("src/kernels"), ModelSpec::Folder { path } if path.is_absolute()));
    let named_like_a_folder = ModelSpec::Hub { repo: "src/kernels".into() };
    assert_eq!(parse(&named_like_a_folder.to_string()), named_like_a_folder);
}

#[test]
fn malformed_specs_are_refused_without_showing_keys() {
    let with_keys = ["https://me:sesame@example.com/v1#m", "https://example.com/v1?key=sesame#m"];
    let others =
        ["", "nothing", "external:0", "external:x", "a/b/c", "hf:../x", "https://example.com"];
    for text in with_keys.into_iter().chain(others) {
        assert!(!text.parse::<ModelSpec>().unwrap_err().to_string().contains("sesame"));
    }
}

#[test]
fn some_specs_need_no_model() {
    let dimensions =
        ["default", "external:3", "none", "a/b"].map(|it| parse(it).known_dimensions());
    assert_eq!(dimensions, [Some(384), Some(3), None, None]);
    assert!(["none", "external:3"].iter().all(|it| parse(it).load(&|_| ()).unwrap().is_none()));
}

#[test]
fn english_models_read_only_latin_letters() {
    let shares = ["café 42", "记忆", "ab 记忆", "42"].map(|text| parse("default").reads(text));
    assert_eq!(shares, [1.0, 0.0, 0.5, 1.0]);
    assert_eq!(["multilingual", "external:3"].map(|spec| parse(spec).reads("记忆")), [1.0; 2]);

    let folder = tempfile::tempdir().unwrap();
    let spec = parse(toy::write(folder.path(), 1));
    assert_eq!(spec.reads("记忆"), 1.0);
    let config = folder.path().join("config.json");
    let english = fs::read_to_string(&config).unwrap().replace("size\":8", "size\":30522");
    fs::write(config, english).unwrap();
    assert_eq!(spec.reads("记忆"), 0.0);
}
