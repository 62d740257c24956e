//! A local model's files: where they come from, and the prepared image made from them.

mod hub;
mod image;
mod prepared;
mod staging;

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use memmap2::Mmap;
use serde::de::DeserializeOwned;

pub(crate) use image::{Image, ImageWriter, Rows, Section};
pub(crate) use prepared::{Layout, load};

use crate::{Download, Error, ModelSpec};
use hub::Repository;

pub(crate) const CONFIG: &str = "config.json";
pub(crate) const TOKENIZER: &str = "tokenizer.json";
pub(crate) const WEIGHTS: &str = "model.safetensors";

/// The folder of a model as published. A hub model's is filled as files are asked for.
pub(crate) struct Source<'a> {
    /// The repository or the path, for messages.
    name: String,
    folder: PathBuf,
    hub: Option<Repository<'a>>,
    /// Every file asked for, present or not, as it was at that moment.
    consulted: Vec<prepared::Stamp>,
}

impl<'a> Source<'a> {
    fn open(spec: &'a ModelSpec, progress: &'a dyn Fn(Download)) -> Result<Self, Error> {
        let (name, folder, hub) = match spec {
            ModelSpec::Folder { path } => (spec.to_string(), path.clone(), None),
            ModelSpec::Hub { repo } => {
                let hub = Repository::open(repo, progress)?;
                (repo.clone(), hub.snapshot(), Some(hub))
            }
            _ => return Err(Error::NotLocal(spec.to_string())),
        };
        Ok(Self { name, folder, hub, consulted: Vec::new() })
    }

    /// The model's name without its owner or parent folders.
    pub fn short_name(&self) -> &str {
        Path::new(&self.name).file_name().and_then(|name| name.to_str()).unwrap_or_default()
    }

    pub fn required(&mut self, file: &str) -> Result<PathBuf, Error> {
        self.optional(file)?
            .ok_or_else(|| Error::NotFound { model: self.name.clone(), file: file.into() })
    }

    pub fn optional_json<T: DeserializeOwned>(&mut self, file: &str) -> Result<Option<T>, Error> {
        self.optional(file)?.map(|path| read_json(&path)).transpose()
    }

    fn optional(&mut self, file: &str) -> Result<Option<PathBuf>, Error> {
        if let Some(hub) = &self.hub {
            hub.fetch(file)?;
        }
        self.consulted.push(prepared::Stamp::take(&self.folder, file));
        let path = self.folder.join(file);
        Ok(path.try_exists().map_err(Error::io(&path))?.then_some(path))
    }
}

/// Where a local model's files are, if that is known without the network.
pub(crate) fn folder_on_disk(spec: &ModelSpec) -> Option<PathBuf> {
    match spec {
        ModelSpec::Folder { path } => Some(path.clone()),
        ModelSpec::Hub { repo } => Some(Repository::cached(repo, &|_| ())?.snapshot()),
        _ => None,
    }
}

pub(crate) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
    let bytes = fs::read(path).map_err(Error::io(path))?;
    serde_json::from_slice(&bytes).map_err(|problem| Error::damaged(path, problem))
}

#[expect(unsafe_code)]
pub(crate) fn map(path: &Path) -> Result<Mmap, Error> {
    let file = File::open(path).map_err(Error::io(path))?;
    // SAFETY: this crate and the hub's clients replace a file by renaming, never in place, so the
    // mapped bytes do not change. A user's own weights are mapped only while they are prepared.
    unsafe { Mmap::map(&file) }.map_err(Error::io(path))
}
