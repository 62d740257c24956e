//! One simulated file: what the page cache shows, and what is on the platter.

use std::sync::Arc;

use fastrand::Rng;

const SECTOR: usize = 512;
const ZEROS: [u8; SECTOR] = [0; SECTOR];

/// `None` is all zeros, which most of a log is.
type Sector = Option<Arc<[u8; SECTOR]>>;

#[derive(Clone, Default)]
struct Image {
    length: usize,
    sectors: imbl::OrdMap<usize, Arc<[u8; SECTOR]>>,
}

impl Image {
    fn set(&mut self, (number, sector): (usize, Sector)) {
        match sector {
            Some(sector) => self.sectors.insert(number, sector),
            None => self.sectors.remove(&number),
        };
    }
}

/// Clones share their bytes.
#[derive(Clone, Default)]
pub(super) struct Contents {
    cached: Image,
    durable: Image,
    /// Every version of a sector since the last sync, in order.
    unsynced: Vec<(usize, Sector)>,
    pub(super) failed_syncs: u32,
    /// A byte that the disk can no longer read.
    pub(super) unreadable: Option<usize>,
}

impl Contents {
    pub(super) fn length(&self) -> usize {
        self.cached.length
    }

    pub(super) fn read(&self, offset: usize, buffer: &mut [u8]) -> usize {
        let end = self.cached.length.min(offset + buffer.len()).max(offset);
        buffer[..end - offset].fill(0);
        for (number, sector) in self.cached.sectors.range(offset / SECTOR..=end / SECTOR) {
            let start = number * SECTOR;
            let (from, to) = (offset.max(start), end.min(start + SECTOR));
            buffer[from - offset..to - offset].copy_from_slice(&sector[from - start..to - start]);
        }
        end - offset
    }

    pub(super) fn write(&mut self, mut offset: usize, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            let (number, start) = (offset / SECTOR, offset % SECTOR);
            let part;
            (part, bytes) = bytes.split_at(bytes.len().min(SECTOR - start));
            offset += part.len();
            self.cached.length = self.cached.length.max(offset);
            let old = self.cached.sectors.get(&number);
            if old.is_none()
                && *part == ZEROS[..part.len()]
                && !self.durable.sectors.contains_key(&number)
            {
                continue;
            }
            let mut new = old.map_or(ZEROS, |old| **old);
            new[start..][..part.len()].copy_from_slice(part);
            let change = (number, (new != ZEROS).then(|| Arc::new(new)));
            self.unsynced.push(change.clone());
            self.cached.set(change);
        }
    }

    pub(super) fn sync(&mut self) {
        self.unsynced.drain(..).for_each(|change| self.durable.set(change));
        self.durable.length = self.cached.length;
    }

    /// As on Linux: what could not be written is still read from the cache, but no later sync
    /// writes it.
    pub(super) fn fail_sync(&mut self, random: &mut Rng) {
        self.failed_syncs += 1;
        let survival = random.f64();
        self.unsynced.retain(|_| random.f64() < survival);
        self.sync();
    }

    /// Each unsynced write of a sector has reached the platter with a chance of `survival`.
    pub(super) fn after_power_loss(&self, random: &mut Rng, survival: f64) -> Self {
        let mut image = self.durable.clone();
        let lengths = image.length..=self.cached.length;
        image.length = match random.u8(..3) {
            0 => image.length,
            1 => random.usize(lengths),
            _ => self.cached.length,
        };
        for change in self.unsynced.iter().filter(|_| random.f64() < survival) {
            if change.0 * SECTOR < image.length {
                image.set(change.clone());
            }
        }
        Self { cached: image.clone(), durable: image, ..Self::default() }
    }
}
