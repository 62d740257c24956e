//! Work on a store as a whole: finding its disk, and a change of model.

use std::path::Path;
use std::sync::Arc;

use lazaretto_embed::ModelSpec;
use lazaretto_storage::disk::{Disk, OsDisk};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::engine::Engine;
use super::guarded;
use crate::model::limits::{DIMENSIONS, check_size};
use crate::model::{Error, Result};
use crate::schema::tables::Settings;
use crate::store::{Snapshot, Urgency};

/// A store with a file of this name is opened without any write.
pub(super) const SEAL: &str = "sealed";

/// A change of model.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Reembed {
    /// The embedder from now on, as [`ModelSpec`] reads it; the same if absent.
    pub embedder: Option<String>,
    /// Go ahead although the store holds vectors that its callers supplied.
    pub discard_vectors: bool,
}

pub(super) fn disk(folder: &Path) -> std::io::Result<OsDisk> {
    if folder.join(SEAL).exists() { OsDisk::read_only(folder) } else { OsDisk::new(folder) }
}

/// Runs `work` on the files of a store, without opening it.
pub(super) fn in_folder<T>(
    folder: &Path,
    work: impl FnOnce(Arc<dyn Disk>) -> Result<T>,
) -> Result<T> {
    let disk = disk(folder).map_err(|cause| Error::file(folder, cause))?;
    match guarded(|| work(Arc::new(disk))) {
        Err(Error::Storage(lazaretto_storage::Error::Missing)) => {
            Err(Error::NoStore(folder.into()))
        }
        outcome => outcome,
    }
}

fn has_callers_vectors(snapshot: &Snapshot, embedder: &ModelSpec) -> bool {
    matches!(embedder, ModelSpec::External { .. }) && snapshot.dimensions().is_some()
}

/// Switches the model in one commit. Every record then waits for its vector, as after an ingest.
pub(super) fn reembed(engine: &Engine, request: &Reembed) -> Result<()> {
    let config = engine.config(&engine.store.snapshot()?)?;
    let wanted =
        request.embedder.as_deref().map(str::parse).transpose()?.unwrap_or(config.embedder.clone());
    check_size("dimensions", wanted.known_dimensions().unwrap_or(0), DIMENSIONS)?;
    let mut dimensions = wanted.known_dimensions();
    if !matches!(wanted, ModelSpec::None | ModelSpec::External { .. }) {
        // Nothing is dropped for a model that cannot embed.
        dimensions =
            Some(engine.models.embed(&wanted, &["test".into()], lazaretto_embed::Role::Passage)?.0);
    }
    engine.commit(Urgency::Normal, |txn| {
        config.check_current(txn)?;
        if wanted == config.embedder && txn.dimensions().is_none_or(|it| Some(it) == dimensions) {
            return Ok(());
        }
        if has_callers_vectors(txn, &config.embedder) && !request.discard_vectors {
            let problem = "the store holds your own vectors, which no model can make again; export them, then pass --discard-vectors";
            return Err(Error::invalid("embedder", problem));
        }
        txn.set_settings(&Settings { embedder: wanted.to_string(), ..txn.settings()? });
        txn.drop_vectors();
        Ok(())
    })?;
    engine.embed_backlog(true, &|| false)?;
    engine.tidy(true, &|| false)
}
