//! Reads a tenant's events, and erases a subject's.

use std::collections::{BTreeSet, VecDeque};

use super::chain;
use crate::model::limits::{HITS, check_size};
use crate::model::{Audit, Caller, Entry, Error, Event, EventId, EventKind, Receipt, RecordId};
use crate::model::{Result, Time};
use crate::schema::ledger::{self, Content, Link};
use crate::schema::tables::last_number;
use crate::store::{Snapshot, Txn};

/// A user, a project and a session.
pub(crate) type Session = [Option<String>; 3];

pub(crate) fn session_of(caller: &Caller) -> Option<Session> {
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

fn load(snapshot: &Snapshot, tenant: &str, id: EventId, link: Link) -> Result<Event> {
    let (entry, salt, receipt) = match link.content {
        Content::Entry(salt, json) => {
            let damaged = |error| Error::Damaged(format!("event {id}: {error}"));
            (serde_json::from_slice(&json).map_err(damaged)?, Some(salt), None)
        }
        Content::Recall(salt, receipt) => match super::receipt(snapshot, receipt)? {
            Some(receipt) => (recall_entry(&receipt), Some(salt), Some(receipt)),
            None => (erased_entry(Some(tenant), "expired"), None, None),
        },
        Content::Erased => (erased_entry(Some(tenant), "forgotten"), None, None),
    };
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
    receipts: BTreeSet<crate::model::ReceiptId>,
}

impl Follower {
    /// Call for each event in order.
    pub(crate) fn follows(
        &mut self,
        entry: &Entry,
        is_watched: impl Fn(&RecordId) -> bool,
    ) -> bool {
        let session = session_of(&entry.caller);
        let reads = matches!(entry.kind, EventKind::Recall | EventKind::Observe);
        if reads && entry.records.iter().any(is_watched) {
            self.sessions.extend(session.clone());
            self.receipts.extend(&entry.receipts);
        }
        session.is_some_and(|it| self.sessions.contains(&it))
            || entry.receipts.iter().any(|it| self.receipts.contains(it))
    }
}

pub(crate) fn query(snapshot: &Snapshot, caller: &Caller, audit: &Audit) -> Result<Vec<Event>> {
    check_size("limit", audit.limit, HITS)?;
    let (mut found, mut follower) = (VecDeque::new(), Follower::default());
    for event in events(snapshot, caller, audit.since)? {
        let event = event?;
        if audit.until.is_some_and(|until| event.time > until) {
            break;
        }
        let entry = &event.entry;
        let concerns = |id: RecordId| {
            audit.follow && follower.follows(entry, |it| *it == id) || entry.records.contains(&id)
        };
        if audit.record.is_none_or(concerns)
            && audit.kind.is_none_or(|kind| kind == entry.kind)
            && (audit.session.is_none() || audit.session == entry.caller.session)
            && (audit.incident.is_none() || audit.incident == entry.incident)
        {
            found.push_back(event);
            found.drain(..found.len().saturating_sub(audit.limit));
        }
    }
    Ok(found.into())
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
    chain::append(txn, entry.ending("subject")).map(drop)
}
