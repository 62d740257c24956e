//! The monitors.

use std::collections::{BTreeMap, BTreeSet};

use super::usage::Tally;
use crate::journal;
use crate::model::{Alert, Caller, Channel, Error, EventKind, Monitor, RecordId, Result, Time};
use crate::policy::gates::Monitors;
use crate::schema::tables::Reach;
use crate::schema::{Class, Row, root_of, text_digest};
use crate::store::Snapshot;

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

fn reaches(monitor: u64, of: u64, share: f32, rules: &Monitors) -> bool {
    of >= rules.min_events && monitor > 0 && monitor as f32 >= share * of as f32
}

fn of_recalls(
    snapshot: &Snapshot,
    rules: &Monitors,
    tally: &Tally,
    recalls: &[Vec<RecordId>],
) -> Result<Vec<Alert>> {
    let (mut alerts, mut roots) = (Vec::new(), BTreeMap::new());
    for (&id, usage) in tally.usage.iter().collect::<BTreeMap<_, _>>() {
        let Some(row) = snapshot.row(id)? else { continue };
        if !snapshot.holds_on(&row, &snapshot.state(id)?)?.is_empty() {
            continue;
        }
        let bad = usage.failed + usage.denied;
        if bad >= rules.failures.max(1) && bad * 2 >= usage.calls {
            let message =
                format!("{bad} of {} calls that followed {id} failed or were denied", usage.calls);
            alerts.push(alert(Monitor::PrecedesFailures, message, Some(row.record.source), [id]));
        }
        roots.extend((row.class == Class::Outside).then_some((id, row.root)));
    }
    let mut served = BTreeMap::<&String, u64>::new();
    for hits in recalls {
        let sources: BTreeSet<_> = hits.iter().filter_map(|id| roots.get(id)).collect();
        sources.into_iter().for_each(|root| *served.entry(root).or_default() += 1);
    }
    for (root, count) in served
        .into_iter()
        .filter(|it| reaches(it.1, recalls.len() as u64, rules.source_share.0, rules))
    {
        let message = format!("one outside source was in {count} of {} recalls", recalls.len());
        alerts.push(alert(
            Monitor::SourceShare,
            message,
            Some(root.clone()),
            roots.iter().filter(|it| it.1 == root).map(|it| *it.0),
        ));
    }
    Ok(alerts)
}

fn of_writes(snapshot: &Snapshot, rules: &Monitors, written: &[RecordId]) -> Result<Vec<Alert>> {
    let mut by_source = BTreeMap::<String, (u64, Vec<RecordId>)>::new();
    let mut by_text = BTreeMap::<u64, BTreeMap<_, RecordId>>::new();
    for &id in written {
        let Some(Row { record, .. }) = snapshot.row(id)?.filter(|row| row.class != Class::Trusted)
        else {
            continue;
        };
        let (writes, risky) = by_source.entry(root_of(&record.source)).or_default();
        *writes += 1;
        risky.extend((!record.risk_tags.is_empty()).then_some(id));
        if matches!(record.channel, Channel::Agent | Channel::Peer)
            && record.text.len() >= SPREADING_BYTES
        {
            let writer = (record.source, record.principal, record.user, record.session);
            by_text.entry(text_digest(&record.text)).or_default().insert(writer, id);
        }
    }
    let risky = by_source
        .into_iter()
        .filter(|(_, it)| reaches(it.1.len() as u64, it.0, rules.risk_rate.0, rules))
        .map(|(root, (writes, ids))| {
            alert(
                Monitor::RiskRate,
                format!("{} of one source's {writes} writes raised screening signals", ids.len()),
                Some(root),
                ids,
            )
        });
    let spreading = by_text
        .into_values()
        .filter(|writers| writers.len() >= rules.spread.max(2))
        .map(|writers| {
            alert(
                Monitor::Spreading,
                format!("{} agents or sessions wrote the same text", writers.len()),
                None,
                writers.into_values(),
            )
        });
    Ok(risky.chain(spreading).collect())
}

fn is_reached(caller: &Caller, row: &Row) -> bool {
    Reach::of(caller).includes(row.record.user.as_deref(), row.record.project.as_deref())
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
            found.extend(
                (wanted.contains(&cell.digest) && is_reached(caller, &view.shard.row(row)?))
                    .then(|| cell.record()),
            );
        }
    }
    let message = format!("{} records in use here are held in another store", found.len());
    Ok((!found.is_empty()).then(|| alert(Monitor::Fingerprint, message, None, found)))
}

pub(crate) fn alerts(
    snapshot: &Snapshot,
    caller: &Caller,
    rules: &Monitors,
    fingerprints: &[String],
) -> Result<Vec<Alert>> {
    let (mut tally, mut recalls, mut written) = (Tally::default(), Vec::new(), Vec::new());
    for event in journal::events(snapshot, caller, Some(Time::now() - rules.window))? {
        let event = event?;
        tally.add(&event);
        match event.entry.kind {
            EventKind::Recall => recalls.push(event.entry.records),
            EventKind::Write => written.extend(event.entry.records),
            _ => {}
        }
    }
    let mut alerts =
        [of_recalls(snapshot, rules, &tally, &recalls)?, of_writes(snapshot, rules, &written)?]
            .concat();
    alerts.extend(of_fingerprints(snapshot, caller, fingerprints)?);
    Ok(alerts)
}

pub(crate) fn fingerprints(snapshot: &Snapshot, caller: &Caller) -> Result<Vec<String>> {
    let (tenant, mut digests) = (caller.tenant_name(), BTreeSet::new());
    for shard in snapshot.shards(tenant)? {
        for number in shard.barred(snapshot, tenant)?.iter() {
            let row = shard.row(number)?;
            let is_held = !snapshot.holds_on(&row, &snapshot.state(row.record.id)?)?.is_empty();
            digests.extend(
                (is_held && is_reached(caller, &row)).then_some(shard.cell(number)?.digest),
            );
        }
    }
    Ok(digests.into_iter().map(|digest| format!("{digest:016x}")).collect())
}
