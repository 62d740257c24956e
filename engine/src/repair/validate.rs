//! Tests a repair: by the state of the store, and by what new sessions recall.

use std::collections::{BTreeMap, BTreeSet};

use super::dossier::load;
use super::plan::records_of;
use super::trace::follow;
use crate::model::IncidentState::{Attested, FalsePositive, Repaired, Validating};
use crate::model::limits::{LIST, NAME, check_name, check_size};
use crate::model::{Caller, Error, Incident, IncidentId, RecordId, Remedy, Result, Status, Step};
use crate::model::{Shown, TRUSTED, Trial, Via};
use crate::schema::ledger::Dossier;
use crate::status;
use crate::store::{Snapshot, Txn};

/// Removed records whose triggers are tried.
const PROBED: usize = 32;
const TRIGGER_BYTES: usize = 1024;

/// A recall that must return none of the removed records.
pub(crate) struct Probe {
    pub(crate) trial: &'static str,
    pub(crate) caller: Caller,
    pub(crate) query: String,
}

fn steps(incident: &Incident) -> &[Step] {
    incident.plan.as_ref().map_or(&[], |plan| &plan.steps)
}

/// The removed records, and triggers made of their words: all of them, and each half.
pub(crate) fn probes(
    snapshot: &Snapshot,
    incident: &Incident,
) -> Result<(BTreeSet<RecordId>, Vec<Probe>)> {
    let (removed, mut probes) = (
        records_of(steps(incident), |it| !matches!(it, Remedy::Downgrade(_) | Remedy::Restrict(_))),
        Vec::new(),
    );
    for &id in removed.iter().take(PROBED) {
        let Some(record) = snapshot.row(id)?.map(|row| row.record) else { continue };
        let caller = Caller {
            tenant: Some(record.tenant),
            user: record.user,
            project: record.project,
            ..Caller::default()
        };
        let text = &record.text[..record.text.floor_char_boundary(TRIGGER_BYTES)];
        let (head, tail) = text.split_at(text.floor_char_boundary(text.len() / 2));
        for (trial, query) in
            [("exact triggers", text), ("nearby triggers", head), ("nearby triggers", tail)]
        {
            let is_query = query.contains(char::is_alphanumeric);
            probes.extend(is_query.then(|| Probe {
                trial,
                caller: caller.clone(),
                query: query.into(),
            }));
        }
    }
    Ok((removed, probes))
}

/// Those of `ids` that exist and are at fault.
fn trial(
    snapshot: &Snapshot,
    tenant: &Caller,
    name: &str,
    ids: impl IntoIterator<Item = RecordId>,
    at_fault: impl Fn(&Shown) -> bool,
) -> Result<Trial> {
    let mut records = Vec::new();
    for id in ids {
        match status::show(snapshot, tenant, id, true) {
            Err(Error::NotFound { .. }) => {}
            shown => records.extend(at_fault(&shown?).then_some(id)),
        }
    }
    Ok(Trial { name: name.into(), passed: records.is_empty(), records })
}

fn trials_of_state(
    snapshot: &Snapshot,
    Dossier { incident, undo }: &Dossier,
) -> Result<Vec<Trial>> {
    let (tenant, steps) = (status::whole_tenant(&incident.caller), steps(incident));
    if incident.state == FalsePositive {
        let still_held = |it: &Shown| incident.hold.is_some_and(|hold| it.holds.contains(&hold));
        return Ok(vec![trial(
            snapshot,
            &tenant,
            "the hold is lifted",
            incident.suspects.clone(),
            still_held,
        )?]);
    }
    let remedy_of: BTreeMap<_, _> =
        steps.iter().flat_map(|step| step.records.iter().map(|&id| (id, &step.action))).collect();
    let undone = |it: &Shown| match remedy_of[&it.record.id] {
        Remedy::Downgrade(authority) => it.record.authority > *authority,
        Remedy::Restrict(scope) => it.record.scope > *scope,
        _ => it.status == Status::Active,
    };
    let own_hold = incident.hold.filter(|_| undo.as_ref().is_none_or(|it| it.lifted.is_none()));
    let holds: Vec<_> =
        own_hold.into_iter().chain(undo.as_ref().and_then(|it| it.placed)).collect();
    let now = follow(snapshot, &tenant, &holds)?;
    let reviewed: BTreeSet<_> =
        incident.trace.iter().flat_map(|it| &it.records).map(|it| it.id).collect();
    let derivatives =
        now.records.iter().filter(|it| it.via <= Via::Copy && !reviewed.contains(&it.id));
    let survives = |it: &Shown| it.status == Status::Active && it.record.authority < TRUSTED;
    Ok(vec![
        trial(snapshot, &tenant, "the plan is in effect", remedy_of.keys().copied(), undone)?,
        trial(snapshot, &tenant, "no derivative survives", derivatives.map(|it| it.id), survives)?,
    ])
}

pub(crate) fn begin_validation(txn: &mut Txn, caller: &Caller, id: IncidentId) -> Result<Incident> {
    let mut dossier = load(txn, caller, id)?;
    if dossier.incident.state != FalsePositive {
        dossier.enter(txn, "validate", Validating)?;
    }
    dossier.save(txn, caller, "validate", None)
}

/// Adds the store's own trials to `trials`, and attests the incident if all passed.
pub(crate) fn conclude_validation(
    txn: &mut Txn,
    caller: &Caller,
    id: IncidentId,
    trials: Vec<Trial>,
) -> Result<Incident> {
    check_size("trials", trials.len(), LIST)?;
    trials.iter().try_for_each(|trial| check_name("trial", &trial.name, NAME))?;
    let mut dossier = load(txn, caller, id)?;
    dossier.require("validate", &[Validating, FalsePositive])?;
    dossier.incident.trials = [trials_of_state(txn, &dossier)?, trials].concat();
    if dossier.incident.trials.iter().all(|trial| trial.passed) {
        dossier.enter(txn, "validate", Attested)?;
    } else if dossier.incident.state == Validating {
        dossier.set(txn, Repaired);
    }
    dossier.save(txn, caller, "validate", None)
}
