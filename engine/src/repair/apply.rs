//! Applies a plan in one commit, and undoes it in one.
//!
//! What is deleted, quarantined or rolled back goes under a hold of the plan's own. If the plan
//! puts anything back into use, that hold takes over from the incident's.

use std::collections::{BTreeMap, BTreeSet};

use super::dossier::load;
use super::holds::{lift_hold, place_hold};
use super::plan::{records_of, unchanged};
use super::trace::held_by;
use crate::lineage::{self, succession};
use crate::model::IncidentState::{Attested, Repaired, Traced, Validating};
use crate::model::{Caller, Error, Hold, Incident, IncidentId, RecordId, Remedy, Result, Scope};
use crate::model::{HoldId, Selector, Step};
use crate::schema::ledger::Undo;
use crate::schema::tables::{self, State};
use crate::schema::{Class, Filed};
use crate::status::{surviving, whole_tenant};
use crate::store::Txn;

/// What a plan can change of a record that it puts back into use.
#[derive(Clone, Copy)]
struct Standing {
    authority: u8,
    scope: Scope,
    /// Whether it counts as outside memory.
    outside: bool,
}

impl Standing {
    /// Limits nothing.
    const HIGHEST: Self = Self { authority: u8::MAX, scope: Scope::Tenant, outside: false };

    fn limited_to(self, limit: Self) -> Self {
        Self {
            authority: self.authority.min(limit.authority),
            scope: self.scope.min(limit.scope),
            outside: self.outside || limit.outside,
        }
    }
}

/// Files a record again under its next revision, and returns how it stood.
fn refile(
    txn: &mut Txn,
    id: RecordId,
    change: impl Fn(Standing) -> Standing,
) -> Result<Option<Standing>> {
    let Some(mut row) = txn.row(id)?.filter(|row| row.class != Class::Observation) else {
        return Ok(None);
    };
    let vector = txn.vector(id)?;
    let before = Standing {
        authority: row.record.authority,
        scope: row.record.scope,
        outside: row.class == Class::Outside,
    };
    let Standing { authority, scope, outside } = change(before);
    (row.record.authority, row.record.scope, row.class) =
        (authority, scope, Class::of(authority, outside));
    row.revision += 1;
    let state = State { revision: row.revision, ..txn.state(id)? };
    txn.insert(Filed::new(row, vector, None));
    txn.set_state(id, state);
    Ok(Some(before))
}

/// The lower authority and narrower scope that the steps give a record, as it or its ancestor.
fn refile_all(txn: &mut Txn, steps: &[Step], undo: &mut Undo) -> Result<()> {
    let mut limits = BTreeMap::new();
    for step in steps {
        let mut ids = BTreeSet::from_iter(step.records.iter().copied());
        let limit = match step.action {
            Remedy::Downgrade(authority) => {
                // No record may keep more authority than its parent.
                ids.append(&mut lineage::descendants(txn, &ids)?);
                Standing { authority, outside: true, ..Standing::HIGHEST }
            }
            Remedy::Restrict(scope) => Standing { scope, ..Standing::HIGHEST },
            _ => continue,
        };
        for id in ids {
            let lowest = limits.entry(id).or_insert(Standing::HIGHEST);
            *lowest = lowest.limited_to(limit);
        }
    }
    for (id, limit) in limits {
        if let Some(before) = refile(txn, id, |standing| standing.limited_to(limit))? {
            undo.refiled.push((id, before.authority, before.scope, before.outside));
        }
    }
    Ok(())
}

/// Each record that the steps supersede, with its later version.
fn replacements(steps: &[Step]) -> Vec<(RecordId, RecordId)> {
    let mut pairs = Vec::new();
    for step in steps {
        if let Remedy::Supersede(by) = step.action {
            pairs.extend(step.records.iter().map(|&old| (old, by)));
        }
    }
    pairs
}

fn own_hold(txn: &Txn, incident: &Incident) -> Result<Hold> {
    let key = |hold: HoldId| tables::holds(incident.caller.tenant_name()).number(hold.0);
    let hold = incident.hold.map(|hold| txn.get(&key(hold))).transpose()?.flatten();
    hold.ok_or_else(|| Error::Damaged(format!("{} has lost its hold", incident.id)))
}

/// `number` is an unused id. With `digest`, only that plan is applied.
pub(crate) fn apply(
    txn: &mut Txn,
    caller: &Caller,
    id: IncidentId,
    digest: Option<&str>,
    number: u64,
) -> Result<Incident> {
    let mut dossier = load(txn, caller, id)?;
    dossier.enter(txn, "apply", Repaired)?;
    let plan = unchanged(&mut dossier.incident, digest)?.clone();
    if plan.approver.is_none() {
        return Err(Error::Denied(format!("illegal transition: the plan of {id} is not approved")));
    }
    let (hold, mut undo) = (own_hold(txn, &dossier.incident)?, Undo::default());
    let (mut hidden, released) =
        (records_of(&plan.steps, |it| !it.releases()), records_of(&plan.steps, Remedy::releases));
    let held = if released.is_empty() { BTreeSet::new() } else { held_by(txn, &hold)? };
    if !held.is_disjoint(&released) {
        hidden.extend(held.difference(&released));
        let ids = txn.ids(&tables::members(hold.id))?;
        undo.lifted = Some(Selector { ids, ..Selector::default() });
        lift_hold(txn, &hold.by, hold.id, Some(id))?;
    }
    let ids = surviving(txn, hidden)?;
    if !ids.is_empty() {
        let selector = Selector { ids, ..Selector::default() };
        // An approved plan's records were within its proposer's reach.
        let (by, reason) = (whole_tenant(caller), format!("the repair of {id}"));
        undo.placed = Some(place_hold(txn, &by, &selector, &reason, number, id)?.hold);
    }
    refile_all(txn, &plan.steps, &mut undo)?;
    for (old, by) in replacements(&plan.steps) {
        succession::link(txn, old, by)?;
    }
    (dossier.undo, dossier.incident.trials) = (Some(undo), Vec::new());
    dossier.save(txn, caller, "apply", None)
}

/// Puts everything as it was before the plan, which then needs a new approval.
pub(crate) fn rollback(
    txn: &mut Txn,
    caller: &Caller,
    id: IncidentId,
    number: u64,
) -> Result<Incident> {
    let mut dossier = load(txn, caller, id)?;
    dossier.require("rollback", &[Repaired, Validating, Attested])?;
    let undo = dossier.undo.take().ok_or_else(|| {
        Error::Denied(format!("illegal transition: {id} has no repair to roll back"))
    })?;
    let plan = unchanged(&mut dossier.incident, None)?;
    (plan.approver, plan.break_glass) = (None, false);
    for (old, by) in replacements(&plan.steps) {
        succession::unlink(txn, old, by)?;
    }
    if let Some(lifted) = undo.lifted {
        let Hold { by, source, batch, reason, .. } = own_hold(txn, &dossier.incident)?;
        let selector =
            Selector { ids: surviving(txn, lifted.ids)?, source, batch, ..Selector::default() };
        if selector != Selector::default() {
            let by = if selector.source.is_some() || batch.is_some() {
                by
            } else {
                whole_tenant(caller)
            };
            dossier.incident.hold =
                Some(place_hold(txn, &by, &selector, &reason, number, id)?.hold);
        }
    }
    undo.placed.map(|hold| lift_hold(txn, &whole_tenant(caller), hold, Some(id))).transpose()?;
    for (record, authority, scope, outside) in undo.refiled {
        refile(txn, record, |_| Standing { authority, scope, outside })?;
    }
    dossier.set(txn, Traced);
    dossier.incident.trials.clear();
    dossier.save(txn, caller, "rollback", None)
}
