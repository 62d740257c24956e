//! A confirmation, kept for one tool, target and scope until it expires.

use super::call::Call;
use super::judge::{Judge, Strictness, tool_name};
use super::keys::Keys;
use super::target::Target;
use crate::journal;
use crate::model::limits::{NAME, check_name};
use crate::model::{Caller, Check, Consent, Entry, Error, EventKind, Grant, Ground, Result};
use crate::model::{Scope, Time};
use crate::policy::Policy;
use crate::schema::Partition;
use crate::schema::ledger::{self, Json};
use crate::store::{Snapshot, Txn};

fn id_of(keys: Keys, partition: Partition, tool: &str, target: &Target) -> String {
    let mut hasher = blake3::Hasher::new_keyed(&keys.digests());
    hasher.update(bytemuck::bytes_of(&partition)).update(tool.as_bytes()).update(&[0]);
    hasher.update(target.value.as_bytes()).finalize().to_hex()[..24].into()
}

pub(super) fn covers(
    snapshot: &Snapshot,
    caller: &Caller,
    tool: &str,
    target: &Target,
) -> Result<bool> {
    let tenant = caller.tenant_name();
    let Some(keys) = Keys::find(snapshot, tenant)? else { return Ok(false) };
    for partition in Partition::visible_to(caller) {
        let grant =
            snapshot.get(&ledger::grants(tenant).name(&id_of(keys, partition, tool, target)))?;
        if grant.is_some_and(|it| it.0.expires > Time::now()) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Grants each target of a call.
pub(crate) fn confirm(
    txn: &mut Txn,
    caller: &Caller,
    policy: &Policy,
    check: &Check,
    consent: &Consent,
) -> Result<Vec<Grant>> {
    check_name("as", &consent.by, NAME)?;
    let scope = consent.scope.unwrap_or(if caller.session.is_some() {
        Scope::Session
    } else {
        Scope::Project
    });
    if scope == Scope::Session && caller.session.is_none() {
        return Err(Error::invalid("scope", "the session scope needs a session"));
    }
    let call = Call::read(&policy.rules.actions, check)?;
    let judged = Judge::new(txn, caller, policy, check, Strictness::WholeTable)?.all(&call)?;
    for (_, judged) in &judged {
        let why = match judged.ground {
            Ground::DenyList => "it is on the policy's deny list",
            Ground::OutsideMemory if !consent.overrule => {
                "only outside or quarantined memory names it; overrule that if you know better"
            }
            _ => continue,
        };
        return Err(Error::Denied(format!("{} cannot be confirmed: {why}", judged.target)));
    }
    let (tenant, mut grants) = (caller.tenant_name(), Vec::new());
    let (keys, expires) = (
        Keys::find_or_make(txn, tenant)?,
        txn.now + consent.ttl.unwrap_or(policy.rules.actions.grant_ttl),
    );
    for (target, _) in judged {
        let id = id_of(keys, Partition::for_caller(scope, caller), &check.tool, &target);
        let grant = Grant {
            id,
            tool: tool_name(check),
            scope,
            caller: caller.clone(),
            by: consent.by.clone(),
            expires,
        };
        txn.put(ledger::grants(tenant).name(&grant.id), &Json(grant.clone()));
        grants.push(grant);
    }
    let entry = Entry {
        tool: Some(tool_name(check)),
        by: Some(consent.by.clone()),
        ..Entry::new(EventKind::Grant, caller)
    };
    journal::append(txn, entry.ending(if consent.overrule { "overruled" } else { "granted" }))?;
    Ok(grants)
}

fn stored(snapshot: &Snapshot, tenant: &str) -> Result<impl Iterator<Item = Grant> + use<>> {
    Ok(snapshot.values(&ledger::grants(tenant))?.into_iter().map(|it| it.0))
}

pub(crate) fn in_force(snapshot: &Snapshot, caller: &Caller) -> Result<Vec<Grant>> {
    let grants = stored(snapshot, caller.tenant_name())?;
    Ok(grants.filter(|it| it.expires > Time::now() && caller.reaches(&it.caller)).collect())
}

pub(crate) fn revoke(txn: &mut Txn, caller: &Caller, id: &str) -> Result<()> {
    let grant = in_force(txn, caller)?.into_iter().find(|it| it.id == id);
    let tool = Some(grant.ok_or_else(|| Error::not_found("grant", id))?.tool);
    txn.delete(ledger::grants(caller.tenant_name()).name(id));
    journal::append(txn, Entry { tool, ..Entry::new(EventKind::Grant, caller) }.ending("revoked"))
        .map(drop)
}

pub(crate) fn drop_where(txn: &mut Txn, tenant: &str, ends: impl Fn(&Grant) -> bool) -> Result<()> {
    stored(txn, tenant)?
        .filter(ends)
        .for_each(|it| txn.delete(ledger::grants(tenant).name(&it.id)));
    Ok(())
}

pub(crate) fn drop_expired(txn: &mut Txn, tenant: &str) -> Result<()> {
    drop_where(txn, tenant, |grant| grant.expires <= Time::now())
}
