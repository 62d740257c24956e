//! What is left of a damaged store, and what is lost.

use std::collections::{BTreeMap, BTreeSet};

use lazaretto_storage::{Gap, Layer};

use super::tables::Tables;
use crate::model::{DocumentId, Entry, EventKind, RecordId, Result};
use crate::schema::ledger::{self, Content, Link};
use crate::schema::tables::CONTENTS;
use crate::schema::{Class, Row, decode};

/// A record that can be read and is not known to be forgotten.
pub(crate) struct Survivor {
    pub(crate) tenant: String,
    pub(crate) revision: u32,
    pub(crate) parents: Vec<RecordId>,
    pub(crate) document: Option<DocumentId>,
    pub(crate) is_observation: bool,
    /// Whether it may have been held or forgotten by a change that is lost.
    pub(crate) in_doubt: bool,
}

#[derive(Default)]
pub(crate) struct Findings {
    pub(crate) survivors: BTreeMap<RecordId, Survivor>,
    /// Records whose tombstones are lost, but whose segments' flags show them dead.
    pub(crate) forgotten: BTreeSet<RecordId>,
    pub(crate) lost_records: BTreeSet<RecordId>,
    pub(crate) lost_vectors: u64,
    /// Each loss, in words.
    pub(crate) losses: Vec<String>,
    pub(crate) gaps: Vec<Gap>,
}

impl Findings {
    /// Says whether the row is to be kept. `layer` is zero for a sealed one.
    pub(super) fn admit(&mut self, tables: &Tables, row: &Row, layer: usize) -> Result<bool> {
        let (record, revision) = (&row.record, row.revision);
        let state = tables.state(record.id)?;
        let outdated = revision < state.revision
            || self.survivors.get(&record.id).is_some_and(|known| known.revision >= revision);
        if outdated || tables.is_forgotten(record.id)? {
            return Ok(false);
        }
        let survivor = Survivor {
            tenant: record.tenant.clone(),
            revision,
            parents: record.parents.clone(),
            document: record.location.as_ref().map(|it| it.document),
            is_observation: row.class == Class::Observation,
            in_doubt: tables.doubts_state(record.id, layer)
                || tables.doubts_label_holds(&record.tenant),
        };
        self.survivors.insert(record.id, survivor);
        Ok(true)
    }

    /// For a row that its segment's flags show to be forgotten, or filed again.
    pub(super) fn note_dead(&mut self, tables: &Tables, row: &Row) -> Result<()> {
        let state = tables.state(row.record.id)?;
        if state.forgotten.is_none() && state.revision <= row.revision {
            self.forgotten.insert(row.record.id);
        }
        Ok(())
    }

    /// `ids_before` is the first id that was unused before this layer, and `ids_after` after it.
    pub(super) fn note_gaps(&mut self, layer: &Layer, ids_before: u64, ids_after: Option<u64>) {
        let is_hit = |letter: &u8| layer.gaps.iter().any(|gap| gap.touches(&[*letter]));
        let hit = CONTENTS.iter().filter(|(letters, _)| letters.iter().any(is_hit));
        let hit: Vec<_> = hit.map(|it| it.1).collect();
        let (name, first) = (&layer.name, RecordId(ids_before));
        self.losses.push(match ids_after.map(RecordId) {
            _ if layer.gaps.is_empty() => return,
            _ if !layer.has_lost_rows && hit.len() == CONTENTS.len() => {
                format!("{name}: entries of any table may be missing")
            }
            _ if !layer.has_lost_rows => format!("{name}: some entries of {}", hit.join("; ")),
            Some(end) => format!(
                "{name}: the commits there, and any record from {first} up to {end} that they wrote"
            ),
            None => {
                format!("{name}: the last commits, and any record from {first} on that they wrote")
            }
        });
    }

    /// For rows whose ids are lost with them: the journal lists what each write stored.
    pub(super) fn suspect_every_write(&mut self, tables: &Tables) -> Result<()> {
        for link in tables.values(&ledger::every_link()) {
            let Content::Entry(_, json) = decode::<Link>(link)?.content else { continue };
            let Ok(Entry { kind: EventKind::Write, records, count, .. }) =
                serde_json::from_slice(&json)
            else {
                continue;
            };
            // A bulk write lists only its first records, and the rest follow them.
            let unlisted = count.unwrap_or(0).saturating_sub(records.len() as u64);
            let rest = records.last().into_iter().flat_map(|last| last.0 + 1..=last.0 + unlisted);
            self.lost_records.extend(rest.map(RecordId).chain(records.iter().copied()));
        }
        Ok(())
    }

    /// Call once every row has been seen.
    pub(super) fn conclude(&mut self, tables: &Tables) {
        // One that has a later revision was only filed again.
        self.forgotten.retain(|id| !self.survivors.contains_key(id));
        self.lost_records.retain(|&id| {
            !self.survivors.contains_key(&id)
                && !self.forgotten.contains(&id)
                && !tables.is_forgotten(id).unwrap_or(false)
        });
        self.gaps = tables.gaps();
    }
}
