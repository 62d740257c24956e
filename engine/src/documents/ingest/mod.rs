//! Files and folders, as chunked documents.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::job::Job;
use super::read::{ReadOptions, Skipped, find_files, read};
use crate::model::{
    BatchId, Caller, Channel, DocumentId, Error, Location, Progress, Remember, Result,
};
use crate::text::chunk::{ChunkOptions, chunk};
use crate::write::{Bulk, Draft, Form, Tally, Unlinked};

/// Files and folders to store as documents.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ingest {
    /// Files, and folders to walk.
    pub paths: Vec<PathBuf>,
    /// How they arrived; `document` if absent.
    pub channel: Option<Channel>,
    /// Where they came from; each file's path if absent.
    pub source: Option<String>,
    /// How to cut them.
    pub chunks: ChunkOptions,
    /// How to read them.
    #[serde(skip)]
    pub read: ReadOptions,
}

/// What became of an ingest.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ingested {
    /// Files stored.
    pub documents: u64,
    /// Their chunks.
    pub chunks: u64,
    /// Those of the chunks that are quarantined or wait for review.
    pub held: u64,
    /// Files passed over, with the cause.
    pub skipped: Vec<Skipped>,
    /// Names all the chunks, for `quarantine` and `forget`.
    pub batch: BatchId,
    /// The store's generation afterwards.
    pub generation: u64,
}

pub(crate) fn ingest(job: &dyn Job, caller: &Caller, request: &Ingest) -> Result<Ingested> {
    let absolute =
        |path: &PathBuf| dunce::canonicalize(path).map_err(|cause| Error::file(path, cause));
    let paths = request.paths.iter().map(absolute).collect::<Result<Vec<_>>>()?;
    let mut found = find_files(&paths).map_err(|cause| Error::invalid("path", cause))?;
    let (snapshot, caller) = (job.store().snapshot()?, Arc::new(caller.clone()));
    let (batch, mut bulk) =
        (BatchId(job.store().allocate(1)), Bulk::new(job.store(), &snapshot, job.policy())?);
    let mut documents = 0;
    for (done, path) in found.files.iter().enumerate() {
        job.report(Progress {
            task: "reading",
            bytes: false,
            done: done as u64,
            total: Some(found.files.len() as u64),
        });
        let bytes = std::fs::read(path).map_err(|cause| cause.to_string());
        let extracted = match bytes
            .and_then(|bytes| read(path, &bytes, &request.read).map_err(|it| it.to_string()))
        {
            Ok(extracted) => extracted,
            Err(reason) => {
                found.skipped.push(Skipped { path: path.clone(), reason });
                continue;
            }
        };
        let (document, path) = (DocumentId(job.store().allocate(1)), path.to_string_lossy());
        let chunks =
            chunk(&extracted.text, &extracted.layout, &request.chunks).into_iter().enumerate();
        let drafts = chunks.map(|(position, chunk)| {
            let range = chunk.range;
            let hidden =
                extracted.hidden.iter().any(|it| it.start < range.end && range.start < it.end);
            let location = Location {
                document,
                path: path.to_string(),
                position: position as u32,
                start: range.start as u64,
                end: range.end as u64,
                page: chunk.page,
                article: chunk.article,
                headings: chunk.headings.to_vec(),
            };
            let source = request.source.as_deref().unwrap_or(&path);
            let passage = Remember::new(&extracted.text[range])
                .origin(request.channel.unwrap_or(Channel::Document), source);
            Draft {
                form: Form::Chunk { location, hidden },
                batch: Some(batch),
                ..Draft::new(caller.clone(), passage)
            }
        });
        bulk.add(drafts.collect(), None, &mut Unlinked)?;
        documents += 1;
    }
    bulk.stage()?;
    let mut tally = Tally::default();
    job.commit(&mut |txn| bulk.settle(txn, true).map(|settled| tally = settled))?;
    let Tally { written, held, generation } = tally;
    Ok(Ingested {
        documents,
        chunks: written + held,
        held,
        skipped: found.skipped,
        batch,
        generation,
    })
}
