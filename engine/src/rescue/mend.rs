//! Makes salvaged tables agree with the records again, and holds every record that is in doubt.

use std::collections::{BTreeMap, BTreeSet};

use super::documents::mend_documents;
use crate::lineage::succession::Version;
use crate::model::{Affected, Caller, Hold, HoldId, IncidentId, Quarantined, RecordId};
use crate::model::{Result, Selector};
use crate::schema::tables::{self, LabelHold, Stage, State, Tombstone};
use crate::schema::{Partition, ledger};
use crate::store::{Findings, Survivor, Txn};
use crate::{journal, status};

const IN_DOUBT: &str = "doctor: a change that is lost may have held or forgotten these records";
const NAMELESS: &str = "doctor: the reason for this hold is lost";

/// For each tenant: the ids, and how many of them are not observations.
pub(super) fn in_doubt(findings: &Findings) -> BTreeMap<&str, (Vec<RecordId>, u64)> {
    let mut found = BTreeMap::<_, (Vec<_>, u64)>::new();
    for (&id, survivor) in findings.survivors.iter().filter(|it| it.1.in_doubt) {
        let (ids, records) = found.entry(&*survivor.tenant).or_default();
        ids.push(id);
        *records += u64::from(!survivor.is_observation);
    }
    found
}

/// Returns the holds that it placed, in order of tenant.
pub(crate) fn mend(
    txn: &mut Txn,
    findings: &Findings,
    unused_id: &dyn Fn() -> u64,
) -> Result<Vec<HoldId>> {
    for &id in &findings.forgotten {
        let forgotten = Some(Tombstone { was_held: false });
        txn.set_state(id, State { forgotten, ..State::default() });
    }
    if !findings.gaps.is_empty() {
        journal::mend_heads(txn)?;
        drop_grants(txn)?;
        findings.survivors.iter().try_for_each(|(&id, survivor)| relink(txn, id, survivor))?;
        let tenants: BTreeSet<_> = findings.survivors.values().map(|it| &it.tenant).collect();
        for tenant in tenants {
            for LabelHold { id, .. } in txn.values(&tables::label_holds(tenant))? {
                keep_liftable(txn, tenant, id)?;
            }
        }
    }
    if findings.gaps.iter().any(|gap| gap.touches(&tables::every_version().bytes)) {
        register_versions(txn, findings)?;
    }
    if !findings.losses.is_empty() {
        mend_documents(txn, findings)?;
    }
    let doubted = in_doubt(findings).into_iter();
    doubted
        .map(|(tenant, (ids, records))| hold(txn, tenant, HoldId(unused_id()), ids, records))
        .collect()
}

/// A revoked grant must not come back, and asking again costs little.
pub(crate) fn drop_grants(txn: &mut Txn) -> Result<()> {
    txn.delete_all(&ledger::every_grant())
}

/// Writes again the entries that follow from a record and its state.
fn relink(txn: &mut Txn, id: RecordId, survivor: &Survivor) -> Result<()> {
    let state = txn.state(id)?;
    survivor.parents.iter().for_each(|&parent| txn.put(tables::children(parent).number(id.0), &()));
    for &hold in &state.holds {
        txn.put(tables::members(hold).number(id.0), &());
        keep_liftable(txn, &survivor.tenant, hold)?;
    }
    if !state.superseded && state.review.as_ref().is_some_and(|it| it.stage != Stage::Rejected) {
        txn.put(tables::queue(&survivor.tenant).number(id.0), &());
    }
    if state.revision != survivor.revision {
        txn.set_state(id, State { revision: survivor.revision, ..state });
    }
    Ok(())
}

fn put_hold(txn: &mut Txn, tenant: &str, id: HoldId, reason: &str, direct: u64) -> Hold {
    let hold = Hold {
        id,
        incident: IncidentId(id.0),
        by: Caller { tenant: Some(tenant.into()), ..Caller::default() },
        source: None,
        batch: None,
        reason: reason.into(),
        time: txn.now,
        generation: txn.next_generation(),
        affected: Affected { direct, derived: 0 },
        lifted: None,
    };
    txn.put(tables::holds(tenant).number(id.0), &hold);
    hold
}

/// A hold that still covers records needs an entry in force, or nobody could lift it.
fn keep_liftable(txn: &mut Txn, tenant: &str, id: HoldId) -> Result<()> {
    if txn.get(&tables::holds(tenant).number(id.0))?.is_none_or(|hold| hold.lifted.is_some()) {
        put_hold(txn, tenant, id, NAMELESS, 0);
    }
    Ok(())
}

/// Finds the latest version of each key and ref again, by going through them in order.
fn register_versions(txn: &mut Txn, findings: &Findings) -> Result<()> {
    txn.delete_all(&tables::every_version())?;
    for &id in findings.survivors.keys() {
        let state = txn.state(id)?;
        let standing = txn.row(id)?.filter(|_| !state.superseded && state.review.is_none());
        if let Some(version) =
            standing.and_then(|row| Version::of(&row, Partition::of(&row.record)))
        {
            version.register(txn)?;
        }
    }
    Ok(())
}

/// Unlike a quarantine, this brings back nothing that the records displaced.
fn hold(txn: &mut Txn, tenant: &str, id: HoldId, ids: Vec<RecordId>, count: u64) -> Result<HoldId> {
    status::hold_by_id(txn, id, ids)?;
    let Hold { by, incident, generation, affected, .. } =
        put_hold(txn, tenant, id, IN_DOUBT, count);
    let placed = Quarantined { hold: id, incident, generation, affected, reinstated: Vec::new() };
    journal::note_hold(txn, &by, &Selector::default(), &placed, None)?;
    Ok(id)
}
