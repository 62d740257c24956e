//! What an agent has been shown: the receipts that it cites, and what its session has seen.

use super::lookup::is_tainted;
use crate::model::limits::{LIST, check_size};
use crate::model::{Caller, ReceiptId, RecordId, Result, Status, Time};
use crate::schema::{Class, Partition, Row, status_of};
use crate::store::{Place, Snapshot, View};
use crate::{journal, lineage};

#[derive(Default)]
pub(super) struct Cited {
    /// The records of the receipts that still vouch.
    pub(super) rows: Vec<Row>,
    /// Why the others do not.
    pub(super) stale: Vec<String>,
}

fn unchanged_since(snapshot: &Snapshot, id: RecordId, generation: u64) -> Result<Option<Row>> {
    let (Some(row), state) = (snapshot.row(id)?, snapshot.state(id)?) else { return Ok(None) };
    let in_use = status_of(&state, &snapshot.holds_on(&row, &state)?) == Status::Active
        && row.record.valid_until.is_none_or(|end| end > Time::now());
    Ok((in_use && state.generation <= generation).then_some(row))
}

pub(super) fn cited(snapshot: &Snapshot, caller: &Caller, receipts: &[ReceiptId]) -> Result<Cited> {
    check_size("receipts", receipts.len(), LIST)?;
    let mut cited = Cited::default();
    for &id in receipts {
        let is_own = |by: &Caller| caller.reaches(by) && by.reaches(caller);
        let Some(receipt) = journal::receipt(snapshot, id)?.filter(|it| is_own(&it.caller)) else {
            cited.stale.push(format!("receipt {id} is missing, so it cannot vouch"));
            continue;
        };
        let rows =
            receipt.hits.iter().map(|hit| unchanged_since(snapshot, hit.0, receipt.generation));
        match rows.collect::<Result<Option<Vec<_>>>>()? {
            Some(rows) => cited.rows.extend(rows),
            None => cited.stale.push(format!(
                "receipt {id} is stale: one of its records has changed status since"
            )),
        }
    }
    Ok(cited)
}

/// A record that the agent has seen, and that is outside memory or has since been taken out of use.
pub(super) fn exposure(
    snapshot: &Snapshot,
    caller: &Caller,
    cited: &Cited,
) -> Result<Option<RecordId>> {
    let shown = cited.rows.iter().map(|row| row.record.id);
    let in_use =
        snapshot.active(caller.tenant_name(), Some(&Partition::visible_to(caller)), Time::now())?;
    // Most are plainly in use and from inside, which their rows need not be read to tell.
    let is_plain = |place: &Place| {
        let shows = |view: &View| view.shard == place.shard && view.mask().allows(place.row);
        place.shard.class < Class::Outside && in_use.iter().any(shows)
    };
    for id in shown.chain(lineage::seen(snapshot, caller)?.into_iter().rev()) {
        let Some(place) = snapshot.place(id)? else { return Ok(Some(id)) };
        if !is_plain(&place) && is_tainted(snapshot, &place.load()?)? {
            return Ok(Some(id));
        }
    }
    Ok(None)
}
