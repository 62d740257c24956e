//! What followed each record's recalls.

use std::collections::{BTreeSet, HashMap};

use crate::journal::{self, Session, session_of};
use crate::model::{Caller, Event, EventId, EventKind, ReceiptId, RecordId, Result, Usage};
use crate::store::Snapshot;

#[derive(Default)]
pub(super) struct Tally {
    pub(super) usage: HashMap<RecordId, Usage>,
    latest: HashMap<Session, ReceiptId>,
    hits: HashMap<ReceiptId, Vec<RecordId>>,
    before_call: HashMap<EventId, BTreeSet<RecordId>>,
}

impl Tally {
    /// What the event names, and what the recalls that it cites, or else its session's last, returned.
    fn behind(&self, event: &Event) -> BTreeSet<RecordId> {
        let entry = &event.entry;
        let latest = session_of(&entry.caller)
            .and_then(|it| self.latest.get(&it))
            .filter(|_| entry.receipts.is_empty());
        let recalled =
            entry.receipts.iter().chain(latest).filter_map(|it| self.hits.get(it)).flatten();
        recalled.chain(&entry.records).copied().collect()
    }

    fn count(&mut self, ids: impl IntoIterator<Item = RecordId>, add: impl Fn(&mut Usage)) {
        ids.into_iter().for_each(|id| add(self.usage.entry(id).or_default()));
    }

    pub(super) fn add(&mut self, event: &Event) {
        let entry = &event.entry;
        match (entry.kind, &event.receipt) {
            (_, Some(receipt)) => {
                self.count(entry.records.clone(), |it| {
                    (it.recalls, it.last_recalled) = (it.recalls + 1, Some(event.time))
                });
                self.count(receipt.withheld.iter().map(|it| it.id), |it| it.withheld += 1);
                self.latest.extend(session_of(&entry.caller).map(|it| (it, receipt.id)));
                self.hits.insert(receipt.id, entry.records.clone());
            }
            (EventKind::Check, _) => {
                let behind = self.behind(event);
                self.count(behind.clone(), |it| it.calls += 1);
                self.count(behind.clone(), |it| {
                    it.denied += u64::from(entry.is(EventKind::Check, "deny"))
                });
                self.before_call.insert(event.id, behind);
            }
            (EventKind::Outcome, _) if entry.is(EventKind::Outcome, "failed") => {
                let behind = entry.events.first().and_then(|check| self.before_call.remove(check));
                self.count(behind.unwrap_or_default(), |it| it.failed += 1);
            }
            (EventKind::Scan, _) => self.count(self.behind(event), |it| it.outputs_stopped += 1),
            _ => {}
        }
    }
}

pub(crate) fn usage(snapshot: &Snapshot, caller: &Caller, id: RecordId) -> Result<Usage> {
    let written = crate::status::show(snapshot, caller, id, true)?.record.written;
    let mut tally = Tally::default();
    journal::events(snapshot, caller, Some(written))?
        .try_for_each(|event| event.map(|it| tally.add(&it)))?;
    Ok(tally.usage.remove(&id).unwrap_or_default())
}
