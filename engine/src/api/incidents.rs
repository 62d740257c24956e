//! The steps of an incident.

use std::collections::BTreeMap;

use super::Lazaretto;
use crate::model::{Caller, Freeze, Incident, IncidentId, Mode, Recall, RecordId, Result};
use crate::model::{Selector, Step, Trial};
use crate::repair::{self, Probe};
use crate::store::{Txn, Urgency};

/// The incidents that a caller reaches. Each step returns the incident as it then stands, and one
/// out of order is [`crate::Error::Denied`]. See [`Lazaretto::incidents`].
pub struct Incidents<'a> {
    memory: &'a Lazaretto,
    caller: &'a Caller,
}

impl Lazaretto {
    /// The incidents that denials and quarantines have opened.
    pub fn incidents<'a>(&'a self, caller: &'a Caller) -> Incidents<'a> {
        Incidents { memory: self, caller }
    }
}

impl Incidents<'_> {
    fn step<T>(&self, fill: impl FnOnce(&mut Txn) -> Result<T>) -> Result<T> {
        self.memory.commit(self.caller, Urgency::Normal, fill)
    }

    fn unused_id(&self) -> u64 {
        self.memory.engine.store.allocate(1)
    }

    /// Oldest first.
    pub fn list(&self) -> Result<Vec<Incident>> {
        self.latest(usize::MAX, None)
    }

    /// The latest `limit` of those that are older than `before`; oldest first.
    pub fn latest(&self, limit: usize, before: Option<IncidentId>) -> Result<Vec<Incident>> {
        self.memory.read(self.caller, |it| repair::latest(it, self.caller, limit, before))
    }

    /// One incident.
    pub fn show(&self, id: IncidentId) -> Result<Incident> {
        self.memory
            .read(self.caller, |snapshot| Ok(repair::load(snapshot, self.caller, id)?.incident))
    }

    /// Stores the evidence of a suspected incident, or without one, opens an incident.
    pub fn freeze(&self, id: Option<IncidentId>, request: &Freeze) -> Result<Incident> {
        self.memory.govern(self.caller, Urgency::Normal, |txn, policy| {
            repair::freeze(txn, self.caller, policy, id, request, self.unused_id())
        })
    }

    /// Holds a frozen incident's suspects, and whatever else `more` picks.
    pub fn quarantine(&self, id: IncidentId, more: &Selector) -> Result<Incident> {
        self.memory.commit(self.caller, Urgency::Hold, |txn| {
            repair::hold_suspects(txn, self.caller, id, more, self.unused_id())
        })
    }

    /// Finds what the held records touched.
    pub fn trace(&self, id: IncidentId) -> Result<Incident> {
        let trace = self.memory.survey(self.caller, |snapshot, _| {
            let hold = repair::load(snapshot, self.caller, id)?.incident.hold;
            repair::follow(snapshot, self.caller, hold.as_slice())
        })?;
        self.step(|txn| repair::trace(txn, self.caller, id, trace))
    }

    /// Has the engine propose a plan: delete what is held, and hide untrusted copies of it.
    pub fn draft(&self, id: IncidentId, proposer: Option<&str>) -> Result<Incident> {
        self.step(|txn| repair::propose(txn, self.caller, id, proposer, None))
    }

    /// Proposes these steps, in place of any earlier plan.
    pub fn propose(&self, id: IncidentId, proposer: &str, steps: Vec<Step>) -> Result<Incident> {
        self.step(|txn| repair::propose(txn, self.caller, id, Some(proposer), Some(steps)))
    }

    /// Approves the plan that has this digest. Its proposer may only with `break_glass`.
    pub fn approve(
        &self,
        id: IncidentId,
        digest: &str,
        reviewer: &str,
        break_glass: bool,
    ) -> Result<Incident> {
        self.step(|txn| repair::approve(txn, self.caller, id, digest, reviewer, break_glass))
    }

    /// Applies the approved plan in one commit; with `digest`, only if it is that one.
    pub fn apply(&self, id: IncidentId, digest: Option<&str>) -> Result<Incident> {
        self.step(|txn| repair::apply(txn, self.caller, id, digest, self.unused_id()))
    }

    /// Undoes the plan, at any time before the incident closes.
    pub fn rollback(&self, id: IncidentId) -> Result<Incident> {
        self.step(|txn| repair::rollback(txn, self.caller, id, self.unused_id()))
    }

    /// Calls the incident a mistake, and lifts its hold.
    pub fn false_positive(&self, id: IncidentId) -> Result<Incident> {
        self.step(|txn| Ok(repair::clear(txn, self.caller, id)?.0))
    }

    /// Tests the repair, and attests it if these tests and the host's own `trials` pass.
    pub fn validate(&self, id: IncidentId, trials: Vec<Trial>) -> Result<Incident> {
        let incident = self.step(|txn| repair::begin_validation(txn, self.caller, id))?;
        let (removed, probes) =
            self.memory.read(self.caller, |snapshot| repair::probes(snapshot, &incident))?;
        let mut served = BTreeMap::<_, Vec<RecordId>>::new();
        for Probe { trial, caller, query } in probes {
            for raw in [true, false] {
                let hits = self
                    .memory
                    .recall(&caller, Recall { raw, mode: Mode::Text, ..Recall::new(&query) })?
                    .hits;
                served
                    .entry(trial)
                    .or_default()
                    .extend(hits.iter().map(|hit| hit.id).filter(|id| removed.contains(id)));
            }
        }
        let recalls = served.into_iter().map(|(name, records)| Trial {
            name: name.into(),
            passed: records.is_empty(),
            records,
        });
        self.step(|txn| {
            repair::conclude_validation(txn, self.caller, id, recalls.chain(trials).collect())
        })
    }

    /// Forgets what the plan deletes, and signs a receipt. This cannot be undone.
    pub fn close(&self, id: IncidentId, closer: &str) -> Result<Incident> {
        self.step(|txn| repair::close(txn, self.caller, id, closer))
    }

    /// The key that verifies this tenant's receipts, in hex.
    pub fn public_key(&self) -> Result<String> {
        self.step(|txn| repair::public_key(txn, self.caller.tenant_name()))
    }

    /// Notes that a cache, plan or file outside the store was made from these records.
    pub fn register_object(&self, name: &str, records: &[RecordId]) -> Result<()> {
        self.step(|txn| repair::register(txn, self.caller, name, records))
    }
}
