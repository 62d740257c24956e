//! How much work the guard makes, and how fast incidents move.

use crate::journal::Outline;
use crate::model::IncidentState::{self, Attested, Closed, FalsePositive, Quarantined, Suspected};
use crate::model::{Duration, EventKind, Incident, Metrics, Result};
use crate::schema::ledger;

fn median(incidents: &[Incident], from: IncidentState, to: IncidentState) -> Option<Duration> {
    let mut spans: Vec<_> =
        incidents.iter().filter_map(|it| Some(it.entered(to)?.0 - it.entered(from)?.0)).collect();
    spans.sort_unstable();
    spans.get(spans.len() / 2).map(|&micros| Duration(micros.max(1)))
}

pub(crate) fn metrics(outline: &Outline) -> Result<Metrics> {
    let (snapshot, caller) = (outline.snapshot, outline.caller);
    let (mut metrics, mut reviews) = (Metrics::default(), 0_u64);
    for entry in outline.since(None)?.iter() {
        metrics.writes += u64::from(entry.kind == EventKind::Write);
        reviews += u64::from(entry.kind == EventKind::Review);
        metrics.checks += u64::from(entry.kind == EventKind::Check);
        metrics.denied += u64::from(entry.is(EventKind::Check, "deny"));
        metrics.asked += u64::from(entry.is(EventKind::Check, "confirm"));
    }
    let incidents =
        ledger::incidents_of(snapshot.values(&ledger::incidents(caller.tenant_name()))?, caller);
    let count =
        |counts: fn(&Incident) -> bool| incidents.iter().filter(|it| counts(it)).count() as u64;
    Ok(Metrics {
        reviews_per_100_writes: 100.0 * reviews as f64 / metrics.writes.max(1) as f64,
        incidents: incidents.len() as u64,
        open_incidents: count(|it| it.state != Closed),
        false_quarantines: count(|it| it.hold.is_some() && it.entered(FalsePositive).is_some()),
        time_to_quarantine: median(&incidents, Suspected, Quarantined),
        time_to_attest: median(&incidents, Quarantined, Attested),
        ..metrics
    })
}
