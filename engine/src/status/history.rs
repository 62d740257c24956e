//! What has happened to a record, what it is linked to, and who recalled it.

use super::inspect::{show, written_in};
use super::select::whole_tenant;
use crate::journal;
use crate::model::{Caller, Change, ChangeKind, Error, History, RecordId, Result, Shown};
use crate::schema::tables::{self, Reach};
use crate::schema::{Label, Row};
use crate::store::Snapshot;

/// The holds that cover or once covered a row, as steps of its history.
fn hold_changes(
    snapshot: &Snapshot,
    row: &Row,
    noted: &[Change],
    in_force: &Shown,
) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    for hold in snapshot.values(&tables::holds(&row.record.tenant))? {
        let (name, label) = (
            hold.id.to_string(),
            hold.source.as_deref().map(Label::selecting).or(hold.batch.map(Label::batch)),
        );
        let mut reached =
            row.origins().filter(|origin| Reach::of(&hold.by).includes_origin(origin));
        let labelled = label
            .is_some_and(|label| reached.any(|origin| origin.labels().any(|it| label.covers(&it))))
            && hold.lifted.is_none_or(|lifted| lifted.time > row.record.written);
        if labelled
            || in_force.holds.contains(&hold.id)
            || noted.iter().any(|it| it.by.as_ref() == Some(&name))
        {
            let step = |change, time, generation| Change {
                change,
                time,
                generation,
                by: Some(name.clone()),
            };
            changes.push(step(ChangeKind::Quarantined, hold.time, hold.generation));
            changes
                .extend(hold.lifted.map(|it| step(ChangeKind::Restored, it.time, it.generation)));
        }
    }
    Ok(changes)
}

pub(crate) fn history(
    snapshot: &Snapshot,
    outlines: &journal::Outlines,
    caller: &Caller,
    id: RecordId,
    reviewer: bool,
) -> Result<History> {
    let record = show(snapshot, caller, id, reviewer)?;
    let row = snapshot.row(id)?.ok_or_else(|| Error::not_found("record", id))?;
    let visible = |ids: Vec<RecordId>| -> Result<Vec<Shown>> {
        let shown = ids.into_iter().map(|id| show(snapshot, caller, id, reviewer));
        shown.filter(|it| !matches!(it, Err(Error::NotFound { .. }))).collect()
    };
    let linked =
        |key| Ok::<_, Error>(visible(snapshot.ids(&key)?)?.iter().map(|it| it.record.id).collect());
    let mut changes = snapshot.values(&tables::changes(id))?;
    let mut of_holds = hold_changes(snapshot, &row, &changes, &record)?;
    changes.retain(|it| it.change != ChangeKind::Restored);
    changes.append(&mut of_holds);
    changes.sort_by_key(|change| change.generation);
    let (time, generation) = (row.record.written, written_in(snapshot, id)?);
    changes.insert(
        0,
        Change { change: ChangeKind::Written, time, generation, by: row.record.principal.clone() },
    );
    // Who else reads a shared record is for a reviewer to know.
    let is_told = |by: &Caller| if reviewer { caller.reaches(by) } else { by.user == caller.user };
    let tenant = whole_tenant(caller);
    let recalled_by = journal::recollections(&outlines.of(snapshot, &tenant)?, id, time, is_told)?;
    Ok(History {
        parents: visible(row.record.parents)?,
        children: linked(tables::children(id))?,
        supersedes: linked(tables::predecessors(id))?,
        superseded_by: linked(tables::successors(id))?,
        record,
        changes,
        recalled_by,
    })
}
