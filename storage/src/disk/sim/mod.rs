//! A disk in memory that keeps, at power loss, only what a real one must.

mod contents;
mod folder;

use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use fastrand::Rng;
use parking_lot::{Condvar, Mutex};

use self::folder::Folder;
use super::{Disk, File, LocalWords, LockGuard, LockMode, Mapping, SharedWords};
use crate::blob::AlignedBytes;

/// What goes wrong at one step: a creation, write, sync, rename or removal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The process dies in the step, so a write lands in part. Every later step fails.
    Death,
    /// The process dies once the step is done, before it can act on that.
    DeathAfter,
    /// The step fails, and later ones work. A failed sync drops some of what it was to write.
    Error,
    /// The disk is full from this step on.
    Full,
}

#[derive(Default)]
struct Plan {
    /// The fault, and how many steps come before it.
    next: Option<(Fault, u64)>,
    struck: bool,
    dead: bool,
    seed: u64,
}

#[derive(Default)]
struct Machine {
    folder: Mutex<Folder>,
    words: Arc<LocalWords>,
    /// The shared words at each sync, any of which the kernel may have written back.
    earlier_words: Mutex<Vec<[u64; 8]>>,
    /// Shared holders of each lock, or -1 for an exclusive one.
    locks: Mutex<HashMap<&'static str, i32>>,
    unlocked: Condvar,
}

/// A simulated folder, as one process sees it. Clones share the folder and its faults.
#[derive(Clone, Default)]
pub struct SimDisk {
    machine: Arc<Machine>,
    plan: Arc<Mutex<Plan>>,
}

fn failure() -> io::Error {
    io::Error::other("simulated disk failure")
}

impl SimDisk {
    /// The same folder for another process, which this one's faults do not strike.
    pub fn for_another_process(&self) -> Self {
        Self { machine: self.machine.clone(), plan: Arc::default() }
    }

    /// Lets `steps` more steps succeed, and then has `fault` strike.
    pub fn inject(&self, fault: Fault, steps: u64, seed: u64) {
        *self.plan.lock() = Plan { next: Some((fault, steps)), seed, ..Plan::default() };
    }

    /// Lets `steps` more steps succeed, and fails every one after them.
    pub fn fail_after(&self, steps: u64) {
        self.inject(Fault::Death, steps, steps);
    }

    /// Whether the fault has struck.
    pub fn has_failed(&self) -> bool {
        self.plan.lock().struck
    }

    /// While the disk is full, files can be overwritten but cannot grow.
    pub fn set_full(&self, full: bool) {
        self.machine.folder.lock().full = full;
    }

    /// Has the disk only pretend to sync files whose names end so, or with `.`, the folder.
    pub fn ignore_syncs(&self, ending: &'static str) {
        self.machine.folder.lock().ignored_syncs = Some(ending);
    }

    /// Makes every read of one byte fail, as a bad sector does.
    pub fn make_unreadable(&self, name: &str, offset: usize) -> io::Result<()> {
        let mut folder = self.machine.folder.lock();
        let file = folder.find(name)?;
        folder.files[file].unreadable = Some(offset);
        Ok(())
    }

    /// An independent copy, with what is unsynced still unsynced and no lock held.
    pub fn fork(&self) -> Self {
        Self::boot(self.machine.folder.lock().clone(), self.words())
    }

    /// The disk as it might be after losing power now. Any of the unsynced writes of sectors,
    /// lengths and names are lost, whatever their order, and the shared words may be stale.
    pub fn after_power_loss(&self, seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let folder = self.machine.folder.lock().after_power_loss(&mut random);
        let earlier = random.choice(&*self.machine.earlier_words.lock()).copied();
        let words = [[0; 8], earlier.unwrap_or_default(), self.words()];
        Self::boot(folder, words[random.usize(..words.len())])
    }

    fn boot(folder: Folder, words: [u64; 8]) -> Self {
        let machine = Machine {
            folder: Mutex::new(folder),
            words: Arc::new(LocalWords(words.map(Into::into))),
            earlier_words: Mutex::new(vec![words]),
            ..Machine::default()
        };
        Self { machine: Arc::new(machine), plan: Arc::default() }
    }

    fn words(&self) -> [u64; 8] {
        self.machine.words.0.each_ref().map(|word| word.load(SeqCst))
    }

    /// Does `whole`, unless a fault cuts it down to `in_part`.
    fn step<T>(
        &self,
        whole: impl FnOnce(&mut Folder) -> io::Result<T>,
        in_part: impl FnOnce(&mut Folder, Fault, &mut Rng),
    ) -> io::Result<T> {
        let (mut plan, mut folder) = (self.plan.lock(), self.machine.folder.lock());
        if plan.dead {
            return Err(failure());
        }
        let Some((fault, _)) = plan.next.take_if(|(_, steps)| *steps == 0) else {
            plan.next.iter_mut().for_each(|(_, steps)| *steps -= 1);
            return whole(&mut folder);
        };
        (plan.struck, plan.dead) = (true, matches!(fault, Fault::Death | Fault::DeathAfter));
        match fault {
            Fault::Death | Fault::Error => {
                in_part(&mut folder, fault, &mut Rng::with_seed(plan.seed))
            }
            Fault::DeathAfter => drop(whole(&mut folder)),
            Fault::Full => {
                folder.full = true;
                return whole(&mut folder);
            }
        }
        Err(failure())
    }

    fn atomic_step<T>(&self, step: impl FnOnce(&mut Folder) -> io::Result<T>) -> io::Result<T> {
        self.step(step, |_, _, _| {})
    }

    fn file(&self, name: &str, index: usize) -> Box<dyn File> {
        let failed_syncs = self.machine.folder.lock().files[index].failed_syncs.into();
        Box::new(SimFile { disk: self.clone(), name: name.into(), index, failed_syncs })
    }
}

impl Disk for SimDisk {
    fn create(&self, name: &str) -> io::Result<Box<dyn File>> {
        Ok(self.file(name, self.atomic_step(|folder| Ok(folder.create(name)))?))
    }

    fn open(&self, name: &str) -> io::Result<Box<dyn File>> {
        let index = self.machine.folder.lock().find(name)?;
        Ok(self.file(name, index))
    }

    fn map(&self, name: &str) -> io::Result<Mapping> {
        let folder = self.machine.folder.lock();
        let contents = &folder.files[folder.find(name)?];
        if contents.unreadable.is_some() {
            return Err(failure());
        }
        let mut bytes = vec![0; contents.length()];
        contents.read(0, &mut bytes);
        Ok(Box::new(AlignedBytes::new(&bytes)))
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        self.atomic_step(|folder| {
            folder.name(to, Some(folder.find(from)?));
            folder.name(from, None);
            Ok(())
        })
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        self.atomic_step(|folder| folder.find(name).map(|_| folder.name(name, None)))
    }

    fn list(&self) -> io::Result<Vec<String>> {
        Ok(self.machine.folder.lock().names.keys().cloned().collect())
    }

    fn sync_names(&self) -> io::Result<()> {
        self.machine.earlier_words.lock().push(self.words());
        self.atomic_step(|folder| {
            folder.sync_names();
            Ok(())
        })
    }

    fn lock(&self, name: &'static str, mode: LockMode) -> io::Result<LockGuard> {
        let mut locks = self.machine.locks.lock();
        loop {
            let holders = locks.entry(name).or_default();
            match mode {
                LockMode::Shared if *holders >= 0 => break *holders += 1,
                _ if *holders == 0 => break *holders = -1,
                LockMode::TryExclusive => return Err(io::ErrorKind::WouldBlock.into()),
                _ => self.machine.unlocked.wait(&mut locks),
            }
        }
        Ok(Box::new(Held { machine: self.machine.clone(), name }))
    }

    fn shared_words(&self) -> io::Result<SharedWords> {
        Ok(self.machine.words.clone())
    }
}

struct Held {
    machine: Arc<Machine>,
    name: &'static str,
}

impl Drop for Held {
    fn drop(&mut self) {
        let mut locks = self.machine.locks.lock();
        locks.entry(self.name).and_modify(|holders| *holders = (*holders - 1).max(0));
        self.machine.unlocked.notify_all();
    }
}

struct SimFile {
    disk: SimDisk,
    name: String,
    index: usize,
    /// Those that it has been told of, or that came before it was opened.
    failed_syncs: AtomicU32,
}

impl File for SimFile {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let (folder, offset) = (self.disk.machine.folder.lock(), offset as usize);
        let contents = &folder.files[self.index];
        match contents.unreadable {
            Some(byte) if (offset..offset + buffer.len()).contains(&byte) => Err(failure()),
            _ => Ok(contents.read(offset, buffer)),
        }
    }

    fn write_at(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        let write = |folder: &mut Folder, bytes| folder.write(self.index, offset as usize, bytes);
        self.disk.step(
            |folder| write(folder, bytes),
            |folder, _, random| _ = write(folder, &bytes[..random.usize(..=bytes.len())]),
        )
    }

    /// A failure is reported once to each handle that was open at the time.
    fn sync(&self) -> io::Result<()> {
        self.disk.machine.earlier_words.lock().push(self.disk.words());
        let whole = |folder: &mut Folder| {
            if folder.really_syncs(&self.name) {
                folder.files[self.index].sync();
            }
            let failed = folder.files[self.index].failed_syncs;
            if self.failed_syncs.swap(failed, SeqCst) == failed { Ok(()) } else { Err(failure()) }
        };
        self.disk.step(whole, |folder, fault, random| {
            if fault == Fault::Error {
                folder.files[self.index].fail_sync(random);
                self.failed_syncs.fetch_add(1, SeqCst);
            }
        })
    }
}
