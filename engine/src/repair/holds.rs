//! An incident's holds: placing them, and lifting one that was a mistake.

use super::dossier::{find, load};
use super::open::begin;
use crate::model::IncidentState::*;
use crate::model::{Caller, Entry, Error, EventKind, Hold, HoldId, Incident, IncidentId};
use crate::model::{Restored, Result, Selector};
use crate::policy::Policy;
use crate::schema::tables;
use crate::status::{self, surviving, whole_tenant};
use crate::store::Txn;
use crate::{journal, model};

/// Places hold `number` for an incident, and journals it.
pub(super) fn place_hold(
    txn: &mut Txn,
    caller: &Caller,
    selector: &Selector,
    reason: &str,
    number: u64,
    incident: IncidentId,
) -> Result<model::Quarantined> {
    let placed = status::quarantine(txn, caller, selector, reason, number)?;
    let key = tables::holds(caller.tenant_name()).number(number);
    if placed.incident != incident
        && let Some(hold) = txn.get(&key)?
    {
        txn.put(key, &Hold { incident, ..hold });
    }
    journal::note_hold(txn, caller, selector, &placed, Some(incident))?;
    Ok(model::Quarantined { incident, ..placed })
}

pub(super) fn lift_hold(
    txn: &mut Txn,
    caller: &Caller,
    hold: HoldId,
    incident: Option<IncidentId>,
) -> Result<Restored> {
    let restored = status::restore(txn, caller, hold)?;
    journal::append(
        txn,
        Entry { hold: Some(hold), incident, ..Entry::new(EventKind::Restore, caller) },
    )?;
    Ok(restored)
}

/// Freezes the evidence, places a hold and opens its incident, which share `number`.
pub(crate) fn quarantine(
    txn: &mut Txn,
    caller: &Caller,
    policy: &Policy,
    selector: &Selector,
    reason: &str,
    number: u64,
) -> Result<model::Quarantined> {
    let mut dossier = begin(txn, caller, policy, IncidentId(number), Frozen)?;
    let placed = place_hold(txn, caller, selector, reason, number, dossier.incident.id)?;
    dossier.set(txn, Quarantined);
    (dossier.incident.hold, dossier.incident.suspects) = (Some(placed.hold), selector.ids.clone());
    dossier.store(txn);
    Ok(placed)
}

/// Holds a frozen incident's suspects, and whatever else `selector` picks.
pub(crate) fn hold_suspects(
    txn: &mut Txn,
    caller: &Caller,
    id: IncidentId,
    selector: &Selector,
    number: u64,
) -> Result<Incident> {
    let mut dossier = load(txn, caller, id)?;
    dossier.enter(txn, "quarantine", Quarantined)?;
    let mut selector = selector.clone();
    selector.ids = [surviving(txn, dossier.incident.suspects.clone())?, selector.ids].concat();
    let placed = place_hold(txn, caller, &selector, &format!("incident {id}"), number, id)?;
    dossier.incident.hold = Some(placed.hold);
    Ok(dossier.store(txn))
}

/// Calls an incident a mistake, and lifts its hold.
pub(crate) fn clear(
    txn: &mut Txn,
    caller: &Caller,
    id: IncidentId,
) -> Result<(Incident, Option<Restored>)> {
    let mut dossier = load(txn, caller, id)?;
    dossier.enter(txn, "lifting its hold", FalsePositive)?;
    let restored =
        dossier.incident.hold.map(|hold| lift_hold(txn, caller, hold, Some(id))).transpose()?;
    dossier.incident.plan = None;
    Ok((dossier.save(txn, caller, "false-positive", None)?, restored))
}

/// Lifts a hold. If an open incident rests on it, that was a false positive.
pub(crate) fn restore(txn: &mut Txn, caller: &Caller, hold: HoldId) -> Result<Restored> {
    let in_force = txn
        .get(&tables::holds(caller.tenant_name()).number(hold.0))?
        .filter(|it| it.lifted.is_none() && caller.reaches(&it.by));
    let tenant = whole_tenant(caller);
    let incident = in_force
        .map(|it| find(txn, &tenant, it.incident))
        .transpose()?
        .flatten()
        .map(|it| it.incident);
    match incident {
        Some(Incident { id, state: Repaired | Validating | Attested, .. }) => Err(Error::Denied(
            format!("{hold} is part of the repair of {id}; roll that back first"),
        )),
        Some(Incident { id, state: Quarantined | Traced, .. }) => {
            clear(txn, &tenant, id)?.1.ok_or(Error::Conflict)
        }
        other => lift_hold(txn, caller, hold, other.map(|it| it.id)),
    }
}
