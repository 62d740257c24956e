//! Every table: a letter, then key parts. Numbers are big-endian, and names end in a zero byte.
//! A function that takes fewer parts than its table has gives a prefix to scan.

use std::marker::PhantomData;

use serde::{Deserialize, Serialize};

use super::{Label, LabelKind, Origin, Partition, digest};
use crate::model::{Change, Hold, HoldId, Kind, Receipt, RecordId, Status, Time};

/// The tables by their letters, as their users know them.
pub(crate) const CONTENTS: [(&[u8], &str); 11] = [
    (b"sfhlmq", "statuses and holds"),
    (b"JX", "the list of what was ever forgotten"),
    (b"<>vp", "the order of versions"),
    (b"kcwW", "lineage and history"),
    (b"GNO", "the journal"),
    (b"rx", "receipts"),
    (b"ABC", "whole documents"),
    (b"PQ", "incidents"),
    (b"RT", "signing keys and canaries"),
    (b"UV", "baselines of instruction files"),
    (b"a#KS", "counters and grants"),
];

/// A key, or the start of one, in a table of `V`.
pub(crate) struct Key<V> {
    pub(crate) bytes: Vec<u8>,
    value: PhantomData<V>,
}

impl<V> Key<V> {
    pub(crate) fn table(letter: u8) -> Self {
        let mut bytes = Vec::with_capacity(48);
        bytes.push(letter);
        Self { bytes, value: PhantomData }
    }

    pub(crate) fn raw(mut self, bytes: &[u8]) -> Self {
        self.bytes.extend_from_slice(bytes);
        self
    }

    pub(crate) fn number(self, number: u64) -> Self {
        self.raw(&number.to_be_bytes())
    }

    pub(crate) fn name(self, name: &str) -> Self {
        self.raw(name.as_bytes()).raw(&[0])
    }

    /// For a scan that needs only the keys.
    pub(crate) fn without_values(self) -> Key<()> {
        Key { bytes: self.bytes, value: PhantomData }
    }

    /// Stands for names that must not outlive a forgotten record.
    pub(crate) fn digest(self, names: &[&str]) -> Self {
        self.raw(&digest(names).to_le_bytes())
    }
}

/// The number that ends a key.
pub(crate) fn last_number(key: &[u8]) -> u64 {
    key.last_chunk().map_or(0, |bytes| u64::from_be_bytes(*bytes))
}

/// What the manifest keeps for the engine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Settings {
    pub(crate) analyser: u32,
    pub(crate) embedder: String,
    /// The YAML as its author wrote it.
    pub(crate) policy: String,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Counters {
    #[serde(deserialize_with = "lazaretto_storage::counter")]
    pub(crate) generation: u64,
    /// The generation of the last change to any [`State`].
    pub(crate) states: u64,
    /// The generation of the last change to any [`LabelHold`].
    pub(crate) label_holds: u64,
    pub(crate) dimensions: Option<usize>,
}

pub(crate) fn counters() -> Key<Counters> {
    Key::table(b'#')
}

/// What has happened to a record. One that has no entry is active, unless a label hold covers it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct State {
    pub(crate) generation: u64,
    /// Rows of any other revision are dead.
    #[serde(deserialize_with = "lazaretto_storage::counter")]
    pub(crate) revision: u32,
    /// The holds that name it or an ancestor by id.
    pub(crate) holds: Vec<HoldId>,
    pub(crate) superseded: bool,
    pub(crate) review: Option<Review>,
    pub(crate) forgotten: Option<Tombstone>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Review {
    pub(crate) stage: Stage,
    pub(crate) reasons: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Stage {
    Proposed,
    /// Stopped by the write gate.
    Held,
    Rejected,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tombstone {
    /// If it was, what it displaced stays reinstated.
    pub(crate) was_held: bool,
}

/// `holds` are all that cover the record, by id or by label.
pub(crate) fn status_of(state: &State, holds: &[HoldId]) -> Status {
    match state.review.as_ref().map(|review| review.stage) {
        _ if state.forgotten.is_some() => Status::Deleted,
        _ if !holds.is_empty() => Status::Quarantined,
        Some(Stage::Proposed) => Status::Candidate,
        Some(Stage::Held | Stage::Rejected) => Status::Quarantined,
        None if state.superseded => Status::Superseded,
        None => Status::Active,
    }
}

/// By record id.
pub(crate) fn states() -> Key<State> {
    Key::table(b's')
}

/// One page of the ids whose tombstones compaction has removed.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Erased([u64; 8]);

impl Erased {
    const IDS: u64 = 512;

    pub(crate) fn key(id: RecordId) -> Key<Self> {
        erased().number(id.0 / Self::IDS)
    }

    fn place(id: RecordId) -> (usize, u64) {
        ((id.0 % Self::IDS / 64) as usize, 1 << (id.0 % 64))
    }

    pub(crate) fn contains(&self, id: RecordId) -> bool {
        let (word, bit) = Self::place(id);
        self.0[word] & bit != 0
    }

    pub(crate) fn with(mut self, id: RecordId) -> Self {
        let (word, bit) = Self::place(id);
        self.0[word] |= bit;
        self
    }

    pub(crate) fn ids(self, page: u64) -> impl Iterator<Item = RecordId> {
        let all = (0..Self::IDS).map(move |bit| RecordId(page * Self::IDS + bit));
        all.filter(move |&id| self.contains(id))
    }
}

/// By page.
pub(crate) fn erased() -> Key<Erased> {
    Key::table(b'J')
}

/// What ties a store to its backups. It derives from the manifest, and is kept here too from the
/// first backup on, in case that is lost.
pub(crate) fn identity() -> Key<String> {
    Key::table(b'K')
}

/// By the number of a segment's row file: its flags as of the last seal.
pub(crate) fn flags() -> Key<serde_bytes::ByteBuf> {
    Key::table(b'f')
}

/// By the complement of a write's first id, so that a scan from any id meets its write first: the
/// generation that the write began.
pub(crate) fn writes() -> Key<u64> {
    Key::table(b'w')
}

/// Then by generation and kind.
pub(crate) fn changes(id: RecordId) -> Key<Change> {
    Key::table(b'c').number(id.0)
}

/// Then by child.
pub(crate) fn children(parent: RecordId) -> Key<()> {
    Key::table(b'k').number(parent.0)
}

/// Then by the later version.
pub(crate) fn successors(id: RecordId) -> Key<()> {
    Key::table(b'>').number(id.0)
}

/// Then by the earlier version.
pub(crate) fn predecessors(id: RecordId) -> Key<()> {
    Key::table(b'<').number(id.0)
}

/// What makes records versions of one another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot(u128);

impl Slot {
    /// `kind` is `key` or `ref`.
    pub(crate) fn new(tenant: &str, partition: Partition, kind: &str, name: &str) -> Self {
        Self(digest(&[tenant, kind, name]) ^ bytemuck::cast::<_, u128>(partition))
    }
}

/// Then by a digest of the source, and by authority: the latest such version.
pub(crate) fn versions(slot: Slot) -> Key<RecordId> {
    every_version().raw(&slot.0.to_le_bytes())
}

pub(crate) fn every_version() -> Key<RecordId> {
    Key::table(b'v')
}

/// Then by a zero byte and the record: those that carry the label and displaced one that does not.
pub(crate) fn displacers(tenant: &str, label: &Label) -> Key<()> {
    let key = Key::table(b'p').name(tenant).raw(&[label.kind as u8]).raw(label.value.as_bytes());
    // A host's value ends in a dot, and is a prefix of its subdomains.
    if label.kind == LabelKind::Host { key } else { key.raw(&[0]) }
}

/// Then by hold.
pub(crate) fn holds(tenant: &str) -> Key<Hold> {
    Key::table(b'h').name(tenant)
}

/// Then by record: those that the hold covers by id.
pub(crate) fn members(hold: HoldId) -> Key<()> {
    Key::table(b'm').number(hold.0)
}

/// A hold in force on everything that carries a label.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct LabelHold {
    pub(crate) id: HoldId,
    pub(crate) label: Label,
    pub(crate) reach: Reach,
}

/// Narrows a selector to one writer's user, project or both.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Reach {
    pub(crate) user: Option<String>,
    pub(crate) project: Option<String>,
}

impl Reach {
    pub(crate) fn of(caller: &crate::model::Caller) -> Self {
        Self { user: caller.user.clone(), project: caller.project.clone() }
    }

    pub(crate) fn includes(&self, user: Option<&str>, project: Option<&str>) -> bool {
        let passes =
            |wanted: &Option<String>, found| wanted.is_none() || wanted.as_deref() == found;
        passes(&self.user, user) && passes(&self.project, project)
    }

    pub(crate) fn includes_origin(&self, origin: &Origin) -> bool {
        self.includes(origin.user.as_deref(), origin.project.as_deref())
    }
}

/// Then by hold.
pub(crate) fn label_holds(tenant: &str) -> Key<LabelHold> {
    Key::table(b'l').name(tenant)
}

/// Then by record: those that wait for a reviewer.
pub(crate) fn queue(tenant: &str) -> Key<()> {
    Key::table(b'q').name(tenant)
}

/// By receipt id, which grows with time.
pub(crate) fn receipts() -> Key<Receipt> {
    Key::table(b'r')
}

/// By session, then by the complement of the receipt id: what the session recalled, latest first.
pub(crate) fn exposures() -> Key<Vec<RecordId>> {
    Key::table(b'x')
}

/// How an untrusted source has written so far.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Habits {
    pub(crate) window_start: Time,
    pub(crate) in_window: u32,
    /// The rest describes only writes that were let through.
    #[serde(deserialize_with = "lazaretto_storage::counter")]
    pub(crate) writes: u64,
    pub(crate) longest: usize,
    pub(crate) kinds: Vec<Kind>,
}

pub(crate) fn habits(tenant: &str, user: Option<&str>, root: &str) -> Key<Habits> {
    Key::table(b'a').digest(&[tenant, user.unwrap_or(""), root])
}
