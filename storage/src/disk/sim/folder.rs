//! A simulated folder: its files, and which of their names are durable.

use std::collections::BTreeMap;
use std::io;

use fastrand::Rng;

use super::contents::Contents;

/// The name under which [`super::SimDisk::ignore_syncs`] knows the folder's own sync.
const FOLDER: &str = ".";

/// Clones share their bytes.
#[derive(Clone, Default)]
pub(super) struct Folder {
    /// Removed ones too, since they may be open.
    pub(super) files: imbl::Vector<Contents>,
    pub(super) names: BTreeMap<String, usize>,
    durable_names: BTreeMap<String, usize>,
    /// What each name has been made to stand for since the last sync, in order.
    unsynced_names: Vec<(String, Option<usize>)>,
    pub(super) full: bool,
    pub(super) ignored_syncs: Option<&'static str>,
}

fn set(names: &mut BTreeMap<String, usize>, name: &str, file: Option<usize>) {
    match file {
        Some(file) => names.insert(name.into(), file),
        None => names.remove(name),
    };
}

impl Folder {
    pub(super) fn find(&self, name: &str) -> io::Result<usize> {
        self.names.get(name).copied().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    pub(super) fn create(&mut self, name: &str) -> usize {
        self.files.push_back(Contents::default());
        self.name(name, Some(self.files.len() - 1));
        self.files.len() - 1
    }

    pub(super) fn name(&mut self, name: &str, file: Option<usize>) {
        set(&mut self.names, name, file);
        self.unsynced_names.push((name.into(), file));
    }

    /// On a full disk, only what overwrites lands.
    pub(super) fn write(&mut self, file: usize, offset: usize, bytes: &[u8]) -> io::Result<()> {
        let room = if self.full { self.files[file].length() } else { usize::MAX };
        let landing = bytes.len().min(room.saturating_sub(offset));
        self.files[file].write(offset, &bytes[..landing]);
        if landing < bytes.len() { Err(io::ErrorKind::StorageFull.into()) } else { Ok(()) }
    }

    pub(super) fn really_syncs(&self, name: &str) -> bool {
        self.ignored_syncs.is_none_or(|ending| !name.ends_with(ending))
    }

    pub(super) fn sync_names(&mut self) {
        if self.really_syncs(FOLDER) {
            self.durable_names = self.names.clone();
            self.unsynced_names.clear();
        }
    }

    pub(super) fn after_power_loss(&self, random: &mut Rng) -> Self {
        let mut survival = || [0.0, 0.5, 0.9, 1.0][random.usize(..4)];
        let (of_names, of_sectors) = (survival(), survival());
        let mut names = self.durable_names.clone();
        for (name, file) in self.unsynced_names.iter().filter(|_| random.f64() < of_names) {
            set(&mut names, name, *file);
        }
        let mut files = imbl::Vector::new();
        for file in names.values_mut() {
            files.push_back(self.files[*file].after_power_loss(random, of_sectors));
            *file = files.len() - 1;
        }
        let (durable_names, ignored_syncs) = (names.clone(), self.ignored_syncs);
        Self { files, names, durable_names, ignored_syncs, ..Self::default() }
    }
}
