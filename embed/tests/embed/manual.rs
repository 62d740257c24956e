//! The examples of docs/embedding.md.

use lazaretto_embed::Error;

#[test]
fn a_model_embeds() -> Result<(), Error> {
    use lazaretto_embed::{ModelSpec, Role};

    let spec: ModelSpec = "multilingual".parse()?;
    if let Some(model) = spec.load(&|download| eprintln!("{download:?}"))? {
        let vectors = model.embed(&["The cat is asleep.", "猫在睡觉。"], Role::Passage)?;
        assert_eq!(vectors.len(), 2 * model.dimensions());
    }
    Ok(())
}

#[test]
fn a_model_judges() -> Result<(), Error> {
    let model = lazaretto_embed::Entailment::load("default", &|_| ())?;
    let judged = model.judge(&[("She is slicing an onion.", "Someone is cutting a vegetable.")])?;
    let supports = judged[0].entails >= 0.5;
    assert!(supports);
    Ok(())
}
