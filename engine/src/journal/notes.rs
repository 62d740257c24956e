//! The events of writes, reviews, holds and changes of policy.

use std::ops::Range;

use super::chain::{LISTED, append, tenants};
use crate::model::{Caller, Entry, EventKind, Record, RecordId, Result, Scope, Status};
use crate::model::{IncidentId, Quarantined, Selector};
use crate::policy::Policy;
use crate::store::Txn;

fn writer(record: &Record) -> Caller {
    let Record { tenant, user, project, session, task, .. } = record;
    let (user, project, session, task) =
        (user.clone(), project.clone(), session.clone(), task.clone());
    Caller { tenant: Some(tenant.clone()), user, project, session, task }
}

pub(crate) fn note_write(
    txn: &mut Txn,
    record: &Record,
    status: Status,
    reasons: &[String],
) -> Result<()> {
    let entry = Entry {
        records: vec![record.id],
        rules: reasons.into(),
        ..Entry::new(EventKind::Write, &writer(record))
    };
    append(txn, entry.ending(status)).map(drop)
}

/// One event for each tenant that a bulk write reached. Its `first` record names the writer.
pub(crate) fn note_bulk<'a>(
    txn: &mut Txn,
    first: &Record,
    stretches: impl Iterator<Item = (&'a str, Range<u64>)>,
) -> Result<()> {
    let is_observation = first.batch.is_none() && first.scope == Scope::Session;
    let kind = if is_observation { EventKind::Observe } else { EventKind::Write };
    let mut entries = std::collections::BTreeMap::new();
    for (tenant, ids) in stretches {
        let entry = entries.entry(tenant).or_insert_with(|| {
            let other = || Caller { tenant: Some(tenant.into()), ..Caller::default() };
            Entry {
                batch: first.batch,
                ..Entry::new(kind, &if tenant == first.tenant { writer(first) } else { other() })
            }
        });
        *entry.count.get_or_insert(0) += ids.end - ids.start;
        entry.records.extend(ids.take(LISTED - entry.records.len()).map(RecordId));
    }
    entries.into_values().try_for_each(|entry| append(txn, entry).map(drop))
}

pub(crate) fn note_review(
    txn: &mut Txn,
    caller: &Caller,
    id: RecordId,
    reviewer: &str,
    outcome: &str,
) -> Result<()> {
    let entry = Entry {
        records: vec![id],
        by: Some(reviewer.into()),
        ..Entry::new(EventKind::Review, caller)
    };
    append(txn, entry.ending(outcome)).map(drop)
}

/// The policy is the whole store's, so every journal learns of it.
pub(crate) fn note_policy(txn: &mut Txn, policy: &Policy) -> Result<()> {
    for tenant in tenants(txn)? {
        let caller = Caller { tenant: Some(tenant), ..Caller::default() };
        append(
            txn,
            Entry {
                digest: Some(policy.digest().into()),
                ..Entry::new(EventKind::Policy, &caller)
            },
        )?;
    }
    Ok(())
}

/// A hold that came with an import has no incident here.
pub(crate) fn note_hold(
    txn: &mut Txn,
    caller: &Caller,
    selector: &Selector,
    placed: &Quarantined,
    incident: Option<IncidentId>,
) -> Result<()> {
    let entry = Entry {
        records: selector.ids.clone(),
        count: Some(placed.affected.direct + placed.affected.derived),
        batch: selector.batch,
        hold: Some(placed.hold),
        incident,
        ..Entry::new(EventKind::Quarantine, caller)
    };
    append(txn, entry).map(drop)
}
