//! Forgetting stored versions of instruction files. A version belongs to whoever the journal says
//! stored it. One that is approved and in force stays, since its file is checked against it.

use std::collections::BTreeSet;

use super::{digest, key};
use crate::model::{Caller, EventKind, Result, Selector};
use crate::schema::ledger::{self, Json};
use crate::status::{Subject, rewrite, whole_tenant};
use crate::store::{Snapshot, Txn};
use crate::{journal, text};

/// The digests of the stored versions that pass `test` and are not in force.
fn versions(
    snapshot: &Snapshot,
    tenant: &str,
    test: impl Fn(&str) -> bool,
) -> Result<BTreeSet<String>> {
    let mut found = BTreeSet::new();
    for entry in snapshot.scan(&ledger::file_texts(tenant))? {
        found.extend(Some(entry?.1).filter(|text| test(text)).map(|text| digest(&text)));
    }
    for Json(baseline) in snapshot.values(&ledger::baselines(tenant))? {
        found.remove(&baseline.digest);
    }
    Ok(found)
}

fn stored_by(snapshot: &Snapshot, caller: &Caller) -> Result<BTreeSet<String>> {
    let mut digests = BTreeSet::new();
    for event in journal::events(snapshot, caller, None)? {
        let entry = event?.entry;
        digests.extend(entry.digest.filter(|_| entry.kind == EventKind::File));
    }
    Ok(digests)
}

fn delete<'a>(txn: &mut Txn, tenant: &str, digests: impl Iterator<Item = &'a String>) {
    for digest in digests {
        txn.delete(ledger::file_texts(tenant).name(digest));
        txn.put(ledger::erased_file_texts(tenant).name(digest), digest);
    }
}

/// Erases versions from a backup. One of them may have been in force then, and takes its baseline along.
pub(crate) fn forget_versions(
    txn: &mut Txn,
    tenant: &str,
    digests: &BTreeSet<String>,
) -> Result<()> {
    for Json(baseline) in txn.values(&ledger::baselines(tenant))? {
        if digests.contains(&baseline.digest) {
            txn.delete(key(&baseline.caller, &baseline.path));
        }
    }
    delete(txn, tenant, digests.iter());
    Ok(())
}

/// Erases the versions that hold a selector's text, unless it also tests what only records have.
pub(crate) fn forget_matching(txn: &mut Txn, caller: &Caller, selector: &Selector) -> Result<()> {
    let Selector {
        matching: Some(needle),
        source: None,
        batch: None,
        written_in: None,
        risk: None,
        subject,
        ..
    } = selector
    else {
        return Ok(());
    };
    let writer = Caller { user: subject.clone().or(caller.user.clone()), ..caller.clone() };
    let (tenant, needle) = (caller.tenant_name(), text::fold(needle));
    let mut found = versions(txn, tenant, |text| text::fold(text).contains(&*needle))?;
    if !found.is_empty() && (writer.user.is_some() || writer.project.is_some()) {
        found = &found & &stored_by(txn, &writer)?;
    }
    delete(txn, tenant, found.iter().filter(|_| caller.reaches(&writer)));
    Ok(())
}

/// Removes the baselines that were approved for the user alone, and returns their paths.
pub(crate) fn forget_subject(txn: &mut Txn, subject: &Subject) -> Result<BTreeSet<String>> {
    let (table, mut paths) = (ledger::baselines(subject.caller.tenant_name()), BTreeSet::new());
    for Json(baseline) in txn.values(&table)? {
        if subject.is(&baseline.caller) {
            txn.delete(key(subject.caller, &baseline.path));
            paths.insert(baseline.path.display().to_string());
        }
    }
    rewrite(txn, &table, |Json(it)| {
        subject.caller.reaches(&it.caller) && subject.rename([&mut it.approver])
    })?;
    Ok(paths)
}

/// Erases the versions that no baseline, event or incident names any more.
pub(crate) fn drop_unnamed(txn: &mut Txn, caller: &Caller) -> Result<()> {
    let tenant = caller.tenant_name();
    let mut unnamed = versions(txn, tenant, |_| true)?;
    if !unnamed.is_empty() {
        unnamed = &unnamed - &stored_by(txn, &whole_tenant(caller))?;
    }
    for Json(dossier) in txn.values(&ledger::incidents(tenant))? {
        dossier.incident.evidence.instruction_files.values().for_each(|it| _ = unnamed.remove(it));
    }
    delete(txn, tenant, unnamed.iter());
    Ok(())
}
