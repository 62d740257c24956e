//! Instruction files and their baselines.

use std::path::{Path, PathBuf};

use super::Lazaretto;
use crate::baselines::{self, full_path};
use crate::model::{Baseline, Caller, Error, FileReport, FileState, Result};
use crate::store::{Txn, Urgency};

/// A tenant's instruction files. See [`Lazaretto::instruction_files`].
pub struct InstructionFiles<'a> {
    memory: &'a Lazaretto,
    caller: &'a Caller,
}

impl Lazaretto {
    /// The approved versions of AGENTS.md, CLAUDE.md, rules, skills and their imports.
    pub fn instruction_files<'a>(&'a self, caller: &'a Caller) -> InstructionFiles<'a> {
        InstructionFiles { memory: self, caller }
    }
}

impl InstructionFiles<'_> {
    fn change<T>(&self, fill: impl FnOnce(&mut Txn) -> Result<T>) -> Result<T> {
        self.memory.commit(self.caller, Urgency::Normal, fill)
    }

    fn approved(&self, path: &Path) -> Result<Option<String>> {
        self.memory.read(self.caller, |snapshot| baselines::approved(snapshot, self.caller, path))
    }

    fn stored(&self, digest: &str) -> Result<Option<String>> {
        self.memory.read(self.caller, |snapshot| baselines::version(snapshot, self.caller, digest))
    }

    /// Compares the instruction files under `roots`, and their imports, with their baselines.
    pub fn check(&self, roots: &[PathBuf]) -> Result<Vec<FileReport>> {
        self.memory.read(self.caller, |snapshot| baselines::compare(snapshot, self.caller, roots))
    }

    /// The tenant's approvals. Reads no file.
    pub fn baselines(&self) -> Result<Vec<Baseline>> {
        let table = crate::schema::ledger::baselines(self.caller.tenant_name());
        self.memory
            .read(self.caller, |it| Ok(it.values(&table)?.into_iter().map(|it| it.0).collect()))
    }

    /// Approves the files under `roots` that have no baseline. A changed one needs [`Self::approve`].
    pub fn baseline(&self, roots: &[PathBuf], approver: &str) -> Result<Vec<Baseline>> {
        let new = self.check(roots)?.into_iter().filter(|it| it.state == FileState::New);
        let texts =
            new.map(|it| Ok((baselines::read(&it.path)?, it.path))).collect::<Result<Vec<_>>>()?;
        self.change(|txn| {
            texts
                .iter()
                .map(|(text, path)| baselines::approve(txn, self.caller, path, text, approver))
                .collect()
        })
    }

    /// The approved version, whatever is on disk.
    pub fn load(&self, path: &Path) -> Result<String> {
        self.approved(&full_path(path)?)?
            .ok_or_else(|| Error::not_found("baseline for", path.display()))
    }

    /// An approved, proposed or suspect version.
    pub fn version(&self, digest: &str) -> Result<String> {
        self.stored(digest)?.ok_or_else(|| Error::not_found("version", digest))
    }

    /// Stores a new version for a reviewer, and leaves the file alone.
    pub fn propose(&self, path: &Path, text: &str) -> Result<FileReport> {
        let path = full_path(path)?;
        self.change(|txn| baselines::keep(txn, self.caller, text, "proposed", None))?;
        Ok(baselines::report(path.clone(), self.approved(&path)?.as_deref(), Some(text)))
    }

    /// Approves the file as it is, or that it is gone, which returns `None`. With `digest`, approves
    /// only that version, and writes it out if it is a stored one.
    pub fn approve(
        &self,
        path: &Path,
        digest: Option<&str>,
        approver: &str,
    ) -> Result<Option<Baseline>> {
        let path = full_path(path)?;
        let found = path.exists().then(|| baselines::read(&path)).transpose()?;
        let text = match (digest, found) {
            (None, None) => {
                self.change(|txn| baselines::retire(txn, self.caller, &path, approver))?;
                return Ok(None);
            }
            (None, Some(text)) => text,
            (Some(digest), Some(text)) if digest == baselines::digest(&text) => text,
            (Some(digest), _) => self.stored(digest)?.ok_or_else(|| {
                let path = path.display();
                Error::Denied(format!("{path} has changed, and no proposal has that digest"))
            })?,
        };
        let baseline =
            self.change(|txn| baselines::approve(txn, self.caller, &path, &text, approver))?;
        self.put_back(&path)?;
        Ok(Some(baseline))
    }

    fn put_back(&self, path: &Path) -> Result<()> {
        let (approved, found) = (self.load(path)?, baselines::read(path).ok());
        if found.as_ref() == Some(&approved) {
            return Ok(());
        }
        match found {
            Some(suspect) => drop(
                self.change(|txn| baselines::keep(txn, self.caller, &suspect, "replaced", None))?,
            ),
            // What cannot be stored as evidence is kept beside the file.
            None if path.exists() => std::fs::rename(path, path.with_added_extension("suspect"))
                .map_err(|cause| Error::file(path, cause))?,
            None => {}
        }
        baselines::write(path, &approved)
    }

    /// As [`Self::check`], then puts the baselines of changed and missing files back. What was there
    /// stays readable by [`Self::version`].
    pub fn restore(&self, roots: &[PathBuf]) -> Result<Vec<FileReport>> {
        let reports = self.check(roots)?;
        let altered =
            reports.iter().filter(|it| matches!(it.state, FileState::Changed | FileState::Missing));
        altered.into_iter().try_for_each(|it| self.put_back(&it.path))?;
        Ok(reports)
    }
}
