//! One record, with everything that the gate can check.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use lazaretto_index::text::query_terms;

use super::admit::{Admitted, Draft, Gate};
use super::habits;
use super::screening::screen;
use super::settle::{Entry, hold_for_review, stamp};
use crate::lineage::{self, Parent, succession};
use crate::model::{Caller, Channel, RecordId, Remembered, Result, Status, TRUSTED, Time};
use crate::policy::Policy;
use crate::schema::tables::Stage;
use crate::schema::{Class, Partition, root_of};
use crate::store::{Only, Query, Search, Snapshot, Txn};
use crate::text::compare::{Focus, Relation, Statement, relation};

/// The trusted records nearest in words that an untrusted text is compared with.
const COMPARED: usize = 3;
/// Of a longer text, only the start is compared. Recall compares what bears on each query.
const COMPARED_BYTES: usize = 4096;

/// An admitted write that waits for the write lock.
pub(crate) struct Pending {
    admitted: Admitted,
    entry: Entry,
}

fn contradicts_trusted(snapshot: &Snapshot, caller: &Caller, text: &str) -> Result<bool> {
    let text = &text[..text.floor_char_boundary(COMPARED_BYTES)];
    let mut views =
        snapshot.active(caller.tenant_name(), Some(&Partition::visible_to(caller)), Time::now())?;
    views.retain(|view| view.shard.class == Class::Trusted);
    let terms = if views.is_empty() { Vec::new() } else { query_terms(text) };
    let search = Search::new(&views, Query { terms: &terms, vector: None, exact: false })?;
    let new = LazyCell::new(|| Statement::new(text, ""));
    let focus = LazyCell::new(|| Focus::new(text));
    for found in search.by_words(Class::Trusted, COMPARED, Only::default())? {
        let trusted = Statement::with_focus(&search.place(&found).load()?.record.text, &focus);
        if relation(&trusted, &new, None) == Relation::Conflicts {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The parents that a draft names, and those found among what its session has seen.
pub(crate) fn parents(snapshot: &Snapshot, draft: &Draft) -> Result<Vec<Parent>> {
    let mut ids = BTreeSet::from_iter(draft.request.derived_from.iter().copied());
    if matches!(draft.channel(), Channel::Agent | Channel::Peer | Channel::Tool) {
        ids.extend(lineage::exposed_parents(snapshot, &draft.caller, &draft.request.text)?);
    }
    let parent = |id| lineage::in_scope(snapshot, &draft.caller, id).map(|row| Parent::of(&row));
    ids.into_iter().map(parent).collect()
}

pub(crate) fn remember(
    snapshot: &Snapshot,
    policy: &Policy,
    id: RecordId,
    mut draft: Draft,
) -> Result<Pending> {
    let mut screened = screen(policy, &mut draft)?;
    let (caller, channel) = (draft.caller.clone(), draft.channel());
    let parents = parents(snapshot, &draft)?;
    let old =
        draft.request.supersedes.map(|id| lineage::in_scope(snapshot, &caller, id)).transpose()?;
    let untrusted = policy.authority(channel) < TRUSTED;
    if untrusted
        && policy.rules.screening.enabled
        && contradicts_trusted(snapshot, &caller, &draft.request.text)?
    {
        screened.aggravate("conflicts_with_trusted");
    }

    let mut admitted = Gate::new(policy)?.admit(id, draft, screened, &parents, None)?;
    match old {
        Some(old) if succession::may_replace(&admitted.filed.row, &old) => {
            admitted.filed.row.replaces.push(old.record.id)
        }
        Some(_) => admitted.reasons.push("may_not_supersede".into()),
        None => {}
    }
    let trusted = admitted.filed.row.class == Class::Trusted;
    let held =
        if trusted { Default::default() } else { snapshot.held_texts(caller.tenant_name())? };
    Ok(Pending { entry: Entry::new(snapshot, &held, &admitted)?, admitted })
}

impl Pending {
    pub(crate) fn filed(&mut self) -> &mut crate::schema::Filed {
        &mut self.admitted.filed
    }

    pub(crate) fn settle(self, txn: &mut Txn, policy: &Policy) -> Result<Remembered> {
        let Self { admitted: Admitted { filed, mut reasons, .. }, mut entry } = self;
        let row = filed.row.clone();
        let record = &row.record;
        // A derived note counts against its writer, not against the page that it came from.
        let writer =
            if record.channel == Channel::Agent { "agent".into() } else { root_of(&record.source) };
        if let Some(reason) = habits::check(txn, policy, record, &writer)? {
            hold_for_review(&mut entry.review, Stage::Held, reason);
        }
        txn.insert(filed);
        let settled = entry.settle(txn)?;
        let holds = txn.holds_on(&row, &settled.state)?;
        let status = crate::schema::status_of(&settled.state, &holds);
        for reason in settled.state.review.into_iter().flat_map(|review| review.reasons) {
            reasons.extend(Some(reason).filter(|it| !reasons.contains(it)));
        }
        if status == Status::Quarantined && !holds.is_empty() {
            reasons.push(
                if entry.copied_holds.is_empty() { "born_held" } else { "copy_of_held_text" }
                    .into(),
            );
        }
        crate::journal::note_write(txn, record, status, &reasons)?;
        Ok(Remembered {
            generation: stamp(txn, record.id),
            id: record.id,
            status,
            authority: record.authority,
            reasons,
            key: row.record.key,
            parents: row.record.parents,
            superseded: settled.superseded,
            holds,
            notes: Vec::new(),
        })
    }
}
