//! Proposing a repair, and approving it by digest.

use std::collections::{BTreeMap, BTreeSet};

use super::dossier::load;
use crate::lineage::{self, succession};
use crate::model::IncidentState::Traced;
use crate::model::limits::{NAME, check_name, check_size};
use crate::model::{Caller, Error, Incident, IncidentId, Plan, RecordId, Remedy, Result, Scope};
use crate::model::{Reached, Status, Step, TRUSTED, Trace, Via};
use crate::schema::tables::{self, last_number};
use crate::status;
use crate::store::{Snapshot, Txn};
use crate::text::fold;

/// Hex digits of a digest, all of which an approval names.
const DIGEST: usize = 16;

impl Remedy {
    /// Whether its records leave the incident's hold.
    pub(super) fn releases(&self) -> bool {
        matches!(self, Self::Supersede(_) | Self::Downgrade(_) | Self::Restrict(_))
    }
}

pub(super) fn records_of(steps: &[Step], picks: impl Fn(&Remedy) -> bool) -> BTreeSet<RecordId> {
    steps
        .iter()
        .filter(|step| picks(&step.action))
        .flat_map(|step| step.records.iter().copied())
        .collect()
}

pub(super) fn digest(id: IncidentId, proposer: Option<&str>, steps: &[Step]) -> String {
    let json = serde_json::json!([id, proposer, steps]).to_string();
    blake3::hash(json.as_bytes()).to_hex()[..DIGEST].into()
}

/// Takes a user's name off a plan, and off its digest. Says whether it was there.
pub(super) fn rename(id: IncidentId, plan: &mut Plan, subject: &status::Subject) -> bool {
    let renamed = subject.rename(plan.proposer.iter_mut().chain(&mut plan.approver));
    if renamed {
        plan.digest = digest(id, plan.proposer.as_deref(), &plan.steps);
    }
    renamed
}

/// Deletes what is held and hides untrusted copies. Weaker leads are for a person to judge.
/// A descendant beyond the caller's reach is not named, and shares the fate of its parent.
fn default_steps(snapshot: &Snapshot, caller: &Caller, trace: &Trace) -> Result<Vec<Step>> {
    let (mut held, mut copies) = (Vec::new(), Vec::new());
    for Reached { id, via } in &trace.records {
        let Some(row) = snapshot.row(*id)? else { continue };
        match via {
            _ if !status::is_reached(caller, &row.record) => {}
            Via::Held | Via::Parent => held.push(*id),
            Via::Copy if row.record.authority < TRUSTED => copies.push(*id),
            _ => {}
        }
    }
    let steps = [(Remedy::Delete, held), (Remedy::Quarantine, copies)];
    Ok(steps
        .into_iter()
        .filter(|it| !it.1.is_empty())
        .map(|(action, records)| Step { action, records })
        .collect())
}

fn written_after(snapshot: &Snapshot, caller: &Caller, generation: u64) -> Result<Vec<RecordId>> {
    let writes = snapshot
        .scan(&tables::writes())?
        .map(|it| it.map(|(key, generation)| (!last_number(key), generation)));
    let (writes, mut ids) = (writes.collect::<Result<BTreeMap<_, _>>>()?, Vec::new());
    for view in snapshot.stored(caller.tenant_name(), None)? {
        for row in view.mask().rows() {
            let id = view.shard.cell(row)?.record();
            let is_later = writes.range(..=id.0).next_back().is_some_and(|it| *it.1 > generation);
            if is_later && status::is_reached(caller, &view.shard.row(row)?.record) {
                ids.push(id);
            }
        }
    }
    ids.sort_unstable();
    Ok(ids)
}

fn check_remedy(snapshot: &Snapshot, caller: &Caller, action: &Remedy, id: RecordId) -> Result<()> {
    let shown = status::show(snapshot, caller, id, true)?;
    let (record, refuse) =
        (&shown.record, |why: &str| Err(Error::invalid("plan", format!("{id} {why}"))));
    match *action {
        _ if action.releases() && shown.observation => {
            refuse("is an observation, which can only be deleted or hidden")
        }
        Remedy::Downgrade(to) if to >= record.authority.min(TRUSTED) => {
            refuse("can only be downgraded to an authority that is lower and untrusted")
        }
        Remedy::Restrict(to) if to >= record.scope => {
            refuse("can only be restricted to a narrower scope")
        }
        Remedy::Restrict(Scope::Session) if record.session.is_none() => {
            refuse("was not written in a session")
        }
        Remedy::Supersede(by) => {
            let in_use = status::show(snapshot, caller, by, true)?.status == Status::Active;
            let may = snapshot
                .row(by)?
                .zip(snapshot.row(id)?)
                .is_some_and(|(new, old)| succession::may_replace(&new, &old));
            if in_use && may && by > id {
                Ok(())
            } else {
                refuse(&format!(
                    "needs a later record in use, of its scope and of no lower authority; {by} is not one"
                ))
            }
        }
        _ => Ok(()),
    }
}

fn check_steps(snapshot: &Snapshot, caller: &Caller, steps: &[Step]) -> Result<()> {
    let mut seen = BTreeSet::new();
    for (action, &id) in
        steps.iter().flat_map(|step| step.records.iter().map(|id| (&step.action, id)))
    {
        check_remedy(snapshot, caller, action, id)?;
        if !seen.insert(id) {
            return Err(Error::invalid("plan", format!("{id} is in two steps")));
        }
    }
    let hidden = lineage::descendants(snapshot, &records_of(steps, |it| !it.releases()))?;
    match hidden.intersection(&records_of(steps, Remedy::releases)).next() {
        Some(id) => {
            Err(Error::invalid("plan", format!("{id} derives from a record that stays hidden")))
        }
        None => Ok(()),
    }
}

/// Without `steps`, the engine drafts them. Any earlier plan, and its approval, goes.
pub(crate) fn propose(
    txn: &mut Txn,
    caller: &Caller,
    id: IncidentId,
    proposer: Option<&str>,
    steps: Option<Vec<Step>>,
) -> Result<Incident> {
    proposer.iter().try_for_each(|name| check_name("as", name, NAME))?;
    let mut dossier = load(txn, caller, id)?;
    dossier.require("propose", &[Traced])?;
    let mut steps = match (steps, proposer) {
        (Some(_), None) => return Err(Error::invalid("as", "name who proposes these steps")),
        (Some(steps), _) => steps,
        (None, _) => default_steps(
            txn,
            caller,
            dossier.incident.trace.as_ref().unwrap_or(&Trace::default()),
        )?,
    };
    check_size("steps", steps.len(), crate::model::limits::LIST)?;
    let named = records_of(&steps, |it| !matches!(it, Remedy::RollBack(_)));
    for step in &mut steps {
        if let Remedy::RollBack(generation) = step.action {
            step.records = written_after(txn, caller, generation)?;
            step.records.retain(|id| !named.contains(id));
        }
    }
    check_steps(txn, caller, &steps)?;
    let (digest, name) = (digest(id, proposer, &steps), proposer.map(Into::into));
    dossier.incident.plan =
        Some(Plan { digest, proposer: name, steps, approver: None, break_glass: false });
    dossier.save(txn, caller, "propose", proposer)
}

/// The plan, if it is still the one with this digest.
pub(super) fn unchanged<'a>(
    incident: &'a mut Incident,
    expected: Option<&str>,
) -> Result<&'a mut Plan> {
    let id = incident.id;
    let plan = incident.plan.as_mut().ok_or_else(|| {
        Error::Denied(format!("illegal transition: {id} has no plan; propose one first"))
    })?;
    let actual = digest(id, plan.proposer.as_deref(), &plan.steps);
    let other =
        expected.into_iter().chain([&*plan.digest]).find(|it| *it != actual).map(str::to_owned);
    match other {
        Some(other) => {
            Err(Error::Denied(format!("the plan has changed: its digest is {actual}, not {other}")))
        }
        None => Ok(plan),
    }
}

pub(crate) fn approve(
    txn: &mut Txn,
    caller: &Caller,
    id: IncidentId,
    digest: &str,
    reviewer: &str,
    break_glass: bool,
) -> Result<Incident> {
    check_name("as", reviewer, NAME)?;
    let mut dossier = load(txn, caller, id)?;
    dossier.require("approve", &[Traced])?;
    let plan = unchanged(&mut dossier.incident, Some(digest))?;
    let is_own = plan.proposer.as_ref().is_some_and(|it| fold(it) == fold(reviewer));
    if is_own && !break_glass {
        return Err(Error::Denied(format!(
            "self-approval: {reviewer} proposed this plan, so someone else must approve it, or they must break the glass"
        )));
    }
    (plan.approver, plan.break_glass) = (Some(reviewer.into()), is_own);
    dossier.save(txn, caller, if is_own { "break-glass" } else { "approve" }, Some(reviewer))
}
