//! Reads a tenant's events, and erases a subject's.

use std::collections::BTreeSet;

use super::chain;
use super::outline::{Brief, Outline};
use crate::model::limits::{HITS, check_size};
use crate::model::{Audit, Caller, Entry, Error, Event, EventId, EventKind, Receipt, RecordId};
use crate::model::{ReceiptId, Result, Time};
use crate::schema::ledger::{self, Content, Link, Salt};
use crate::schema::tables::last_number;
use crate::store::{Snapshot, Txn};

/// A user, a project and a session.
type Session = [Option<String>; 3];

fn session_of(caller: &Caller) -> Option<Session> {
    let Caller { user, project, session, .. } = caller;
    session.is_some().then(|| [user.clone(), project.clone(), session.clone()])
}

pub(super) fn recall_entry(receipt: &Receipt) -> Entry {
    Entry {
        records: receipt.hits.iter().map(|hit| hit.0).collect(),
        rules: receipt.rule_hits.clone(),
        receipts: vec![receipt.id],
        digest: Some(receipt.policy_digest.clone()),
        ..Entry::new(EventKind::Recall, &receipt.caller)
    }
}

/// `outcome` says why there is no content.
pub(super) fn erased_entry(tenant: Option<&str>, outcome: &str) -> Entry {
    let nobody = Caller { tenant: tenant.map(Into::into), ..Caller::default() };
    Entry::new(EventKind::Erased, &nobody).ending(outcome)
}

pub(super) fn content(
    snapshot: &Snapshot,
    tenant: &str,
    id: EventId,
    content: Content,
) -> Result<(Entry, Option<Salt>, Option<Receipt>)> {
    Ok(match content {
        Content::Entry(salt, json) => {
            let damaged = |error| Error::Damaged(format!("event {id}: {error}"));
            (serde_json::from_slice(&json).map_err(damaged)?, Some(salt), None)
        }
        Content::Recall(salt, receipt) => match super::receipt(snapshot, receipt)? {
            Some(receipt) => (recall_entry(&receipt), Some(salt), Some(receipt)),
            None => (erased_entry(Some(tenant), "expired"), None, None),
        },
        Content::Erased => (erased_entry(Some(tenant), "forgotten"), None, None),
    })
}

fn load(snapshot: &Snapshot, tenant: &str, id: EventId, link: Link) -> Result<Event> {
    let (entry, salt, receipt) = content(snapshot, tenant, id, link.content)?;
    Ok(Event {
        id,
        time: link.time,
        entry,
        receipt,
        salt: salt.map(hex::encode),
        digest: hex::encode(link.digest),
        previous: hex::encode(link.previous),
        hash: hex::encode(chain::hash(&link.previous, id, link.time, &link.digest)),
    })
}

pub(crate) fn event(snapshot: &Snapshot, tenant: &str, id: EventId) -> Result<Option<Event>> {
    let link = snapshot.get(&ledger::links(tenant).number(id.0))?;
    link.map(|link| load(snapshot, tenant, id, link)).transpose()
}

/// The events that `caller` reaches, oldest first.
pub(crate) fn events<'a>(
    snapshot: &'a Snapshot,
    caller: &'a Caller,
    since: Option<Time>,
) -> Result<impl Iterator<Item = Result<Event>> + 'a> {
    let tenant = caller.tenant_name();
    let first = match chain::head(snapshot, tenant)?.zip(since) {
        Some((head, since)) => chain::first_since(snapshot, tenant, head, since)?,
        None => 0,
    };
    let links = snapshot.scan_from(&ledger::links(tenant), &ledger::links(tenant).number(first))?;
    Ok(links
        .map(move |it| {
            it.and_then(|(key, link)| load(snapshot, tenant, EventId(last_number(key)), link))
        })
        .filter(|event| event.as_ref().map_or(true, |it| caller.reaches(&it.entry.caller))))
}

/// Tells which events came after their session, or a receipt that they cite, saw some record.
#[derive(Default)]
pub(crate) struct Follower {
    sessions: BTreeSet<Session>,
    receipts: BTreeSet<ReceiptId>,
}

impl Follower {
    /// Call for each event in order.
    pub(crate) fn follows(
        &mut self,
        entry: &Entry,
        is_watched: impl Fn(&RecordId) -> bool,
    ) -> bool {
        self.step(entry.kind, &entry.caller, &entry.receipts, entry.records.iter().any(is_watched))
    }

    fn step(&mut self, kind: EventKind, by: &Caller, receipts: &[ReceiptId], names: bool) -> bool {
        if names && matches!(kind, EventKind::Recall | EventKind::Observe) {
            self.sessions.extend(session_of(by));
            self.receipts.extend(receipts);
        }
        !self.sessions.is_empty() && session_of(by).is_some_and(|it| self.sessions.contains(&it))
            || receipts.iter().any(|it| self.receipts.contains(it))
    }
}

pub(crate) fn query(outline: &Outline, audit: &Audit) -> Result<Vec<Event>> {
    check_size("limit", audit.limit, HITS)?;
    let names = |it: &Brief| audit.record.is_none_or(|id| it.records.contains(&id));
    let passes = |it: &Brief| {
        audit.kind.is_none_or(|kind| kind == it.kind)
            && (audit.session.is_none() || audit.session == it.caller.session)
            && (audit.incident.is_none() || audit.incident == it.incident())
    };
    let span = outline.ids(audit.since, audit.until, audit.before)?;
    let ids = if audit.follow && audit.record.is_some() {
        let (events, mut follower) = (outline.stretch(span)?, Follower::default());
        let concerned =
            |it: &&Brief| follower.step(it.kind, &it.caller, it.receipts(), names(it)) || names(it);
        let mut ids: Vec<_> =
            events.iter().filter(concerned).filter(|it| passes(it)).map(|it| it.id).collect();
        ids.split_off(ids.len().saturating_sub(audit.limit))
    } else {
        outline.latest(span, audit.limit, |it| (passes(it) && names(it)).then_some(it.id))?
    };
    let tenant = outline.caller.tenant_name();
    ids.into_iter().filter_map(|id| event(outline.snapshot, tenant, id).transpose()).collect()
}

/// Erases the content of a user's events, and says so in the chain. Call while their receipts exist.
pub(super) fn erase(txn: &mut Txn, caller: &Caller, subject: &str) -> Result<()> {
    let (tenant, mut theirs) = (caller.tenant_name(), Vec::new());
    for event in events(txn, caller, None)? {
        let Event { id, entry, .. } = event?;
        let names = [&entry.caller.user, &entry.by];
        theirs.extend(names.iter().any(|it| it.as_deref() == Some(subject)).then_some(id));
    }
    for id in &theirs {
        let key = ledger::links(tenant).number(id.0);
        if let Some(link) = txn.get(&key)? {
            txn.put(key, &Link { content: Content::Erased, ..link });
        }
    }
    let nobody = Caller { tenant: caller.tenant.clone(), ..Caller::default() };
    let entry = Entry { events: theirs, ..Entry::new(EventKind::Forget, &nobody) };
    let erasure = chain::append(txn, entry.ending("subject"))?;
    txn.put(ledger::last_erasure(tenant), &erasure);
    Ok(())
}
