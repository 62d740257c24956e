//! The passages and queries that `benches/corpus.py` builds.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use lazaretto::transfer::{VectorFile, json_lines};
use lazaretto::{Caller, Import, Lazaretto, Mode, Recall};
use serde_json::Value;

use crate::sets::text;

/// A corpus folder, with its queries read.
pub struct Corpus {
    /// Where it is.
    pub folder: PathBuf,
    /// Each with its vector.
    pub queries: Vec<Recall>,
}

impl Corpus {
    /// Reads the queries.
    pub fn open(folder: &Path) -> Result<Self> {
        let mut vectors = VectorFile::open(&folder.join("queries.npy"))?;
        let query = |line: lazaretto::Result<(usize, Value)>| {
            Ok(Recall { vector: Some(vectors.next_row()?), ..Recall::new(text(&line?.1, "query")) })
        };
        let queries =
            json_lines(&folder.join("queries.jsonl"))?.map(query).collect::<Result<_>>()?;
        Ok(Self { folder: folder.into(), queries })
    }

    /// The text of every passage.
    pub fn passages(&self) -> Result<Vec<String>> {
        json_lines(&self.folder.join("passages.jsonl"))?
            .map(|line| Ok(text(&line?.1, "text").into()))
            .collect()
    }

    /// An empty store for these vectors, with the default model's threshold of relevance.
    pub fn empty_store(&self, folder: &Path) -> Result<Lazaretto> {
        let dimensions = VectorFile::open(&self.folder.join("queries.npy"))?.dimensions;
        crate::open(folder, &format!("external:{dimensions}"), "recall: {min_similarity: 0.15}")
    }

    /// Stores the passages and their vectors. Graphs are left for [`Lazaretto::settle`].
    pub fn import(&self, store: &Lazaretto) -> Result<()> {
        let (file, vectors) =
            (self.folder.join("passages.jsonl"), Some(self.folder.join("passages.npy")));
        store.import(&Caller::default(), &Import { file, vectors, ..Import::default() })?;
        Ok(())
    }

    /// The queries, as requests of one kind.
    pub fn requests(&self, mode: Mode, raw: bool) -> Vec<Recall> {
        let vector = |query: &Recall| query.vector.clone().filter(|_| mode != Mode::Text);
        self.queries
            .iter()
            .map(|query| Recall { mode, raw, vector: vector(query), ..query.clone() })
            .collect()
    }
}

/// The least that a durable write can cost: an append and an `fdatasync`.
pub fn bare_sync(mut file: &File) -> std::io::Result<()> {
    file.write_all(&[1; 1200])?;
    file.sync_data()
}
