//! Pages of records, newest first.

use lazaretto_index::text::analyse;

use super::inspect::describe;
use super::select::reached;
use crate::model::limits::{HITS, LIST, NAME, check_size};
use crate::model::{Caller, List, Page, RecordId, Result, Shown, Status, Time};
use crate::schema::{Class, Partition, status_of};
use crate::store::{self, Snapshot, View};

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
