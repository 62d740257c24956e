//! A disk in memory that keeps, at power loss, only what a real one must.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::sync::Arc;

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::{Disk, File, LocalWords, LockGuard, LockMode, Mapping, SharedWords};
use crate::blob::AlignedBytes;

const SECTOR: usize = 512;

#[derive(Clone, Default)]
struct Contents {
    live: Vec<u8>,
    durable: Vec<u8>,
}

#[derive(Default)]
struct State {
    files: Vec<Contents>,
    names: BTreeMap<String, usize>,
    durable_names: BTreeMap<String, usize>,
    /// Shared holders of each lock, or -1 for an exclusive one.
    locks: HashMap<&'static str, i32>,
    steps_left: Option<u64>,
    failed: bool,
    full: bool,
}

/// A simulated folder. Clones share it, as processes share a real one.
#[derive(Clone, Default)]
pub struct SimDisk {
    state: Arc<Mutex<State>>,
    unlocked: Arc<Condvar>,
    words: Arc<LocalWords>,
}

impl SimDisk {
    /// Lets `steps` more changes succeed, and fails every one after them.
    pub fn fail_after(&self, steps: u64) {
        self.state.lock().steps_left = Some(steps);
    }

    /// Whether a change has failed because of [`Self::fail_after`].
    pub fn has_failed(&self) -> bool {
        self.state.lock().failed
    }

    /// While the disk is full, files can be overwritten but cannot grow.
    pub fn set_full(&self, full: bool) {
        self.state.lock().full = full;
    }

    /// The disk as it might be after losing power now: each unsynced sector, length and name is
    /// old or new, at random.
    pub fn after_power_loss(&self, seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let state = self.state.lock();
        let survival = [0.0, 0.5, 0.9][random.usize(..3)];
        let mut survivor = State::default();
        let names: std::collections::BTreeSet<_> =
            state.names.keys().chain(state.durable_names.keys()).collect();
        for name in names {
            let names = if random.bool() { &state.names } else { &state.durable_names };
            let Some(Contents { live, durable }) = names.get(name).map(|&at| &state.files[at])
            else {
                continue;
            };
            let mut bytes = durable.clone();
            if random.bool() {
                bytes.resize(live.len(), 0);
            }
            for (old, new) in bytes.chunks_mut(SECTOR).zip(live.chunks(SECTOR)) {
                if random.f64() < survival {
                    old.copy_from_slice(&new[..old.len()]);
                }
            }
            survivor.names.insert(name.clone(), survivor.files.len());
            survivor.files.push(Contents { live: bytes.clone(), durable: bytes });
        }
        survivor.durable_names = survivor.names.clone();
        Self { state: Arc::new(Mutex::new(survivor)), ..Self::default() }
    }

    fn step(&self) -> io::Result<MutexGuard<'_, State>> {
        let mut state = self.state.lock();
        if state.steps_left == Some(0) {
            state.failed = true;
            return Err(io::Error::other("simulated disk failure"));
        }
        state.steps_left = state.steps_left.map(|steps| steps - 1);
        Ok(state)
    }
}

impl State {
    fn find(&self, name: &str) -> io::Result<usize> {
        self.names.get(name).copied().ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}

impl Disk for SimDisk {
    fn create(&self, name: &str) -> io::Result<Box<dyn File>> {
        let mut state = self.step()?;
        let index = state.files.len();
        state.files.push(Contents::default());
        state.names.insert(name.into(), index);
        Ok(Box::new(SimFile { disk: self.clone(), index }))
    }

    fn open(&self, name: &str) -> io::Result<Box<dyn File>> {
        Ok(Box::new(SimFile { disk: self.clone(), index: self.state.lock().find(name)? }))
    }

    fn map(&self, name: &str) -> io::Result<Mapping> {
        let state = self.state.lock();
        Ok(Box::new(AlignedBytes::new(&state.files[state.find(name)?].live)))
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        let mut state = self.step()?;
        let index = state.find(from)?;
        state.names.remove(from);
        state.names.insert(to.into(), index);
        Ok(())
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        self.step()?.names.remove(name).map(drop).ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn list(&self) -> io::Result<Vec<String>> {
        Ok(self.state.lock().names.keys().cloned().collect())
    }

    fn sync_names(&self) -> io::Result<()> {
        let mut state = self.step()?;
        state.durable_names = state.names.clone();
        Ok(())
    }

    fn lock(&self, name: &'static str, mode: LockMode) -> io::Result<LockGuard> {
        let mut state = self.state.lock();
        loop {
            let holders = state.locks.entry(name).or_default();
            match mode {
                LockMode::Shared if *holders >= 0 => break *holders += 1,
                _ if *holders == 0 => break *holders = -1,
                LockMode::TryExclusive => return Err(io::ErrorKind::WouldBlock.into()),
                _ => self.unlocked.wait(&mut state),
            }
        }
        Ok(Box::new(Held { disk: self.clone(), name }))
    }

    fn shared_words(&self) -> io::Result<SharedWords> {
        Ok(self.words.clone())
    }
}

struct Held {
    disk: SimDisk,
    name: &'static str,
}

impl Drop for Held {
    fn drop(&mut self) {
        let mut state = self.disk.state.lock();
        state.locks.entry(self.name).and_modify(|holders| *holders = (*holders - 1).max(0));
        self.disk.unlocked.notify_all();
    }
}

struct SimFile {
    disk: SimDisk,
    index: usize,
}

impl File for SimFile {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let state = self.disk.state.lock();
        let mut rest = state.files[self.index].live.get(offset as usize..).unwrap_or_default();
        io::Read::read(&mut rest, buffer)
    }

    fn write_at(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        let mut state = self.disk.step()?;
        let (full, end) = (state.full, offset as usize + bytes.len());
        let live = &mut state.files[self.index].live;
        if end > live.len() {
            if full {
                return Err(io::ErrorKind::StorageFull.into());
            }
            live.resize(end, 0);
        }
        live[offset as usize..end].copy_from_slice(bytes);
        Ok(())
    }

    fn sync(&self) -> io::Result<()> {
        let mut state = self.disk.step()?;
        let Contents { live, durable } = &mut state.files[self.index];
        durable.clone_from(live);
        Ok(())
    }
}
