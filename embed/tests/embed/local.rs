//! The built-in models. Expected ids come from Hugging Face's `tokenizers`, and expected values
//! from the same weights at full precision.

use lazaretto_embed::{Embedder, Role};

use crate::{dot, load, sandbox};

const SAMPLES: [&str; 4] = [
    "The quick brown fox isn't naïve.",
    "记忆的来源很重要。",
    "fn main() { let x_1 = v[0]; }",
    "ok 👍🏽 Ｆｕｌｌ [SEP] </s>",
];

fn assert_tokens(model: &str, expected: [&str; 4]) {
    let model = load(model).unwrap();
    for (text, expected) in SAMPLES.into_iter().zip(expected) {
        let expected: Vec<u32> = expected.split(' ').map(|id| id.parse().unwrap()).collect();
        assert_eq!(model.token_ids(text, Role::Query).unwrap(), expected, "{text}");
    }
}

fn assert_vector_starts(model: &str, expected: [f32; 8]) {
    let vector = load(model).unwrap().embed(&SAMPLES[..1], Role::Query).unwrap();
    let is_close = vector.iter().zip(expected).all(|(found, it)| (found - it).abs() < 0.008);
    assert!(is_close, "{:?}", &vector[..8]);
}

#[test]
fn wordpiece_matches_the_reference() {
    let expected = [
        "101 1996 4248 2829 4419 3475 1005 1056 15743 1012 102",
        "101 100 100 1916 100 100 100 100 100 1636 102",
        "101 1042 2078 2364 1006 1007 1063 2292 1060 1035 1015 1027 1058 1031 1014 1033 1025 1065 102",
        "101 7929 100 100 102 1026 1013 1055 1028 102",
    ];
    assert_tokens("default", expected);
}

#[test]
fn unigram_matches_the_reference() {
    let expected = [
        "0 581 63773 119455 6 147797 56112 25 18 24 9392 272 5 2",
        "0 6 84460 43 72160 92295 30 2",
        "0 6 14783 5201 132 16 10666 2633 1022 115187 2203 81 1065 2389 268 74 51912 2",
        "0 3664 6 118280 245164 9312 378 294 21290 268 2 2",
    ];
    assert_tokens("multilingual", expected);
}

#[test]
fn bpe_matches_the_reference() {
    let expected = [
        "0 133 2119 6219 23602 965 75 39300 4 2",
        "0 36484 2840 7487 48765 27819 44574 48414 8210 37127 3070 16948 48412 23133 47994 8384 \
         48334 10172 45682 2",
        "0 42441 1049 43048 25522 905 3023 1215 134 5457 748 10975 288 44082 35524 2",
        "0 1638 26964 8384 6569 9357 10809 33549 4394 18164 43251 10809 15722 43251 10809 14285 \
         43251 10809 14285 646 3388 510 742 1437 2 2",
    ];
    assert_tokens("cross-encoder/nli-MiniLM2-L6-H768", expected);
}

/// A set that this processor lacks stands for its fastest.
#[test]
fn every_instruction_set_matches_the_reference() {
    let english = [0.0725, -0.0029, 0.0123, 0.0392, 0.0553, -0.0849, 0.0253, -0.1122];
    let multilingual = [0.0402, 0.0064, -0.036, -0.0491, 0.0284, -0.0714, -0.0068, -0.012];
    assert_vector_starts("default", english);
    assert_vector_starts("multilingual", multilingual);
    if !sandbox::is_child() {
        for set in ["avxvnni", "avx2", "portable"] {
            sandbox::rerun(&[("LAZARETTO_KERNEL", set)]);
        }
    }
}

#[test]
fn meaning_crosses_languages() {
    let texts = ["The cat is asleep.", "猫在睡觉。", "股票市场下跌了。"];
    let vectors = load("multilingual").unwrap().embed(&texts, Role::Passage).unwrap();
    let [english, same, other] = vectors.as_chunks::<384>().0 else { panic!("three vectors") };
    assert!(dot(english, same) > 0.8 && dot(english, other) < 0.3);
}

#[test]
fn a_vector_does_not_depend_on_its_batch() {
    let model = load("default").unwrap();
    let texts: Vec<_> = (0..40).map(|n| format!("{n} {}", SAMPLES[n % 4].repeat(n % 7))).collect();
    let texts: Vec<_> = texts.iter().map(String::as_str).collect();
    let alone = texts.iter().flat_map(|text| model.embed(&[text], Role::Passage).unwrap());
    assert!(alone.eq(model.embed(&texts, Role::Passage).unwrap()));
    assert!(model.embed(&[], Role::Passage).unwrap().is_empty());
}

#[test]
fn any_text_gives_a_unit_vector() {
    let long = ["a", " ", "\u{301}", "中", "[SEP]", "<s>", "👩‍👩‍👧"].map(|it| it.repeat(100_000));
    let texts: Vec<_> =
        long.iter().map(String::as_str).chain(["", "\0\u{fffd}\u{10ffff}"]).collect();
    for model in ["default", "multilingual"] {
        let vectors = load(model).unwrap().embed(&texts, Role::Passage).unwrap();
        assert_eq!(vectors.len(), texts.len() * 384);
        assert!(vectors.chunks(384).all(|vector| (dot(vector, vector) - 1.0).abs() < 1e-4));
    }
}

#[test]
fn text_beyond_the_models_limit_is_ignored() {
    let model = load("default").unwrap();
    let embed = |words| model.embed(&[&"word ".repeat(words)], Role::Passage).unwrap();
    assert_eq!(embed(254), embed(1_000_000));
    assert_ne!(embed(253), embed(254));
}
