//! The part of a document's change that depends on the newest state, and so runs under the write lock.

use std::collections::BTreeSet;
use std::ops::Range;

use super::file::Contents;
use crate::documents::content;
use crate::lineage;
use crate::model::{BatchId, ChangeKind, Error, HoldId, RecordId, Result};
use crate::schema::documents::{self, Entry, Part};
use crate::schema::tables::{self, Review, Stage, State};
use crate::schema::{Filed, Origin};
use crate::store::Txn;

/// What becomes of a chunk that was stored before.
pub(super) struct Fate {
    pub(super) id: RecordId,
    /// As it was read.
    pub(super) revision: u32,
    pub(super) origins: Vec<Origin>,
    pub(super) was_present: bool,
    pub(super) is_present: bool,
    pub(super) refiled: bool,
}

pub(super) struct Change {
    pub(super) old: Option<Entry>,
    pub(super) new: Entry,
    pub(super) contents: Contents,
    pub(super) fates: Vec<Fate>,
    /// Its stretch of the group's new chunks.
    pub(super) added: Range<usize>,
    /// The source that its chunks take, if a rename changes that.
    pub(super) new_source: Option<String>,
}

/// What the new chunks take over from the old.
#[derive(Default)]
struct Legacy {
    /// On chunks that this change removes, whose text the new ones may carry on.
    replaced: BTreeSet<HoldId>,
    /// On every chunk of the last version, and so on the document as a whole.
    common: Option<Vec<HoldId>>,
    rejected: bool,
}

fn add_holds(txn: &mut Txn, id: RecordId, state: &mut State, holds: impl Iterator<Item = HoldId>) {
    for hold in holds {
        if let Err(at) = state.holds.binary_search(&hold) {
            state.holds.insert(at, hold);
            txn.put(tables::members(hold).number(id.0), &());
        }
    }
}

impl Change {
    /// Whether committing it would change nothing.
    pub(super) fn is_idle(&self) -> bool {
        let as_it_was = |old: &Entry| *old == Entry { written: old.written, ..self.new.clone() };
        self.old.as_ref().is_some_and(as_it_was)
            && self.added.is_empty()
            && self.fates.iter().all(|it| !it.refiled && it.was_present == it.is_present)
    }

    /// Call once the transaction has the rows. Returns how many more of `added` are held.
    pub(super) fn settle(&self, txn: &mut Txn, added: &[RecordId], batch: BatchId) -> Result<u64> {
        self.store_entry(txn)?;
        let legacy = self.settle_fates(txn, batch)?;
        if let Some(source) = &self.new_source {
            self.relabel_descendants(txn, source)?;
        }
        let holds: Vec<_> =
            legacy.replaced.into_iter().chain(legacy.common.into_iter().flatten()).collect();
        let mut newly_held = 0;
        for &id in added[self.added.clone()].iter().filter(|_| legacy.rejected || !holds.is_empty())
        {
            let Some(row) = txn.row(id)? else { continue };
            let mut state = txn.state(id)?;
            newly_held +=
                u64::from(state.review.is_none() && txn.holds_on(&row, &state)?.is_empty());
            add_holds(txn, id, &mut state, holds.iter().copied());
            if legacy.rejected && state.review.is_none() {
                let reasons = vec!["replaces_rejected_text".into()];
                state.review = Some(Review { stage: Stage::Held, reasons });
                txn.put(tables::queue(&row.record.tenant).number(id.0), &());
            }
            txn.set_state(id, state);
        }
        Ok(newly_held)
    }

    fn store_entry(&self, txn: &mut Txn) -> Result<()> {
        let Self { old, new, contents, .. } = self;
        let at_path = documents::paths(new.writer.tenant_name(), new.partition()).name(&new.path);
        let arrives = old.as_ref().is_none_or(|old| old.path != new.path);
        if txn.get(&documents::entry(new.id))? != *old || arrives && !txn.ids(&at_path)?.is_empty()
        {
            return Err(Error::Conflict);
        }
        let (text, original) = old.as_ref().map_or((None, None), |old| (old.text, old.original));
        content::replace(txn, new.id, Part::Text, text, contents.text.as_ref())?;
        let original = original.filter(|_| original != text);
        content::replace(txn, new.id, Part::Original, original, contents.original.as_ref())?;
        old.iter().for_each(|old| txn.delete(old.path_key()));
        txn.put(new.path_key(), &());
        txn.put(documents::entry(new.id), new);
        txn.next_generation();
        Ok(())
    }

    fn settle_fates(&self, txn: &mut Txn, batch: BatchId) -> Result<Legacy> {
        let (tenant, mut legacy) = (self.new.writer.tenant_name(), Legacy::default());
        let label_holds = txn.label_holds(tenant)?;
        // A file that comes back has no last version but its history.
        let returns = self.old.as_ref().is_some_and(|old| old.chunks == 0);
        for fate in &self.fates {
            let (id, before) = (fate.id, txn.state(fate.id)?);
            if before.revision != fate.revision {
                return Err(Error::Conflict);
            }
            let mut state =
                State { revision: fate.revision + u32::from(fate.refiled), ..before.clone() };
            let by_label = label_holds.covering(fate.origins.iter().cloned());
            let holds: Vec<_> = by_label.iter().chain(&state.holds).copied().collect();
            let stage = state.review.as_ref().map(|review| review.stage);
            if fate.was_present || returns {
                legacy.common.get_or_insert_with(|| holds.clone()).retain(|it| holds.contains(it));
                legacy.replaced.extend(holds.iter().filter(|_| !fate.is_present));
                legacy.rejected |= !fate.is_present && stage == Some(Stage::Rejected);
            }
            if self.new_source.is_some() {
                // A hold on the old source would no longer find it.
                add_holds(txn, id, &mut state, by_label.into_iter());
            }
            if fate.was_present != fate.is_present {
                state.superseded = !fate.is_present;
                let change =
                    if state.superseded { ChangeKind::Superseded } else { ChangeKind::Reinstated };
                txn.note(id, change, Some(batch.to_string()));
                match stage {
                    None | Some(Stage::Rejected) => {}
                    Some(_) if fate.is_present => txn.put(tables::queue(tenant).number(id.0), &()),
                    Some(_) => txn.delete(tables::queue(tenant).number(id.0)),
                }
            }
            if state != before {
                txn.set_state(id, state);
            }
        }
        Ok(legacy)
    }

    /// So that a later hold on the new name reaches what was derived under the old.
    fn relabel_descendants(&self, txn: &mut Txn, source: &str) -> Result<()> {
        let (user, project) = (self.new.writer.user.clone(), self.new.writer.project.clone());
        let origin = Origin { source: source.into(), batch: None, user, project };
        for id in lineage::descendants(txn, &self.fates.iter().map(|fate| fate.id).collect())? {
            let Some(mut row) = txn.row(id)? else { continue };
            let Err(at) = row.ancestors.binary_search(&origin) else { continue };
            row.ancestors.insert(at, origin.clone());
            row.revision += 1;
            let vector = txn.vector(id)?;
            txn.set_state(id, State { revision: row.revision, ..txn.state(id)? });
            txn.insert(Filed::new(row, vector, None));
        }
        Ok(())
    }
}
