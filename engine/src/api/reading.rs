//! Reads that need a model, or that leave a trace.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Instant;

use lazaretto_embed::{ModelSpec, Reranker, Role};

use super::engine::{Config, Engine};
use super::models::quantize;
use crate::model::{Caller, Error, Mode, Recall, Recalled, Receipt, Result, Shown};
use crate::recall::{self, Asked, Part, Similarity};
use crate::store::Snapshot;
use crate::text::secrets;

fn similarity(config: &Config) -> Similarity {
    static MULTILINGUAL: std::sync::LazyLock<Option<ModelSpec>> =
        std::sync::LazyLock::new(|| "multilingual".parse().ok());
    static DEFAULT: std::sync::LazyLock<ModelSpec> = std::sync::LazyLock::new(ModelSpec::default);
    let measured = match &config.embedder {
        it if *it == *DEFAULT => Some(Similarity::DEFAULT_UNRELATED),
        it if Some(it) == MULTILINGUAL.as_ref() => Some(Similarity::MULTILINGUAL_UNRELATED),
        _ => None,
    };
    Similarity { unrelated: config.policy.rules.recall.min_similarity.map(|it| it.0).or(measured) }
}

impl Engine {
    /// Gives each text its vector, if one can be had and would count.
    fn parts<'a>(
        &self,
        config: &Config,
        snapshot: &Snapshot,
        request: &'a Recall,
        notes: &mut Vec<String>,
    ) -> Result<Vec<Part<'a>>> {
        let part = |text| Part {
            text,
            vector: None,
            legibility: if request.mode == Mode::Hybrid {
                config.embedder.reads(text)
            } else {
                1.0
            },
        };
        let mut parts: Vec<_> = recall::parts(request)?.into_iter().map(part).collect();
        if let Some(given) = &request.vector {
            let vector = quantize(config, snapshot, given)?;
            parts[0].vector = (request.mode != Mode::Text).then_some(vector);
            return Ok(parts);
        }
        // Without a stored vector there is nothing to compare one with, and no need for the model.
        let useful =
            request.mode == Mode::Hybrid && config.has_model() && snapshot.dimensions().is_some();
        if !(useful || request.mode == Mode::Vector) {
            return Ok(parts);
        }
        let mut legible: Vec<_> = parts.iter_mut().filter(|part| part.legibility > 0.0).collect();
        let texts: Vec<Cow<str>> = legible.iter().map(|part| secrets::mask(part.text)).collect();
        if texts.is_empty() {
            return Ok(parts);
        }
        match self.models.embed(&config.embedder, &texts, Role::Query) {
            Ok((dimensions, _)) if snapshot.dimensions().is_some_and(|it| it != dimensions) => {
                return Err(Error::invalid(
                    "embedder",
                    format!(
                        "{} now makes vectors of {dimensions} dimensions; re-embed the store",
                        config.embedder
                    ),
                ));
            }
            Ok((_, vectors)) => {
                legible.iter_mut().zip(vectors).for_each(|(part, it)| part.vector = Some(it))
            }
            Err(Error::Model(cause)) if useful => {
                notes.push(format!("searched by words alone: {cause}"))
            }
            Err(error) => return Err(error),
        }
        Ok(parts)
    }

    /// The reranker, if one is wanted and can read the query.
    fn reranker(
        &self,
        config: &Config,
        request: &Recall,
        notes: &mut Vec<String>,
    ) -> Result<Option<Arc<Reranker>>> {
        let rules = &config.policy.rules.recall;
        if !(request.rerank || rules.rerank) || request.query.trim().is_empty() {
            return Ok(None);
        }
        match self.models.reranker(rules.reranker.as_deref().unwrap_or("default")) {
            Ok(reranker) if reranker.reads(&request.query) > 0.5 => return Ok(Some(reranker)),
            Ok(_) => notes.push("not reranked: the reranker cannot read this script".into()),
            Err(Error::Model(cause)) => notes.push(format!("not reranked: {cause}")),
            Err(error) => return Err(error),
        }
        Ok(None)
    }

    pub(super) fn recall(&self, caller: &Caller, request: &Recall) -> Result<Recalled> {
        let (started, mut notes, snapshot) = (Instant::now(), Vec::new(), self.store.snapshot()?);
        let config = self.config(&snapshot)?;
        let parts = self.parts(&config, &snapshot, request, &mut notes)?;
        let model = config.policy.rules.recall.entailment.as_deref();
        let judge = |pairs: &[(&str, &str)]| self.models.judge(model.unwrap_or_default(), pairs);
        let reranker = self.reranker(&config, request, &mut notes)?;
        let rerank = reranker.as_ref().map(|reranker| {
            |query: &str, passages: &[String]| {
                Ok(reranker.score(&passages.iter().map(|it| (query, &**it)).collect::<Vec<_>>())?)
            }
        });
        let asked = Asked {
            caller,
            request,
            policy: &config.policy,
            parts,
            similarity: similarity(&config),
            legibility: &|text| config.embedder.reads(text),
            judge: model.map(|_| &judge as _),
            rerank: rerank.as_ref().map(|it| it as _),
        };
        let reply = self.served(caller, recall::recall(&snapshot, &asked)?)?;
        Ok(Recalled { took_us: started.elapsed().as_micros() as u64, notes, ..reply })
    }

    pub(super) fn profile(&self, caller: &Caller, budget: Option<usize>) -> Result<Recalled> {
        let (started, snapshot) = (Instant::now(), self.store.snapshot()?);
        let reply = self.served(
            caller,
            recall::profile(&snapshot, caller, &self.config(&snapshot)?.policy, budget)?,
        )?;
        Ok(Recalled { took_us: started.elapsed().as_micros() as u64, ..reply })
    }

    fn served(&self, caller: &Caller, (reply, receipt): (Recalled, Receipt)) -> Result<Recalled> {
        self.leave(caller, Some(receipt), reply.hits.iter().map(|hit| hit.id).collect())?;
        Ok(reply)
    }

    pub(super) fn expose_one(
        &self,
        caller: &Caller,
        find: impl FnOnce(&Snapshot) -> Result<Option<Shown>>,
    ) -> Result<Option<Shown>> {
        let found = find(&self.store.snapshot()?)?;
        self.leave(caller, None, found.iter().map(|it| it.record.id).collect())?;
        Ok(found)
    }
}
