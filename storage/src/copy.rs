//! A consistent copy of a store that is in use.

use crate::disk::Disk;
use crate::error::{InFile, Result};
use crate::manifest;
use crate::reading::read_what_is_left;
use crate::storage::Storage;

pub(crate) fn write_file(disk: &dyn Disk, name: &str, bytes: &[u8]) -> Result<()> {
    let file = disk.create(name).in_file(name)?;
    file.write_at(0, bytes).and_then(|()| file.sync()).in_file(name)
}

impl Storage {
    /// Copies the newest version to an empty folder, durably. Writers wait only while the log and
    /// the manifest are read; the other files never change.
    pub fn copy_to(&self, target: &dyn Disk) -> Result<()> {
        let writer = (!self.is_read_only()).then(|| self.writer()).transpose()?;
        let version =
            writer.as_ref().map_or_else(|| self.version(), |it| Ok(it.version().clone()))?;
        let changing = [&version.files.log.name, manifest::NAME]
            .map(|name| read_what_is_left(&*self.disk, name).map(|bytes| (name, bytes)));
        drop(writer);
        version.blobs().try_for_each(|blob| write_file(target, &blob.name, blob.bytes()))?;
        for file in changing {
            let (name, bytes) = file?;
            write_file(target, name, &bytes)?;
        }
        target.sync_names().in_file("the folder")
    }
}
