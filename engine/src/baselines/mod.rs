//! Instruction files: their approved versions, and how the files on disk compare with those.

mod erasure;
mod find;
mod owners;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

pub(crate) use self::erasure::{drop_unnamed, forget_matching, forget_subject, forget_versions};
pub(crate) use self::find::{full_path, read};
pub use self::owners::unowned_files;
use crate::journal;
use crate::model::limits::{META, NAME, SOURCE, check_name, check_size};
use crate::model::{Baseline, Caller, Entry, Error, EventKind, FileReport, FileState, Result};
use crate::schema::ledger::{self, Json};
use crate::schema::tables::Key;
use crate::store::{Snapshot, Txn};
use crate::text::secrets;

pub(crate) fn digest(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_string()
}

fn key(caller: &Caller, path: &Path) -> Key<Json<Baseline>> {
    ledger::baselines(caller.tenant_name()).name(&path.to_string_lossy())
}

/// An approved, proposed or suspect version.
pub(crate) fn version(
    snapshot: &Snapshot,
    caller: &Caller,
    digest: &str,
) -> Result<Option<String>> {
    snapshot.get(&ledger::file_texts(caller.tenant_name()).name(digest))
}

pub(crate) fn approved(
    snapshot: &Snapshot,
    caller: &Caller,
    path: &Path,
) -> Result<Option<String>> {
    let Some(Json(baseline)) = snapshot.get(&key(caller, path))? else { return Ok(None) };
    version(snapshot, caller, &baseline.digest)
}

pub(crate) fn report(path: PathBuf, approved: Option<&str>, found: Option<&str>) -> FileReport {
    let state = match (approved, found) {
        (None, _) => FileState::New,
        (_, None) => FileState::Missing,
        _ if approved == found => FileState::Approved,
        _ => FileState::Changed,
    };
    let patch = (state != FileState::Approved).then(|| {
        let [old, new] = [approved, found].map(|it| secrets::mask(it.unwrap_or_default()));
        let diff = similar::TextDiff::configure()
            .timeout(std::time::Duration::from_secs(1))
            .diff_lines(&*old, &*new);
        diff.unified_diff().header("approved", "found").to_string()
    });
    FileReport { path, state, digest: found.map(digest), patch }
}

/// The instruction files under `roots`, their imports, and the files there that have a baseline.
pub(crate) fn compare(
    snapshot: &Snapshot,
    caller: &Caller,
    roots: &[PathBuf],
) -> Result<Vec<FileReport>> {
    let roots = roots.iter().map(|root| full_path(root)).collect::<Result<Vec<_>>>()?;
    let mut files: BTreeMap<_, _> = find::instruction_files(&roots)?;
    for Json(Baseline { path, .. }) in snapshot.values(&ledger::baselines(caller.tenant_name()))? {
        if roots.iter().any(|root| path.starts_with(root)) {
            files.entry(path).or_insert_with_key(|path| read(path).ok());
        }
    }
    if let Some(root) =
        roots.iter().find(|root| !root.exists() && !files.keys().any(|it| it.starts_with(root)))
    {
        return Err(Error::file(root, "there is no such file or folder"));
    }
    let compared = |(path, found): (PathBuf, Option<String>)| {
        Ok(report(path.clone(), approved(snapshot, caller, &path)?.as_deref(), found.as_deref()))
    };
    files.into_iter().map(compared).collect()
}

/// Stores a version, and journals why.
pub(crate) fn keep(
    txn: &mut Txn,
    caller: &Caller,
    text: &str,
    why: &str,
    by: Option<&str>,
) -> Result<String> {
    check_size("file", text.len(), META)?;
    let digest = digest(text);
    txn.put(ledger::file_texts(caller.tenant_name()).name(&digest), &text.to_owned());
    txn.delete(ledger::erased_file_texts(caller.tenant_name()).name(&digest));
    let entry = Entry {
        digest: Some(digest.clone()),
        by: by.map(Into::into),
        ..Entry::new(EventKind::File, caller)
    };
    journal::append(txn, entry.ending(why))?;
    Ok(digest)
}

pub(crate) fn approve(
    txn: &mut Txn,
    caller: &Caller,
    path: &Path,
    text: &str,
    approver: &str,
) -> Result<Baseline> {
    check_name("as", approver, NAME)?;
    check_size("path", path.as_os_str().len(), SOURCE)?;
    let digest = keep(txn, caller, text, "approved", Some(approver))?;
    let reach = Caller { session: None, task: None, ..caller.clone() };
    let baseline = Baseline {
        path: path.into(),
        digest,
        approver: approver.into(),
        time: txn.now,
        caller: reach,
    };
    txn.put(key(caller, path), &Json(baseline.clone()));
    Ok(baseline)
}

/// Approves that a file is gone.
pub(crate) fn retire(txn: &mut Txn, caller: &Caller, path: &Path, approver: &str) -> Result<()> {
    check_name("as", approver, NAME)?;
    let text = approved(txn, caller, path)?
        .ok_or_else(|| Error::not_found("baseline for", path.display()))?;
    txn.delete(key(caller, path));
    keep(txn, caller, &text, "retired", Some(approver)).map(drop)
}

/// Replaces the file in one step. A link in its place is replaced, not followed.
pub(crate) fn write(path: &Path, text: &str) -> Result<()> {
    let replace = || {
        let folder = path.parent().unwrap_or(path);
        std::fs::create_dir_all(folder)?;
        // Made as any other file is: a temporary one would be for its owner alone.
        let create = |draft: &Path| std::fs::File::create_new(draft);
        let file = tempfile::Builder::new().make_in(folder, create)?;
        path.metadata().map_or(Ok(()), |old| file.as_file().set_permissions(old.permissions()))?;
        file.as_file().write_all(text.as_bytes())?;
        file.persist(path).map(drop).map_err(|it| it.error)
    };
    replace().map_err(|cause| Error::file(path, cause))
}
