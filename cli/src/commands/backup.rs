//! `backup`: a sealed copy of a live store, the list of its erasures, and a new store made of both.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use clap::{ArgGroup, Args};
use indicatif::DecimalBytes;
use lazaretto::{Erasures, Lazaretto, Options};
use serde_json::json;

use crate::context::{Context, Exit};
use crate::input::in_file;
use crate::show::{fields, inert, list, plural};

#[derive(Args)]
#[command(group = ArgGroup::new("job").required(true).args(["folder", "restore", "save_erasures"]))]
#[command(group = ArgGroup::new("since").args(["erasures", "no_erasures"]).conflicts_with_all(["folder", "save_erasures"]))]
pub struct Arguments {
    /// A new or empty folder for the backup
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// Write the list of all that is forgotten or held, for restoring any earlier backup
    #[arg(long, value_name = "FILE")]
    save_erasures: Option<PathBuf>,
    /// Make the store, which must not exist yet, from this backup
    #[arg(long, value_name = "DIR", requires = "since")]
    restore: Option<PathBuf>,
    /// With --restore: the old store, a later backup or a saved list, whose erasures and holds apply
    #[arg(long, value_name = "PATH")]
    erasures: Option<PathBuf>,
    /// With --restore: bring back all that was forgotten or quarantined since the backup
    #[arg(long)]
    no_erasures: bool,
}

fn read_erasures(context: &Context, path: &Path) -> Result<Erasures> {
    if path.is_dir() {
        return Ok(Options { create: false, ..context.options() }.open(path)?.erasures()?);
    }
    let text = std::fs::read_to_string(path).map_err(in_file(path))?;
    serde_json::from_str(text.trim_start_matches('\u{FEFF}'))
        .map_err(|error| anyhow!("{} is not a list of erasures: {error}", path.display()))
}

/// A crash leaves the last list, not half of this one.
fn replace_file(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(std::path::absolute(path)?.with_file_name(""))?;
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    Ok(draft.persist(path).map(drop)?)
}

fn save_erasures(context: &Context, file: &Path) -> Result<Exit> {
    let erasures = context.open()?.erasures()?;
    replace_file(file, &serde_json::to_vec(&erasures)?).map_err(in_file(file))?;
    context.answer(&json!({ "file": file, "generation": erasures.generation }), |_| {
        inert(&format!(
            "{} lists the erasures and holds of generation {}",
            file.display(),
            erasures.generation
        ))
    })
}

fn restore(context: &Context, backup: &Path, erasures: Option<&Path>) -> Result<Exit> {
    let erasures = erasures.map(|path| read_erasures(context, path)).transpose()?;
    let folder = context.folder()?;
    let recovered = Lazaretto::restore_backup(backup, &folder, erasures.as_ref())?;
    context.answer(&recovered, |it| {
        fields([
            ("restored to", folder.display().to_string()),
            ("records", it.records.to_string()),
            ("forgotten since", list(erasures.as_ref().map(|_| it.forgotten))),
            ("holds placed since", list(&it.holds)),
        ])
    })
}

fn back_up(context: &Context, folder: &Path) -> Result<Exit> {
    context.open()?.archive(folder)?;
    context.answer(&context.options().open(folder)?.stats(None)?, |it| {
        let (records, size) = (plural(it.records, "record"), DecimalBytes(it.bytes));
        inert(&format!("{} is verified and sealed: {records}, {size}", folder.display()))
    })
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Exit> {
        match (self.restore, self.save_erasures) {
            (Some(backup), _) => restore(context, &backup, self.erasures.as_deref()),
            (_, Some(file)) => save_erasures(context, &file),
            _ => back_up(context, &self.folder.unwrap_or_default()),
        }
    }
}
