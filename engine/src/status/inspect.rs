//! Looking at records without searching.

use lazaretto_index::text::analyse;

use super::select::{reached, within_reach};
use crate::journal;
use crate::lineage::{self, succession};
use crate::model::limits::{HITS, LIST, NAME, check_size};
use crate::model::{
    Caller, Change, ChangeKind, Error, History, List, Page, RecordId, Result, Shown,
};
use crate::model::{Stats, Status, Time};
use crate::schema::tables::{self, Reach};
use crate::schema::{Class, Label, Partition, Row, status_of};
use crate::store::{self, Snapshot, View};

const WITHHELD: &str = "[withheld: only a reviewer can read this record]";

fn written_in(snapshot: &Snapshot, id: RecordId) -> Result<u64> {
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
        (record.key, record.tags, record.meta) = Default::default();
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
        let (mut in_use, mut seen) = (Vec::new(), std::collections::BTreeSet::new());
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
        if let Some(id) =
            latest.filter(|&id| snapshot.state(id).is_ok_and(|it| it.forgotten.is_none()))
        {
            return Ok(Some(id));
        }
    }
    Ok(None)
}

/// Leaves the rows that have the request's ids and words.
fn searched<'a>(
    snapshot: &Snapshot,
    mut views: Vec<View<'a>>,
    List { ids, words, .. }: &List,
) -> Result<Vec<View<'a>>> {
    check_size("ids", ids.len(), LIST)?;
    if !ids.is_empty() {
        let places = ids.iter().filter_map(|&id| snapshot.place(id).transpose());
        let places = places.collect::<Result<Vec<_>>>()?;
        views = views.into_iter().map(|view| view.among(&places)).collect();
    }
    let Some(words) = words else { return Ok(views) };
    check_size("words", words.len(), NAME)?;
    // An address counts by its parts, since a text may hold it within a longer one.
    let terms: Vec<_> = analyse(words).into_iter().filter(|it| it.1).map(|it| it.0).collect();
    views.into_iter().map(|view| view.holding(&terms)).collect()
}

/// The newest of the records in `views` that are `wanted`. Only those are read.
pub(super) fn page(
    snapshot: &Snapshot,
    mut views: Vec<View>,
    request: &List,
    reviewer: bool,
    wanted: impl Fn(RecordId) -> Result<bool>,
) -> Result<Page> {
    check_size("limit", request.limit, HITS)?;
    let shows_observations = reviewer && !request.ids.is_empty();
    views.retain(|view| shows_observations || view.shard.class != Class::Observation);
    let views = searched(snapshot, views, request)?;
    let mut records = Vec::<Shown>::new();
    for found in store::newest(&views, request.before)? {
        let (id, place) = found?;
        let shown = wanted(id)?.then(|| describe(snapshot, place.load()?, reviewer)).transpose()?;
        let Some(shown) =
            shown.filter(|it| request.status.is_none_or(|status| status == it.status))
        else {
            continue;
        };
        if records.len() == request.limit {
            return Ok(Page { next: records.last().map(|last| last.record.id), records });
        }
        records.push(shown);
    }
    Ok(Page { next: None, records })
}

/// Leaves out rows that cannot have `status`.
fn narrowed<'a>(
    snapshot: &Snapshot,
    tenant: &str,
    view: View<'a>,
    status: Status,
) -> Result<View<'a>> {
    let barred = view.shard.barred(snapshot, tenant)?;
    match status {
        Status::Active => view.without(&barred).by_succession(snapshot, false),
        Status::Superseded => view.without(&barred).by_succession(snapshot, true),
        Status::Candidate => view.barred_by_state(snapshot),
        Status::Quarantined => Ok(view.only(&barred)),
        Status::Deleted => Ok(view.only(&Default::default())),
    }
}

pub(crate) fn list(snapshot: &Snapshot, caller: &Caller, request: &List) -> Result<Page> {
    let (tenant, filter) = (caller.tenant_name(), request.filter.as_ref().map(|it| &it.expression));
    let reviewer =
        request.reviewer || request.status.is_some_and(|status| status != Status::Active);
    let views: Result<_> = if reviewer {
        let views = reached(snapshot, caller, filter.into_iter().cloned().collect())?.into_iter();
        match request.status {
            Some(status) => views.map(|view| narrowed(snapshot, tenant, view, status)).collect(),
            None => Ok(views.collect()),
        }
    } else {
        let views = snapshot.active(tenant, Some(&Partition::visible_to(caller)), Time::now())?;
        views
            .into_iter()
            .map(|view| filter.map_or(Ok(view.clone()), |it| view.filtered(it)))
            .collect()
    };
    page(snapshot, views?, request, reviewer, |id| {
        Ok(request.status != Some(Status::Candidate)
            || status_of(&snapshot.state(id)?, &[]) == Status::Candidate)
    })
}

/// The holds that cover or once covered a row, as steps of its history.
fn hold_changes(
    snapshot: &Snapshot,
    row: &Row,
    noted: &[Change],
    in_force: &Shown,
) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    for hold in snapshot.values(&tables::holds(&row.record.tenant))? {
        let (name, label) = (
            hold.id.to_string(),
            hold.source.as_deref().map(Label::selecting).or(hold.batch.map(Label::batch)),
        );
        let mut reached =
            row.origins().filter(|origin| Reach::of(&hold.by).includes_origin(origin));
        let labelled = label
            .is_some_and(|label| reached.any(|origin| origin.labels().any(|it| label.covers(&it))))
            && hold.lifted.is_none_or(|lifted| lifted.time > row.record.written);
        if labelled
            || in_force.holds.contains(&hold.id)
            || noted.iter().any(|it| it.by.as_ref() == Some(&name))
        {
            let step = |change, time, generation| Change {
                change,
                time,
                generation,
                by: Some(name.clone()),
            };
            changes.push(step(ChangeKind::Quarantined, hold.time, hold.generation));
            changes
                .extend(hold.lifted.map(|it| step(ChangeKind::Restored, it.time, it.generation)));
        }
    }
    Ok(changes)
}

pub(crate) fn history(
    snapshot: &Snapshot,
    outlines: &journal::Outlines,
    caller: &Caller,
    id: RecordId,
    reviewer: bool,
) -> Result<History> {
    let record = show(snapshot, caller, id, reviewer)?;
    let row = snapshot.row(id)?.ok_or_else(|| Error::not_found("record", id))?;
    let visible = |ids: Vec<RecordId>| -> Result<Vec<Shown>> {
        let shown = ids.into_iter().map(|id| show(snapshot, caller, id, reviewer));
        shown.filter(|it| !matches!(it, Err(Error::NotFound { .. }))).collect()
    };
    let linked =
        |key| Ok::<_, Error>(visible(snapshot.ids(&key)?)?.iter().map(|it| it.record.id).collect());
    let mut changes = snapshot.values(&tables::changes(id))?;
    let mut of_holds = hold_changes(snapshot, &row, &changes, &record)?;
    changes.retain(|it| it.change != ChangeKind::Restored);
    changes.append(&mut of_holds);
    changes.sort_by_key(|change| change.generation);
    let (time, generation) = (row.record.written, written_in(snapshot, id)?);
    changes.insert(
        0,
        Change { change: ChangeKind::Written, time, generation, by: row.record.principal.clone() },
    );
    // Who else reads a shared record is for a reviewer to know.
    let is_told = |by: &Caller| if reviewer { caller.reaches(by) } else { by.user == caller.user };
    let tenant = Caller { tenant: caller.tenant.clone(), ..Caller::default() };
    let recalled_by = journal::recollections(&outlines.of(snapshot, &tenant)?, id, time, is_told)?;
    Ok(History {
        parents: visible(row.record.parents)?,
        children: linked(tables::children(id))?,
        supersedes: linked(tables::predecessors(id))?,
        superseded_by: linked(tables::successors(id))?,
        record,
        changes,
        recalled_by,
    })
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
