//! Reads a settings file, and replaces it whole, with its links, mode and byte-order mark kept.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use tempfile::NamedTempFile;

use crate::input::in_file;

const BOM: &str = "\u{FEFF}";
const MOST_LINKS: usize = 40;

pub(super) struct SettingsFile {
    pub(super) path: PathBuf,
    /// Empty if there is no such file.
    pub(super) text: String,
    original: String,
}

pub(super) struct Draft {
    file: NamedTempFile,
    target: PathBuf,
}

/// The file behind a link, which need not exist yet.
fn behind_links(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    std::iter::successors(Some(path.to_owned()), follow).take(MOST_LINKS).last().unwrap_or_default()
}

impl SettingsFile {
    pub(super) fn read(path: PathBuf) -> Result<Self> {
        let original = match fs::read_to_string(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
            read => read.map_err(in_file(&path))?,
        };
        Ok(Self { path, text: original.trim_start_matches(BOM).into(), original })
    }

    pub(super) fn is_changed(&self) -> bool {
        self.text != self.original.trim_start_matches(BOM)
    }

    pub(super) fn draft(&self) -> Result<Draft> {
        let target = behind_links(&self.path);
        let write = || {
            let folder = target.parent().unwrap_or(Path::new("."));
            fs::create_dir_all(folder)?;
            let mut file = NamedTempFile::new_in(folder)?;
            let mark = if self.original.starts_with(BOM) { BOM } else { "" };
            file.write_all([mark, &self.text].concat().as_bytes())?;
            if let Ok(old) = target.metadata() {
                file.as_file().set_permissions(old.permissions())?;
            }
            file.as_file().sync_all().map(|()| file)
        };
        Ok(Draft { file: write().map_err(in_file(&self.path))?, target })
    }
}

impl Draft {
    pub(super) fn install(self) -> Result<()> {
        self.file.persist(&self.target).map(drop).map_err(|it| in_file(&self.target)(it.error))
    }
}
