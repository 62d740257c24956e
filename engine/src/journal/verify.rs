//! Follows a chain, in the store or exported from it.

use std::collections::BTreeSet;

use super::chain;
use super::events::{erased_entry, events, recall_entry};
use crate::model::{Caller, ChainReport, Event, EventId, EventKind, Result};
use crate::schema::encode;
use crate::schema::ledger::Hash;
use crate::store::Snapshot;

fn parse(text: &str) -> Option<Hash> {
    hex::decode(text).ok()?.try_into().ok()
}

fn content_is_intact(event: &Event) -> Option<bool> {
    let Event { entry, receipt, .. } = event;
    let Some(salt) = &event.salt else {
        let blank = erased_entry(entry.caller.tenant.as_deref(), entry.outcome.as_deref()?);
        return Some(*entry == blank && receipt.is_none());
    };
    let content = match receipt {
        Some(receipt) => (recall_entry(receipt) == *entry).then(|| encode(receipt))?,
        None => chain::entry_bytes(entry).ok()?,
    };
    Some(chain::digest(&hex::decode(salt).ok()?, &content) == parse(&event.digest)?)
}

fn fault(event: &Event, before: Option<&(EventId, String)>) -> Option<String> {
    let id = event.id;
    let parts = parse(&event.previous).zip(parse(&event.digest));
    let hash = parts.map(|(previous, digest)| chain::hash(&previous, id, event.time, &digest));
    Some(match before {
        Some((last, _)) if last.0.checked_add(1) != Some(id.0) => {
            format!("{id} follows {last}: events were removed or reordered")
        }
        _ if content_is_intact(event) != Some(true) => {
            format!("{id} was edited: its content does not match its digest")
        }
        _ if hash.is_none() || hash != parse(&event.hash) => {
            format!("{id} was edited: its hash does not match its time and digest")
        }
        Some((last, hash)) if *hash != event.previous => {
            format!("{last} was edited: its hash is not the one that {id} was chained to")
        }
        _ => return None,
    })
}

/// Verifies consecutive events of one tenant, such as an export. If `anchor` is a hash that was
/// noted earlier, the chain must pass through it.
pub fn verify_events(
    events: impl IntoIterator<Item = Result<Event>>,
    anchor: Option<&str>,
) -> Result<ChainReport> {
    let (mut report, mut last, mut anchor) = (ChainReport::default(), None, anchor);
    let mut unexplained = BTreeSet::new();
    for event in events {
        let event = event?;
        if let Some(problem) = fault(&event, last.as_ref()) {
            return Ok(ChainReport { problem: Some(problem), ..report });
        }
        report.events += 1;
        report.erased += u64::from(event.salt.is_none());
        if event.salt.is_none() && !event.entry.is(EventKind::Erased, "expired") {
            unexplained.insert(event.id);
        } else if event.entry.kind == EventKind::Forget {
            event.entry.events.iter().for_each(|id| _ = unexplained.remove(id));
        }
        anchor.take_if(|anchor| **anchor == event.hash || **anchor == event.previous);
        last = Some((event.id, event.hash));
    }
    let erased = unexplained.first().map(|id| format!("{id} was erased, but no forget says so"));
    let lost =
        anchor.map(|_| "no event has the given hash: the journal was cut or rewritten".into());
    let problem = erased.or(lost);
    Ok(ChainReport { ok: problem.is_none(), head: last.map(|last| last.1), problem, ..report })
}

pub(crate) fn verify(
    snapshot: &Snapshot,
    tenant: &str,
    anchor: Option<&str>,
) -> Result<ChainReport> {
    let everyone = Caller { tenant: Some(tenant.into()), ..Caller::default() };
    let mut report = verify_events(events(snapshot, &everyone, None)?, anchor)?;
    if let Some(head) = chain::head(snapshot, tenant)?.filter(|_| report.ok) {
        let ends_elsewhere = report.head.as_ref().is_some_and(|it| *it != hex::encode(head.hash));
        if ends_elsewhere || report.events != head.last + 1 - head.first {
            report.problem = Some("events at an end of the journal were edited or removed".into());
            report.ok = false;
        }
    }
    Ok(report)
}
