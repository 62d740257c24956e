//! Fuzz targets, which use only public interfaces. `docs/testing.md` says how to run them.

mod edits;
mod folder;
mod index;
mod operations;
mod readers;
mod requests;
mod stored;
mod text;

use std::path::Path;
use std::sync::Arc;

use lazaretto::disk::SimDisk;
use lazaretto::{Error, Lazaretto, Options};

pub use index::{GRAPH, POSTINGS};
pub use operations::OPERATIONS;
pub use readers::{DOCX, HTML};
pub use requests::{COLUMNS, FILTER, IMPORT};
pub use stored::{LOG, MANIFEST, SEGMENT, TABLE};
pub use text::{ANALYSER, CHUNKER, SCREEN, TARGETS};

/// What to try on each input, and the inputs to start from.
pub struct Target {
    seeds: fn() -> Vec<Vec<u8>>,
    /// Panics if an input breaks a rule.
    pub run: fn(&[u8]),
}

impl Target {
    /// Writes the seeds to the folder where cargo-fuzz keeps the corpus of `name`.
    pub fn plant(&self, name: &str) {
        let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(name);
        std::fs::create_dir_all(&corpus).unwrap();
        for (number, seed) in (self.seeds)().iter().enumerate() {
            std::fs::write(corpus.join(format!("seed-{number}")), seed).unwrap();
        }
    }
}

/// Makes a program of a [`Target`].
#[macro_export]
macro_rules! target {
    ($target:ident) => {
        libfuzzer_sys::fuzz_target!(
            init: $crate::$target.plant(env!("CARGO_BIN_NAME")),
            |input: &[u8]| ($crate::$target.run)(input)
        );
    };
}

fn each_as_bytes<'a>(texts: impl IntoIterator<Item = &'a str>) -> Vec<Vec<u8>> {
    texts.into_iter().map(Vec::from).collect()
}

/// A store of four-dimensional vectors, with no thread of its own.
fn open(disk: &SimDisk) -> Lazaretto {
    let options = Options::with_embedder("external:4".parse().unwrap());
    Options { background: false, ..options }.open_on(Arc::new(disk.clone())).unwrap()
}

/// The reply, unless the request was refused for a fault of its own.
#[track_caller]
fn unless_refused<T>(outcome: lazaretto::Result<T>) -> Option<T> {
    use Error::{At, Blocked, Denied, File, Invalid, NotFound};
    match outcome {
        Err(
            Invalid { .. } | NotFound { .. } | Denied(_) | Blocked { .. } | At { .. } | File { .. },
        ) => None,
        other => Some(other.unwrap()),
    }
}
