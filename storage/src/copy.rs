//! A consistent copy of a store that is in use.

use crate::disk::Disk;
use crate::error::{InFile, Result};
use crate::manifest;
use crate::storage::Storage;

impl Storage {
    /// Copies the newest version to an empty folder, durably. Writers wait only while the log and
    /// the manifest are read; the other files never change.
    pub fn copy_to(&self, target: &dyn Disk) -> Result<()> {
        let (mut mapped, mut read) = (Vec::new(), Vec::new());
        let writer = (!self.is_read_only()).then(|| self.writer()).transpose()?;
        let version =
            writer.as_ref().map_or_else(|| self.version(), |it| Ok(it.version().clone()))?;
        let files =
            version.files.manifest.files().map(|(id, kind)| (id.name(kind), id == version.log().0));
        for (name, changes) in files.chain([(manifest::NAME.to_owned(), true)]) {
            let mapping = self.disk.map(&name).in_file(&name)?;
            match changes {
                true => read.push((name, (*mapping).as_ref().to_vec())),
                false => mapped.push((name, mapping)),
            }
        }
        drop(writer);
        let mapped = mapped.iter().map(|(name, mapping)| (name, (**mapping).as_ref()));
        for (name, bytes) in mapped.chain(read.iter().map(|(name, bytes)| (name, &bytes[..]))) {
            let file = target.create(name).in_file(name)?;
            file.write_at(0, bytes).and_then(|()| file.sync()).in_file(name)?;
        }
        target.sync_names().in_file("the folder")
    }
}
