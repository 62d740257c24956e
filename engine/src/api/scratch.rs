//! Small files that hooks keep in the store's folder. One may repeat a forgotten text, so a
//! compaction removes them all.

use std::path::{Path, PathBuf};
use std::{fs, io};

/// The scratch folder of a store.
#[derive(Clone, Debug)]
pub struct Scratch(PathBuf);

impl Scratch {
    /// What the name of a file starts with while it is being written.
    pub const DRAFT: &str = "note-draft-";

    /// Of the store in this folder.
    pub fn of(store: &Path) -> Self {
        Self(store.join("agents"))
    }

    /// It may not exist yet.
    pub fn folder(&self) -> &Path {
        &self.0
    }

    /// The file with this key.
    pub fn path(&self, key: [u8; 16]) -> PathBuf {
        self.0.join(hex::encode(key))
    }

    /// The folder named as a store may hold anyone's files, so only those named as ours count.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> + use<> {
        let is_ours = |name: &str| {
            name.starts_with(Self::DRAFT) || (name.len() == 32 && hex::decode(name).is_ok())
        };
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        entries.filter(move |it| it.file_name().to_str().is_some_and(is_ours)).map(|it| it.path())
    }

    pub(super) fn erase(&self) -> crate::Result<()> {
        self.files().try_for_each(|path| match fs::remove_file(&path) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                Err(crate::Error::file(path, cause))
            }
            _ => Ok(()),
        })
    }
}
