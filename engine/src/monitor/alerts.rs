//! The monitors.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::roots::{Roots, root_name};
use super::usage::aftermath;
use crate::journal::{Brief, Outline, Stretch};
use crate::model::{Alert, Caller, Channel, Comparison, Error, EventKind, Expression, Field};
use crate::model::{Literal, Monitor, RecordId, Result, Time};
use crate::policy::gates::Monitors;
use crate::schema::{Class, Row};
use crate::status::is_reached;
use crate::store::{Snapshot, View};

/// Records that an alert lists.
const LISTED: usize = 20;
/// Shorter texts are repeated by chance.
const SPREADING_BYTES: usize = 24;

fn alert(
    monitor: Monitor,
    message: String,
    source: Option<String>,
    records: impl IntoIterator<Item = RecordId>,
) -> Alert {
    Alert { monitor, message, source, records: records.into_iter().take(LISTED).collect() }
}

/// Whether `count` is at least `share` of `total`, and the total is large enough to tell.
fn has_share(count: u64, total: u64, share: f32, rules: &Monitors) -> bool {
    total >= rules.min_events && count > 0 && count as f32 >= share * total as f32
}

fn of_failures(snapshot: &Snapshot, rules: &Monitors, events: &Stretch) -> Result<Vec<Alert>> {
    let went_wrong =
        |it: &Brief| it.is(EventKind::Check, "deny") || it.is(EventKind::Outcome, "failed");
    let (mut alerts, least) = (Vec::new(), rules.failures.max(1));
    if (events.iter().filter(|it| went_wrong(it)).count() as u64) < least {
        return Ok(alerts);
    }
    for (id, usage) in aftermath(events, |_| true) {
        let bad = usage.failed + usage.denied;
        if bad >= least
            && bad * 2 >= usage.calls
            && let Some(row) = snapshot.row(id)?
            && snapshot.holds_on(&row, &snapshot.state(id)?)?.is_empty()
        {
            let message =
                format!("{bad} of {} calls that followed {id} failed or were denied", usage.calls);
            alerts.push(alert(Monitor::PrecedesFailures, message, Some(row.record.source), [id]));
        }
    }
    Ok(alerts)
}

/// An alert on the root of `records`.
fn on_root(
    snapshot: &Snapshot,
    monitor: Monitor,
    message: String,
    mut records: Vec<RecordId>,
) -> Result<Alert> {
    records.sort_unstable();
    let row = records.first().map(|&id| snapshot.row(id)).transpose()?.flatten();
    Ok(alert(monitor, message, row.as_ref().map(root_name), records))
}

/// The tenant's untrusted records that no hold covers: those that may yet need one.
fn unheld<'a>(outline: &Outline<'a>) -> Result<Vec<View<'a>>> {
    let (snapshot, tenant) = (outline.snapshot, outline.caller.tenant_name());
    let views = snapshot.stored(tenant, None)?.into_iter();
    let untrusted = views.filter(|view| view.shard.class != Class::Trusted);
    untrusted
        .map(|view| view.shard.under_holds(snapshot, tenant).map(|it| view.without(&it)))
        .collect()
}

fn of_shares(outline: &Outline, rules: &Monitors, events: &Stretch) -> Result<Vec<Alert>> {
    let (snapshot, mut outside) = (outline.snapshot, unheld(outline)?);
    outside.retain(|view| view.shard.class == Class::Outside);
    if outside.is_empty() {
        return Ok(Vec::new());
    }
    let (roots, mut alerts) = (Roots::new(snapshot, &outside, events)?, Vec::new());
    for (root, &count) in roots.recalls.iter().enumerate() {
        if has_share(count, roots.total, rules.source_share.0, rules) {
            let hits = events.of_kind(EventKind::Recall).flat_map(|it| it.records.iter().copied());
            let own = hits.filter(|&id| roots.of(id) == Some(root)).unique().take(LISTED);
            let message = format!("one outside source was in {count} of {} recalls", roots.total);
            alerts.push(on_root(snapshot, Monitor::SourceShare, message, own.collect())?);
        }
    }
    Ok(alerts)
}

/// `copies` have one text.
fn of_copies(snapshot: &Snapshot, least: usize, copies: &[RecordId]) -> Result<Option<Alert>> {
    let mut writers = BTreeMap::new();
    for &id in copies {
        let long = snapshot.row(id)?.filter(|row| row.record.text.len() >= SPREADING_BYTES);
        let Some(Row { record, .. }) = long else { continue };
        writers.insert((record.source, record.principal, record.user, record.session), id);
    }
    let message = format!("{} agents or sessions wrote the same text", writers.len());
    Ok((writers.len() >= least)
        .then(|| alert(Monitor::Spreading, message, None, writers.into_values())))
}

fn of_writes(outline: &Outline, rules: &Monitors, events: &Stretch) -> Result<Vec<Alert>> {
    let (snapshot, untrusted) = (outline.snapshot, unheld(outline)?);
    let passing = |filter: Expression| -> Result<Vec<_>> {
        untrusted.iter().map(|view| Ok(view.clone().filtered(&filter)?.rows())).collect()
    };
    let risky =
        passing(Expression::Field(Field::Risk, Comparison::Greater, Literal::Text("".into())))?;
    let agents =
        [Channel::Agent, Channel::Peer].map(|it| Expression::equals(Field::Channel, it.as_str()));
    let by_agents = passing(Expression::Any(agents.into()))?;

    let (mut by_root, mut texts) = (BTreeMap::<u64, (u64, Vec<RecordId>)>::new(), Vec::new());
    let written = events.of_kind(EventKind::Write).flat_map(|it| it.records.iter().copied());
    snapshot.mark(&untrusted, written, |view, row, cell| {
        let (writes, flagged) = by_root.entry(cell.root).or_default();
        *writes += 1;
        flagged.extend(risky[view].contains(row).then(|| cell.record()));
        texts.extend(by_agents[view].contains(row).then(|| (cell.digest, cell.record())));
        0
    })?;
    let (mut alerts, least) = (Vec::new(), rules.spread.max(2));
    for (writes, ids) in by_root.into_values() {
        if has_share(ids.len() as u64, writes, rules.risk_rate.0, rules) {
            let message =
                format!("{} of one source's {writes} writes raised screening signals", ids.len());
            alerts.push(on_root(snapshot, Monitor::RiskRate, message, ids)?);
        }
    }
    texts.sort_unstable();
    for copies in texts.chunk_by(|a, b| a.0 == b.0).filter(|it| it.len() >= least) {
        alerts.extend(of_copies(snapshot, least, &copies.iter().map(|it| it.1).collect_vec())?);
    }
    Ok(alerts)
}

fn of_fingerprints(
    snapshot: &Snapshot,
    caller: &Caller,
    fingerprints: &[String],
) -> Result<Option<Alert>> {
    let parse = |text: &String| {
        u64::from_str_radix(text, 16)
            .map_err(|_| Error::invalid("fingerprint", "it is not 16 hex digits"))
    };
    let (wanted, mut found) =
        (fingerprints.iter().map(parse).collect::<Result<BTreeSet<_>>>()?, Vec::new());
    if wanted.is_empty() {
        return Ok(None);
    }
    for view in snapshot.active(caller.tenant_name(), None, Time::now())? {
        for row in view.mask().rows() {
            let cell = view.shard.cell(row)?;
            if wanted.contains(&cell.digest) && is_reached(caller, &view.shard.row(row)?.record) {
                found.push(cell.record());
            }
        }
    }
    let message = format!("{} records in use here are held in another store", found.len());
    Ok((!found.is_empty()).then(|| alert(Monitor::Fingerprint, message, None, found)))
}

pub(crate) fn alerts(
    outline: &Outline,
    rules: &Monitors,
    fingerprints: &[String],
) -> Result<Vec<Alert>> {
    let events = outline.since(Some(Time::now() - rules.window))?;
    let mut alerts = of_failures(outline.snapshot, rules, &events)?;
    alerts.extend(of_shares(outline, rules, &events)?);
    alerts.extend(of_writes(outline, rules, &events)?);
    alerts.extend(of_fingerprints(outline.snapshot, outline.caller, fingerprints)?);
    Ok(alerts)
}

pub(crate) fn fingerprints(snapshot: &Snapshot, caller: &Caller) -> Result<Vec<String>> {
    let (tenant, mut digests) = (caller.tenant_name(), BTreeSet::new());
    for shard in snapshot.shards(tenant)? {
        for number in shard.barred(snapshot, tenant)?.iter() {
            let row = shard.row(number)?;
            let is_held = !snapshot.holds_on(&row, &snapshot.state(row.record.id)?)?.is_empty();
            if is_held && is_reached(caller, &row.record) {
                digests.insert(shard.cell(number)?.digest);
            }
        }
    }
    Ok(digests.into_iter().map(|digest| format!("{digest:016x}")).collect())
}
