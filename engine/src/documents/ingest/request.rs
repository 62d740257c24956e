//! What an ingest is asked, and what it answers.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::documents::read::{ReadOptions, Skipped};
use crate::model::limits::{LIST, NAME, SOURCE, TEXT, check_name, check_size};
use crate::model::{BatchId, Caller, Channel, Error, Result, Scope};
use crate::text::chunk::ChunkOptions;
use crate::text::secrets;

/// Files and folders to store as documents.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Ingest {
    /// Files, and folders to walk.
    pub paths: Vec<PathBuf>,
    /// How they arrived; `document` if absent.
    pub channel: Option<Channel>,
    /// Where they came from; each file's path if absent.
    pub source: Option<String>,
    /// Who may see them; `project` if absent.
    pub scope: Option<Scope>,
    /// Labels for every chunk.
    pub tags: Vec<String>,
    /// Also follow deletions and renames under `paths`.
    pub sync: bool,
    /// Only count what would change.
    pub dry_run: bool,
    /// How to cut them.
    pub chunks: ChunkOptions,
    /// How to read them.
    #[serde(skip)]
    pub read: ReadOptions,
}

impl Ingest {
    /// These files and folders, with the defaults.
    pub fn new(paths: impl IntoIterator<Item: Into<PathBuf>>) -> Self {
        Self { paths: paths.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    pub(super) fn channel(&self) -> Channel {
        self.channel.unwrap_or(Channel::Document)
    }

    pub(super) fn scope(&self) -> Scope {
        self.scope.unwrap_or(Scope::Project)
    }

    /// Without credentials in its source and tags, which every hit serves as they are stored.
    pub(super) fn masked(&self) -> Self {
        let mask = |name: &String| secrets::mask(name).into_owned();
        let (source, tags) = (self.source.as_ref().map(mask), self.tags.iter().map(mask).collect());
        Self { source, tags, ..self.clone() }
    }

    /// Finds, before any file is stored, what would fail them all.
    pub(super) fn check(&self, caller: &Caller) -> Result<()> {
        self.source.iter().try_for_each(|source| check_name("source", source, SOURCE))?;
        check_size("tags", self.tags.len(), LIST)?;
        self.tags.iter().try_for_each(|tag| check_name("tag", tag, NAME))?;
        // A line ending counts as one byte of a chunk, and may be two.
        check_size("chunk size", self.chunks.size, TEXT / 2)?;
        self.read.check().map_err(|problem| Error::invalid("encoding", problem))?;
        if self.scope() == Scope::Session && caller.session.is_none() {
            return Err(Error::invalid("scope", "the session scope needs a session"));
        }
        Ok(())
    }
}

/// What became of an ingest.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Ingested {
    /// Files that were new, changed or renamed.
    pub documents: u64,
    /// Their new chunks.
    pub chunks: u64,
    /// Those of the new chunks that are quarantined or wait for review.
    pub held: u64,
    /// Their chunks that were stored already.
    pub kept: u64,
    /// Chunks that went out of use, because their text or their file is gone.
    pub superseded: u64,
    /// Files that were stored already, as they are.
    pub unchanged: u64,
    /// The old and the new path of each document that moved.
    pub renamed: Vec<(String, String)>,
    /// The documents whose files are gone.
    pub removed: Vec<String>,
    /// Files passed over, with the cause.
    pub skipped: Vec<Skipped>,
    /// Names all the new chunks, for `quarantine` and `forget`.
    pub batch: BatchId,
    /// The store's generation afterwards.
    pub generation: u64,
}

impl Ingested {
    pub(super) fn empty(batch: BatchId, skipped: Vec<Skipped>) -> Self {
        Self {
            documents: 0,
            chunks: 0,
            held: 0,
            kept: 0,
            superseded: 0,
            unchanged: 0,
            renamed: Vec::new(),
            removed: Vec::new(),
            skipped,
            batch,
            generation: 0,
        }
    }
}
