//! A segment's status bitsets. They derive from the state table, which is keyed by id: each seal
//! stores them, and readers lay the states written since over that.

use std::sync::Arc;

use lazaretto_index::Bitset;
use lazaretto_storage::{FileId, Version, Writes};

use super::segment::Segment;
use super::snapshot::Snapshot;
use crate::model::{Error, RecordId, Result};
use crate::schema::tables::{self, State, last_number};
use crate::schema::{decode, encode};

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Flags {
    /// Out of use for any reason that the state table knows.
    pub(super) hidden: Bitset,
    /// Forgotten, or filed again: a merge drops these.
    pub(super) dead: Bitset,
    /// Held by id.
    pub(super) held: Bitset,
    /// Held by id, proposed, stopped or rejected.
    pub(super) barred: Bitset,
}

pub(super) struct CachedFlags {
    log: FileId,
    states: u64,
    /// `None` if no row is flagged.
    flags: Option<Arc<Flags>>,
}

/// The flags of a row of this revision, in the order that [`Flags`] declares them.
pub(super) fn of_state(revision: u32, state: &State) -> [bool; 4] {
    let dead = state.forgotten.is_some() || state.revision != revision;
    let held = !dead && !state.holds.is_empty();
    let barred = held || (!dead && state.review.is_some());
    [dead || barred || state.superseded, dead, held, barred]
}

impl Flags {
    pub(super) fn new(rows: u32) -> Self {
        let [hidden, dead, held, barred] = [(); 4].map(|()| Bitset::new(rows));
        Self { hidden, dead, held, barred }
    }

    fn sets(&self) -> [&Bitset; 4] {
        [&self.hidden, &self.dead, &self.held, &self.barred]
    }

    pub(super) fn set(&mut self, row: u32, [hidden, dead, held, barred]: [bool; 4]) {
        self.hidden.set(row, hidden);
        self.dead.set(row, dead);
        self.held.set(row, held);
        self.barred.set(row, barred);
    }

    pub(super) fn copy_row(&mut self, row: u32, from: &Self, from_row: u32) {
        self.set(row, from.of_row(from_row));
    }

    pub(super) fn of_row(&self, row: u32) -> [bool; 4] {
        self.sets().map(|set| set.contains(row))
    }

    /// The table value; `None` if no row is flagged.
    pub(super) fn stored(&self) -> Result<Option<Vec<u8>>> {
        if self.hidden.is_empty() {
            return Ok(None);
        }
        let words = self.sets().map(Bitset::words).concat();
        let packed = zstd::bulk::compress(bytemuck::cast_slice(&words), 1);
        let packed = packed.map_err(|error| Error::Internal(error.to_string()))?;
        Ok(Some(encode(&serde_bytes::ByteBuf::from(packed))))
    }

    fn load(version: &Version, segment: &Segment) -> Result<Option<Self>> {
        let stored = version.get(&tables::flags().number(segment.id().0).bytes)?;
        stored.map(|stored| Self::from_stored(stored, segment.row_count())).transpose()
    }

    pub(super) fn from_stored(stored: &[u8], rows: u32) -> Result<Self> {
        let length = rows.div_ceil(64) as usize;
        let mut words = vec![0u64; 4 * length];
        let packed: serde_bytes::ByteBuf = decode(stored)?;
        zstd::bulk::decompress_to_buffer(&packed, bytemuck::cast_slice_mut(&mut words))
            .map_err(|error| Error::Damaged(format!("status flags: {error}")))?;
        let is_stray =
            |set: &[u64]| !rows.is_multiple_of(64) && set[length - 1] >> (rows % 64) != 0;
        if words.chunks(length.max(1)).any(is_stray) {
            return Err(Error::Damaged("status flags name a row past the last".into()));
        }
        let [hidden, dead, held, barred] =
            [0, 1, 2, 3].map(|it| Bitset::from_words(&words[it * length..][..length]));
        Ok(Self { hidden, dead, held, barred })
    }
}

/// Lays over `flags` the unsealed states of generations after `since`. Says whether any applied.
fn overlay(
    flags: &mut Option<Arc<Flags>>,
    segment: &Segment,
    version: &Version,
    pending: &Writes,
    since: u64,
) -> Result<bool> {
    let mut applied = false;
    for entry in version.unsealed(&tables::states().bytes, pending) {
        let (key, Some(value)) = entry? else { continue };
        // A state starts with its generation.
        if decode::<u64>(value)? <= since {
            continue;
        }
        for (row, revision) in segment.rows_of(RecordId(last_number(key)))? {
            let flags = flags.get_or_insert_with(|| Arc::new(Flags::new(segment.row_count())));
            Arc::make_mut(flags).set(row, of_state(revision, &decode(value)?));
            applied = true;
        }
    }
    Ok(applied)
}

impl Segment {
    /// As committed in `snapshot`. `None` if no row is flagged.
    pub(super) fn flags(&self, snapshot: &Snapshot) -> Result<Option<Arc<Flags>>> {
        let (version, states) = (&snapshot.version, snapshot.counters.states);
        let log = version.log().0;
        let mut cache = self.flags.lock();
        let (mut flags, since) = match &*cache {
            Some(cached) if cached.states == states => return Ok(cached.flags.clone()),
            Some(cached) if cached.log == log && cached.states < states => {
                (cached.flags.clone(), cached.states)
            }
            _ => (Flags::load(version, self)?.map(Arc::new), 0),
        };
        overlay(&mut flags, self, version, &Writes::new(), since)?;
        *cache = Some(CachedFlags { log, states, flags: flags.clone() });
        Ok(flags)
    }

    /// What a seal must store for this segment, if its flags have changed. Whatever is stored under
    /// a `new` segment's number was left by a merge that never finished.
    pub(super) fn flags_to_seal(
        &self,
        version: &Version,
        pending: &Writes,
        new: bool,
    ) -> Result<Option<Flags>> {
        if version.unsealed(&tables::states().bytes, pending).next().is_none() {
            return Ok(None);
        }
        let mut flags = if new { None } else { Flags::load(version, self)?.map(Arc::new) };
        let changed = overlay(&mut flags, self, version, pending, 0)?;
        Ok(flags.filter(|_| changed).map(Arc::unwrap_or_clone))
    }
}
