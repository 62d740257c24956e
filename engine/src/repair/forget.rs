//! Forgetting in full: the records, the evidence that quotes them, and for a user, their name.

use super::attest::amend;
use super::plan;
use crate::guard::grants;
use crate::model::{Caller, Entry, EventKind, Evidence, Forgotten, Plan, Result, Selector};
use crate::schema::ledger::{self, Json};
use crate::status::{self, Subject};
use crate::store::Txn;
use crate::{baselines, journal};

/// Forgets records, whatever incidents are open on them: those hold only ids, and skip what is gone.
pub(crate) fn forget(txn: &mut Txn, caller: &Caller, selector: &Selector) -> Result<Forgotten> {
    let forgotten = status::forget(txn, caller, selector)?;
    baselines::forget_matching(txn, caller, selector)?;
    let subject = Subject::of(txn, caller, selector);
    subject.iter().try_for_each(|subject| erase(txn, subject))?;
    let nameless = status::whole_tenant(caller);
    let entry = Entry {
        records: selector.ids.clone(),
        count: Some(forgotten.affected.direct + forgotten.affected.derived),
        batch: selector.batch,
        ..Entry::new(EventKind::Forget, if subject.is_some() { &nameless } else { caller })
    };
    journal::append(txn, entry)?;
    Ok(forgotten)
}

fn erase(txn: &mut Txn, subject: &Subject) -> Result<()> {
    journal::forget_subject(txn, subject.caller, subject.name)?;
    grants::drop_where(txn, subject.caller.tenant_name(), |grant| {
        let gave_it = grant.by == subject.name && subject.caller.reaches(&grant.caller);
        subject.is(&grant.caller) || gave_it
    })?;
    subject.leave_records(txn)?;
    let own_files = baselines::forget_subject(txn, subject)?;
    for Json(mut dossier) in txn.values(&ledger::incidents(subject.caller.tenant_name()))? {
        let incident = &mut dossier.incident;
        if !subject.caller.reaches(&incident.caller) {
            continue;
        }
        let (id, is_theirs) = (incident.id, subject.rename_caller(&mut incident.caller));
        let leave = |plan: &mut Option<Plan>, evidence: &mut Evidence| {
            let files = &mut evidence.instruction_files;
            let count = files.len();
            files.retain(|path, _| !(is_theirs && own_files.contains(path)));
            plan.as_mut().is_some_and(|it| plan::rename(id, it, subject)) | (files.len() < count)
        };
        let mut changed = is_theirs | leave(&mut incident.plan, &mut incident.evidence);
        if let Some(receipt) = &mut incident.receipt {
            changed |= amend(txn, receipt, |statement| {
                leave(&mut statement.plan, &mut statement.evidence)
                    | subject.rename([&mut statement.closed_by])
            })?;
        }
        if changed {
            dossier.store(txn);
        }
    }
    baselines::drop_unnamed(txn, subject.caller)
}
