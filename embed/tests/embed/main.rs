//! The crate's behaviour through its public API. The first run downloads three models.

mod entailment;
mod folder;
mod hub;
mod local;
mod manual;
mod remote;
mod sandbox;
mod server;
mod spec;
mod toy;

use lazaretto_embed::{Error, LocalModel};

fn load(spec: &str) -> Result<LocalModel, Error> {
    LocalModel::load(&spec.parse()?, &|_| ())
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
