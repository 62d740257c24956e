//! Records from a file, all or none.

mod drafting;
mod links;
mod standing;

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::drafting::Drafter;
use self::links::{Named, Ties};
use super::fields::Line;
use super::{RecordFile, VectorFile};
use crate::documents::Job;
use crate::model::{BatchId, Caller, Progress, Result};
use crate::write::{Bulk, Tally};

/// Lines screened together.
const BATCH_LINES: usize = 16_384;
const BATCH_BYTES: usize = 64 << 20;

/// A file of records to store.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Import {
    /// In any format that [`RecordFile`] reads.
    pub file: PathBuf,
    /// The encoding of text that is not UTF-8 and has no byte order mark, such as `gbk`.
    pub encoding: Option<String>,
    /// A `.npy` file with one row for each line.
    pub vectors: Option<PathBuf>,
    /// Believe what the records say of their origin, scope, authority and approval.
    pub trust_origins: bool,
}

/// What became of an import.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Imported {
    /// Stored, and not held.
    pub written: u64,
    /// Stored, but quarantined or waiting for review.
    pub held: u64,
    /// Blocked by screening or marked as deleted, and not stored.
    pub rejected: u64,
    /// The lines that were, and why.
    pub rejections: Vec<String>,
    /// What was stored otherwise than the file has it.
    pub notes: Vec<String>,
    /// Names them all, for `quarantine` and `forget`.
    pub batch: BatchId,
    /// The store's generation afterwards.
    pub generation: u64,
}

pub(crate) fn import(
    job: &dyn Job,
    caller: &Caller,
    request: &Import,
    file: &RecordFile,
) -> Result<Imported> {
    let (snapshot, (named, total)) = (job.store().snapshot()?, Named::in_file(file)?);
    let vectors = request.vectors.as_deref().map(VectorFile::open).transpose()?;
    vectors.as_ref().map(|vectors| vectors.check_rows(total)).transpose()?;
    let batch = BatchId(job.store().allocate(1));
    let mut drafter = Drafter::new(job, &snapshot, caller, request, file, vectors, batch)?;
    let mut ties = Ties::new(job.store(), &snapshot, named, file.unit(), request.trust_origins);
    let mut bulk = Bulk::new(job.store(), &snapshot, job.policy())?;
    let (mut drafts, mut bytes) = (Vec::new(), 0);
    for (done, line) in (1..).zip(file.records::<Line>(|_| true)?) {
        let (number, line) = line?;
        bytes += line.text.len();
        let (draft, extra) =
            drafter.draft(number, line, &mut bulk).map_err(|it| it.at(file.unit(), number))?;
        drafts.extend(ties.expect(extra).then_some(draft));
        if drafts.len() == BATCH_LINES || bytes >= BATCH_BYTES {
            bulk.add(std::mem::take(&mut drafts), None, &mut ties)?;
            ties.end_batch();
            bytes = 0;
            job.report(Progress {
                task: "importing",
                bytes: false,
                done,
                total: Some(total as u64),
            });
        }
    }
    bulk.add(drafts, None, &mut ties)?;
    bulk.stage()?;
    let mut notes = drafter.notes();
    let (standing, documents, rejections) = ties.finish(&mut notes)?;
    let mut tally = Tally::default();
    job.commit(&mut |txn| {
        tally = bulk.settle(txn, true)?;
        documents.iter().try_for_each(|document| document.store(txn))?;
        let held = standing.apply(txn, job.store(), caller, request.trust_origins)?;
        (tally.written, tally.held) = (tally.written - held, tally.held + held);
        Ok(())
    })?;
    let (Tally { written, held, generation, .. }, rejected) = (tally, rejections.len() as u64);
    Ok(Imported { written, held, rejected, rejections, notes, batch, generation })
}
