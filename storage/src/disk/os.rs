//! The real file system.
#![allow(unsafe_code)]

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use memmap2::{Mmap, MmapOptions, MmapRaw};
use parking_lot::Mutex;

use super::{Disk, File, LocalWords, LockGuard, LockMode, Mapping, SharedWords};

const CONTROL: &str = "control";
const CONTROL_BYTES: usize = 4096;

/// Unlocked lock files, each with the process that opened it: a forked child shares its parent's
/// descriptors, and with them its locks, so it must open its own.
type IdleLocks = Arc<Mutex<Vec<(&'static str, u32, fs::File)>>>;

/// A folder on the local file system.
pub struct OsDisk {
    folder: PathBuf,
    read_only: bool,
    idle_locks: IdleLocks,
}

impl OsDisk {
    /// Uses `folder`, which need not exist yet.
    pub fn new(folder: &Path) -> io::Result<Self> {
        let folder = std::path::absolute(folder)?;
        Ok(Self { folder, read_only: false, idle_locks: IdleLocks::default() })
    }

    /// Uses a folder that no process writes, and never writes it.
    pub fn read_only(folder: &Path) -> io::Result<Self> {
        Ok(Self { read_only: true, ..Self::new(folder)? })
    }

    /// Creates the folder, durably and for its owner alone.
    pub fn create_folder(&self) -> io::Result<()> {
        // An unfinished creation leaves whole pages there, or zeros.
        let control = fs::read(self.folder.join(CONTROL)).unwrap_or_default();
        if !control.len().is_multiple_of(CONTROL_BYTES) && control.iter().any(|&byte| byte != 0) {
            let problem = "it holds a file named `control`, which a store would overwrite";
            return Err(io::Error::other(problem));
        }
        let missing = self.folder.ancestors().take_while(|folder| !folder.exists()).count();
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.folder)?;
        self.folder.ancestors().skip(1).take(missing).try_for_each(sync_folder)
    }

    fn writable(&self, name: &str) -> io::Result<PathBuf> {
        if self.read_only {
            return Err(io::ErrorKind::ReadOnlyFilesystem.into());
        }
        Ok(self.folder.join(name))
    }

    fn open_or_create(&self, name: &str) -> io::Result<fs::File> {
        OpenOptions::new().read(true).append(true).create(true).open(self.writable(name)?)
    }
}

fn sync_folder(folder: &Path) -> io::Result<()> {
    // Windows cannot open a folder as a file; it journals names itself.
    if cfg!(unix) { fs::File::open(folder)?.sync_all() } else { Ok(()) }
}

impl Disk for OsDisk {
    fn create(&self, name: &str) -> io::Result<Box<dyn File>> {
        let path = self.writable(name)?;
        Ok(Box::new(
            OpenOptions::new().read(true).write(true).create(true).truncate(true).open(path)?,
        ))
    }

    fn open(&self, name: &str) -> io::Result<Box<dyn File>> {
        let path = self.folder.join(name);
        Ok(Box::new(OpenOptions::new().read(true).write(!self.read_only).open(path)?))
    }

    fn map(&self, name: &str) -> io::Result<Mapping> {
        let file = fs::File::open(self.folder.join(name))?;
        // SAFETY: a mapped file is complete and is never written or truncated again. Whoever can
        // write the store's folder is trusted to leave it alone.
        let mapping = unsafe { Mmap::map(&file)? };
        Ok(Box::new(mapping))
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        fs::rename(self.writable(from)?, self.folder.join(to))
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        fs::remove_file(self.writable(name)?)
    }

    fn list(&self) -> io::Result<Vec<String>> {
        let entries = fs::read_dir(&self.folder)?;
        entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
    }

    fn sync_names(&self) -> io::Result<()> {
        sync_folder(&self.folder)
    }

    fn lock(&self, name: &'static str, mode: LockMode) -> io::Result<LockGuard> {
        let process = std::process::id();
        let idle = {
            let mut idle = self.idle_locks.lock();
            let found = idle.iter().position(|lock| lock.0 == name && lock.1 == process);
            found.map(|index| idle.swap_remove(index).2)
        };
        let file = idle.map_or_else(|| self.open_or_create(name), Ok)?;
        loop {
            let taken = match mode {
                LockMode::Exclusive => file.lock(),
                LockMode::TryExclusive => file.try_lock().map_err(io::Error::from),
                LockMode::Shared => file.lock_shared(),
            };
            match taken {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                taken => break taken?,
            }
        }
        Ok(Box::new(Held { lock: Some((name, process, file)), idle: self.idle_locks.clone() }))
    }

    fn shared_words(&self) -> io::Result<SharedWords> {
        if self.read_only {
            return Ok(Arc::new(LocalWords::default()));
        }
        let mut file = self.open_or_create(CONTROL)?;
        // Real zeros, not a hole: a store to a hole on a full disk is a SIGBUS. Appending keeps
        // the words of a process that got here first.
        if file.metadata()?.len() < CONTROL_BYTES as u64 {
            file.write_all(&[0; CONTROL_BYTES])?;
        }
        let file = OpenOptions::new().read(true).write(true).open(self.folder.join(CONTROL))?;
        Ok(Arc::new(MappedWords(MmapOptions::new().len(CONTROL_BYTES).map_raw(&file)?)))
    }

    fn is_read_only(&self) -> bool {
        self.read_only
    }
}

struct Held {
    lock: Option<(&'static str, u32, fs::File)>,
    idle: IdleLocks,
}

impl Drop for Held {
    fn drop(&mut self) {
        // If unlocking fails, closing the file releases the lock.
        if let Some(lock) = self.lock.take().filter(|lock| lock.2.unlock().is_ok()) {
            self.idle.lock().push(lock);
        }
    }
}

struct MappedWords(MmapRaw);

impl AsRef<[AtomicU64; 8]> for MappedWords {
    fn as_ref(&self) -> &[AtomicU64; 8] {
        // SAFETY: the mapping is page-aligned, a page long and lives as long as `self`. Every bit
        // pattern is a valid atomic, and every process touches these words only atomically.
        unsafe { &*self.0.as_ptr().cast() }
    }
}

impl File for fs::File {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let mut filled = 0;
        while filled < buffer.len() {
            match positioned::read(self, &mut buffer[filled..], offset + filled as u64)? {
                0 => break,
                count => filled += count,
            }
        }
        Ok(filled)
    }

    fn write_at(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        let mut written = 0;
        while written < bytes.len() {
            match positioned::write(self, &bytes[written..], offset + written as u64)? {
                0 => return Err(io::ErrorKind::WriteZero.into()),
                count => written += count,
            }
        }
        Ok(())
    }

    fn sync(&self) -> io::Result<()> {
        self.sync_data()
    }
}

mod positioned {
    use std::fs::File;
    use std::io::Result;
    #[cfg(unix)]
    use std::os::unix::fs::FileExt;
    #[cfg(windows)]
    use std::os::windows::fs::FileExt;

    pub(super) fn read(file: &File, buffer: &mut [u8], offset: u64) -> Result<usize> {
        #[cfg(unix)]
        return file.read_at(buffer, offset);
        #[cfg(windows)]
        return file.seek_read(buffer, offset);
    }

    pub(super) fn write(file: &File, bytes: &[u8], offset: u64) -> Result<usize> {
        #[cfg(unix)]
        return file.write_at(bytes, offset);
        #[cfg(windows)]
        return file.seek_write(bytes, offset);
    }
}
