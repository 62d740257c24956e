//! Lists the files under the paths that a user names.

use std::fs::Metadata;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Format, ReadError};

/// The outcome of a walk. Both lists are sorted by path, without repeats.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Found {
    /// Regular files within their size limit.
    pub files: Vec<PathBuf>,
    /// What was passed over, other than hidden and ignored files.
    pub skipped: Vec<Skipped>,
}

/// A file that was not read.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Skipped {
    /// The file.
    pub path: PathBuf,
    /// The cause, for a person.
    pub reason: String,
}

impl Skipped {
    /// Any name is made fit for JSON.
    pub(crate) fn new(path: &Path, reason: String) -> Self {
        Self { path: path.to_string_lossy().into_owned().into(), reason }
    }
}

const CREDENTIAL_NAMES: &str = ".env .netrc .npmrc .pgpass .pypirc _netrc credentials \
    credentials.json credentials.csv id_dsa id_ecdsa id_ecdsa_sk id_ed25519 id_ed25519_sk id_rsa \
    kubeconfig secrets.json secrets.toml secrets.yaml secrets.yml service-account.json";
const CREDENTIAL_ENDINGS: &str =
    ".env .jks .kdbx .key .keystore .p12 .p8 .pem .pfx .ppk .tfstate .tfvars";

/// Takes each file in `paths`, and walks each folder. No file is opened, and a link is followed
/// only when it is named.
pub fn find_files(paths: &[PathBuf]) -> Result<Found, ReadError> {
    let mut found = Found::default();
    for path in paths {
        let metadata = path
            .metadata()
            .map_err(|error| ReadError::Path { path: path.clone(), cause: error.to_string() })?;
        if metadata.is_dir() {
            found.walk(path);
        } else {
            found.add(path, check(path, &metadata));
        }
    }
    found.files.sort();
    found.files.dedup();
    found.skipped.sort();
    found.skipped.dedup();
    found.skipped.retain(|skipped| found.files.binary_search(&skipped.path).is_err());
    Ok(found)
}

impl Found {
    fn walk(&mut self, root: &Path) {
        for entry in WalkBuilder::new(root).require_git(false).git_global(false).build() {
            match entry.and_then(|entry| Ok((entry.metadata()?, entry))) {
                Ok((metadata, entry)) if metadata.is_dir() || entry.depth() == 0 => {}
                Ok((_, entry)) if holds_credentials(entry.path()) => {
                    let reason = "looks like a credential file; name it to read it";
                    self.add(entry.path(), Err(reason.to_owned()));
                }
                Ok((metadata, entry)) => self.add(entry.path(), check(entry.path(), &metadata)),
                Err(ignore::Error::WithPath { path, err }) => self.add(&path, Err(err.to_string())),
                Err(error) => self.add(root, Err(error.to_string())),
            }
        }
    }

    fn add(&mut self, path: &Path, verdict: Result<(), String>) {
        match verdict {
            Ok(()) => self.files.push(path.to_owned()),
            Err(reason) => self.skipped.push(Skipped::new(path, reason)),
        }
    }
}

fn check(path: &Path, metadata: &Metadata) -> Result<(), String> {
    if metadata.is_symlink() {
        return Err("symbolic link; name it to follow it".to_owned());
    }
    if !metadata.is_file() {
        return Err("not a regular file: a pipe, socket or device".to_owned());
    }
    let fits = Format::of_name(path).and_then(|format| format.check_size(metadata.len()));
    fits.map_err(|error| error.to_string())
}

fn holds_credentials(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.starts_with(".env.")
        || name.starts_with("client_secret") && name.ends_with(".json")
        || CREDENTIAL_NAMES.split(' ').any(|known| name == known)
        || CREDENTIAL_ENDINGS.split(' ').any(|ending| name.ends_with(ending))
}
