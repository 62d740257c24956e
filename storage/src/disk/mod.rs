//! All file access, behind one trait, so that tests can lose, tear or refuse writes.

mod os;
mod sim;

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

pub use os::OsDisk;
pub use sim::{Fault, SimDisk};

/// An immutable file's bytes, aligned to at least 8.
pub type Mapping = Box<dyn AsRef<[u8]> + Send + Sync>;

/// Words that every process with the store open shares. After power loss they may be stale.
pub type SharedWords = Arc<dyn AsRef<[AtomicU64; 8]> + Send + Sync>;

/// Holds a lock until it is dropped or the process dies.
pub type LockGuard = Box<dyn Send + Sync>;

/// How to take a lock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LockMode {
    /// Wait for every other holder.
    Exclusive,
    /// Fail with [`io::ErrorKind::WouldBlock`] if there is another holder.
    TryExclusive,
    /// Wait only for an exclusive holder.
    Shared,
}

/// A flat folder. Contents are durable after [`File::sync`], and names after [`Disk::sync_names`].
pub trait Disk: Send + Sync {
    /// Creates an empty file, replacing any of that name.
    fn create(&self, name: &str) -> io::Result<Box<dyn File>>;
    /// Opens a file to read and write.
    fn open(&self, name: &str) -> io::Result<Box<dyn File>>;
    /// Maps a file that will not change. The mapping outlives the file's removal.
    fn map(&self, name: &str) -> io::Result<Mapping>;
    /// Replaces `to` atomically.
    fn rename(&self, from: &str, to: &str) -> io::Result<()>;
    /// Removes a name.
    fn remove(&self, name: &str) -> io::Result<()>;
    /// Every name in the folder.
    fn list(&self) -> io::Result<Vec<String>>;
    /// Makes creations, renames and removals durable.
    fn sync_names(&self) -> io::Result<()>;
    /// Takes a named lock against other threads and processes.
    fn lock(&self, name: &'static str, mode: LockMode) -> io::Result<LockGuard>;
    /// The shared words, zero at first.
    fn shared_words(&self) -> io::Result<SharedWords>;
    /// Whether writes are pointless, as on read-only media.
    fn is_read_only(&self) -> bool {
        false
    }
}

/// An open file.
pub trait File: Send + Sync {
    /// Fills `buffer`, or as much of it as the file holds, and says how much that was.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize>;
    /// Writes all of `bytes`, growing the file if need be. A failed write may land in part.
    fn write_at(&self, offset: u64, bytes: &[u8]) -> io::Result<()>;
    /// Makes the contents durable.
    fn sync(&self) -> io::Result<()>;
}

/// Shared words that only this process sees.
#[derive(Default)]
struct LocalWords([AtomicU64; 8]);

impl AsRef<[AtomicU64; 8]> for LocalWords {
    fn as_ref(&self) -> &[AtomicU64; 8] {
        &self.0
    }
}
