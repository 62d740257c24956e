//! Ways to damage a file of a simulated disk.

use std::sync::Arc;

use fastrand::Rng;
use lazaretto::disk::{Disk, SimDisk};
use lazaretto::{Diagnosis, Lazaretto, Result};

#[derive(Clone, Copy, Debug)]
pub enum Harm {
    Flip,
    ZeroSector,
    BadSector,
    Truncate,
    Remove,
}

pub fn harmed(disk: &SimDisk, name: &str, harm: Harm, at: usize) -> SimDisk {
    let (disk, mut bytes) = (disk.fork(), read(disk, name));
    match harm {
        Harm::Flip => bytes[at] ^= 1 << (at % 8),
        Harm::ZeroSector => bytes.chunks_mut(512).nth(at / 512).unwrap().fill(0),
        Harm::Truncate => bytes.truncate(at),
        Harm::BadSector | Harm::Remove => {}
    }
    let file = disk.create(name).unwrap();
    file.write_at(0, &bytes).and_then(|()| file.sync()).unwrap();
    match harm {
        Harm::BadSector => disk.make_unreadable(name, at).unwrap(),
        Harm::Remove => disk.remove(name).unwrap(),
        _ => {}
    }
    disk.sync_names().unwrap();
    disk
}

pub fn read(disk: &SimDisk, name: &str) -> Vec<u8> {
    (*disk.map(name).unwrap()).as_ref().to_vec()
}

pub fn doctor(disk: &SimDisk, keep: Option<&SimDisk>) -> Result<Diagnosis> {
    let shared = |disk: &SimDisk| -> Arc<dyn Disk> { Arc::new(disk.clone()) };
    Lazaretto::doctor_on(shared(disk), keep.map(shared))
}

/// The place of a byte that is not zero, so that it matters, if the file has one.
pub fn used_place(disk: &SimDisk, name: &str, random: &mut Rng) -> Option<usize> {
    let bytes = read(disk, name);
    random.choice((0..bytes.len()).filter(|&at| bytes[at] != 0).collect::<Vec<_>>())
}
