//! Every record that a reviewer reaches, in one file.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::columns::{self, Table};
use super::fields::{FORMAT, Held, Own};
use super::whole::Departures;
use crate::model::limits::{NAME, check_name};
use crate::model::{Caller, Error, Expression, Field, Progress, Record, Result, Status};
use crate::schema::{Class, Row, status_of, tables};
use crate::status;
use crate::store::Snapshot;

/// Lines between two reports of progress.
const REPORT_EVERY: usize = 1024;

/// Where to export, and what.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Export {
    /// Ends in `.jsonl`, `.arrow` or `.parquet`. It is replaced once the export is complete.
    pub file: PathBuf,
    /// Only what was written by or for this user.
    pub subject: Option<String>,
}

/// A finished export.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Exported {
    /// The lines or rows of the file.
    pub records: u64,
    /// The generation that it shows.
    pub generation: u64,
}

#[derive(Serialize)]
pub(super) struct Outgoing {
    #[serde(flatten)]
    pub(super) record: Record,
    status: Status,
    pub(super) vector: Option<Vec<f32>>,
    pub(super) lazaretto: String,
}

/// The records by id, so that parents come first.
fn outgoing<'a>(
    snapshot: &'a Snapshot,
    caller: &Caller,
    subject: Option<&str>,
) -> Result<impl ExactSizeIterator<Item = Result<Outgoing>> + use<'a>> {
    let tests = subject.map(|user| Expression::equals(Field::User, user)).into_iter().collect();
    let mut views = status::reached(snapshot, caller, tests)?;
    views.retain(|view| view.shard.class != Class::Observation);
    let mut places = Vec::new();
    for (index, view) in views.iter().enumerate() {
        for row in view.mask().rows() {
            places.push((view.shard.cell(row)?.id, index as u32, row));
        }
    }
    places.sort_unstable();
    let mut readers: Vec<_> = views.iter().map(|view| view.shard.reader()).collect();
    let (embedder, mut documents) = (snapshot.settings()?.embedder, Departures::default());
    Ok(places.into_iter().map(move |(_, view, number)| {
        let vector = views[view as usize].shard.vector(number)?.zip(snapshot.dimensions());
        let vector = vector.map(|(vector, dimensions)| vector.to_f32(dimensions));
        describe(snapshot, readers[view as usize](number)?, vector, &embedder, &mut documents)
    }))
}

fn describe(
    snapshot: &Snapshot,
    row: Row,
    vector: Option<Vec<f32>>,
    embedder: &str,
    documents: &mut Departures,
) -> Result<Outgoing> {
    let state = snapshot.state(row.record.id)?;
    let (ids, mut holds) = (snapshot.holds_on(&row, &state)?, Vec::new());
    for id in &ids {
        let hold = snapshot.get(&tables::holds(&row.record.tenant).number(id.0))?;
        holds.extend(hold.map(|hold| {
            let whole_tenant = hold.by.user.is_none() && hold.by.project.is_none();
            Held { id: hold.id, reason: hold.reason, source: hold.source.filter(|_| whole_tenant) }
        }));
    }
    let document =
        row.record.location.as_ref().map(|it| documents.next_part(snapshot, it.document));
    let status = status_of(&state, &ids);
    let own = Own {
        format: FORMAT,
        embedder: embedder.into(),
        root: row.root,
        outside: row.class == Class::Outside,
        via: row.via,
        ancestors: row.ancestors,
        screened: row.screened,
        supersedes: row.replaces,
        superseded: state.superseded,
        review: state.review,
        holds,
        document: document.transpose()?.flatten(),
    };
    let lazaretto = serde_json::to_string(&own).map_err(|it| Error::Internal(it.to_string()))?;
    Ok(Outgoing { record: row.record, status, vector, lazaretto })
}

fn write_lines(
    path: &Path,
    file: &File,
    lines: impl Iterator<Item = Result<Outgoing>>,
) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, file);
    for line in lines {
        serde_json::to_writer(&mut out, &line?).map_err(|cause| Error::file(path, cause))?;
        out.write_all(b"\n").map_err(|cause| Error::file(path, cause))?;
    }
    out.flush().map_err(|cause| Error::file(path, cause))
}

pub(crate) fn export(
    snapshot: &Snapshot,
    caller: &Caller,
    Export { file: path, subject }: &Export,
    report: &dyn Fn(Progress),
) -> Result<Exported> {
    subject.iter().try_for_each(|subject| check_name("subject", subject, NAME))?;
    let table = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("jsonl" | "ndjson") => None,
        Some("arrow" | "feather") => Some(Table::Arrow),
        Some("parquet") => Some(Table::Parquet),
        _ => return Err(Error::file(path, "end the name in .jsonl, .arrow or .parquet")),
    };
    let lines = outgoing(snapshot, caller, subject.as_deref())?;
    let records = lines.len() as u64;
    let lines = lines.enumerate().map(|(done, line)| {
        if done % REPORT_EVERY == 0 {
            report(Progress {
                task: "exporting",
                bytes: false,
                done: done as u64,
                total: Some(records),
            });
        }
        line
    });
    let failed = |cause: std::io::Error| Error::file(path, cause);
    let folder = std::path::absolute(path).map_err(failed)?.with_file_name("");
    let draft = tempfile::NamedTempFile::new_in(folder).map_err(failed)?;
    match table {
        Some(table) => columns::write(table, path, draft.as_file(), lines)?,
        None => write_lines(path, draft.as_file(), lines)?,
    }
    draft.as_file().sync_all().map_err(failed)?;
    draft.persist(path).map_err(|it| failed(it.error))?;
    Ok(Exported { records, generation: snapshot.generation() })
}
