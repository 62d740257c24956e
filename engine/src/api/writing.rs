//! Writes: prepared against a snapshot, then committed under the write lock.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use lazaretto_index::vector::Quantized;

use super::engine::{Config, Engine};
use super::models::quantize;
use crate::documents::Job;
use crate::model::{
    Caller, Error, Observe, Observed, Progress, RecordId, Remember, Remembered, Result,
};
use crate::policy::Policy;
use crate::store::{Snapshot, Store, Txn, Urgency};
use crate::write::{self, Bulk, Draft, Unlinked};
use crate::{journal, lineage};

/// Tries of a write whose parent, policy or model changed while it was being prepared.
const ATTEMPTS: usize = 3;
const VECTOR_WAITS: &str = "the text is stored and searchable, but its vector waits for the model";

fn retrying<T>(mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    let mut outcomes = (0..ATTEMPTS).map(|_| attempt());
    outcomes
        .find(|outcome| !matches!(outcome, Err(Error::Conflict)))
        .unwrap_or(Err(Error::Conflict))
}

impl Engine {
    pub(super) fn remember(&self, caller: &Caller, mut request: Remember) -> Result<Remembered> {
        let (given, caller) = (request.vector.take(), Arc::new(caller.clone()));
        retrying(|| {
            let snapshot = self.store.snapshot()?;
            let config = self.config(&snapshot)?;
            let vector =
                given.as_ref().map(|given| quantize(&config, &snapshot, given)).transpose()?;
            let draft = Draft { vector, ..Draft::new(caller.clone(), request.clone()) };
            let mut pending = write::remember(
                &snapshot,
                &config.policy,
                RecordId(self.store.allocate(1)),
                draft,
            )?;
            let (filed, mut dimensions, mut notes) =
                (pending.filed(), given.as_ref().map(Vec::len), Vec::new());
            if let Some(vector) = &filed.vector {
                self.models.check_same_model(&config, &request.text, vector)?;
            } else if config.has_model() && self.embed_on_write {
                match self.models.embed_records(&config.embedder, [&filed.row.record].into_iter()) {
                    Ok((made, mut vectors)) => {
                        (dimensions, filed.vector) = (Some(made), vectors.pop())
                    }
                    Err(Error::Model(cause)) => notes.push(format!("{VECTOR_WAITS}: {cause}")),
                    Err(error) => return Err(error),
                }
            }
            let reply = self.commit(Urgency::Normal, |txn| {
                config.check_current(txn)?;
                dimensions.map(|dimensions| txn.use_dimensions(dimensions)).transpose()?;
                pending.settle(txn, &config.policy)
            })?;
            self.has_work.fetch_or(config.has_model() && dimensions.is_none(), Relaxed);
            Ok(Remembered { notes, ..reply })
        })
    }

    pub(super) fn observe(&self, caller: &Caller, request: &Observe) -> Result<Observed> {
        let snapshot = self.store.snapshot()?;
        let config = self.config(&snapshot)?;
        let (id, drafts) = write::observe(caller, request, |count| self.store.allocate(count))?;
        let (passages, mut bulk) =
            (drafts.len(), Bulk::new(&self.store, &snapshot, &config.policy)?);
        bulk.add(drafts, Some(id), &mut Unlinked)?;
        bulk.stage()?;
        self.commit(Urgency::Normal, |txn| {
            let ids = (id.0..id.0 + passages as u64).map(RecordId).collect();
            lineage::expose(txn, caller, journal::receipt_id(txn.now), ids);
            bulk.settle(txn, false)
        })?;
        Ok(Observed { id, passages })
    }

    /// Runs a job that reads files and commits as it sees fit.
    pub(super) fn job<T>(&self, run: impl Fn(&dyn Job) -> Result<T>) -> Result<T> {
        let reply = retrying(|| {
            let config = self.config(&self.store.snapshot()?)?;
            run(&Running { engine: self, config })
        });
        self.has_work.store(true, Relaxed);
        reply
    }
}

struct Running<'a> {
    engine: &'a Engine,
    config: Arc<Config>,
}

impl Job for Running<'_> {
    fn store(&self) -> &Store {
        &self.engine.store
    }

    fn policy(&self) -> &Policy {
        &self.config.policy
    }

    fn vector(&self, snapshot: &Snapshot, components: &[f32]) -> Result<Quantized> {
        quantize(&self.config, snapshot, components)
    }

    fn check_same_model(&self, text: &str, vector: &Quantized) -> Result<()> {
        self.engine.models.check_same_model(&self.config, text, vector)
    }

    fn report(&self, progress: Progress) {
        self.engine.report(progress);
    }

    fn commit(&self, fill: &mut dyn FnMut(&mut Txn) -> Result<()>) -> Result<()> {
        self.engine
            .commit(Urgency::Normal, |txn| self.config.check_current(txn).and_then(|()| fill(txn)))
    }
}
