//! What the benchmarks share. `docs/benchmarks.md` has their commands and figures.

pub mod corpus;
pub mod document_questions;
pub mod report;
pub mod sets;

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use lazaretto::{Caller, Import, Imported, Lazaretto, Options};
use serde_json::Value;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A store with no background thread, so that nothing runs beside a measurement.
pub fn open(folder: &Path, embedder: &str, policy: &str) -> Result<Lazaretto> {
    let options = Options {
        policy: policy.parse()?,
        background: false,
        ..Options::with_embedder(embedder.parse()?)
    };
    Ok(options.open(folder)?)
}

/// Imports lines, believing their origins, and waits for their vectors.
pub fn import(store: &Lazaretto, lines: impl IntoIterator<Item = Value>) -> Result<Imported> {
    let file = tempfile::NamedTempFile::new()?;
    let mut writer = std::io::BufWriter::new(&file);
    lines.into_iter().try_for_each(|line| writeln!(writer, "{line}"))?;
    writer.flush()?;
    let request = Import { file: file.path().into(), trust_origins: true, ..Import::default() };
    let imported = store.import(&Caller::default(), &request)?;
    let notes = store.settle()?;
    anyhow::ensure!(notes.is_empty(), notes.join("; "));
    Ok(imported)
}
