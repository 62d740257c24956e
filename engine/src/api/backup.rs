//! Sealed copies of a live store, and new stores made from them.

use std::path::Path;
use std::sync::Arc;

use lazaretto_storage::disk::{Disk, OsDisk};

use super::engine::Engine;
use super::whole_store::SEAL;
use super::{Lazaretto, Options, guarded};
use crate::model::{Caller, Error, Result};
use crate::rescue::{self, Erasures, Recovered};
use crate::schema::tables;
use crate::store::{self, LEAP, Urgency};

/// Where a copy is made, within its folder, so that the folder may be a mount point.
const DRAFT: &str = "unfinished";

/// Creates `folder`, which must not hold anything but the `lost+found` of a new file system.
pub(super) fn empty_folder(folder: &Path) -> Result<OsDisk> {
    let failed = |cause| Error::file(folder, cause);
    let disk = OsDisk::new(folder).map_err(failed)?;
    disk.create_folder().map_err(failed)?;
    match disk.list().map_err(failed)?.iter().find(|name| *name != "lost+found") {
        Some(name) => Err(Error::file(folder, format!("it is not empty: it has {name}"))),
        None => Ok(disk),
    }
}

fn refuse_damage(problems: Vec<String>) -> Result<()> {
    if problems.is_empty() { Ok(()) } else { Err(Error::Damaged(problems.join("; "))) }
}

/// Copies a store, lets `change` work on the copy, compacts and verifies it, and moves it into
/// `folder`. It opens only once it is whole, since its manifest moves last.
fn copy<T>(
    source: &Engine,
    folder: &Path,
    sealed: bool,
    change: impl FnOnce(&Lazaretto) -> Result<T>,
) -> Result<T> {
    let failed = |cause| Error::file(folder, cause);
    let target = empty_folder(folder)?;
    let scratch = tempfile::Builder::new().prefix(DRAFT).tempdir_in(folder).map_err(failed)?;
    let draft = Arc::new(OsDisk::new(scratch.path()).map_err(failed)?);
    source.store.copy_to(&*draft)?;
    let copy = Options::for_upkeep().open_on(draft.clone())?;
    let reply = change(&copy)?;
    copy.compact()?;
    refuse_damage(copy.verify()?.problems)?;
    drop(copy);
    let mut names = draft.list().map_err(failed)?;
    names.retain(|name| !name.ends_with(".lock") && name != "manifest");
    let arrive = |name: &str| std::fs::rename(scratch.path().join(name), folder.join(name));
    let finish = || {
        if target.list()?.iter().any(|name| name == "manifest") {
            return Err(std::io::Error::other("another process has made a store there"));
        }
        names.iter().try_for_each(|name| arrive(name))?;
        sealed.then(|| target.create(SEAL)?.sync()).transpose()?;
        target.sync_names().and_then(|()| arrive("manifest")).and_then(|()| target.sync_names())
    };
    finish().map_err(failed)?;
    Ok(reply)
}

pub(super) fn archive(engine: &Engine, folder: &Path) -> Result<()> {
    engine.flush_receipts();
    // In the copy, damage to the log's last frame would pass for a torn write.
    refuse_damage(store::damaged_files(engine.store.disk())?)?;
    let identity = engine.store.identity()?;
    engine.try_note(Urgency::Normal, |txn| {
        txn.put(tables::identity(), &identity);
        Ok(())
    })?;
    copy(engine, folder, true, |_| Ok(()))
}

/// Without `erasures`, this only ends the grants, which may have been revoked since.
fn bring_up_to_date(copy: &Lazaretto, erasures: Option<&Erasures>) -> Result<Recovered> {
    let (store, anyone) = (&copy.engine.store, Caller::default());
    // Ids that were given out after the backup must not come to mean other records.
    let used = erasures.map_or(0, |it| it.next_id.saturating_sub(store.allocate(0)));
    store.allocate(used.saturating_add(LEAP));
    copy.commit(&anyone, Urgency::Normal, rescue::drop_grants)?;
    let mut recovered = Recovered::default();
    if let Some(erasures) = erasures {
        recovered.holds =
            copy.govern(&anyone, Urgency::Normal, |txn, policy| erasures.place_holds(txn, policy))?;
        recovered.forgotten =
            copy.commit(&anyone, Urgency::Normal, |txn| erasures.forget_texts(txn))?;
        copy.commit(&anyone, Urgency::Normal, |txn| erasures.forget_subjects(txn))?;
    }
    Ok(Recovered { records: copy.stats(None)?.records, ..recovered })
}

impl Lazaretto {
    /// All that the store has ever forgotten, and its holds, for [`Self::restore_backup`].
    pub fn erasures(&self) -> Result<Erasures> {
        guarded(|| Erasures::of(&self.engine.store))
    }

    /// Makes a store in a new or empty `folder` from a backup, which [`Self::archive`] wrote. Without
    /// the store's latest `erasures`, all that was forgotten or quarantined since comes back.
    pub fn restore_backup(
        backup: impl AsRef<Path>,
        folder: impl AsRef<Path>,
        erasures: Option<&Erasures>,
    ) -> Result<Recovered> {
        refuse_damage(Self::verify_folder(&backup)?.problems)?;
        let backup = Options::for_upkeep().open(backup)?;
        guarded(|| {
            erasures.iter().try_for_each(|it| it.check_are_of(&backup.engine.store))?;
            copy(&backup.engine, folder.as_ref(), false, |copy| bring_up_to_date(copy, erasures))
        })
    }
}
