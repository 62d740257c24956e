//! Records from a file, all or none.

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::job::Job;
use super::lines::json_lines;
use super::npy::VectorFile;
use crate::lineage::{self, Parent};
use crate::model::{
    BatchId, Caller, Channel, Error, Kind, Meta, Progress, Remember, Result, Scope, Time,
};
use crate::schema::Filed;
use crate::status;
use crate::store::Snapshot;
use crate::write::{Bulk, Draft, Links};

/// Lines screened together.
const BATCH_LINES: usize = 16_384;
const BATCH_BYTES: usize = 64 << 20;
/// One vector in so many is made again by the store's model, to see that they are its own.
const CHECK_EVERY: usize = 4096;

/// A file of records to store.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Import {
    /// JSON Lines, one record a line.
    pub file: PathBuf,
    /// A `.npy` file with one row for each line.
    pub vectors: Option<PathBuf>,
    /// Believe what the lines say of their channel, tenant, user and project.
    pub trust_origins: bool,
}

/// What became of an import.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Imported {
    /// Stored and in use.
    pub written: u64,
    /// Stored, but quarantined or waiting for review.
    pub held: u64,
    /// Blocked by screening, and not stored.
    pub rejected: u64,
    /// The lines that were, and why.
    pub rejections: Vec<String>,
    /// Names them all, for `quarantine` and `forget`.
    pub batch: BatchId,
    /// The store's generation afterwards.
    pub generation: u64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    text: String,
    #[serde(rename = "ref")]
    reference: Option<String>,
    channel: Option<Channel>,
    source: Option<String>,
    #[serde(rename = "type")]
    kind: Option<Kind>,
    key: Option<String>,
    time: Option<Time>,
    tenant: Option<String>,
    user: Option<String>,
    project: Option<String>,
    session: Option<String>,
    scope: Option<Scope>,
    derived_from: Option<Vec<String>>,
    tags: Option<Vec<String>>,
    #[serde(default)]
    meta: Meta,
    vector: Option<Vec<f32>>,
}

/// Resolves `derived_from`, and keeps count of what screening blocks.
struct Refs<'a> {
    snapshot: &'a Snapshot,
    /// The number and the parents' refs of each line of this batch.
    lines: Vec<(usize, Vec<String>)>,
    /// By tenant and ref, the latest line so far of each partition. Only refs that some line names are kept.
    earlier: HashMap<(String, String), Vec<(crate::schema::Partition, Parent)>>,
    named: foldhash::HashSet<String>,
    blocked: foldhash::HashSet<String>,
    rejections: Vec<String>,
}

impl Links for Refs<'_> {
    fn parents(&mut self, index: usize, draft: &Draft) -> Result<Vec<Parent>> {
        let caller = &draft.caller;
        let parent = |name: &String| {
            let in_file = self
                .earlier
                .get(&(caller.tenant_name().into(), name.clone()))
                .into_iter()
                .flatten();
            let visible = crate::schema::Partition::visible_to(caller);
            if let Some((_, parent)) = in_file.rev().find(|it| visible.contains(&it.0)) {
                return Ok(parent.clone());
            }
            if self.blocked.contains(name) {
                return Err(Error::Blocked { reasons: vec!["parent_blocked".into()] });
            }
            let id = status::latest_with_ref(self.snapshot, caller, name)?;
            let problem = || {
                Error::invalid(
                    "derived_from",
                    format!("no earlier line or stored record has the ref {name:?}"),
                )
            };
            Ok(Parent::of(&lineage::in_scope(self.snapshot, caller, id.ok_or_else(problem)?)?))
        };
        let parents = self.lines[index].1.iter().map(parent).collect::<Result<Vec<_>>>();
        if matches!(parents, Err(Error::Blocked { .. }))
            || draft.request.reference.as_ref().is_some_and(|it| self.named.contains(it))
        {
            // Until it is admitted.
            self.blocked.extend(draft.request.reference.clone());
        }
        parents
    }

    fn admitted(&mut self, index: usize, outcome: Result<&mut Filed>) -> Result<()> {
        let number = self.lines[index].0;
        match outcome {
            Ok(Filed { row, partition, .. }) => {
                if let Some(name) =
                    row.record.reference.as_ref().filter(|name| self.named.contains(*name))
                {
                    self.blocked.remove(name);
                    self.earlier
                        .entry((row.record.tenant.clone(), name.clone()))
                        .or_default()
                        .push((*partition, Parent::of(row)));
                }
            }
            Err(blocked @ Error::Blocked { .. }) => {
                self.rejections.push(format!("line {number}: {blocked}"))
            }
            Err(error) => return Err(error.at("line", number)),
        }
        Ok(())
    }
}

#[derive(Deserialize)]
struct NamedParents {
    derived_from: Option<Vec<String>>,
}

pub(crate) fn import(job: &dyn Job, caller: &Caller, request: &Import) -> Result<Imported> {
    let path =
        dunce::canonicalize(&request.file).map_err(|cause| Error::file(&request.file, cause))?;
    let (file, snapshot) = (path.to_string_lossy().into_owned(), job.store().snapshot()?);
    let mut vectors = request.vectors.as_deref().map(VectorFile::open).transpose()?;
    let mut refs = Refs {
        snapshot: &snapshot,
        lines: Vec::new(),
        earlier: HashMap::default(),
        named: Default::default(),
        blocked: Default::default(),
        rejections: Vec::new(),
    };
    let mut total = 0;
    for line in json_lines::<NamedParents>(&path)? {
        refs.named.extend(line?.1.derived_from.into_iter().flatten());
        total += 1;
    }
    vectors.as_ref().map(|vectors| vectors.check_rows(total)).transpose()?;

    let (batch, mut bulk) =
        (BatchId(job.store().allocate(1)), Bulk::new(job.store(), &snapshot, job.policy())?);
    let (mut drafts, mut bytes, mut with_vector, mut writer) =
        (Vec::new(), 0, 0, Arc::new(caller.clone()));
    for (done, line) in json_lines::<Line>(&path)?.enumerate() {
        let (number, line) = line?;
        let mut own = Caller { session: line.session.or(caller.session.clone()), ..caller.clone() };
        if request.trust_origins {
            (own.tenant, own.user, own.project) =
                (line.tenant.or(own.tenant), line.user.or(own.user), line.project.or(own.project));
        }
        if *writer != own {
            writer = Arc::new(own);
        }
        let components = match (&mut vectors, line.vector) {
            (Some(_), Some(_)) => {
                return Err(Error::invalid("vector", "both the line and the vector file have one")
                    .at("line", number));
            }
            (Some(vectors), None) => Some(vectors.next_row()?),
            (None, own) => own,
        };
        let vector = components.as_ref().map(|components| {
            let vector = job.vector(&snapshot, components)?;
            bulk.set_dimensions(components.len())?;
            if with_vector % CHECK_EVERY == 0 {
                job.check_same_model(&line.text, &vector)?;
            }
            with_vector += 1;
            Ok(vector)
        });
        let vector = vector.transpose().map_err(|error: Error| error.at("line", number))?;
        let mut channel = line.channel.unwrap_or(Channel::Document);
        if !request.trust_origins
            && job.policy().authority(channel) > job.policy().authority(Channel::Document)
        {
            channel = Channel::Document;
        }
        bytes += line.text.len();
        let record = Remember {
            text: line.text,
            channel: Some(channel),
            source: line.source.or_else(|| {
                (line.channel.is_none() || !request.trust_origins).then(|| file.clone())
            }),
            kind: line.kind.unwrap_or_default(),
            key: line.key,
            reference: line.reference,
            // Nor can it widen its own audience.
            scope: line.scope.filter(|&scope| request.trust_origins || scope != Scope::Tenant),
            time: line.time,
            tags: line.tags.unwrap_or_default(),
            meta: line.meta,
            ..Remember::default()
        };
        let via = (!request.trust_origins).then(|| file.clone());
        drafts.push(Draft {
            batch: Some(batch),
            via,
            vector,
            ..Draft::new(writer.clone(), record)
        });
        refs.lines.push((number, line.derived_from.unwrap_or_default()));
        if drafts.len() == BATCH_LINES || bytes >= BATCH_BYTES {
            bulk.add(std::mem::take(&mut drafts), None, &mut refs)?;
            refs.lines.clear();
            bytes = 0;
            job.report(Progress {
                task: "importing",
                bytes: false,
                done: done as u64 + 1,
                total: Some(total as u64),
            });
        }
    }
    bulk.add(drafts, None, &mut refs)?;
    bulk.stage()?;
    let mut tally = Default::default();
    job.commit(&mut |txn| bulk.settle(txn, true).map(|settled| tally = settled))?;
    let crate::write::Tally { written, held, generation } = tally;
    Ok(Imported {
        written,
        held,
        rejected: refs.rejections.len() as u64,
        rejections: refs.rejections,
        batch,
        generation,
    })
}
