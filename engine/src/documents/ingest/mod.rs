//! Files and folders, as chunked documents. Each file is compared with what is stored of it, and
//! the differences are committed in groups, so a document changes all at once or not at all.

mod change;
mod file;
mod group;
mod matcher;
mod request;
mod vanished;

use std::path::PathBuf;

use self::group::Group;
pub use self::request::{Ingest, Ingested};
use self::vanished::Vanished;
use super::job::Job;
use super::read::find_files;
use crate::model::{BatchId, Caller, Error, Progress, Result};

pub(crate) fn ingest(job: &dyn Job, caller: &Caller, request: &Ingest) -> Result<Ingested> {
    request.check(caller)?;
    let request = if job.policy().rules.write.mask_secrets { &request.masked() } else { request };
    let absolute =
        |path: &PathBuf| dunce::canonicalize(path).map_err(|cause| Error::file(path, cause));
    let roots = request.paths.iter().map(absolute).collect::<Result<Vec<_>>>()?;
    let found = find_files(&roots).map_err(|cause| Error::invalid("path", cause))?;
    let mut reply = Ingested::empty(BatchId(job.store().allocate(1)), found.skipped);
    let mut vanished = Vanished::default();
    if request.sync {
        vanished = Vanished::under(&job.store().snapshot()?, caller, request.scope(), &roots)?;
    }
    let (total, mut files, mut counted) = (found.files.len(), found.files.iter(), true);
    loop {
        let snapshot = job.store().snapshot()?;
        let mut group = Group::new(job, &snapshot, caller, request, &mut reply)?;
        while !group.is_full()
            && let Some(path) = files.next()
        {
            let (done, total) = ((total - files.len() - 1) as u64, Some(total as u64));
            job.report(Progress { task: "reading", bytes: false, done, total });
            group.add_file(path, &mut vanished)?;
        }
        if files.len() == 0 {
            vanished.into_rest().try_for_each(|entry| group.remove(entry))?;
            group.commit(&mut counted)?;
            reply.skipped.sort();
            return Ok(reply);
        }
        group.commit(&mut counted)?;
    }
}
