//! Looking at one record, or at a store's totals.

use std::collections::BTreeSet;

use super::select::within_reach;
use crate::lineage::{self, succession};
use crate::model::{Caller, RecordId, Result, Shown, Stats, Status, Time};
use crate::schema::{Class, Partition, Row, status_of, tables};
use crate::store::{Snapshot, View};

const WITHHELD: &str = "[withheld: only a reviewer can read this record]";

/// The generation that a record was written in.
pub(super) fn written_in(snapshot: &Snapshot, id: RecordId) -> Result<u64> {
    let write = snapshot.scan_from(&tables::writes(), &tables::writes().number(!id.0))?.next();
    Ok(write.transpose()?.map_or(0, |entry| entry.1))
}

/// Unless for a `reviewer`, without anything that a quarantined or unapproved writer chose.
pub(super) fn describe(snapshot: &Snapshot, mut row: Row, reviewer: bool) -> Result<Shown> {
    let state = snapshot.state(row.record.id)?;
    let holds = snapshot.holds_on(&row, &state)?;
    let (status, observation) = (status_of(&state, &holds), row.class == Class::Observation);
    row.mask_secrets();
    let (mut record, now) = (row.record, Time::now());
    if !reviewer && matches!(status, Status::Quarantined | Status::Candidate) {
        record.text = WITHHELD.into();
        (record.reference, record.key, record.tags, record.meta) = Default::default();
        record.location.iter_mut().for_each(|location| location.headings.clear());
    }
    Ok(Shown {
        expired: record.valid_until.is_some_and(|it| it <= now)
            || record.valid_from.is_some_and(|it| it > now),
        generation: if state.generation > 0 {
            state.generation
        } else {
            written_in(snapshot, record.id)?
        },
        reasons: state.review.map(|review| review.reasons).unwrap_or_default(),
        record,
        status,
        observation,
        holds,
    })
}

pub(crate) fn show(
    snapshot: &Snapshot,
    caller: &Caller,
    id: RecordId,
    reviewer: bool,
) -> Result<Shown> {
    let find = if reviewer { within_reach } else { lineage::in_scope };
    describe(snapshot, find(snapshot, caller, id)?, reviewer)
}

/// The version in use: of the narrowest scope that has one, the most trusted, then the latest.
pub(crate) fn by_ref(snapshot: &Snapshot, caller: &Caller, name: &str) -> Result<Option<Shown>> {
    for partition in Partition::visible_to(caller) {
        let mut frontier =
            succession::latest_by_ref(snapshot, caller.tenant_name(), partition, name)?;
        let (mut in_use, mut seen) = (Vec::new(), BTreeSet::new());
        while let Some(id) = frontier.pop() {
            let shown = snapshot.row(id)?.map(|row| describe(snapshot, row, false)).transpose()?;
            let was_held = snapshot.state(id)?.forgotten.is_some_and(|it| it.was_held);
            if was_held || shown.as_ref().is_some_and(|it| it.status == Status::Quarantined) {
                frontier.extend(
                    snapshot
                        .ids(&tables::predecessors(id))?
                        .into_iter()
                        .filter(|&it| seen.insert(it)),
                );
            }
            let wanted = |it: &Shown| {
                it.status == Status::Active
                    && !it.expired
                    && Partition::of(&it.record) == partition
                    && it.record.reference.as_deref() == Some(name)
            };
            in_use.extend(shown.filter(wanted));
        }
        if let Some(best) = in_use.into_iter().max_by_key(|it| (it.record.authority, it.record.id))
        {
            return Ok(Some(best));
        }
    }
    Ok(None)
}

/// The latest stored version of a ref in the caller's scope, whatever holds are on it.
pub(crate) fn latest_with_ref(
    snapshot: &Snapshot,
    caller: &Caller,
    name: &str,
) -> Result<Option<RecordId>> {
    for partition in Partition::visible_to(caller) {
        let latest = succession::latest_by_ref(snapshot, caller.tenant_name(), partition, name)?
            .into_iter()
            .max();
        if let Some(id) = latest
            && snapshot.state(id)?.forgotten.is_none()
        {
            return Ok(Some(id));
        }
    }
    Ok(None)
}

/// Of one tenant, or of all.
pub(crate) fn stats(snapshot: &Snapshot, tenant: Option<&str>) -> Result<Stats> {
    let (segments, bytes) = snapshot.footprint();
    let mut stats = Stats {
        generation: snapshot.generation(),
        embedder: snapshot.settings()?.embedder,
        dimensions: snapshot.dimensions(),
        segments,
        bytes,
        format: lazaretto_storage::FORMAT,
        ..Stats::default()
    };
    let count = |view: &View| u64::from(view.mask().count());
    for tenant in tenant.map_or_else(|| snapshot.tenants(), |it| Ok([it].into()))? {
        for (stored, active) in
            snapshot.stored(tenant, None)?.iter().zip(snapshot.active(tenant, None, Time::now())?)
        {
            if stored.shard.class == Class::Observation {
                stats.observations += count(stored);
                continue;
            }
            stats.records += count(stored);
            stats.active += count(&active);
            stats.held += u64::from(stored.shard.barred(snapshot, tenant)?.count());
            stats.without_vector += stored.without_vector()?;
        }
    }
    Ok(stats)
}
