//! Gives imported records the standing that they had. Any file may keep a record out of use; only
//! a trusted one may put it in.

use std::collections::BTreeMap;

use super::links::Extra;
use crate::model::limits::{LIST, NAME, SOURCE, check_name, check_size};
use crate::model::{Caller, HoldId, Record, RecordId, Result, Selector, Status};
use crate::schema::tables::{self, Review, Stage, State};
use crate::schema::{Class, Origin, Row};
use crate::status;
use crate::store::{Store, Txn};
use crate::transfer::fields::{Held, Past};

fn check(past: &Past) -> Result<()> {
    check_size("authority", past.authority.into(), 100)?;
    check_size("risk_tags", past.risk_tags.len(), LIST)?;
    let ancestors = past.own.ancestors.iter();
    let mut names =
        ancestors.clone().flat_map(|it| it.user.iter().chain(&it.project)).chain(&past.approver);
    names.try_for_each(|name| check_name("name", name, NAME))?;
    let mut sources = ancestors.map(|it| &it.source).chain(&past.own.via).chain([&past.own.root]);
    sources.try_for_each(|source| check_name("source", source, SOURCE))
}

/// Lays what an export says of a record over what the gate made of it.
pub(super) fn restore_row(row: &mut Row, past: &mut Past, trusted: bool) -> Result<()> {
    check(past)?;
    let (record, own) = (&mut row.record, &mut past.own);
    // Batches are numbered by the store that made them.
    row.ancestors.extend(own.ancestors.drain(..).map(|it| match trusted {
        true => Origin { batch: None, ..it },
        false => {
            Origin { batch: None, user: record.user.clone(), project: record.project.clone(), ..it }
        }
    }));
    row.ancestors.sort_unstable();
    row.ancestors.dedup();
    if trusted {
        (record.authority, record.approver) = (past.authority, past.approver.take());
        (record.written, record.input_hash) = (past.written, past.input_hash.take());
        (record.risk, record.risk_tags) =
            (past.risk.clamp(0.0, 1.0), std::mem::take(&mut past.risk_tags));
        (row.root, row.via, row.screened) =
            (std::mem::take(&mut own.root), own.via.take(), own.screened);
    }
    row.class = Class::of(record.authority, own.outside || !trusted && row.class == Class::Outside);
    Ok(())
}

/// Whether a line waits for a reviewer.
pub(super) fn review(line: &Extra, by_gate: Option<Review>, trusted: bool) -> Option<Review> {
    let own = line.past.as_ref().map(|past| &past.own);
    let stage = match line.status {
        Some(Status::Candidate) => Some(Stage::Proposed),
        Some(Status::Quarantined) if own.is_none_or(|own| own.holds.is_empty()) => {
            Some(Stage::Held)
        }
        _ => None,
    };
    let by_status =
        || stage.map(|stage| Review { stage, reasons: vec!["imported_as_held".into()] });
    let stated = own.and_then(|own| own.review.clone()).or_else(by_status);
    if trusted && own.is_some() {
        return stated;
    }
    by_gate.into_iter().chain(stated).max_by_key(|review| review.stage)
}

/// The holds and the history that the file's records come with.
#[derive(Default)]
pub(super) struct Standing {
    /// By tenant and exported id.
    holds: BTreeMap<(String, HoldId), (Held, Vec<RecordId>)>,
    /// Whether each of these is superseded.
    versions: Vec<(RecordId, bool)>,
}

impl Standing {
    pub(super) fn add(&mut self, record: &Record, line: &Extra) {
        let own = line.past.as_ref().map(|past| &past.own);
        let superseded =
            line.status == Some(Status::Superseded) || own.is_some_and(|own| own.superseded);
        if superseded || own.is_some() && (record.key.is_some() || record.reference.is_some()) {
            self.versions.push((record.id, superseded));
        }
        for hold in own.iter().flat_map(|own| &own.holds) {
            let key = (record.tenant.clone(), hold.id);
            self.holds.entry(key).or_insert_with(|| (hold.clone(), Vec::new())).1.push(record.id);
        }
    }

    /// Call once the transaction has the rows. Returns how many more of them are held.
    pub(super) fn apply(
        &self,
        txn: &mut Txn,
        store: &Store,
        caller: &Caller,
        trusted: bool,
    ) -> Result<u64> {
        let members: std::collections::BTreeSet<_> =
            self.holds.values().flat_map(|it| &it.1).collect();
        let mut newly_held = 0;
        for &id in members {
            let (Some(row), state) = (txn.row(id)?, txn.state(id)?) else { continue };
            newly_held +=
                u64::from(state.review.is_none() && txn.holds_on(&row, &state)?.is_empty());
        }
        for ((tenant, _), (hold, ids)) in &self.holds {
            // Only a trusted file may hold a source, and with it records that are not its own.
            let source = hold.source.clone().filter(|_| trusted);
            let whole_tenant = Caller { tenant: Some(tenant.clone()), ..Caller::default() };
            let (by, selector) = (
                if trusted { &whole_tenant } else { caller },
                Selector { ids: ids.clone(), source, ..Selector::default() },
            );
            let placed = status::quarantine(txn, by, &selector, &hold.reason, store.allocate(1))?;
            crate::journal::note_hold(txn, by, &selector, &placed, None)?;
        }
        // The order of lines does not show a late approval, or a later version that was forgotten.
        for &(id, superseded) in self.versions.iter().filter(|it| it.1 || trusted) {
            let state = txn.state(id)?;
            if state.superseded != superseded {
                if superseded && state.review.is_some() {
                    txn.row(id)?
                        .inspect(|row| txn.delete(tables::queue(&row.record.tenant).number(id.0)));
                }
                txn.set_state(id, State { superseded, ..state });
            }
        }
        Ok(newly_held)
    }
}
