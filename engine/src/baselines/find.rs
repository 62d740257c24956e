//! Finds instruction files, and what they import.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::guard::paths::{holds_credentials, instructs_agents};
use crate::model::limits::{META, check_size};
use crate::model::{Error, Result};

/// Levels of imports that are followed.
const IMPORT_DEPTH: usize = 5;
const SKIPPED: [&str; 5] = [".git", "node_modules", "target", ".venv", "worktrees"];

/// Without `..` and linked folders. The file itself may be a link, or absent.
pub(crate) fn full_path(path: &Path) -> Result<PathBuf> {
    let absolute = std::path::absolute(path).map_err(|cause| Error::file(path, cause))?;
    let resolved = match (absolute.parent(), absolute.file_name()) {
        (Some(folder), Some(name)) if !absolute.is_dir() => {
            dunce::canonicalize(folder).map(|it| it.join(name))
        }
        _ => dunce::canonicalize(&absolute),
    };
    let resolved = resolved.unwrap_or(absolute);
    match resolved.to_str() {
        Some(_) => Ok(resolved),
        None => Err(Error::file(path, "its name is not UTF-8")),
    }
}

pub(crate) fn read(path: &Path) -> Result<String> {
    if !path.is_file() {
        return Err(Error::file(path, "it is not a file"));
    }
    let (mut text, limit) = (String::new(), META as u64 + 1);
    std::fs::File::open(path)
        .and_then(|file| file.take(limit).read_to_string(&mut text))
        .map_err(|cause| Error::file(path, cause))?;
    check_size("file", text.len(), META).map_err(|cause| Error::file(path, cause))?;
    Ok(text)
}

/// The files that `@path` names. A credential is never read.
fn imports(path: &Path, text: &str) -> Vec<PathBuf> {
    let names = text.split_whitespace().filter_map(|word| word.strip_prefix('@'));
    let place = |name: &str| match name.strip_prefix("~/") {
        Some(rest) => Some(std::env::home_dir()?.join(rest)),
        None => Some(path.parent()?.join(name)),
    };
    let places = names.filter_map(|name| place(name.trim_end_matches(['.', ',', ';', ':', ')'])));
    places
        .filter(|it| it.is_file() && !holds_credentials(&it.to_string_lossy()))
        .filter_map(|it| full_path(&it).ok())
        .collect()
}

/// Each with its text, if that can be read. A root that is a file counts, whatever its name.
pub(super) fn instruction_files(roots: &[PathBuf]) -> Result<BTreeMap<PathBuf, Option<String>>> {
    let mut level = Vec::new();
    for root in roots.iter().filter(|root| root.exists()) {
        let mut walk = ignore::WalkBuilder::new(root);
        walk.standard_filters(false)
            .filter_entry(|it| !SKIPPED.iter().any(|name| it.file_name() == *name));
        for entry in walk.build() {
            let path = entry.map_err(|cause| Error::file(root, cause))?.into_path();
            let relative = path.strip_prefix(root.parent().unwrap_or(root)).unwrap_or(&path);
            if (path == *root || instructs_agents(&relative.to_string_lossy())) && path.is_file() {
                level.push(full_path(&path)?);
            }
        }
    }
    let mut found = BTreeMap::new();
    for _ in 0..=IMPORT_DEPTH {
        for path in std::mem::take(&mut level) {
            found.entry(path).or_insert_with_key(|path| {
                read(path).ok().inspect(|text| level.extend(imports(path, text)))
            });
        }
    }
    Ok(found)
}
