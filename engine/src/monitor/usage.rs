//! What followed each record's recalls.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use crate::journal::{Brief, Outline, Stretch};
use crate::model::{EventKind, ReceiptId, RecordId, Result, Usage};

/// The user, project and session of an event that has a session.
fn session(event: &Brief) -> Option<(Option<&str>, Option<&str>, &str)> {
    let caller = &event.caller;
    Some((caller.user.as_deref(), caller.project.as_deref(), caller.session.as_deref()?))
}

/// Counts the calls and outputs that followed each record that is `watched`.
pub(super) fn aftermath(
    events: &Stretch,
    watched: impl Fn(&RecordId) -> bool,
) -> BTreeMap<RecordId, Usage> {
    let acts = |it: &&Brief| matches!(it.kind, EventKind::Check | EventKind::Scan);
    let cited = events.iter().filter(acts).flat_map(Brief::receipts);
    let mut hits: HashMap<&ReceiptId, &[RecordId]> = cited.map(|it| (it, &[][..])).collect();
    let (mut latest, mut calls) = (HashMap::default(), HashMap::default());
    let mut usage = BTreeMap::<RecordId, Usage>::new();
    for event in events.iter() {
        // What it names, and what the recalls that it cites, or else its session's last, returned.
        let behind = || -> BTreeSet<RecordId> {
            let last = session(event).and_then(|it| latest.get(&it));
            let cited = event.receipts().iter().filter_map(|it| hits.get(it));
            let recalled =
                cited.chain(last.filter(|_| event.receipts().is_empty())).copied().flatten();
            recalled.chain(&event.records).copied().filter(&watched).collect()
        };
        match event.kind {
            EventKind::Recall => {
                latest.extend(session(event).map(|it| (it, &event.records[..])));
                if let Some(cited) = hits.get_mut(&event.receipts()[0]) {
                    *cited = &event.records;
                }
            }
            EventKind::Check => {
                let behind = behind();
                for &id in &behind {
                    let it = usage.entry(id).or_default();
                    it.calls += 1;
                    it.denied += u64::from(event.is(EventKind::Check, "deny"));
                }
                calls.extend((!behind.is_empty()).then_some((event.id, behind)));
            }
            EventKind::Outcome if event.is(EventKind::Outcome, "failed") => {
                let behind = event.check().and_then(|check| calls.remove(&check));
                behind
                    .into_iter()
                    .flatten()
                    .for_each(|id| usage.entry(id).or_default().failed += 1);
            }
            EventKind::Scan => behind()
                .into_iter()
                .for_each(|id| usage.entry(id).or_default().outputs_stopped += 1),
            _ => {}
        }
    }
    usage
}

pub(crate) fn usage(outline: &Outline, id: RecordId) -> Result<Usage> {
    let written = crate::status::show(outline.snapshot, outline.caller, id, true)?.record.written;
    let events = outline.since(Some(written))?;
    let mut usage = aftermath(&events, |it| *it == id).remove(&id).unwrap_or_default();
    for recall in events.of_kind(EventKind::Recall) {
        usage.withheld += u64::from(recall.withheld().contains(&id));
        if recall.records.contains(&id) {
            (usage.recalls, usage.last_recalled) = (usage.recalls + 1, Some(recall.time));
        }
    }
    Ok(usage)
}
