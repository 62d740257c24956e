//! Instruction files and their approved versions.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Caller, Time, words};

/// The approval of one version of an instruction file.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Baseline {
    /// The file, in full.
    pub path: PathBuf,
    /// The BLAKE3 hash of its bytes.
    pub digest: String,
    /// Who approved it.
    pub approver: String,
    /// When.
    pub time: Time,
    /// A user or project here narrows whose calls it vouches for.
    pub caller: Caller,
}

words! {
    /// How a file compares with its baseline.
    FileState, "file state" {
        /// It is the approved version.
        Approved = "approved",
        /// It differs from the approved version.
        Changed = "changed",
        /// It has no approved version.
        New = "new",
        /// It has an approved version, but is gone or cannot be read.
        Missing = "missing",
    }
}

/// One instruction file, compared with its baseline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FileReport {
    /// The file, in full.
    pub path: PathBuf,
    /// How it compares.
    pub state: FileState,
    /// Of what is there now. An approval names it.
    pub digest: Option<String>,
    /// From the approved version to this one, with credentials masked.
    pub patch: Option<String>,
}
