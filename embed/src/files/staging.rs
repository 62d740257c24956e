//! Files that appear whole or not at all, written by one process at a time.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::Error;

/// The sole right to write files under one folder. It ends on drop, or with the process.
pub(super) struct Staging {
    /// One fixed name, so that killed writers leave at most one partial file behind.
    partial: PathBuf,
    _lock: File,
}

impl Staging {
    /// Waits for any other writer, whose work the caller should then look for.
    pub fn lock(folder: &Path) -> Result<Self, Error> {
        fs::create_dir_all(folder).map_err(Error::io(folder))?;
        let path = folder.join(".lazaretto.lock");
        let lock = File::create(&path).map_err(Error::io(&path))?;
        lock.lock().map_err(Error::io(&path))?;
        Ok(Self { partial: folder.join(".lazaretto.partial"), _lock: lock })
    }

    pub fn publish(&self, path: &Path, bytes: &[u8]) -> Result<(), Error> {
        self.publish_with(path, |file| file.write_all(bytes).map_err(Error::io(path)))
    }

    pub fn publish_with(
        &self,
        path: &Path,
        fill: impl FnOnce(&mut File) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut file = File::create(&self.partial).map_err(Error::io(&self.partial))?;
        fill(&mut file)?;
        file.sync_data()
            .and_then(|()| path.parent().map_or(Ok(()), fs::create_dir_all))
            .and_then(|()| fs::rename(&self.partial, path))
            .map_err(Error::io(path))
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        // There is a partial file only after a failure, which is already being reported.
        let _ = fs::remove_file(&self.partial);
    }
}
