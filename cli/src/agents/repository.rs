//! Keeps facts about one Git repository out of the prompts of another. This is a filter, and no
//! scope: the user's own command line sees them all.

use std::path::{Path, PathBuf};

use anyhow::Result;
use lazaretto::{Filter, Kind, Remember};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Repository(String);

/// The top of the checkout that holds `folder`.
pub(super) fn checkout(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|it| it.join(".git").exists())
}

/// A linked worktree's `.git` is a file that points into `.git/worktrees` of the main one.
fn main_checkout(top: &Path) -> Option<PathBuf> {
    let link = std::fs::read_to_string(top.join(".git")).ok()?;
    let worktrees = top.join(link.strip_prefix("gitdir:")?.trim()).parent()?.to_owned();
    worktrees.ends_with(".git/worktrees").then(|| worktrees.join("../.."))
}

impl Repository {
    pub(super) fn around(folder: &Path) -> Option<Self> {
        let top = checkout(folder)?;
        let real = dunce::canonicalize(main_checkout(top).as_deref().unwrap_or(top)).ok()?;
        Some(Self(real.to_string_lossy().into()))
    }

    /// Marks a fact as learnt here. Preferences and instructions follow the user everywhere.
    pub(super) fn claim(&self, request: &mut Remember) {
        if request.kind == Kind::Fact {
            request.meta.0.insert("repository".into(), self.0.clone().into());
        }
    }

    /// Passes all but what was learnt in other repositories.
    pub(super) fn filter(&self) -> Result<Filter> {
        let name = serde_json::to_string(&self.0)?;
        Ok(format!(r#"meta.repository = {name} or not meta.repository > """#).parse()?)
    }
}
