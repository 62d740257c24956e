//! The store's models, loaded on first use, and the vectors that they make.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashMap;
use lazaretto_embed::{Download, Embedder, Entailment, ModelSpec, Reranker, Role};
use lazaretto_index::vector::Quantized;
use parking_lot::Mutex;

use super::engine::{Config, Engine};
use super::options::OnProgress;
use crate::model::limits::{DIMENSIONS, check_size};
use crate::model::{Error, Progress, Record, Result};
use crate::store::{Snapshot, Urgency};
use crate::text::compare::Relation;
use crate::text::secrets;

/// Texts embedded between two looks at the clock.
const BATCH: usize = 128;
/// The least time between two saves of a backlog's vectors. A crash loses at most this much work.
const SAVE_EVERY: Duration = Duration::from_secs(5);
/// Saving rewrites the segment's vectors, so a larger one saves less often.
const SAVE_PER_ROW: Duration = Duration::from_micros(40);
/// A caller's vector this close to the model's own is taken to be the model's.
const SAME_MODEL: f32 = 0.9;
const ENTAILS: f32 = 0.5;
const MOST_JUDGEMENTS: usize = 100_000;

pub(super) struct Models {
    on_progress: Option<OnProgress>,
    embedder: Mutex<Option<(ModelSpec, Arc<dyn Embedder>)>>,
    entailment: Loaded<Entailment>,
    reranker: Loaded<Reranker>,
    judgements: Mutex<HashMap<u128, Relation>>,
}

/// The model that was last asked for, by name.
type Loaded<T> = Mutex<Option<(String, Arc<T>)>>;

fn load<T>(slot: &Loaded<T>, name: &str, load: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
    let mut slot = slot.lock();
    match slot.as_ref().filter(|it| it.0 == name) {
        Some((_, model)) => Ok(model.clone()),
        None => Ok(slot.insert((name.into(), Arc::new(load()?))).1.clone()),
    }
}

/// What a record's vector is made from. An endpoint never sees a credential.
fn passage(record: &Record) -> Cow<'_, str> {
    let text = secrets::mask(&record.text);
    match record.location.as_ref().and_then(|location| location.headings.last()) {
        Some(heading) if !text.contains(heading) => {
            format!("{}\n{text}", secrets::mask(heading)).into()
        }
        _ => text,
    }
}

/// Checks a caller's vector against the store.
pub(super) fn quantize(config: &Config, snapshot: &Snapshot, vector: &[f32]) -> Result<Quantized> {
    if config.embedder == ModelSpec::None {
        return Err(Error::invalid(
            "vector",
            "this store's embedder is none; create one with external:DIM for your own vectors",
        ));
    }
    check_size("vector", vector.len(), DIMENSIONS)?;
    match config.embedder.known_dimensions().or(snapshot.dimensions()) {
        Some(wanted) if wanted != vector.len() => Err(Error::invalid(
            "vector",
            format!("it has {} dimensions, but the store's have {wanted}", vector.len()),
        )),
        _ => Quantized::new(vector).map_err(|problem| Error::invalid("vector", problem)),
    }
}

impl Models {
    pub(super) fn new(on_progress: Option<OnProgress>) -> Self {
        let (embedder, entailment, reranker, judgements) = Default::default();
        Self { on_progress, embedder, entailment, reranker, judgements }
    }

    fn downloading(&self, Download { file, done, total }: Download) {
        self.on_progress
            .iter()
            .for_each(|report| report(Progress { task: &file, bytes: true, done, total }));
    }

    pub(super) fn embedder(&self, spec: &ModelSpec) -> Result<Arc<dyn Embedder>> {
        let mut loaded = self.embedder.lock();
        if let Some((_, embedder)) = loaded.as_ref().filter(|it| it.0 == *spec) {
            return Ok(embedder.clone());
        }
        let embedder = spec.load(&|download| self.downloading(download))?;
        let embedder = embedder.ok_or_else(|| {
            Error::invalid(
                "vector",
                format!("the embedder is {spec}, so the store cannot make one"),
            )
        })?;
        check_size("dimensions", embedder.dimensions(), DIMENSIONS)?;
        Ok(loaded.insert((spec.clone(), embedder)).1.clone())
    }

    /// The dimensions, and a vector for each text.
    pub(super) fn embed(
        &self,
        spec: &ModelSpec,
        texts: &[Cow<str>],
        role: Role,
    ) -> Result<(usize, Vec<Quantized>)> {
        let embedder = self.embedder(spec)?;
        let components =
            embedder.embed(&texts.iter().map(|text| &**text).collect::<Vec<_>>(), role)?;
        let vectors = components
            .chunks(embedder.dimensions())
            .map(|it| Quantized::new(it).map_err(|it| Error::invalid("the model's vector", it)));
        Ok((embedder.dimensions(), vectors.collect::<Result<_>>()?))
    }

    pub(super) fn embed_records<'r>(
        &self,
        spec: &ModelSpec,
        records: impl Iterator<Item = &'r Record>,
    ) -> Result<(usize, Vec<Quantized>)> {
        self.embed(spec, &records.map(passage).collect::<Vec<_>>(), Role::Passage)
    }

    /// Refuses a vector that the store's model would not have made of this text.
    pub(super) fn check_same_model(
        &self,
        config: &Config,
        text: &str,
        given: &Quantized,
    ) -> Result<()> {
        if !config.has_model() {
            return Ok(());
        }
        let (_, own) = self.embed(&config.embedder, &[secrets::mask(text)], Role::Passage)?;
        if own.iter().all(|own| {
            own.as_ref().coarse().len() == given.as_ref().coarse().len()
                && own.as_ref().cosine(given.as_ref()) >= SAME_MODEL
        }) {
            return Ok(());
        }
        let problem = format!(
            "it is not from this store's model, {}; create a store with external:DIM for your own vectors",
            config.embedder
        );
        Err(Error::invalid("vector", problem))
    }

    pub(super) fn reranker(&self, model: &str) -> Result<Arc<Reranker>> {
        load(&self.reranker, model, || Ok(Reranker::load(model, &|it| self.downloading(it))?))
    }

    /// Whether each premise entails its claim, remembered by pair.
    pub(super) fn judge(&self, model: &str, pairs: &[(&str, &str)]) -> Result<Vec<Relation>> {
        let entailment = load(&self.entailment, model, || {
            Ok(Entailment::load(model, &|it| self.downloading(it))?)
        })?;
        let judge = |&(premise, claim): &(&str, &str)| {
            let key = crate::schema::digest(&[model, &premise.len().to_string(), premise, claim]);
            if let Some(&known) = self.judgements.lock().get(&key) {
                return Ok(known);
            }
            let entails =
                entailment.judge(&[(premise, claim)])?.iter().all(|it| it.entails >= ENTAILS);
            let mut judgements = self.judgements.lock();
            if judgements.len() >= MOST_JUDGEMENTS {
                judgements.clear();
            }
            Ok(*judgements.entry(key).or_insert(if entails {
                Relation::Agrees
            } else {
                Relation::Unknown
            }))
        };
        pairs.iter().map(judge).collect()
    }
}

impl Engine {
    /// Makes the vectors that rows wait for, saving them as it goes.
    pub(super) fn embed_backlog(&self, wait: bool, stop: &dyn Fn() -> bool) -> Result<()> {
        let mut done = 0;
        loop {
            let snapshot = self.store.snapshot()?;
            let config = self.config(&snapshot)?;
            if !config.has_model()
                || self.store.is_read_only()
                || stop()
                || snapshot.waiting_for_vectors()? == 0
            {
                return Ok(());
            }
            let dimensions = self.models.embedder(&config.embedder)?.dimensions();
            if snapshot.dimensions().is_none() {
                self.commit(Urgency::Normal, |txn| {
                    config.check_current(txn).and_then(|()| txn.use_dimensions(dimensions))
                })?;
            }
            let Some(backlog) = self.store.backlog(wait)? else { return Ok(()) };
            if config.check_current(&backlog.snapshot).is_err() {
                continue;
            }
            let total = Some(done + backlog.snapshot.waiting_for_vectors()?);
            let save_at = Instant::now() + SAVE_EVERY.max(SAVE_PER_ROW * backlog.segment_rows());
            let (mut vectors, mut rows, mut failure) = (Vec::new(), backlog.rows(), Ok(()));
            while failure.is_ok() && Instant::now() < save_at && !stop() {
                let batch = rows.by_ref().take(BATCH).collect::<Result<Vec<_>>>()?;
                if batch.is_empty() {
                    break;
                }
                let embedded = self
                    .models
                    .embed_records(&config.embedder, batch.iter().map(|row| &row.record));
                failure = embedded.map(|(_, new)| vectors.extend(new));
                self.report(Progress {
                    task: "embedding",
                    bytes: false,
                    done: done + vectors.len() as u64,
                    total,
                });
            }
            drop(rows);
            done += vectors.len() as u64;
            match backlog.store(dimensions, &vectors) {
                Ok(()) | Err(Error::Conflict) => failure?,
                Err(error) => return Err(error),
            }
        }
    }
}
