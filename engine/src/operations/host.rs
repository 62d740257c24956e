//! Operations on this machine's files, and on the store as a whole.

use std::path::PathBuf;

use super::Role::Host;
use super::{Interface, Nothing, arguments};
use crate::{Export, Import, Ingest, Reembed};

arguments! {
    /// Where a copy goes.
    Folder {
        /// A new or empty folder.
        folder: PathBuf,
    }
    /// Where to look for instruction files.
    Roots {
        /// Files, and folders to search.
        roots: Vec<PathBuf>,
    }
    /// First approval of instruction files.
    BaselineFiles {
        /// Files, and folders to search.
        roots: Vec<PathBuf>,
        /// The reviewer.
        #[serde(rename = "as")]
        reviewer: String,
    }
    /// One instruction file.
    OneFile {
        /// The file.
        path: PathBuf,
    }
    /// A new version of an instruction file.
    ProposeFile {
        /// The file.
        path: PathBuf,
        /// Its whole new text.
        text: String,
    }
    /// Approval of an instruction file.
    ApproveFile {
        /// The file.
        path: PathBuf,
        /// Approve only this version; what is on disk if absent.
        digest: Option<String>,
        /// The reviewer.
        #[serde(rename = "as")]
        reviewer: String,
    }
}

pub(super) fn offer(to: &mut impl Interface) {
    to.offer(
        Host.may("ingest", "Stores files and folders as documents."),
        |store, caller, it: Ingest| store.ingest(caller, &it),
    );
    to.offer(
        Host.may("import", "Stores a file of records: all of them, or none if any is bad."),
        |store, caller, it: Import| store.import(caller, &it),
    );
    to.offer(
        Host.may("export", "Writes every record to a file, held ones included."),
        |store, caller, it: Export| store.export(caller, &it),
    );
    to.offer(
        Host.may("reembed", "Changes the model, and returns once every record has its vector."),
        |store, _, it: Reembed| store.reembed(&it),
    );
    to.offer(
        Host.may("archive", "Writes a sealed copy that opens from read-only media."),
        |store, _, it: Folder| store.archive(it.folder),
    );
    to.offer(
        Host.may("settle", "Returns once vectors and graphs are stored, with notes on what waits."),
        |store, _, Nothing {}| store.settle(),
    );
    to.offer(
        Host.may("files_check", "Compares instruction files with their baselines."),
        |store, caller, it: Roots| store.instruction_files(caller).check(&it.roots),
    );
    to.offer(
        Host.may("files_baseline", "Approves the instruction files that have no baseline."),
        |store, caller, it: BaselineFiles| {
            store.instruction_files(caller).baseline(&it.roots, &it.reviewer)
        },
    );
    to.offer(
        Host.may("files_load", "The approved version of a file, whatever is on disk."),
        |store, caller, it: OneFile| store.instruction_files(caller).load(&it.path),
    );
    to.offer(
        Host.may("files_propose", "Stores a new version for a reviewer."),
        |store, caller, it: ProposeFile| {
            store.instruction_files(caller).propose(&it.path, &it.text)
        },
    );
    to.offer(
        Host.may("files_approve", "Approves a changed instruction file."),
        |store, caller, it: ApproveFile| {
            store.instruction_files(caller).approve(&it.path, it.digest.as_deref(), &it.reviewer)
        },
    );
    to.offer(
        Host.may("files_restore", "Puts back the baselines of changed and missing files."),
        |store, caller, it: Roots| store.instruction_files(caller).restore(&it.roots),
    );
}
