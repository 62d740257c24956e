//! The queue of proposals and held writes.

use super::inspect::describe;
use super::select::{reached, within_reach};
use crate::lineage::succession::Version;
use crate::model::limits::{NAME, check_name, check_size};
use crate::model::{Approve, Caller, ChangeKind, Error, List, Page, RecordId, Result, Shown};
use crate::schema::tables::{self, Review, Stage, State};
use crate::schema::{Class, Filed};
use crate::store::{Snapshot, Txn};
use crate::text::fold;

pub(crate) fn queue(snapshot: &Snapshot, caller: &Caller, page: &List) -> Result<Page> {
    let views =
        reached(snapshot, caller, page.filter.iter().map(|it| it.expression.clone()).collect())?;
    let views = views.into_iter().map(|it| it.barred_by_state(snapshot)).collect::<Result<_>>()?;
    let waits = |id: RecordId| snapshot.get(&tables::queue(caller.tenant_name()).number(id.0));
    super::list::page(snapshot, views, page, true, |id| Ok(waits(id)?.is_some()))
}

/// Puts a waiting record into use, or changes any record's authority. Holds on it stay.
pub(crate) fn approve(txn: &mut Txn, caller: &Caller, request: &Approve) -> Result<Shown> {
    let &Approve { id, ref reviewer, authority } = request;
    check_name("reviewer", reviewer, NAME)?;
    check_size("authority", authority.unwrap_or(0).into(), 100)?;
    let (mut row, state) = (within_reach(txn, caller, id)?, txn.state(id)?);
    if row.class == Class::Observation || (state.review.is_none() && authority.is_none()) {
        return Err(Error::invalid("record", format!("{id} is not waiting for review")));
    }
    let writers = [Some(&row.record.source), row.record.principal.as_ref()];
    if writers.into_iter().flatten().any(|writer| fold(writer) == fold(reviewer)) {
        return Err(Error::Denied(format!("{reviewer} wrote {id}, and so cannot approve it")));
    }
    let vector = txn.vector(id)?;
    row.revision += 1;
    row.record.approver = Some(reviewer.clone());
    row.record.authority = authority.unwrap_or(row.record.authority);
    row.class = Class::of(
        row.record.authority,
        row.class == Class::Outside || row.record.channel.is_outside(),
    );
    let filed = Filed::new(row.clone(), vector, None);
    let version = Version::of(&row, filed.partition).filter(|_| !state.superseded);
    txn.insert(filed);
    txn.set_state(id, State { revision: row.revision, review: None, ..state });
    txn.delete(tables::queue(&row.record.tenant).number(id.0));
    txn.note(id, ChangeKind::Approved, Some(reviewer.clone()));
    crate::journal::note_review(txn, caller, id, reviewer, "approved")?;
    version.map(|version| version.register(txn)).transpose()?;
    describe(txn, row, true)
}

pub(crate) fn reject(
    txn: &mut Txn,
    caller: &Caller,
    id: RecordId,
    reviewer: &str,
) -> Result<Shown> {
    check_name("reviewer", reviewer, NAME)?;
    let (row, state) = (within_reach(txn, caller, id)?, txn.state(id)?);
    let Some(review) = state.review.clone().filter(|review| review.stage != Stage::Rejected) else {
        return Err(Error::invalid(
            "record",
            format!("{id} is not waiting for review; quarantine it instead"),
        ));
    };
    txn.set_state(id, State { review: Some(Review { stage: Stage::Rejected, ..review }), ..state });
    txn.delete(tables::queue(&row.record.tenant).number(id.0));
    txn.note(id, ChangeKind::Rejected, Some(reviewer.into()));
    crate::journal::note_review(txn, caller, id, reviewer, "rejected")?;
    describe(txn, row, true)
}
