//! Turns text into unit vectors, with a local transformer or an OpenAI-compatible endpoint.
//!
//! A [`ModelSpec`] names a model and loads it. A local model is downloaded and prepared once, and
//! mapped from then on.

mod entailment;
mod error;
mod files;
mod http;
mod kernels;
mod local;
mod recipe;
mod remote;
mod reranker;
mod script;
mod spec;
mod tokenizer;
mod transformer;

pub use entailment::{Entailment, Judgement};
pub use error::{BadReply, Error};
pub use http::post_json;
pub use local::LocalModel;
pub use reranker::Reranker;
pub use spec::ModelSpec;

/// Maps texts to vectors whose dot product measures closeness in meaning.
pub trait Embedder: Send + Sync {
    /// The length of each vector.
    fn dimensions(&self) -> usize;

    /// One unit vector for each text, row-major and in input order. Long texts are cut short.
    fn embed(&self, texts: &[&str], role: Role) -> Result<Vec<f32>, Error>;
}

/// What a text is for. Some models want a different prompt before each kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A text to search with.
    Query,
    /// A text to be found.
    Passage,
}

/// How far the download of one file has come.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Download {
    /// The file's name within the model.
    pub file: String,
    /// Bytes received so far.
    pub done: u64,
    /// The file's size, if the server states it.
    pub total: Option<u64>,
}

/// Scales `vector` to length 1, or returns `None` if it is zero or not finite.
fn to_unit_length(vector: &mut [f32]) -> Option<()> {
    let length = vector.iter().map(|&x| f64::from(x).powi(2)).sum::<f64>().sqrt();
    length.is_normal().then(|| vector.iter_mut().for_each(|x| *x = (f64::from(*x) / length) as f32))
}

/// The longest start of `text` within `bytes` bytes.
fn clip(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// An environment variable, where empty counts as unset.
fn setting(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
