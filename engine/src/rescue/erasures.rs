//! Carries what a store has forgotten and holds over to an older copy of it.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::{BatchId, Caller, Error, Hold, HoldId, RecordId, Result, Selector};
use crate::policy::Policy;
use crate::schema::ledger::{self, Content};
use crate::schema::tables::{self, last_number};
use crate::store::{Snapshot, Store, Txn};
use crate::{baselines, journal, repair, status};

/// All that a store has ever forgotten, and the holds in force. It has no record's text.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Erasures {
    store: String,
    /// The store's generation when this was listed.
    pub generation: u64,
    pub(crate) next_id: u64,
    forgotten: Numbers,
    /// Those that were held when they were forgotten, so that what they displaced stays in use.
    #[serde(default, skip_serializing_if = "Numbers::is_empty")]
    forgotten_while_held: Numbers,
    /// By tenant: the journal's events that went with their subjects.
    erased_events: BTreeMap<String, Numbers>,
    /// By tenant: the digests of erased versions of instruction files.
    erased_files: BTreeMap<String, BTreeSet<String>>,
    holds: Vec<InForce>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct InForce {
    id: HoldId,
    by: Caller,
    reason: String,
    source: Option<String>,
    batch: Option<BatchId>,
    records: Vec<RecordId>,
}

/// The first and last number of each stretch, ascending.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Numbers(Vec<[u64; 2]>);

impl Numbers {
    fn push(&mut self, number: u64) {
        match self.0.last_mut() {
            Some([_, last]) if *last + 1 >= number => *last = number,
            _ => self.0.push([number; 2]),
        }
    }

    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn contains(&self, number: u64) -> bool {
        self.0.get(self.0.partition_point(|it| it[1] < number)).is_some_and(|it| it[0] <= number)
    }
}

/// A store that was made from a backup.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Recovered {
    /// How many records it has.
    pub records: u64,
    /// How many of the backup's records have been forgotten since, and were left out.
    pub forgotten: u64,
    /// The holds that were placed since, and are in force here too.
    pub holds: Vec<HoldId>,
}

fn whole(tenant: &str) -> Caller {
    Caller { tenant: Some(tenant.into()), ..Caller::default() }
}

/// The forgotten records that were held at the time, and had displaced another.
fn held_displacers(snapshot: &Snapshot) -> Result<Numbers> {
    let mut found = Numbers::default();
    for entry in snapshot.scan(&tables::states())? {
        let (key, state) = entry?;
        let id = RecordId(last_number(key));
        if state.forgotten.is_some_and(|it| it.was_held)
            && snapshot.scan(&tables::predecessors(id))?.next().is_some()
        {
            found.push(id.0);
        }
    }
    Ok(found)
}

impl Erasures {
    pub(crate) fn of(store: &Store) -> Result<Self> {
        let snapshot = store.snapshot()?;
        let (mut forgotten, mut erased_events, mut holds) =
            (Numbers::default(), BTreeMap::<_, Numbers>::new(), Vec::new());
        snapshot.forgotten()?.into_iter().for_each(|id| forgotten.push(id.0));
        let mut erased_files = BTreeMap::<_, BTreeSet<_>>::new();
        for tenant in journal::tenants(&snapshot)? {
            for digest in snapshot.values(&ledger::erased_file_texts(&tenant))? {
                erased_files.entry(tenant.clone()).or_default().insert(digest);
            }
            for entry in snapshot.scan(&ledger::links(&tenant))? {
                let (key, link) = entry?;
                if matches!(link.content, Content::Erased) {
                    erased_events.entry(tenant.clone()).or_default().push(last_number(key));
                }
            }
            for hold in snapshot.values(&tables::holds(&tenant))? {
                if let Hold { id, by, reason, source, batch, lifted: None, .. } = hold {
                    let records = snapshot.ids(&tables::members(id))?;
                    holds.push(InForce { id, by, reason, source, batch, records });
                }
            }
        }
        let (generation, next_id) = (snapshot.generation(), store.allocate(0));
        let store = store.identity()?;
        let forgotten_while_held = held_displacers(&snapshot)?;
        Ok(Self {
            store,
            generation,
            next_id,
            forgotten,
            forgotten_while_held,
            erased_events,
            erased_files,
            holds,
        })
    }

    pub(crate) fn check_are_of(&self, backup: &Store) -> Result<()> {
        if self.store != backup.identity()? {
            return Err(Error::invalid("erasures", "they are of another store than the backup"));
        }
        if self.generation < backup.snapshot()?.generation() {
            return Err(Error::invalid("erasures", "they were listed before the backup was made"));
        }
        Ok(())
    }

    /// Returns the holds that are new to the backup.
    pub(crate) fn place_holds(&self, txn: &mut Txn, policy: &Policy) -> Result<Vec<HoldId>> {
        self.holds.iter().filter_map(|hold| hold.place(txn, policy).transpose()).collect()
    }

    /// Forgets records and versions of instruction files, and counts the records. Call once
    /// [`Self::place_holds`] is committed: a transaction sees its own holds in one tenant only.
    pub(crate) fn forget_texts(&self, txn: &mut Txn) -> Result<u64> {
        let mut count = 0;
        for tenant in txn.tenants()?.into_iter().map(String::from).collect::<Vec<_>>() {
            let mut ids = Vec::new();
            for view in txn.stored(&tenant, None)? {
                for row in view.mask().rows() {
                    let id = view.shard.cell(row)?.record();
                    ids.extend(self.forgotten.contains(id.0).then_some(id));
                }
            }
            if ids.is_empty() {
                continue;
            }
            let selector = Selector { ids, ..Selector::default() };
            let gone = repair::forget(txn, &whole(&tenant), &selector)?.affected;
            count += gone.direct + gone.derived;
            let mut were_held = selector.ids;
            were_held.retain(|id| self.forgotten_while_held.contains(id.0));
            status::mark_as_held(txn, were_held)?;
        }
        for (tenant, digests) in &self.erased_files {
            baselines::forget_versions(txn, tenant, digests)?;
        }
        Ok(count)
    }

    /// The list names no subject, so they are known by their events: all of them are erased, in the
    /// tenant or in one project. Call once [`Self::forget_texts`] is committed.
    pub(crate) fn forget_subjects(&self, txn: &mut Txn) -> Result<()> {
        for (tenant, erased) in &self.erased_events {
            for (subject, project) in subjects(txn, tenant, erased)? {
                let caller = Caller { project, ..whole(tenant) };
                let selector = Selector { subject: Some(subject), ..Selector::default() };
                if status::preview(txn, &caller, &selector)?.direct == 0 {
                    repair::forget(txn, &caller, &selector)?;
                }
            }
        }
        Ok(())
    }
}

fn subjects(
    snapshot: &Snapshot,
    tenant: &str,
    erased: &Numbers,
) -> Result<Vec<(String, Option<String>)>> {
    let [mut gone, mut kept] = [BTreeSet::new(), BTreeSet::new()];
    for event in journal::events(snapshot, &whole(tenant), None)? {
        let event = event?;
        let Caller { user, project, .. } = event.entry.caller;
        let set = if erased.contains(event.id.0) { &mut gone } else { &mut kept };
        for name in [user, event.entry.by].into_iter().flatten() {
            set.extend([(name.clone(), None), (name, project.clone())]);
        }
    }
    Ok(gone.difference(&kept).cloned().collect())
}

impl InForce {
    /// Returns the hold, unless the backup has it already or nothing that it covers.
    fn place(&self, txn: &mut Txn, policy: &Policy) -> Result<Option<HoldId>> {
        let mut ids = Vec::new();
        for &id in &self.records {
            // Any that its placer could not name derive from those that they could.
            match status::show(txn, &self.by, id, true) {
                Err(Error::NotFound { .. }) => {}
                found => ids.push(found?.record.id),
            }
        }
        let selector =
            Selector { ids, source: self.source.clone(), batch: self.batch, ..Selector::default() };
        let known = txn.get(&tables::holds(self.by.tenant_name()).number(self.id.0))?;
        if known.is_some() || selector == Selector::default() {
            return Ok(None);
        }
        Ok(Some(
            repair::quarantine(txn, &self.by, policy, &selector, &self.reason, self.id.0)?.hold,
        ))
    }
}
