//! The words through which processes tell each other of changes. They are hints and counters:
//! the manifest and the log stay the truth, so losing them loses nothing.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use crate::disk::{Disk, SharedWords};
use crate::error::{InFile, Result};
use crate::manifest::FileId;

#[derive(Clone, Copy)]
pub(crate) enum Counter {
    Ids = 3,
    Files = 4,
}

const CHANGES: usize = 0;
const MANIFEST: usize = 1;
const SYNCED: usize = 2;
/// No uncommitted work takes so many numbers, so a counter this far past its floor is damaged.
const MOST_AHEAD: u64 = 1 << 36;

pub(crate) struct Control(SharedWords);

impl Control {
    pub(crate) fn open(disk: &dyn Disk) -> Result<Self> {
        disk.shared_words().map(Self).in_file("control")
    }

    fn word(&self, index: usize) -> &AtomicU64 {
        &(*self.0).as_ref()[index]
    }

    /// Moves whenever there may be something new to read.
    #[inline]
    pub(crate) fn changes(&self) -> u64 {
        self.word(CHANGES).load(SeqCst)
    }

    /// Returns the value of [`Self::changes`] just before.
    pub(crate) fn announce(&self) -> u64 {
        self.word(CHANGES).fetch_add(1, SeqCst)
    }

    /// Moves with the manifest. `None` while one is being replaced, or if its writer died.
    pub(crate) fn manifest(&self) -> Option<u64> {
        Some(self.word(MANIFEST).load(SeqCst)).filter(|stamp| stamp % 2 == 0)
    }

    pub(crate) fn begin_manifest(&self) {
        self.word(MANIFEST).fetch_or(1, SeqCst);
    }

    pub(crate) fn end_manifest(&self) {
        self.word(MANIFEST).fetch_add(1, SeqCst);
    }

    /// How much of `log` is known to be durable. The word checks itself, so one that is damaged
    /// or speaks of another log reads as zero.
    pub(crate) fn synced(&self, log: FileId) -> u32 {
        let word = self.word(SYNCED).load(SeqCst);
        if word == synced_word(log, word as u32) { word as u32 } else { 0 }
    }

    pub(crate) fn set_synced(&self, log: FileId, end: u32) {
        self.word(SYNCED).store(synced_word(log, end), SeqCst);
    }

    /// Takes `count` unused numbers, none below `floor`, and returns the first.
    pub(crate) fn allocate(&self, counter: Counter, floor: u64, count: u64) -> u64 {
        let word = self.word(counter as usize);
        let is_astray = |next: u64| next.wrapping_sub(floor) > MOST_AHEAD;
        let _ = word.fetch_update(SeqCst, SeqCst, |next| is_astray(next).then_some(floor));
        word.fetch_add(count, SeqCst)
    }
}

fn synced_word(log: FileId, end: u32) -> u64 {
    let check = crc32fast::hash(bytemuck::bytes_of(&[log.0, u64::from(end)]));
    u64::from(check) << 32 | u64::from(end)
}
