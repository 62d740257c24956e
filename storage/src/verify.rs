//! Reads every byte of a store, which need not open.

use crate::control::Control;
use crate::disk::Disk;
use crate::error::{Error, Result};
use crate::log::{Log, Position};
use crate::manifest::Manifest;
use crate::reading::open_what_is_left;

fn follow_log(disk: &dyn Disk, manifest: &Manifest) -> Result<()> {
    let (control, log) = (Control::open(disk)?, Log::open(disk, manifest.log, manifest.salt)?);
    let synced = || control.synced(log.id);
    match log.follow(Position::default(), true, synced, |_, _| Ok(())) {
        Err(Error::Io { file, cause }) => Err(Error::damaged(&file, cause)),
        followed => followed.map(drop),
    }
}

/// One [`Error::Damaged`] for each damaged file. Other processes may use the store meanwhile.
pub fn verify(disk: &dyn Disk) -> Result<Vec<Error>> {
    let manifest = match Manifest::read(disk) {
        Err(damage @ Error::Damaged { .. }) => return Ok(vec![damage]),
        read => read?,
    };
    let mut problems = Vec::new();
    for (id, kind) in manifest.files() {
        let checked = match id == manifest.log {
            true => follow_log(disk, &manifest).map_err(Error::missing_is_damage),
            false => open_what_is_left(disk, id, kind).and_then(|blob| blob.verify()),
        };
        match checked {
            Err(damage @ Error::Damaged { .. }) => problems.push((id, damage)),
            checked => checked?,
        }
    }
    // A merge may have removed some files since.
    let now = Manifest::read(disk)?;
    problems.retain(|(id, _)| now.files().any(|live| live.0 == *id));
    Ok(problems.into_iter().map(|(_, damage)| damage).collect())
}
