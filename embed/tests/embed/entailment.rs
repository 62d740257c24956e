//! The default entailment model.

use lazaretto_embed::{Entailment, Error};

#[test]
fn tells_the_three_relations_apart() {
    let model = Entailment::load("default", &|_| ()).unwrap();
    let premise = "A woman is slicing an onion in the kitchen.";
    let long = "word ".repeat(10_000);
    let pairs = [
        (premise, "Someone is cutting a vegetable."),
        (premise, "The woman is making soup for her brother."),
        (premise, "Nobody is in the kitchen."),
        ("", ""),
        (&long, &long),
    ];
    let judged = model.judge(&pairs).unwrap();
    assert!(judged[0].entails > 0.8 && judged[1].neutral > 0.8 && judged[2].contradicts > 0.8);
    assert!(judged.iter().all(|it| (it.entails + it.neutral + it.contradicts - 1.0).abs() < 1e-5));
    assert_eq!(model.judge(&pairs[1..2]).unwrap(), judged[1..2]);
}

#[test]
fn other_kinds_of_model_are_refused() {
    let load = |spec| Entailment::load(spec, &|_| ());
    assert!(matches!(load("multilingual"), Err(Error::Unsupported { .. })));
    assert!(matches!(load("none"), Err(Error::NotLocal(_))));
}
