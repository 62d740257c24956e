//! Forgetting: a tombstone hides a record at once, and the next merge of its segment drops it.

use super::erasure::Erasure;
use super::select::Selection;
use super::subject::Subject;
use crate::lineage::succession;
use crate::model::{Caller, Forgotten, RecordId, Result, Selector};
use crate::schema::tables::{self, State, Tombstone};
use crate::store::Txn;

pub(crate) fn forget(txn: &mut Txn, caller: &Caller, selector: &Selector) -> Result<Forgotten> {
    let selection = Selection::new(txn, caller, selector, false)?;
    let affected = selection.count(txn, caller)?;
    let erases_user = Subject::of(txn, caller, selector).is_some();
    let mut versions = Vec::new();
    let mut erasure = Erasure::default();
    for id in selection.ids() {
        let Some(mut row) = txn.row(id)? else { continue };
        erasure.add(txn, &row.record)?;
        let state = txn.state(id)?;
        let was_held = !txn.holds_on(&row, &state)?.is_empty();
        txn.set_state(id, State { forgotten: Some(Tombstone { was_held }), ..State::default() });
        state.holds.iter().for_each(|&hold| txn.delete(tables::members(hold).number(id.0)));
        row.record
            .parents
            .iter()
            .for_each(|&parent| txn.delete(tables::children(parent).number(id.0)));
        txn.delete_all(&crate::schema::ledger::objects(id))?;
        if erases_user && row.record.user == selector.subject {
            txn.delete(tables::habits(&row.record.tenant, row.record.user.as_deref(), &row.root));
        }
        if state.review.is_some() {
            txn.delete(tables::queue(&row.record.tenant).number(id.0));
        }
        if state != State::default() {
            txn.delete_all(&tables::changes(id))?;
        }
        if state.superseded
            || row.record.key.is_some()
            || row.record.reference.is_some()
            || !row.replaces.is_empty()
            || was_held
            || txn.scan(&tables::predecessors(id))?.next().is_some()
        {
            (row.record.text, row.record.meta) = Default::default();
            versions.push(row);
        }
    }
    erasure.apply(txn)?;
    versions.iter().try_for_each(|row| succession::forget(txn, row))?;
    Ok(Forgotten { generation: txn.next_generation(), affected })
}

/// Makes forgotten records count as held when they went, which brings back what they displaced.
pub(crate) fn mark_as_held(txn: &mut Txn, forgotten: Vec<RecordId>) -> Result<()> {
    for &id in &forgotten {
        let tombstone = Some(Tombstone { was_held: true });
        txn.set_state(id, State { forgotten: tombstone, ..State::default() });
    }
    succession::reconsider(txn, forgotten).map(drop)
}
