//! How to open or create a store.

use std::path::Path;
use std::sync::Arc;

use lazaretto_embed::ModelSpec;
use lazaretto_index::text::ANALYSER_VERSION;
use lazaretto_storage::disk::Disk;

use super::engine::Engine;
use super::worker::Worker;
use super::{Lazaretto, Scratch, guarded, whole_store};
use crate::model::limits::{DIMENSIONS, check_size};
use crate::model::{Error, Progress, Result};
use crate::policy::Policy;
use crate::schema::tables::Settings;
use crate::store::Store;

pub(super) type OnProgress = Arc<dyn Fn(Progress) + Send + Sync>;

/// How to open or create a store.
#[derive(Clone)]
pub struct Options {
    /// The embedder of a new store; the default model if absent. An existing store must have it.
    pub embedder: Option<ModelSpec>,
    /// The policy of a new store. An existing store keeps its own.
    pub policy: Policy,
    /// Whether to create a store if there is none.
    pub create: bool,
    /// Whether a thread does merges and late vectors. If not, call [`Lazaretto::settle`].
    pub background: bool,
    /// Whether [`Lazaretto::remember`] embeds before it returns. If not, the vector comes late.
    pub embed_on_write: bool,
    /// Told of downloads and long jobs.
    pub on_progress: Option<OnProgress>,
}

impl Default for Options {
    fn default() -> Self {
        let policy = Policy::default();
        Self {
            embedder: None,
            policy,
            create: true,
            background: true,
            embed_on_write: true,
            on_progress: None,
        }
    }
}

impl Options {
    /// The defaults, with this embedder.
    pub fn with_embedder(embedder: ModelSpec) -> Self {
        Self { embedder: Some(embedder), ..Self::default() }
    }

    /// For a short visit to a store that is there.
    pub(super) fn for_upkeep() -> Self {
        Self { create: false, background: false, ..Self::default() }
    }

    /// Opens the store in `folder`.
    pub fn open(self, folder: impl AsRef<Path>) -> Result<Lazaretto> {
        let folder = folder.as_ref();
        if folder.is_file() {
            return Err(Error::file(folder, "it is a file, and a store is a folder"));
        }
        let disk = Arc::new(whole_store::disk(folder).map_err(|cause| Error::file(folder, cause))?);
        let create = || disk.create_folder().map_err(|cause| Error::file(folder, cause));
        let store = self.open_with(disk.clone(), folder, create)?;
        Ok(Lazaretto { scratch: Some(Scratch::of(folder)), ..store })
    }

    /// Opens the store on any [`Disk`], such as a simulated one.
    pub fn open_on(self, disk: Arc<dyn Disk>) -> Result<Lazaretto> {
        self.open_with(disk, Path::new("this disk"), || Ok(()))
    }

    fn open_with(
        self,
        disk: Arc<dyn Disk>,
        name: &Path,
        prepare: impl FnOnce() -> Result<()>,
    ) -> Result<Lazaretto> {
        guarded(|| {
            let store = match Store::open(disk.clone()) {
                Err(Error::Storage(lazaretto_storage::Error::Missing)) if self.create => {
                    let settings = self.settings()?;
                    prepare()?;
                    Store::create(&*disk, &settings)?;
                    Store::open(disk)?
                }
                Err(Error::Storage(lazaretto_storage::Error::Missing)) => {
                    return Err(Error::NoStore(name.into()));
                }
                opened => opened?,
            };
            let engine = Arc::new(Engine::new(store, self.embed_on_write, self.on_progress)?);
            let found = engine.config(&engine.store.snapshot()?)?.embedder.clone();
            if let Some(wanted) = self.embedder.filter(|wanted| *wanted != found) {
                return Err(Error::invalid(
                    "embedder",
                    format!("the store uses {found}, not {wanted}; re-embed it to change that"),
                ));
            }
            Ok(Lazaretto {
                worker: Arc::new(Worker::new(self.background && !engine.store.is_read_only())),
                engine,
                scratch: None,
            })
        })
    }

    fn settings(&self) -> Result<Settings> {
        let embedder = self.embedder.clone().unwrap_or_default();
        check_size("dimensions", embedder.known_dimensions().unwrap_or(0), DIMENSIONS)?;
        Ok(Settings {
            analyser: ANALYSER_VERSION,
            embedder: embedder.to_string(),
            policy: self.policy.source().into(),
        })
    }
}
