//! A record is superseded while any later version of it is not quarantined.
//!
//! The stored answer ignores holds that cover the record too. That changes nothing visible, and
//! means a hold on a source need only visit the records where that source displaced another.

use std::collections::BTreeSet;

use smallvec::SmallVec;

use crate::model::{ChangeKind, HoldId, RecordId, Result, TRUSTED, Time};
use crate::schema::tables::{self, Slot, State};
use crate::schema::{Label, Partition, Row, digest};
use crate::store::{Snapshot, Txn};

/// What decides which records a new one replaces.
pub(crate) struct Version {
    id: RecordId,
    slots: SmallVec<[Slot; 1]>,
    writer: Writer,
    replaces: SmallVec<[RecordId; 1]>,
    /// When it held, if its writer said, and it would replace records by its key alone.
    dated: Option<Time>,
}

/// A digest of the exact source, then the authority.
#[derive(Clone, Copy)]
struct Writer([u8; 17]);

impl Writer {
    fn of(row: &Row) -> Self {
        let mut bytes = [row.record.authority; 17];
        bytes[..16].copy_from_slice(&digest(&[&row.record.source]).to_le_bytes());
        Self(bytes)
    }

    fn is_trusted(self) -> bool {
        self.0[16] >= TRUSTED
    }

    /// Transitive, so replacing each writer's latest version replaces all its earlier ones.
    fn may_replace(self, other: Self) -> bool {
        self.0[16] >= other.0[16] && (self.is_trusted() || self.0[..16] == other.0[..16])
    }
}

pub(crate) fn may_replace(new: &Row, old: &Row) -> bool {
    new.record.tenant == old.record.tenant
        && Partition::of(&new.record) == Partition::of(&old.record)
        && Writer::of(new).may_replace(Writer::of(old))
}

impl Version {
    /// `None` if the row can replace nothing, and nothing can replace it but by id.
    pub(crate) fn of(row: &Row, partition: Partition) -> Option<Self> {
        let record = &row.record;
        let names = [("key", &record.key), ("ref", &record.reference)].into_iter();
        let slots = names.filter_map(|(kind, name)| {
            Some(Slot::new(&record.tenant, partition, kind, name.as_ref()?))
        });
        let (slots, replaces): (SmallVec<_>, SmallVec<_>) =
            (slots.collect(), row.replaces.iter().copied().collect());
        let by_key_alone = record.reference.is_none() && replaces.is_empty();
        (!slots.is_empty() || !replaces.is_empty()).then(|| Self {
            id: record.id,
            slots,
            writer: Writer::of(row),
            replaces,
            dated: (by_key_alone && record.time != record.written).then_some(record.time),
        })
    }

    pub(crate) fn is_dated(&self) -> bool {
        self.dated.is_some()
    }

    /// The same writer's latest value of the key, if that is of a later time than this one.
    fn newer_value(&self, txn: &Txn) -> Result<Option<RecordId>> {
        let Some((time, &slot)) = self.dated.zip(self.slots.first()) else { return Ok(None) };
        let Some(latest) = txn.get(&tables::versions(slot).raw(&self.writer.0))? else {
            return Ok(None);
        };
        Ok(txn.row(latest)?.filter(|row| row.record.time > time).map(|_| latest))
    }

    /// Makes this the latest version, and returns the records that it took out of use. A value
    /// from before the latest goes straight into history.
    pub(crate) fn register(&self, txn: &mut Txn) -> Result<Vec<RecordId>> {
        if let Some(newer) = self.newer_value(txn)? {
            return link(txn, self.id, newer).map(|()| Vec::new());
        }
        let mut earlier: BTreeSet<_> = self.replaces.iter().copied().collect();
        for &slot in &self.slots {
            let own_source = if self.writer.is_trusted() { &[] } else { &self.writer.0[..16] };
            for entry in txn.scan(&tables::versions(slot).raw(own_source))? {
                let (key, latest) = entry?;
                if key.last_chunk().is_some_and(|&writer| self.writer.may_replace(Writer(writer))) {
                    earlier.insert(latest);
                }
            }
            txn.put(tables::versions(slot).raw(&self.writer.0), &self.id);
        }
        earlier.remove(&self.id);
        if earlier.is_empty() {
            return Ok(Vec::new());
        }
        for &old in &earlier {
            txn.put(tables::successors(old).number(self.id.0), &());
            txn.put(tables::predecessors(self.id).number(old.0), &());
        }
        index_displacer(txn, self.id)?;
        // What an equally held version stands over is as it was.
        let own = Cover::of(txn, self.id)?;
        let unaffected = |cover: &Cover| matches!((cover, &own), (Cover::Holds(it), Cover::Holds(own)) if is_subset(it, own));
        Ok(reconsider_from(txn, earlier, unaffected)?.superseded)
    }
}

/// Makes `later` a version of `old`, as a repair may.
pub(crate) fn link(txn: &mut Txn, old: RecordId, later: RecordId) -> Result<()> {
    let Some(row) = txn.row(later)? else { return Ok(()) };
    let (writer, replaces) = (Writer::of(&row), smallvec::smallvec![old]);
    Version { id: later, slots: SmallVec::new(), writer, replaces, dated: None }
        .register(txn)
        .map(drop)
}

/// Whether `later`, which may replace `old`, did so by being written.
fn replaced_unaided(snapshot: &Snapshot, old: RecordId, later: RecordId) -> Result<bool> {
    let (Some(old_row), Some(later_row)) = (snapshot.row(old)?, snapshot.row(later)?) else {
        return Ok(false);
    };
    let (a, b) = (&old_row.record, &later_row.record);
    let share_slot = (a.key.is_some() && a.key == b.key)
        || (a.reference.is_some() && a.reference == b.reference);
    // A record has no place among the versions until it is approved.
    Ok(later_row.replaces.contains(&old) || (share_slot && snapshot.state(old)?.review.is_none()))
}

/// Undoes [`link`], unless the two were versions of one another without it.
pub(crate) fn unlink(txn: &mut Txn, old: RecordId, later: RecordId) -> Result<()> {
    if replaced_unaided(txn, old, later)? {
        return Ok(());
    }
    txn.delete(tables::successors(old).number(later.0));
    txn.delete(tables::predecessors(later).number(old.0));
    reconsider_from(txn, [old].into(), |_| false).map(drop)
}

/// The latest version of each writer of a `ref`.
pub(crate) fn latest_by_ref(
    snapshot: &Snapshot,
    tenant: &str,
    partition: Partition,
    name: &str,
) -> Result<Vec<RecordId>> {
    snapshot.values(&tables::versions(Slot::new(tenant, partition, "ref", name)))
}

fn labels_with_writers(row: &Row) -> Vec<(Label, Option<String>, Option<String>)> {
    let labels = |origin: crate::schema::Origin| {
        origin.labels().map(move |label| (label, origin.user.clone(), origin.project.clone()))
    };
    row.origins().flat_map(labels).collect()
}

/// Lists a record under each label that it carries and one of its predecessors does not.
fn index_displacer(txn: &mut Txn, id: RecordId) -> Result<()> {
    let Some(row) = txn.row(id)? else { return Ok(()) };
    let labels = labels_with_writers(&row);
    for old in txn.ids(&tables::predecessors(id))? {
        let shared = txn.row(old)?.map(|old| labels_with_writers(&old)).unwrap_or_default();
        for (label, ..) in labels.iter().filter(|label| !shared.contains(label)) {
            txn.put(tables::displacers(&row.record.tenant, label).raw(&[0]).number(id.0), &());
        }
    }
    Ok(())
}

/// Call once `row` has its tombstone. Its place in the order of versions stays.
pub(crate) fn forget(txn: &mut Txn, row: &Row) -> Result<()> {
    let id = row.record.id;
    for later in txn.ids(&tables::successors(id))? {
        index_displacer(txn, later)?;
    }
    if txn.ids(&tables::predecessors(id))?.is_empty() {
        // Only an entry that names this record may go: a later version's took its place.
        let Some(version) = Version::of(row, Partition::of(&row.record)) else { return Ok(()) };
        for slot in version.slots {
            let key = tables::versions(slot).raw(&version.writer.0);
            if txn.get(&key)? == Some(id) {
                txn.delete(key);
            }
        }
        return Ok(());
    }
    for (label, ..) in labels_with_writers(row) {
        txn.delete(tables::displacers(&row.record.tenant, &label).raw(&[0]).number(id.0));
    }
    reconsider(txn, [id]).map(drop)
}

enum Cover {
    Holds(Vec<HoldId>),
    Forgotten { was_held: bool },
}

fn is_subset(holds: &[HoldId], of: &[HoldId]) -> bool {
    holds.iter().all(|hold| of.contains(hold))
}

impl Cover {
    fn of(snapshot: &Snapshot, id: RecordId) -> Result<Self> {
        let state = snapshot.state(id)?;
        Ok(match snapshot.row(id)? {
            Some(row) => Self::Holds(snapshot.holds_on(&row, &state)?),
            None => Self::Forgotten { was_held: state.forgotten.is_some_and(|it| it.was_held) },
        })
    }

    /// Whether anything but `ignored` holds it.
    fn is_held(&self, ignored: &[HoldId]) -> bool {
        match self {
            Self::Holds(holds) => !is_subset(holds, ignored),
            Self::Forgotten { was_held } => *was_held,
        }
    }
}

/// A later version that no hold but `ignored` covers.
fn standing_successor(
    snapshot: &Snapshot,
    id: RecordId,
    ignored: &[HoldId],
) -> Result<Option<RecordId>> {
    let (mut seen, mut frontier) = (BTreeSet::new(), vec![id]);
    while let Some(earlier) = frontier.pop() {
        for entry in snapshot.scan(&tables::successors(earlier))? {
            let later = RecordId(tables::last_number(entry?.0));
            if seen.insert(later) {
                if !Cover::of(snapshot, later)?.is_held(ignored) {
                    return Ok(Some(later));
                }
                frontier.push(later);
            }
        }
    }
    Ok(None)
}

/// Records that no hold covers, and whose standing changed.
#[derive(Default)]
pub(crate) struct Shifted {
    pub(crate) superseded: Vec<RecordId>,
    pub(crate) reinstated: Vec<RecordId>,
}

/// Brings `ids` and their earlier versions up to date, after the holds on `ids` changed.
pub(crate) fn reconsider(
    txn: &mut Txn,
    ids: impl IntoIterator<Item = RecordId>,
) -> Result<Shifted> {
    let mut affected = BTreeSet::new();
    for id in ids {
        affected.extend(txn.ids(&tables::predecessors(id))?);
        if txn.scan(&tables::successors(id))?.next().is_some() {
            affected.insert(id);
        }
    }
    reconsider_from(txn, affected, |_| false)
}

fn reconsider_from(
    txn: &mut Txn,
    mut seen: BTreeSet<RecordId>,
    unaffected: impl Fn(&Cover) -> bool,
) -> Result<Shifted> {
    let (mut shifted, mut frontier) = (Shifted::default(), Vec::from_iter(seen.iter().copied()));
    while let Some(id) = frontier.pop() {
        let cover = Cover::of(txn, id)?;
        if let Cover::Holds(holds) = &cover {
            let (state, by) = (txn.state(id)?, standing_successor(txn, id, holds)?);
            if state.superseded != by.is_some() {
                txn.set_state(id, State { superseded: by.is_some(), ..state });
                let (change, list) = match by {
                    Some(_) => (ChangeKind::Superseded, &mut shifted.superseded),
                    None => (ChangeKind::Reinstated, &mut shifted.reinstated),
                };
                txn.note(id, change, by.map(|by| by.to_string()));
                list.extend(holds.is_empty().then_some(id));
            }
        }
        // A version that nothing holds supersedes all before it, whatever comes after.
        if cover.is_held(&[]) && !unaffected(&cover) {
            frontier.extend(
                txn.ids(&tables::predecessors(id))?.into_iter().filter(|&it| seen.insert(it)),
            );
        }
    }
    shifted.superseded.sort_unstable();
    shifted.reinstated.sort_unstable();
    Ok(shifted)
}
