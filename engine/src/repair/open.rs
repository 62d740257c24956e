//! How incidents begin, and the evidence that they freeze.

use super::dossier::{find, load};
use crate::model::IncidentState::{self, *};
use crate::model::limits::{LIST, NAME, check_name, check_size};
use crate::model::{Caller, Check, Checked, Decision, Entry, Error, EventId, Evidence};
use crate::model::{Freeze, Incident, IncidentId, ReceiptId, RecordId, Refusal, Result};
use crate::policy::Policy;
use crate::schema::ledger::{self, Dossier};
use crate::schema::tables;
use crate::store::{Snapshot, Txn};
use crate::text::secrets;
use crate::{journal, lineage, status};

/// A few reads by key, so that it adds little to a quarantine.
fn evidence(snapshot: &Snapshot, caller: &Caller, policy: &Policy) -> Result<Evidence> {
    let tenant = caller.tenant_name();
    let files = snapshot.values(&ledger::baselines(tenant))?.into_iter().map(|it| it.0);
    Ok(Evidence {
        instruction_files: files
            .filter(|it| it.vouches_for(caller))
            .map(|it| (it.path.display().to_string(), it.digest))
            .collect(),
        recalled: lineage::last_seen(snapshot, caller)?,
        generation: snapshot.generation(),
        format: lazaretto_storage::FORMAT,
        policy_digest: policy.digest().into(),
        journal_head: journal::head_hash(snapshot, tenant)?,
        ..Evidence::default()
    })
}

pub(super) fn begin(
    txn: &Txn,
    caller: &Caller,
    policy: &Policy,
    id: IncidentId,
    state: IncidentState,
) -> Result<Dossier> {
    let incident = Incident {
        id,
        state,
        caller: caller.clone(),
        timeline: vec![(state, txn.now)],
        suspects: Vec::new(),
        evidence: evidence(txn, caller, policy)?,
        hold: None,
        trace: None,
        plan: None,
        trials: Vec::new(),
        receipt: None,
    };
    Ok(Dossier { incident, undo: None })
}

/// Keyed by the first suspect's salt, which is erased with it.
fn salted(snapshot: &Snapshot, suspects: &[RecordId], text: &str) -> Result<Option<String>> {
    let row = suspects.first().map(|&id| snapshot.row(id)).transpose()?.flatten();
    Ok(row.map(|row| {
        blake3::Hasher::new().update(&row.salt).update(text.as_bytes()).finalize().to_string()
    }))
}

/// The incident of a record's latest hold, or else the last that suspected it, if it is still pursued.
fn pursuing(snapshot: &Snapshot, tenant: &Caller, id: RecordId) -> Result<Option<IncidentId>> {
    let mut of_hold = None;
    if let Some(row) = snapshot.row(id)?
        && let Some(hold) = snapshot.holds_on(&row, &snapshot.state(id)?)?.last()
    {
        let hold = snapshot.get(&tables::holds(tenant.tenant_name()).number(hold.0))?;
        of_hold = hold.map(|it| it.incident);
    }
    for candidate in of_hold.into_iter().chain(snapshot.get(&ledger::suspicion(id))?) {
        if let Some(Dossier { incident, .. }) = find(snapshot, tenant, candidate)?
            && incident.state != Closed
            && incident.entered(FalsePositive).is_none()
        {
            return Ok(Some(candidate));
        }
    }
    Ok(None)
}

/// The incident that a denial joins: that of the last suspect, if each of them has one.
fn open_on(
    snapshot: &Snapshot,
    tenant: &Caller,
    suspects: &[RecordId],
) -> Result<Option<IncidentId>> {
    let mut found = None;
    for &id in suspects {
        found = pursuing(snapshot, tenant, id)?;
        if found.is_none() {
            break;
        }
    }
    Ok(found)
}

/// Journals a denial, and opens incident `number` unless one is open on the same records.
pub(crate) fn suspect(
    txn: &mut Txn,
    policy: &Policy,
    entry: Entry,
    check: &Check,
    checked: &Checked,
    number: u64,
) -> Result<(EventId, IncidentId)> {
    let denied = checked.targets.iter().filter(|it| it.ground.decision() == Decision::Deny);
    let mut suspects: Vec<_> = denied.clone().flat_map(|it| it.records.clone()).collect();
    suspects.sort_unstable();
    suspects.dedup();
    let (caller, tool) = (entry.caller.clone(), entry.tool.clone().unwrap_or_default());
    let known = open_on(txn, &status::whole_tenant(&caller), &suspects)?;
    let id = known.unwrap_or(IncidentId(number));
    let event = journal::append(txn, Entry { incident: Some(id), ..entry })?;
    if known.is_none() {
        let mut dossier = begin(txn, &caller, policy, id, Suspected)?;
        let evidence = &mut dossier.incident.evidence;
        if let Some(&receipt) = check.receipts.last()
            && let Ok(hits) = recalled(txn, &caller, receipt)
        {
            evidence.recalled = hits;
        }
        let args_digest = salted(txn, &suspects, &check.args.to_string())?;
        evidence.action = Some(Refusal {
            tool,
            args_digest,
            grounds: denied.map(|it| it.ground).collect(),
            check: event,
        });
        suspects.iter().for_each(|&record| txn.put(ledger::suspicion(record), &id));
        dossier.incident.suspects = suspects;
        dossier.store(txn);
    }
    Ok((event, id))
}

fn recalled(snapshot: &Snapshot, caller: &Caller, id: ReceiptId) -> Result<Vec<RecordId>> {
    let receipt = journal::receipt(snapshot, id)?.filter(|it| caller.reaches(&it.caller));
    let receipt = receipt.ok_or_else(|| Error::not_found("receipt", id))?;
    Ok(receipt.hits.iter().map(|hit| hit.0).collect())
}

/// Freezes a suspected incident, or without one, opens incident `number`.
pub(crate) fn freeze(
    txn: &mut Txn,
    caller: &Caller,
    policy: &Policy,
    id: Option<IncidentId>,
    request: &Freeze,
    number: u64,
) -> Result<Incident> {
    check_size("records", request.records.len(), LIST)?;
    let mut dossier = match id {
        Some(id) => load(txn, caller, id)?,
        None if request.records.is_empty() && request.receipt.is_none() => {
            return Err(Error::invalid(
                "incident",
                "name an incident, or records or a receipt to open one on",
            ));
        }
        None => begin(txn, caller, policy, IncidentId(number), Suspected)?,
    };
    // A quarantine has frozen its evidence already, and there is nothing to add.
    if matches!(dossier.incident.state, Frozen | Quarantined) && *request == Freeze::default() {
        return Ok(dossier.incident);
    }
    dossier.enter(txn, "freeze", Frozen)?;
    let Incident { evidence, suspects, .. } = &mut dossier.incident;
    for &record in request.records.iter() {
        status::show(txn, caller, record, true)?;
        suspects.extend((!suspects.contains(&record)).then_some(record));
    }
    if let Some(receipt) = request.receipt {
        evidence.recalled = recalled(txn, caller, receipt)?;
    }
    for (field, given, stored) in [
        ("model", &request.model, &mut evidence.model),
        ("harness", &request.harness, &mut evidence.harness),
    ] {
        given.iter().try_for_each(|name| check_name(field, name, NAME))?;
        *stored = given.as_deref().map(|name| secrets::mask(name).into());
    }
    if let Some(context) = &request.context {
        evidence.context_digest =
            salted(txn, &[&suspects[..], &evidence.recalled].concat(), context)?;
    }
    dossier.save(txn, caller, "freeze", None)
}
