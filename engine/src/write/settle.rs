//! The part of a write that depends on the newest state, and so runs under the write lock.

use super::admit::Admitted;
use crate::lineage::succession::Version;
use crate::model::{Error, HoldId, RecordId, Result, TRUSTED};
use crate::schema::tables::{self, Reach, Review, Stage, State};
use crate::store::{HeldTexts, Snapshot, Txn};

/// What the tables must learn of a new row.
pub(super) struct Entry {
    id: RecordId,
    tenant: String,
    parents: Vec<RecordId>,
    /// The holds on records that it copies.
    pub(super) copied_holds: Vec<HoldId>,
    pub(super) review: Option<Review>,
    version: Option<Version>,
}

pub(super) struct Settled {
    pub(super) state: State,
    pub(super) superseded: Vec<RecordId>,
}

impl Entry {
    pub(super) fn new(snapshot: &Snapshot, held: &HeldTexts, admitted: &Admitted) -> Result<Self> {
        let (filed, mut copied_holds) = (&admitted.filed, Vec::new());
        let record = &filed.row.record;
        let is_trusted = record.authority >= TRUSTED;
        let originals =
            if is_trusted { Vec::new() } else { held.find(filed.cell.digest, filed.partition)? };
        for original in originals {
            let original = original.load()?;
            for id in snapshot.holds_on(&original, &snapshot.state(original.record.id)?)? {
                let hold = snapshot.get(&tables::holds(&record.tenant).number(id.0))?;
                if hold.is_some_and(|it| {
                    Reach::of(&it.by).includes(record.user.as_deref(), record.project.as_deref())
                }) {
                    copied_holds.push(id);
                }
            }
        }
        copied_holds.sort_unstable();
        copied_holds.dedup();
        Ok(Self {
            id: record.id,
            tenant: record.tenant.clone(),
            parents: record.parents.clone(),
            copied_holds,
            review: admitted.review(),
            version: Version::of(&filed.row, filed.partition),
        })
    }

    pub(super) fn plain(id: RecordId, tenant: &str) -> Self {
        let (parents, copied_holds, review, version) = Default::default();
        Self { id, tenant: tenant.into(), parents, copied_holds, review, version }
    }

    /// Whether the tables need to learn nothing.
    pub(super) fn is_plain(&self) -> bool {
        self.parents.is_empty()
            && self.copied_holds.is_empty()
            && self.review.is_none()
            && self.version.is_none()
    }

    /// Call once the transaction has the row.
    pub(super) fn settle(&self, txn: &mut Txn) -> Result<Settled> {
        let mut state = State { review: self.review.clone(), ..State::default() };
        for &hold in &self.copied_holds {
            let in_force = txn
                .get(&tables::holds(&self.tenant).number(hold.0))?
                .is_some_and(|it| it.lifted.is_none());
            state.holds.extend(in_force.then_some(hold));
        }
        for &parent in &self.parents {
            if txn.is_forgotten(parent)? {
                return Err(Error::Conflict);
            }
            let of_parent = txn.state(parent)?;
            state.holds.extend(of_parent.holds);
            if let Some(Review { stage, .. }) = of_parent.review {
                hold_for_review(&mut state.review, stage.min(Stage::Held), "parent_not_approved");
            }
            txn.put(tables::children(parent).number(self.id.0), &());
        }
        state.holds.sort_unstable();
        state.holds.dedup();
        for &hold in &state.holds {
            txn.put(tables::members(hold).number(self.id.0), &());
        }
        if state != State::default() {
            txn.set_state(self.id, state.clone());
        }
        let superseded = match (&state.review, &self.version) {
            (Some(_), _) => {
                txn.put(tables::queue(&self.tenant).number(self.id.0), &());
                Vec::new()
            }
            (None, Some(version)) => {
                let superseded = version.register(txn)?;
                state.superseded = version.is_dated() && txn.state(self.id)?.superseded;
                superseded
            }
            (None, None) => Vec::new(),
        };
        Ok(Settled { state, superseded })
    }
}

pub(super) fn hold_for_review(review: &mut Option<Review>, stage: Stage, reason: &str) {
    let review = review.get_or_insert(Review { stage, reasons: Vec::new() });
    review.stage = review.stage.max(stage);
    if review.reasons.iter().all(|known| known != reason) {
        review.reasons.push(reason.into());
    }
}

/// Notes the generation of the records from `first` on, and returns it.
pub(super) fn stamp(txn: &mut Txn, first: RecordId) -> u64 {
    let generation = txn.next_generation();
    txn.put(tables::writes().number(!first.0), &generation);
    generation
}
