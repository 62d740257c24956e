//! Stored incidents, and the moves between their states.

use itertools::Itertools;

use crate::journal;
use crate::model::IncidentState::{self, *};
use crate::model::{Caller, Entry, Error, EventKind, Incident, IncidentId, Result};
use crate::schema::ledger::{self, Dossier, Json};
use crate::store::{Snapshot, Txn};

/// The states from which an incident may enter `state`.
fn sources(state: IncidentState) -> &'static [IncidentState] {
    match state {
        Suspected => &[],
        Frozen => &[Suspected],
        Quarantined => &[Frozen],
        Traced => &[Quarantined, Traced],
        Repaired => &[Traced],
        // A validation that was interrupted can start again.
        Validating => &[Repaired, Validating],
        Attested => &[Validating, FalsePositive],
        Closed => &[Attested],
        FalsePositive => &[Frozen, Quarantined, Traced],
    }
}

pub(super) fn find(
    snapshot: &Snapshot,
    caller: &Caller,
    id: IncidentId,
) -> Result<Option<Dossier>> {
    let found = snapshot.get(&ledger::incidents(caller.tenant_name()).number(id.0))?;
    Ok(found.map(|it| it.0).filter(|it| caller.reaches(&it.incident.caller)))
}

pub(crate) fn load(snapshot: &Snapshot, caller: &Caller, id: IncidentId) -> Result<Dossier> {
    find(snapshot, caller, id)?.ok_or_else(|| Error::not_found("incident", id))
}

/// The latest of those that the caller reaches, oldest first. No other is decoded.
pub(crate) fn latest(
    snapshot: &Snapshot,
    caller: &Caller,
    limit: usize,
    before: Option<IncidentId>,
) -> Result<Vec<Incident>> {
    let ids = snapshot.ids(&ledger::incidents(caller.tenant_name()).without_values())?;
    let ids = ids.into_iter().rev().map(|it| IncidentId(it.0));
    let older = ids.filter(|&id| before.is_none_or(|before| id < before));
    let found = older.filter_map(|id| find(snapshot, caller, id).transpose()).take(limit);
    let mut found = found.map(|it| Ok(it?.incident)).collect::<Result<Vec<_>>>()?;
    found.reverse();
    Ok(found)
}

impl Dossier {
    /// Refuses `step` unless the incident is in one of `states`.
    pub(super) fn require(&self, step: &str, states: &[IncidentState]) -> Result<()> {
        let Incident { id, state, .. } = self.incident;
        if states.contains(&state) {
            return Ok(());
        }
        let wanted = states.iter().join(" or ");
        let next = self
            .incident
            .next_step()
            .map(|it| format!("; its next step is {it}"))
            .unwrap_or_default();
        Err(Error::Denied(format!(
            "illegal transition: {id} is {state}, and {step} needs it to be {wanted}{next}"
        )))
    }

    pub(super) fn enter(&mut self, txn: &Txn, step: &str, state: IncidentState) -> Result<()> {
        self.require(step, sources(state))?;
        self.set(txn, state);
        Ok(())
    }

    pub(super) fn set(&mut self, txn: &Txn, state: IncidentState) {
        self.incident.state = state;
        self.incident.timeline.push((state, txn.now));
    }

    pub(super) fn store(self, txn: &mut Txn) -> Incident {
        let key = ledger::incidents(self.incident.caller.tenant_name()).number(self.incident.id.0);
        let stored = Json(self);
        txn.put(key, &stored);
        stored.0.incident
    }

    /// Stores it, and journals the step that `by` took.
    pub(super) fn save(
        self,
        txn: &mut Txn,
        caller: &Caller,
        step: &str,
        by: Option<&str>,
    ) -> Result<Incident> {
        let entry = Entry {
            incident: Some(self.incident.id),
            hold: self.incident.hold,
            rules: vec![step.into()],
            by: by.map(Into::into),
            digest: self.incident.plan.as_ref().map(|plan| plan.digest.clone()),
            ..Entry::new(EventKind::Incident, caller)
        };
        journal::append(txn, entry.ending(self.incident.state))?;
        Ok(self.store(txn))
    }
}
