//! Reads files that may have bad sectors. Those read as zeros, which then fail their checksums.

use crate::blob::{AlignedBytes, Blob};
use crate::disk::{Disk, Mapping};
use crate::error::{Error, InFile, Result};
use crate::manifest::FileId;

const PAGE: usize = 4096;
const CHUNK: usize = 16 * PAGE;
/// So much in a row that cannot be read is taken for the end of the file.
const MOST_UNREADABLE: usize = 16 << 20;

pub(crate) fn read_what_is_left(disk: &dyn Disk, name: &str) -> Result<Vec<u8>> {
    let (file, mut bytes, mut sound) = (disk.open(name).in_file(name)?, Vec::new(), 0);
    while bytes.len() - sound < MOST_UNREADABLE {
        let start = bytes.len();
        bytes.resize(start + PAGE, 0);
        match file.read_at(start as u64, &mut bytes[start..]) {
            Ok(filled) => sound = start + filled,
            Err(cause) if is_bad_sector(&cause) => continue,
            Err(cause) => return Err(cause).in_file(name),
        }
        if sound < bytes.len() {
            break;
        }
    }
    bytes.truncate(sound);
    Ok(bytes)
}

/// Errors of other kinds say nothing of the file's contents.
fn is_bad_sector(error: &std::io::Error) -> bool {
    use std::io::ErrorKind::*;
    !matches!(error.kind(), Interrupted | IsADirectory | OutOfMemory | PermissionDenied | TimedOut)
}

/// Touching a bad sector of a mapped file kills the process, so the file is read through first.
pub(crate) fn map_what_is_left(disk: &dyn Disk, name: &str) -> Result<Mapping> {
    let (file, mut buffer) = (disk.open(name).in_file(name)?, vec![0; CHUNK]);
    let mut reads = (0..).step_by(CHUNK).map(|offset| file.read_at(offset, &mut buffer));
    match reads.find(|read| !matches!(read, Ok(CHUNK))) {
        Some(Ok(_)) => disk.map(name).in_file(name),
        _ => Ok(Box::new(AlignedBytes::new(&read_what_is_left(disk, name)?))),
    }
}

pub(crate) fn open_what_is_left(disk: &dyn Disk, id: FileId, kind: &str) -> Result<Blob> {
    let name = id.name(kind);
    let mapping = map_what_is_left(disk, &name).map_err(Error::missing_is_damage)?;
    Blob::new(id, name, mapping)
}

/// `None` in place of damage.
pub(crate) fn unless_damaged<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome.map_err(Error::missing_is_damage) {
        Err(Error::Damaged { .. }) => Ok(None),
        other => other.map(Some),
    }
}
