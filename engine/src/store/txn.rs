//! A snapshot with changes that are not committed yet.

use std::cell::OnceCell;
use std::ops::Deref;

use serde::Serialize;

use super::commit::Stager;
use super::snapshot::Snapshot;
use crate::model::{Change, ChangeKind, Error, HoldId, RecordId, Result, Time};
use crate::schema::tables::{self, Counters, Key, LabelHold, Settings, State};
use crate::schema::{Filed, encode};

pub(crate) struct Txn {
    pub(super) snapshot: Snapshot,
    /// As they will be once this is committed.
    pub(super) counters: Counters,
    pub(super) settings: Option<Vec<u8>>,
    /// Whether every stored vector is to be dropped.
    pub(super) drops_vectors: bool,
    pub(crate) now: Time,
}

impl Deref for Txn {
    type Target = Snapshot;

    fn deref(&self) -> &Snapshot {
        &self.snapshot
    }
}

impl Txn {
    pub(crate) fn new(snapshot: Snapshot) -> Self {
        let counters = snapshot.counters;
        Self { snapshot, counters, settings: None, drops_vectors: false, now: Time::now() }
    }

    /// Marks this as a change of visibility, and returns the generation that it begins.
    pub(crate) fn next_generation(&mut self) -> u64 {
        self.counters.generation = self.snapshot.counters.generation + 1;
        self.counters.generation
    }

    pub(crate) fn put<V: Serialize>(&mut self, key: Key<V>, value: &V) {
        self.snapshot.pending.insert(key.bytes, Some(encode(value)));
    }

    pub(crate) fn delete<V>(&mut self, key: Key<V>) {
        self.snapshot.pending.insert(key.bytes, None);
    }

    pub(crate) fn delete_all<V>(&mut self, prefix: &Key<V>) -> Result<()> {
        let entries = self.version.scan(&prefix.bytes, &prefix.bytes, &self.pending)?;
        let keys =
            entries.map(|entry| Ok((entry?.0.to_vec(), None))).collect::<Result<Vec<_>>>()?;
        self.snapshot.pending.extend(keys);
        Ok(())
    }

    pub(crate) fn set_state(&mut self, id: RecordId, state: State) {
        self.counters.states = self.next_generation();
        let state = State { generation: self.counters.states, ..state };
        self.put(tables::states().number(id.0), &state);
    }

    /// Adds a step to a record's history.
    pub(crate) fn note(&mut self, id: RecordId, change: ChangeKind, by: Option<String>) {
        let generation = self.next_generation();
        let key = tables::changes(id).number(generation).raw(&[change as u8]);
        self.put(key, &Change { change, time: self.now, generation, by });
    }

    /// Places a hold on a label, or with `None`, lifts it. One transaction does so in one tenant.
    pub(crate) fn set_label_hold(&mut self, tenant: &str, id: HoldId, hold: Option<&LabelHold>) {
        self.counters.label_holds = self.next_generation();
        let key = tables::label_holds(tenant).number(id.0);
        self.snapshot.pending.insert(key.bytes, hold.map(encode));
        self.snapshot.new_label_holds = Some((tenant.into(), OnceCell::new()));
    }

    /// Fixes the store's dimensions, or checks them.
    pub(crate) fn use_dimensions(&mut self, dimensions: usize) -> Result<()> {
        match self.counters.dimensions.replace(dimensions) {
            Some(fixed) if fixed != dimensions => Err(Error::Conflict),
            _ => Ok(()),
        }
    }

    pub(crate) fn insert(&mut self, filed: Filed) {
        self.next_generation();
        self.snapshot.new_rows.push(filed);
    }

    /// Takes every row that `stager` was given.
    pub(crate) fn adopt(&mut self, stager: &mut Stager) -> Result<()> {
        if let Some(dimensions) = stager.dimensions {
            self.use_dimensions(dimensions)?;
        }
        if !stager.rows.is_empty() || !stager.segments.is_empty() {
            self.next_generation();
        }
        stager.rows.drain(..).for_each(|filed| self.snapshot.new_rows.push(filed));
        self.snapshot.staged.append(&mut stager.segments);
        Ok(())
    }

    pub(crate) fn set_settings(&mut self, settings: &Settings) {
        self.next_generation();
        self.settings = Some(encode(settings));
    }

    /// Drops every stored vector, so that another model's can take their place.
    pub(crate) fn drop_vectors(&mut self) {
        self.drops_vectors = true;
        self.counters.dimensions = None;
    }
}
