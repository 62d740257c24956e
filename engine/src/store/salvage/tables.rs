//! The tables of a damaged store, and which of their answers can be trusted.
//!
//! A status is stored whole, so one that was written after a gap is right whatever the gap held.
//! And the counters name the generation of the last change of status, so if they are the same on
//! both sides of a gap, it held none.

use std::collections::BTreeMap;

use lazaretto_storage::{Gap, Layer};

use crate::model::{RecordId, Result};
use crate::schema::decode;
use crate::schema::tables::{self, Counters, Erased, Key, State};

/// A gap in one of the layers, which are numbered from 1.
struct Loss {
    layer: usize,
    gap: Gap,
    before: Counters,
    /// `None` if nothing that came later could be read.
    after: Option<Counters>,
}

impl Loss {
    fn may_have_changed(&self, counter: fn(&Counters) -> u64) -> bool {
        self.after.is_none_or(|after| counter(&after) != counter(&self.before))
    }
}

#[derive(Default)]
pub(super) struct Tables {
    /// Each value, with the layer that it is from.
    pub(super) entries: BTreeMap<Vec<u8>, (usize, Vec<u8>)>,
    pub(super) counters: Counters,
    losses: Vec<Loss>,
}

impl Tables {
    pub(super) fn lay(&mut self, number: usize, layer: &mut Layer) -> Result<()> {
        let (before, counters) = (self.counters, tables::counters().bytes);
        let mut after = layer.gaps.iter().all(|gap| !gap.covers(&counters)).then_some(before);
        let states = tables::states().bytes;
        for (key, value) in std::mem::take(&mut layer.writes) {
            let Some(value) = value else {
                self.entries.remove(&key);
                continue;
            };
            if key == counters {
                let found: Counters = decode(&value)?;
                after = Some(found);
                self.losses.iter_mut().for_each(|loss| _ = loss.after.get_or_insert(found));
                // Without a manifest, layers may come in the wrong order.
                self.counters = std::cmp::max_by_key(before, found, |it| it.generation);
            } else if let Some((_, known)) =
                self.entries.get(&key).filter(|_| key.starts_with(&states))
                && decode::<State>(known)?.generation > decode::<State>(&value)?.generation
            {
                continue;
            }
            self.entries.insert(key, (number, value));
        }
        // A lost change of counters makes every later gap's `before` stale, which only adds doubt.
        let losses = layer.gaps.iter().cloned();
        self.losses.extend(losses.map(|gap| Loss { layer: number, gap, before, after }));
        Ok(())
    }

    pub(super) fn gaps(&self) -> Vec<Gap> {
        self.losses.iter().map(|loss| loss.gap.clone()).collect()
    }

    pub(super) fn get<V>(&self, key: &Key<V>) -> Option<&[u8]> {
        self.entries.get(&key.bytes).map(|(_, value)| &value[..])
    }

    pub(super) fn values<'a, V>(&'a self, prefix: &'a Key<V>) -> impl Iterator<Item = &'a [u8]> {
        let entries = self.entries.range(prefix.bytes.clone()..);
        entries.take_while(|(key, _)| key.starts_with(&prefix.bytes)).map(|(_, it)| &it.1[..])
    }

    pub(super) fn state(&self, id: RecordId) -> Result<State> {
        self.get(&tables::states().number(id.0)).map_or(Ok(State::default()), decode)
    }

    pub(super) fn is_forgotten(&self, id: RecordId) -> Result<bool> {
        let page = self.get(&Erased::key(id)).map(decode::<Erased>).transpose()?;
        Ok(self.state(id)?.forgotten.is_some() || page.is_some_and(|page| page.contains(id)))
    }

    /// The latest that any entry tells of. The counters themselves may be lost.
    pub(super) fn last_generation(&self) -> Result<u64> {
        let (states, writes) = (tables::states(), tables::writes());
        // A state starts with its generation.
        let mut known = self.values(&states).chain(self.values(&writes)).map(decode::<u64>);
        known.try_fold(self.counters.generation, |last, generation| Ok(last.max(generation?)))
    }

    /// Whether a change of the record's status may be lost. `written` is the layer of its row, or
    /// zero if that is sealed.
    pub(super) fn doubts_state(&self, id: RecordId, written: usize) -> bool {
        let key = tables::states().number(id.0).bytes;
        let known = self.entries.get(&key).map_or(0, |it| it.0).max(written);
        let mut later = self.losses.iter().filter(|loss| loss.layer > known);
        later.any(|it| it.gap.covers(&key) && it.may_have_changed(|it| it.states))
    }

    /// Whether a hold on a source or a batch of the tenant may be lost.
    pub(super) fn doubts_label_holds(&self, tenant: &str) -> bool {
        self.losses.iter().any(|loss| {
            loss.may_have_changed(|it| it.label_holds)
                && loss.gap.touches(&tables::label_holds(tenant).bytes)
        })
    }
}
