//! The tables of the journal, grants, incidents and baselines. They have the letters `G` and `N` to `Z`.

use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::tables::Key;
use crate::model::{Baseline, Caller, Grant, HoldId, Incident, IncidentId, ReceiptId, RecordId};
use crate::model::{EventId, Scope, Selector, Time};

/// A value that is stored as JSON, so that it can gain fields.
pub(crate) struct Json<T>(pub(crate) T);

impl<T: Serialize> Serialize for Json<T> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_bytes(&serde_json::to_vec(&self.0).map_err(serde::ser::Error::custom)?)
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for Json<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        serde_json::from_slice(<&[u8]>::deserialize(from)?).map(Self).map_err(D::Error::custom)
    }
}

pub(crate) type Hash = [u8; 32];
pub(crate) type Salt = [u8; 16];

/// One event. Its own hash is the next one's `previous`, or the head's.
#[derive(Serialize, Deserialize)]
pub(crate) struct Link {
    pub(crate) time: Time,
    pub(crate) previous: Hash,
    pub(crate) digest: Hash,
    pub(crate) content: Content,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Content {
    /// The JSON of an `Entry`.
    Entry(Salt, serde_bytes::ByteBuf),
    Recall(Salt, ReceiptId),
    Erased,
}

/// Then by event.
pub(crate) fn links(tenant: &str) -> Key<Link> {
    every_link().name(tenant)
}

pub(crate) fn every_link() -> Key<Link> {
    Key::table(b'N')
}

/// The ends of a tenant's chain.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Head {
    /// The oldest event that is kept, or `last + 1` if none is.
    pub(crate) first: u64,
    #[serde(deserialize_with = "lazaretto_storage::counter")]
    pub(crate) last: u64,
    /// Times never go back, so a time can be searched for.
    pub(crate) time: Time,
    pub(crate) hash: Hash,
}

/// By tenant.
pub(crate) fn heads() -> Key<Head> {
    Key::table(b'O')
}

/// The event that last erased a subject's events.
pub(crate) fn last_erasure(tenant: &str) -> Key<EventId> {
    Key::table(b'G').name(tenant)
}

/// An incident, and how to undo its plan.
#[derive(Serialize, Deserialize)]
pub(crate) struct Dossier {
    pub(crate) incident: Incident,
    pub(crate) undo: Option<Undo>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Undo {
    /// The hold that the plan placed.
    pub(crate) placed: Option<HoldId>,
    /// What the incident's own hold covered by id, if the plan lifted it.
    pub(crate) lifted: Option<Selector>,
    /// Records that were filed again, with their earlier authority, scope and whether they were outside.
    pub(crate) refiled: Vec<(RecordId, u8, Scope, bool)>,
}

/// Then by incident.
pub(crate) fn incidents(tenant: &str) -> Key<Json<Dossier>> {
    Key::table(b'P').name(tenant)
}

/// Those of the stored incidents that the caller reaches.
pub(crate) fn incidents_of(stored: Vec<Json<Dossier>>, caller: &Caller) -> Vec<Incident> {
    stored.into_iter().map(|it| it.0.incident).filter(|it| caller.reaches(&it.caller)).collect()
}

/// The incident that last suspected a record.
pub(crate) fn suspicion(id: RecordId) -> Key<IncidentId> {
    Key::table(b'Q').number(id.0)
}

/// A tenant's random seed, from which its digest key and its signing key derive.
pub(crate) fn seed(tenant: &str) -> Key<Hash> {
    Key::table(b'R').name(tenant)
}

/// Then by the grant's id.
pub(crate) fn grants(tenant: &str) -> Key<Json<Grant>> {
    every_grant().name(tenant)
}

pub(crate) fn every_grant() -> Key<Json<Grant>> {
    Key::table(b'S')
}

/// One spelling of a canary, which is not itself stored.
#[derive(Serialize, Deserialize)]
pub(crate) struct Canary {
    pub(crate) label: String,
    pub(crate) length: usize,
    /// The sum of its bytes, which a scan can keep for a moving window.
    pub(crate) sum: u32,
    pub(crate) digest: Hash,
}

/// Then by digest.
pub(crate) fn canaries(tenant: &str) -> Key<Canary> {
    Key::table(b'T').name(tenant)
}

/// Then by path.
pub(crate) fn baselines(tenant: &str) -> Key<Json<Baseline>> {
    Key::table(b'U').name(tenant)
}

/// Then by digest: the approved and the suspect versions of instruction files.
pub(crate) fn file_texts(tenant: &str) -> Key<String> {
    Key::table(b'V').name(tenant)
}

/// Then by digest, which is also the value: the versions that were erased, so that backups can follow.
pub(crate) fn erased_file_texts(tenant: &str) -> Key<String> {
    Key::table(b'X').name(tenant)
}

/// Then by name: caches, plans and files outside the store that were made from a record.
pub(crate) fn objects(id: RecordId) -> Key<String> {
    Key::table(b'W').number(id.0)
}

impl Baseline {
    pub(crate) fn vouches_for(&self, caller: &Caller) -> bool {
        self.caller.reaches(caller)
    }
}
