//! An outline of each journal, in memory, so that a question about a million events need not decode
//! them all. It is made a block at a time, as questions reach back.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;

use super::chain;
use super::events::content;
use crate::model::{Caller, Entry, EventId, EventKind, IncidentId, Receipt, ReceiptId, RecordId};
use crate::model::{Result, Time};
use crate::schema::ledger::{self, Head};
use crate::schema::tables::last_number;
use crate::store::Snapshot;

/// Events in a block. The last block is made again whenever it has grown.
const BLOCK: u64 = 512;

/// What filters and monitors need of an event.
pub(crate) struct Brief {
    pub(crate) id: EventId,
    pub(crate) time: Time,
    pub(crate) kind: EventKind,
    pub(crate) caller: Arc<Caller>,
    pub(crate) records: Box<[RecordId]>,
    detail: Detail,
}

/// Most events are recalls, so those are kept small.
enum Detail {
    Recall { receipt: ReceiptId, withheld: Box<[RecordId]> },
    Other(Box<Other>),
}

struct Other {
    outcome: Option<String>,
    receipts: Vec<ReceiptId>,
    check: Option<EventId>,
    incident: Option<IncidentId>,
}

impl Detail {
    fn of(entry: &mut Entry, receipt: Option<Receipt>) -> Self {
        match receipt {
            Some(Receipt { id, withheld, .. }) => {
                Self::Recall { receipt: id, withheld: withheld.iter().map(|it| it.id).collect() }
            }
            None => Self::Other(Box::new(Other {
                outcome: entry.outcome.take(),
                receipts: std::mem::take(&mut entry.receipts),
                check: entry.events.first().copied(),
                incident: entry.incident,
            })),
        }
    }
}

impl Brief {
    fn other(&self) -> Option<&Other> {
        if let Detail::Other(other) = &self.detail { Some(other) } else { None }
    }

    pub(crate) fn is(&self, kind: EventKind, outcome: &str) -> bool {
        self.kind == kind && self.other().is_some_and(|it| it.outcome.as_deref() == Some(outcome))
    }

    /// A recall's own, or those that another event cites.
    pub(crate) fn receipts(&self) -> &[ReceiptId] {
        match &self.detail {
            Detail::Recall { receipt, .. } => std::slice::from_ref(receipt),
            Detail::Other(other) => &other.receipts,
        }
    }

    pub(crate) fn withheld(&self) -> &[RecordId] {
        if let Detail::Recall { withheld, .. } = &self.detail { withheld } else { &[] }
    }

    /// The check that an outcome reports on.
    pub(crate) fn check(&self) -> Option<EventId> {
        self.other()?.check
    }

    pub(crate) fn incident(&self) -> Option<IncidentId> {
        self.other()?.incident
    }
}

struct Block {
    briefs: Vec<Brief>,
    /// The journal's last event when this was made.
    made_at: u64,
}

impl Block {
    fn read(snapshot: &Snapshot, tenant: &str, head: Head, number: u64) -> Result<Self> {
        let (links, mut briefs) = (ledger::links(tenant), Vec::with_capacity(BLOCK as usize));
        let mut callers = HashMap::<_, Arc<Caller>>::default();
        for entry in snapshot.scan_from(&links, &ledger::links(tenant).number(number * BLOCK))? {
            let (key, link) = entry?;
            let id = EventId(last_number(key));
            if id.0 / BLOCK != number {
                break;
            }
            let (mut entry, _, receipt) = content(snapshot, tenant, id, link.content)?;
            let detail = Detail::of(&mut entry, receipt);
            let Caller { user, project, session, task, .. } = entry.caller.clone();
            let caller = callers.entry([user, project, session, task]);
            let caller = caller.or_insert_with(|| Arc::new(entry.caller)).clone();
            let (time, kind, records) = (link.time, entry.kind, entry.records.into());
            briefs.push(Brief { id, time, kind, caller, records, detail });
        }
        Ok(Self { briefs, made_at: head.last })
    }

    /// Retention takes the oldest receipts first.
    fn has_expired(&self, snapshot: &Snapshot) -> Result<bool> {
        let oldest = self.briefs.iter().find(|it| it.kind == EventKind::Recall);
        let Some(&receipt) = oldest.and_then(|it| it.receipts().first()) else { return Ok(false) };
        Ok(super::receipt(snapshot, receipt)?.is_none())
    }
}

/// The blocks that this process has made, by tenant and number.
#[derive(Default)]
pub(crate) struct Outlines(Mutex<HashMap<String, BTreeMap<u64, Arc<Block>>>>);

/// One tenant's journal, as a snapshot has it and as far as a caller reaches.
pub(crate) struct Outline<'a> {
    pub(crate) snapshot: &'a Snapshot,
    pub(crate) caller: &'a Caller,
    known: &'a Outlines,
    head: Head,
    /// Blocks from before this event may name a subject who is forgotten.
    erased_at: u64,
}

/// Consecutive events.
pub(crate) struct Stretch<'a> {
    blocks: Vec<Arc<Block>>,
    ids: Range<u64>,
    caller: &'a Caller,
}

impl Stretch<'_> {
    /// Those that the caller reaches, oldest first.
    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = &Brief> + Clone {
        let reaches_all = self.caller.user.is_none() && self.caller.project.is_none();
        self.blocks.iter().flat_map(|block| &block.briefs).filter(move |it| {
            self.ids.contains(&it.id.0) && (reaches_all || self.caller.reaches(&it.caller))
        })
    }

    pub(crate) fn of_kind(
        &self,
        kind: EventKind,
    ) -> impl DoubleEndedIterator<Item = &Brief> + Clone {
        self.iter().filter(move |it| it.kind == kind)
    }
}

impl Outlines {
    pub(crate) fn of<'a>(
        &'a self,
        snapshot: &'a Snapshot,
        caller: &'a Caller,
    ) -> Result<Outline<'a>> {
        let tenant = caller.tenant_name();
        let empty = Head { first: 1, last: 0, time: Time(0), hash: Default::default() };
        let head = chain::head(snapshot, tenant)?.unwrap_or(empty);
        let erased_at = snapshot.get(&ledger::last_erasure(tenant))?.map_or(0, |it| it.0);
        if let Some(blocks) = self.0.lock().get_mut(tenant) {
            blocks.retain(|&number, it| number >= head.first / BLOCK && it.made_at >= erased_at);
        }
        Ok(Outline { snapshot, caller, known: self, head, erased_at })
    }
}

impl<'a> Outline<'a> {
    fn block(&self, number: u64) -> Result<Arc<Block>> {
        let tenant = self.caller.tenant_name();
        let needed = self.head.last.min((number + 1) * BLOCK - 1).max(self.erased_at);
        let known = self.known.0.lock().get(tenant).and_then(|it| it.get(&number)).cloned();
        if let Some(block) = known.filter(|it| it.made_at >= needed)
            && !block.has_expired(self.snapshot)?
        {
            return Ok(block);
        }
        let block = Arc::new(Block::read(self.snapshot, tenant, self.head, number)?);
        self.known.0.lock().entry(tenant.into()).or_default().insert(number, block.clone());
        Ok(block)
    }

    /// The ids of the events from `since` to `until`, and before `before`.
    pub(crate) fn ids(
        &self,
        since: Option<Time>,
        until: Option<Time>,
        before: Option<EventId>,
    ) -> Result<Range<u64>> {
        let at =
            |time| chain::first_since(self.snapshot, self.caller.tenant_name(), self.head, time);
        let start = since.map_or(Ok(self.head.first), at)?;
        let end = until.map_or(Ok(self.head.last + 1), |until| at(Time(until.0 + 1)))?;
        Ok(start..before.map_or(end, |before| before.0.min(end)))
    }

    fn numbers(ids: &Range<u64>) -> Range<u64> {
        if ids.is_empty() { 0..0 } else { ids.start / BLOCK..ids.end.div_ceil(BLOCK) }
    }

    pub(crate) fn stretch(&self, ids: Range<u64>) -> Result<Stretch<'a>> {
        let blocks = Self::numbers(&ids).map(|it| self.block(it)).collect::<Result<_>>()?;
        Ok(Stretch { blocks, ids, caller: self.caller })
    }

    pub(crate) fn since(&self, since: Option<Time>) -> Result<Stretch<'a>> {
        self.stretch(self.ids(since, None, None)?)
    }

    /// What `pick` makes of the latest `limit` events that it wants, oldest first. Reads no further back.
    pub(crate) fn latest<T>(
        &self,
        ids: Range<u64>,
        limit: usize,
        pick: impl Fn(&Brief) -> Option<T>,
    ) -> Result<Vec<T>> {
        let mut found = Vec::new();
        for number in Self::numbers(&ids).rev() {
            if found.len() == limit {
                break;
            }
            let (blocks, room) = (vec![self.block(number)?], limit - found.len());
            let stretch = Stretch { blocks, ids: ids.clone(), caller: self.caller };
            found.extend(stretch.iter().rev().filter_map(&pick).take(room));
        }
        found.reverse();
        Ok(found)
    }
}
