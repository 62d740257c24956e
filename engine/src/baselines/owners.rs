//! Whether a repository's CODEOWNERS covers its instruction files.

use std::path::{Path, PathBuf};

use ignore::gitignore::GitignoreBuilder;

use super::find::{full_path, instruction_files, read};
use crate::model::{Error, Result};

/// In the order that GitHub tries them.
const PLACES: [&str; 3] = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"];

/// The instruction files of a repository, and CODEOWNERS itself, that have no code owner.
pub fn unowned_files(repository: &Path) -> Result<Vec<PathBuf>> {
    let root = dunce::canonicalize(repository).map_err(|cause| Error::file(repository, cause))?;
    let file = PLACES.iter().map(|it| root.join(it)).find(|it| it.is_file());
    let mut rules = GitignoreBuilder::new(&root);
    for line in file.as_deref().map(read).transpose()?.unwrap_or_default().lines() {
        let mut words = line.split('#').next().unwrap_or_default().split_whitespace();
        // The last line that matches wins, and one without an owner takes the owner away.
        if let Some(pattern) = words.next().filter(|it| !it.starts_with('!')) {
            let sign = if words.next().is_some() { "" } else { "!" };
            rules
                .add_line(None, &format!("{sign}{pattern}"))
                .map_err(|cause| Error::file(&root, cause))?;
        }
    }
    let rules = rules.build().map_err(|cause| Error::file(&root, cause))?;
    let own = full_path(&file.unwrap_or_else(|| root.join(PLACES[0])))?;
    let files = instruction_files(std::slice::from_ref(&root))?.into_keys().chain([own]);
    Ok(files
        .filter(|it| {
            it.starts_with(&root) && !rules.matched_path_or_any_parents(it, false).is_ignore()
        })
        .collect())
}
