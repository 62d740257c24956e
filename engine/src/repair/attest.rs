//! Closes an incident with a receipt that is signed with Ed25519.

use ring::signature::{ED25519, Ed25519KeyPair, KeyPair, UnparsedPublicKey};
use serde_json::Value;

use super::dossier::load;
use super::forget::forget;
use super::plan::records_of;
use crate::guard::keys::Keys;
use crate::journal;
use crate::model::limits::{NAME, check_name};
use crate::model::{Attestation, Caller, Error, Incident, IncidentId, IncidentState, Remedy};
use crate::model::{Result, Selector, Statement};
use crate::status::{surviving, whole_tenant};
use crate::store::Txn;

fn key_pair(txn: &mut Txn, tenant: &str) -> Result<Ed25519KeyPair> {
    let seed = Keys::find_or_make(txn, tenant)?.signing();
    Ed25519KeyPair::from_seed_unchecked(&seed).map_err(|error| Error::Internal(error.to_string()))
}

pub(crate) fn public_key(txn: &mut Txn, tenant: &str) -> Result<String> {
    Ok(hex::encode(key_pair(txn, tenant)?.public_key()))
}

fn signed_bytes(statement: &Value) -> String {
    let mut sorted = statement.clone();
    sorted.sort_all_objects();
    sorted.to_string()
}

fn sign(txn: &mut Txn, statement: &Statement) -> Result<Attestation> {
    let pair = key_pair(txn, &statement.tenant)?;
    let statement =
        serde_json::to_value(statement).map_err(|error| Error::Internal(error.to_string()))?;
    let signature = hex::encode(pair.sign(signed_bytes(&statement).as_bytes()));
    Ok(Attestation { statement, public_key: hex::encode(pair.public_key()), signature })
}

/// Signs a stored receipt again, dated, if `change` says that it changed the statement.
pub(super) fn amend(
    txn: &mut Txn,
    receipt: &mut Attestation,
    change: impl FnOnce(&mut Statement) -> bool,
) -> Result<bool> {
    let mut statement = verify_attestation(receipt, None)
        .map_err(|error| Error::Damaged(format!("an incident's receipt: {error}")))?;
    let changed = change(&mut statement);
    if changed {
        *receipt = sign(txn, &Statement { amended: Some(txn.now), ..statement })?;
    }
    Ok(changed)
}

/// Forgets what the plan deletes, and signs.
pub(crate) fn close(
    txn: &mut Txn,
    caller: &Caller,
    id: IncidentId,
    closer: &str,
) -> Result<Incident> {
    check_name("as", closer, NAME)?;
    let (tenant, mut dossier) = (caller.tenant_name(), load(txn, caller, id)?);
    dossier.enter(txn, "close", IncidentState::Closed)?;
    let incident = &mut dossier.incident;
    let ids = surviving(
        txn,
        incident.plan.iter().flat_map(|plan| records_of(&plan.steps, |it| *it == Remedy::Delete)),
    )?;
    if !ids.is_empty() {
        forget(txn, &whole_tenant(caller), &Selector { ids, ..Selector::default() })?;
    }
    let statement = Statement {
        incident: id,
        tenant: tenant.into(),
        timeline: incident.timeline.clone(),
        evidence: incident.evidence.clone(),
        plan: incident.plan.clone(),
        trials: incident.trials.clone(),
        unresolved: incident.trace.iter().flat_map(|it| it.unresolved.clone()).collect(),
        closed_by: closer.into(),
        generation: txn.next_generation(),
        journal_head: journal::head_hash(txn, tenant)?,
        amended: None,
    };
    incident.receipt = Some(sign(txn, &statement)?);
    dossier.undo = None;
    dossier.save(txn, caller, "close", Some(closer))
}

/// Verifies a closed incident's receipt without the store. Anyone can sign with a key of their
/// own, so give `public_key` if the tenant's is known.
pub fn verify_attestation(receipt: &Attestation, public_key: Option<&str>) -> Result<Statement> {
    if public_key.is_some_and(|it| !it.trim().eq_ignore_ascii_case(&receipt.public_key)) {
        return Err(Error::Denied("the receipt was signed with another key".into()));
    }
    let is_signed = hex::decode(&receipt.public_key)
        .ok()
        .zip(hex::decode(&receipt.signature).ok())
        .is_some_and(|(key, signature)| {
            UnparsedPublicKey::new(&ED25519, key)
                .verify(signed_bytes(&receipt.statement).as_bytes(), &signature)
                .is_ok()
        });
    if !is_signed {
        return Err(Error::Denied(
            "the receipt was edited: its signature does not match its statement".into(),
        ));
    }
    serde_json::from_value(receipt.statement.clone())
        .map_err(|error| Error::invalid("receipt", error))
}
