//! Quarantine and restore. A source or a batch is held by one entry, however many records it has.

use std::collections::BTreeSet;

use super::select::Selection;
use crate::lineage::succession;
use crate::model::limits::{SOURCE, check_text};
use crate::model::{Caller, ChangeKind, Error, Hold, HoldId, IncidentId, Quarantined, RecordId};
use crate::model::{Lifted, Restored, Result, Selector};
use crate::schema::Label;
use crate::schema::tables::{self, LabelHold, Reach};
use crate::store::{Snapshot, Txn};
use crate::text::secrets;

fn displacers(snapshot: &Snapshot, tenant: &str, label: Option<&Label>) -> Result<Vec<RecordId>> {
    label.map_or(Ok(Vec::new()), |label| snapshot.ids(&tables::displacers(tenant, label)))
}

pub(crate) fn hold_by_id(
    txn: &mut Txn,
    hold: HoldId,
    records: impl IntoIterator<Item = RecordId>,
) -> Result<()> {
    for record in records {
        let mut state = txn.state(record)?;
        state.holds.push(hold);
        txn.set_state(record, state);
        txn.put(tables::members(hold).number(record.0), &());
    }
    Ok(())
}

/// `number` is an unused id, which the hold and its incident share.
pub(crate) fn quarantine(
    txn: &mut Txn,
    caller: &Caller,
    selector: &Selector,
    reason: &str,
    number: u64,
) -> Result<Quarantined> {
    check_text("reason", reason, SOURCE)?;
    let (id, incident, tenant) = (HoldId(number), IncidentId(number), caller.tenant_name());
    let selection = Selection::new(txn, caller, selector, true)?;
    let affected = selection.count(txn, caller)?;
    let generation = txn.next_generation();
    hold_by_id(txn, id, selection.ids())?;
    if let Some(label) = selection.label.clone() {
        txn.set_label_hold(tenant, id, Some(&LabelHold { id, label, reach: Reach::of(caller) }));
    }
    let by_label = selection.label.is_some();
    let hold = Hold {
        id,
        incident,
        by: caller.clone(),
        source: selector.source.as_deref().filter(|_| by_label).map(|it| secrets::mask(it).into()),
        batch: selector.batch.filter(|_| by_label),
        reason: secrets::mask(reason).into(),
        time: txn.now,
        generation,
        affected,
        lifted: None,
    };
    txn.put(tables::holds(tenant).number(id.0), &hold);
    let displacers = displacers(txn, tenant, selection.label.as_ref())?;
    let reinstated = succession::reconsider(txn, selection.ids().chain(displacers))?.reinstated;
    Ok(Quarantined { hold: id, incident, generation, affected, reinstated })
}

pub(crate) fn restore(txn: &mut Txn, caller: &Caller, id: HoldId) -> Result<Restored> {
    let tenant = caller.tenant_name();
    let key = tables::holds(tenant).number(id.0);
    let hold = txn
        .get(&key)?
        .filter(|hold| caller.reaches(&hold.by))
        .ok_or_else(|| Error::not_found("hold", id))?;
    if let Some(lifted) = hold.lifted {
        return Err(Error::invalid("hold", format!("{id} was lifted at {}", lifted.time)));
    }
    let generation = txn.next_generation();
    txn.put(key, &Hold { lifted: Some(Lifted { time: txn.now, generation }), ..hold });
    let by_label = txn.get(&tables::label_holds(tenant).number(id.0))?;
    if by_label.is_some() {
        txn.set_label_hold(tenant, id, None);
    }
    let (members, mut remaining) = (txn.ids(&tables::members(id))?, BTreeSet::new());
    txn.delete_all(&tables::members(id))?;
    for &record in &members {
        let Some(row) = txn.row(record)? else { continue };
        let mut state = txn.state(record)?;
        state.holds.retain(|&hold| hold != id);
        remaining.extend(txn.holds_on(&row, &state)?);
        txn.set_state(record, state);
        txn.note(record, ChangeKind::Restored, Some(id.to_string()));
    }
    if let Some(hold) = &by_label {
        remaining.extend(still_covering(txn, tenant, hold)?);
    }
    let displacers = displacers(txn, tenant, by_label.as_ref().map(|hold| &hold.label))?;
    succession::reconsider(txn, members.into_iter().chain(displacers))?;
    Ok(Restored { generation, remaining: remaining.into_iter().collect() })
}

/// The other holds that cover some record of `lifted`.
fn still_covering(
    snapshot: &Snapshot,
    tenant: &str,
    lifted: &LabelHold,
) -> Result<BTreeSet<HoldId>> {
    let (mut found, others) = (BTreeSet::new(), snapshot.label_holds(tenant)?);
    for view in snapshot.stored(tenant, None)? {
        let [mut rows, inherited] = view.labelled(&lifted.label, &lifted.reach)?;
        rows.union(&inherited);
        if rows.is_empty() {
            continue;
        }
        for other in others.iter() {
            if view
                .labelled(&other.label, &other.reach)?
                .iter()
                .any(|it| it.iter().any(|row| rows.contains(row)))
            {
                found.insert(other.id);
            }
        }
        for row in view.shard.held_by_id(snapshot)?.iter().filter(|&row| rows.contains(row)) {
            found.extend(snapshot.state(view.shard.cell(row)?.record())?.holds);
        }
    }
    Ok(found)
}
