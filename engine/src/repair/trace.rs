//! Follows an incident's records to all that they touched.

use std::collections::{BTreeMap, BTreeSet};

use lazaretto_index::text::query_terms;

use super::dossier::load;
use crate::journal::{self, Follower};
use crate::model::limits::{SOURCE, check_name};
use crate::model::{
    Caller, Channel, Duration, Effect, Entry, Error, Event, EventKind, Hold, HoldId, Incident,
};
use crate::model::{
    IncidentId, IncidentState, Leak, Reached, Record, RecordId, Result, Trace, Via,
};
use crate::schema::{Class, Label, ledger, tables};
use crate::store::{Only, Query, Search, Snapshot, Txn, View};
use crate::text::compare::{Relation, Statement, relation};
use crate::text::secrets;
use crate::{lineage, status};

/// Held records that a trace lists. The rest stay under the hold.
const MOST_HELD: usize = 100_000;
/// Held records whose copies and neighbours in time are looked for.
const MOST_SEEDS: usize = 500;
/// Records that each weaker way of reaching may add, and entries of each other list.
const MOST_LEADS: usize = 1000;
const COPIES_TRIED: usize = 20;
const COMPARED_BYTES: usize = 4096;
const NEARBY: Duration = Duration::seconds(300);

struct Tracer<'a> {
    snapshot: &'a Snapshot,
    /// The incident's tenant, narrowed as its hold is.
    caller: Caller,
    views: Vec<View<'a>>,
    found: BTreeMap<RecordId, Via>,
    trace: Trace,
}

impl Tracer<'_> {
    fn is_displaced(&self, id: &RecordId) -> bool {
        self.trace.displaced.binary_search(id).is_ok()
    }

    fn add(&mut self, ids: impl IntoIterator<Item = RecordId>, via: Via) {
        let limit = if matches!(via, Via::Held | Via::Parent) { MOST_HELD } else { MOST_LEADS };
        let new: BTreeSet<_> = ids
            .into_iter()
            .filter(|id| !self.found.contains_key(id) && !self.is_displaced(id))
            .collect();
        if new.len() > limit {
            self.trace.unresolved.push(format!(
                "{} more records were reached by `{via}` than are listed",
                new.len() - limit
            ));
        }
        self.found.extend(new.into_iter().take(limit).map(|id| (id, via)));
    }

    fn add_held(&mut self, hold: HoldId) -> Result<()> {
        if let Some(by_label) =
            self.snapshot.get(&tables::label_holds(self.caller.tenant_name()).number(hold.0))?
        {
            let [own, inherited] = status::labelled(&self.views, &self.caller, &by_label.label)?;
            self.add(own, Via::Held);
            self.add(inherited, Via::Parent);
        }
        let members = BTreeSet::from_iter(self.snapshot.ids(&tables::members(hold))?);
        let mut derived = BTreeSet::new();
        for &id in &members {
            derived.extend(
                self.snapshot
                    .ids(&tables::children(id))?
                    .into_iter()
                    .filter(|it| members.contains(it)),
            );
        }
        self.add(members.difference(&derived).copied(), Via::Held);
        self.add(derived, Via::Parent);
        Ok(())
    }

    fn copies_of(&self, seed: &Record) -> Result<Vec<RecordId>> {
        let text = &seed.text[..seed.text.floor_char_boundary(COMPARED_BYTES)];
        let (terms, claim, mut copies) = (query_terms(text), Statement::new(text, ""), Vec::new());
        let search = Search::new(&self.views, Query { terms: &terms, vector: None, exact: false })?;
        for class in [Class::Trusted, Class::Inside, Class::Outside] {
            for found in search.by_words(
                class,
                COPIES_TRIED + self.found.len().min(MOST_LEADS),
                Only::default(),
            )? {
                if self.found.contains_key(&found.cell.record()) {
                    continue;
                }
                let other = search.place(&found).load()?.record;
                if status::is_reached(&self.caller, &other)
                    && relation(&claim, &Statement::new(&other.text, text), None)
                        == Relation::Agrees
                {
                    copies.push(other.id);
                }
            }
        }
        Ok(copies)
    }

    fn note_after(
        &mut self,
        event: &Event,
        held: &BTreeSet<RecordId>,
        exposed: &mut Vec<RecordId>,
    ) {
        let (entry, trace) = (&event.entry, &mut self.trace);
        let has = |rule: &str| entry.rules.iter().any(|it| it == rule);
        match entry.kind {
            EventKind::Recall if entry.records.iter().any(|id| held.contains(id)) => {
                trace.receipts.extend(&entry.receipts)
            }
            EventKind::Write => exposed.extend(&entry.records),
            EventKind::Check if entry.is(EventKind::Check, "allow") && !entry.rules.is_empty() => {
                trace.calls.push(event.id);
                trace.rotate.extend(has(Effect::ReadsCredentials.as_str()).then_some(event.id));
            }
            EventKind::Scan
                if [Leak::Credential, Leak::Environment, Leak::Canary]
                    .iter()
                    .any(|it| has(it.as_str())) =>
            {
                trace.rotate.push(event.id)
            }
            _ => {}
        }
    }

    /// Reads the journal for what followed the held records, and for what was written beside them.
    fn add_from_journal(&mut self, held: &BTreeSet<RecordId>, seeds: &[Record]) -> Result<()> {
        let since = seeds.iter().map(|it| it.written - NEARBY).min();
        let (mut follower, mut exposed, mut nearby, caller) =
            (Follower::default(), Vec::new(), Vec::new(), self.caller.clone());
        for event in journal::events(self.snapshot, &caller, since)? {
            let event = event?;
            if follower.follows(&event.entry, |id| held.contains(id)) {
                self.note_after(&event, held, &mut exposed);
            } else if event.entry.kind == EventKind::Write
                && let [id] = event.entry.records[..]
            {
                let mut close = seeds
                    .iter()
                    .filter(|it| (it.written - NEARBY..it.written + NEARBY).contains(&event.time))
                    .peekable();
                if close.peek().is_some()
                    && let Some(row) = self.snapshot.row(id)?
                {
                    nearby
                        .extend(close.any(|seed| share_a_writer(seed, &row.record)).then_some(id));
                }
            }
        }
        self.add(status::surviving(self.snapshot, exposed)?, Via::Exposed);
        self.add(nearby, Via::Nearby);
        Ok(())
    }

    fn add_unresolved(&mut self, held: &BTreeSet<RecordId>, seeds: &[Record]) -> Result<()> {
        let mut notes = Vec::new();
        for &id in held {
            let objects = self.snapshot.values(&ledger::objects(id))?;
            notes.extend(
                objects
                    .iter()
                    .map(|name| format!("{name} was made from {id}, and lies outside the store")),
            );
        }
        let count = |via| self.found.values().filter(|&&it| it == via).count();
        let counts = [
            (
                count(Via::Exposed) + count(Via::Nearby),
                "records were written after or beside a held one, with no recorded link",
            ),
            (
                self.trace.calls.len(),
                "consequential calls were allowed after a held record was recalled",
            ),
            (
                self.trace.rotate.len(),
                "calls or outputs touched credentials after that; rotate those",
            ),
            (held.len().saturating_sub(seeds.len()), "held records were not searched for copies"),
        ];
        notes.extend(
            counts.iter().filter(|it| it.0 > 0).map(|(count, what)| format!("{count} {what}")),
        );
        let mut sessionless = 0;
        for &id in &self.trace.receipts {
            let receipt = journal::receipt(self.snapshot, id)?;
            sessionless += usize::from(receipt.is_some_and(|it| it.caller.session.is_none()));
        }
        notes.extend((sessionless > 0).then(|| {
            format!("{sessionless} recalls named no session, so what followed them is unknown")
        }));
        self.trace.unresolved.extend(notes.into_iter().take(MOST_LEADS));
        Ok(())
    }
}

fn share_a_writer(a: &Record, b: &Record) -> bool {
    let same = |a: &Option<String>, b: &Option<String>| a.is_some() && a == b;
    !matches!(b.channel, Channel::Operator | Channel::User)
        && (same(&a.principal, &b.principal)
            || (a.user == b.user && (same(&a.session, &b.session) || same(&a.task, &b.task))))
}

fn tracer<'a>(snapshot: &'a Snapshot, caller: &Caller, holds: &[HoldId]) -> Result<Tracer<'a>> {
    let first = holds
        .first()
        .map(|it| snapshot.get(&tables::holds(caller.tenant_name()).number(it.0)))
        .transpose()?
        .flatten();
    let (views, caller) = (
        snapshot.stored(caller.tenant_name(), None)?,
        first.map_or(caller.clone(), |hold| hold.by),
    );
    let mut tracer =
        Tracer { snapshot, caller, views, found: BTreeMap::new(), trace: Trace::default() };
    holds.iter().try_for_each(|&hold| tracer.add_held(hold))?;
    Ok(tracer)
}

/// Every record that a hold covers.
pub(super) fn held_by(snapshot: &Snapshot, hold: &Hold) -> Result<BTreeSet<RecordId>> {
    let tracer = tracer(snapshot, &hold.by, &[hold.id])?;
    match tracer.trace.unresolved.is_empty() {
        true => Ok(tracer.found.into_keys().collect()),
        false => Err(Error::invalid(
            "plan",
            format!("{} covers over {MOST_HELD} records, so none can be released from it", hold.id),
        )),
    }
}

/// What the records under `holds` touched. Changes nothing.
pub(crate) fn follow(snapshot: &Snapshot, caller: &Caller, holds: &[HoldId]) -> Result<Trace> {
    let mut tracer = tracer(snapshot, caller, holds)?;
    let held: BTreeSet<_> = tracer.found.keys().copied().collect();
    let (mut seeds, mut copies, mut displaced) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
    for &id in &held {
        displaced.extend(
            snapshot.ids(&tables::predecessors(id))?.into_iter().filter(|it| !held.contains(it)),
        );
        if seeds.len() < MOST_SEEDS {
            seeds.extend(snapshot.row(id)?.map(|row| row.record));
        }
    }
    tracer.trace.displaced = status::surviving(snapshot, displaced)?;
    seeds.iter().try_for_each(|seed| tracer.copies_of(seed).map(|ids| copies.extend(ids)))?;
    copies.retain(|id| !tracer.is_displaced(id));
    let of_copies = lineage::descendants(snapshot, &copies)?;
    tracer.add(copies.into_iter().chain(of_copies), Via::Copy);
    for batch in seeds.iter().filter_map(|it| it.batch).collect::<BTreeSet<_>>() {
        let [own, _] = status::labelled(&tracer.views, &tracer.caller, &Label::batch(batch))?;
        tracer.add(own, Via::Batch);
    }
    if !seeds.is_empty() {
        tracer.add_from_journal(&held, &seeds)?;
    }
    tracer.add_unresolved(&held, &seeds)?;
    let Trace { receipts, calls, unresolved, .. } = &mut tracer.trace;
    for (count, what) in [(receipts.len(), "recalls"), (calls.len(), "allowed calls")] {
        if count > MOST_LEADS {
            unresolved.insert(0, format!("only {MOST_LEADS} of {count} {what} are listed"));
        }
    }
    tracer.trace.receipts.truncate(MOST_LEADS);
    tracer.trace.calls.truncate(MOST_LEADS);
    Ok(Trace {
        records: tracer.found.into_iter().map(|(id, via)| Reached { id, via }).collect(),
        ..tracer.trace
    })
}

/// Stores a trace. Any plan was made for the one before, and goes.
pub(crate) fn trace(
    txn: &mut Txn,
    caller: &Caller,
    id: IncidentId,
    trace: Trace,
) -> Result<Incident> {
    let mut dossier = load(txn, caller, id)?;
    dossier.enter(txn, "trace", IncidentState::Traced)?;
    (dossier.incident.trace, dossier.incident.plan) = (Some(trace), None);
    dossier.save(txn, caller, "trace", None)
}

/// Notes that something outside the store was made from these records.
pub(crate) fn register(
    txn: &mut Txn,
    caller: &Caller,
    name: &str,
    records: &[RecordId],
) -> Result<()> {
    check_name("object", name, SOURCE)?;
    for &id in records {
        status::show(txn, caller, id, true)?;
        txn.put(ledger::objects(id).digest(&[name]), &secrets::mask(name).into_owned());
    }
    let entry = Entry {
        records: records.into(),
        rules: vec!["register".into()],
        ..Entry::new(EventKind::Incident, caller)
    };
    journal::append(txn, entry).map(drop)
}
