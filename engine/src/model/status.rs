//! Requests and replies for looking at records and taking them out of use.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{BatchId, Caller, Filter, HoldId, IncidentId, ReceiptId, Record, RecordId, Status};
use super::{Time, words};

/// Picks the records in `ids`, and those that pass every other field that is set. It reaches the
/// caller's whole tenant, unless the caller names a user or a project.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Selector {
    /// These records.
    pub ids: Vec<RecordId>,
    /// An exact source, or a domain for all its pages.
    pub source: Option<String>,
    /// One import or ingest.
    pub batch: Option<BatchId>,
    /// Everything written in this session.
    pub written_in: Option<String>,
    /// Texts that contain this, whatever their case, width or spacing.
    pub matching: Option<String>,
    /// Records with this risk tag.
    pub risk: Option<String>,
    /// Everything written by or for this user.
    pub subject: Option<String>,
}

impl Selector {
    /// An exact source, or a domain for all its pages.
    pub fn source(source: impl Into<String>) -> Self {
        Self { source: Some(source.into()), ..Self::default() }
    }
}

impl From<RecordId> for Selector {
    fn from(id: RecordId) -> Self {
        Self { ids: vec![id], ..Self::default() }
    }
}

/// How many records a selector reaches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Affected {
    /// Those that it picks.
    pub direct: u64,
    /// Those that derive from them.
    pub derived: u64,
}

/// A quarantine in force.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Quarantined {
    /// Restoring this lifts it.
    pub hold: HoldId,
    /// The incident that it opened.
    pub incident: IncidentId,
    /// The store's generation afterwards.
    pub generation: u64,
    /// What it hides.
    #[serde(flatten)]
    pub affected: Affected,
    /// Records that the hidden ones had displaced, now back in use.
    pub reinstated: Vec<RecordId>,
}

/// One quarantine, as stored.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Hold {
    /// Its name.
    pub id: HoldId,
    /// The incident that it opened.
    pub incident: IncidentId,
    /// Who placed it. A user or project here narrows it.
    pub by: Caller,
    /// The source that it covers, now and in later writes.
    pub source: Option<String>,
    /// The batch that it covers.
    pub batch: Option<BatchId>,
    /// Why.
    pub reason: String,
    /// When.
    pub time: Time,
    /// The generation that it began.
    pub generation: u64,
    /// What it hid then.
    pub affected: Affected,
    /// When it was lifted.
    pub lifted: Option<Lifted>,
}

/// When a hold ended.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Lifted {
    /// By the clock.
    pub time: Time,
    /// The generation that this began.
    pub generation: u64,
}

/// A hold, lifted.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Restored {
    /// The store's generation afterwards.
    pub generation: u64,
    /// Other holds that still cover some of its records.
    pub remaining: Vec<HoldId>,
}

/// Records, forgotten. Their bytes go at the next compaction.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Forgotten {
    /// The store's generation afterwards.
    pub generation: u64,
    /// What is gone.
    #[serde(flatten)]
    pub affected: Affected,
}

/// A reviewer's approval.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Approve {
    /// The record.
    pub id: RecordId,
    /// The reviewer, who must not be its writer.
    #[serde(rename = "as")]
    pub reviewer: String,
    /// Its authority from now on; unchanged if absent.
    pub authority: Option<u8>,
}

/// A record and its present status.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Shown {
    /// Without its content if it is out of use and the caller is no reviewer.
    #[serde(flatten)]
    pub record: Record,
    /// Whether it is in use.
    pub status: Status,
    /// Whether it is outside its time of validity.
    pub expired: bool,
    /// Whether it is something that a session read, which is never recalled.
    pub observation: bool,
    /// The generation of its last change.
    pub generation: u64,
    /// The holds that cover it.
    pub holds: Vec<HoldId>,
    /// Why the write gate stopped it.
    pub reasons: Vec<String>,
}

/// Asks for a page of records, newest first.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct List {
    /// The most to return.
    pub limit: usize,
    /// The `next` of the page before.
    pub before: Option<RecordId>,
    /// Only records that pass.
    #[serde(rename = "where")]
    pub filter: Option<Filter>,
    /// The reviewer's view: records of any status, in all that a selector would reach.
    pub reviewer: bool,
    /// Only records of this status. Any but `active` implies `reviewer`.
    pub status: Option<Status>,
    /// Only records that have all these words, as the text index reads them.
    pub words: Option<String>,
    /// Only these records, if any are named. A reviewer may name observations too.
    pub ids: Vec<RecordId>,
}

impl Default for List {
    fn default() -> Self {
        let (before, filter, reviewer, status, words, ids) = Default::default();
        Self { limit: 50, before, filter, reviewer, status, words, ids }
    }
}

/// A page of records.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Page {
    /// Newest first.
    pub records: Vec<Shown>,
    /// Where the next page starts, if there is one.
    pub next: Option<RecordId>,
}

words! {
    /// What happened to a record.
    ChangeKind, "change" {
        /// It was stored.
        Written = "written",
        /// A hold covered it.
        Quarantined = "quarantined",
        /// A hold on it was lifted.
        Restored = "restored",
        /// A later version took its place.
        Superseded = "superseded",
        /// Every later version was quarantined.
        Reinstated = "reinstated",
        /// A reviewer approved it.
        Approved = "approved",
        /// A reviewer rejected it.
        Rejected = "rejected",
    }
}

/// One step in a record's history.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Change {
    /// What happened.
    pub change: ChangeKind,
    /// When.
    pub time: Time,
    /// The generation that it began.
    pub generation: u64,
    /// The hold, record or reviewer behind it.
    pub by: Option<String>,
}

/// One time that a record was recalled.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Recollection {
    /// The recall's receipt.
    pub receipt: ReceiptId,
    /// When.
    pub time: Time,
    /// By whom.
    pub caller: Caller,
}

/// Where a record came from and what became of it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct History {
    /// The record.
    pub record: Shown,
    /// What it derives from.
    pub parents: Vec<Shown>,
    /// What derives directly from it.
    pub children: Vec<RecordId>,
    /// The versions that it replaced.
    pub supersedes: Vec<RecordId>,
    /// The versions that replaced it.
    pub superseded_by: Vec<RecordId>,
    /// Oldest first.
    pub changes: Vec<Change>,
    /// The latest recalls of it, oldest first.
    pub recalled_by: Vec<Recollection>,
}

/// What a store, or one tenant of it, holds.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Stats {
    /// Stored and not forgotten, whatever their status.
    pub records: u64,
    /// Those that can be recalled now.
    pub active: u64,
    /// Those that are quarantined or wait for review.
    pub held: u64,
    /// Those that have no vector.
    pub without_vector: u64,
    /// Passages that sessions read.
    pub observations: u64,
    /// Counts changes of visibility.
    pub generation: u64,
    /// The store's embedder.
    pub embedder: String,
    /// The dimensions of its vectors, once known.
    pub dimensions: Option<usize>,
    /// Sealed segments, in the whole store.
    pub segments: usize,
    /// Bytes of sealed files and of the log, in the whole store.
    pub bytes: u64,
    /// The store's format.
    pub format: u32,
}

/// The outcome of reading a whole store.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Verified {
    /// Whether nothing is wrong.
    pub ok: bool,
    /// How many records were read.
    pub records: u64,
    /// What is wrong, file by file.
    pub problems: Vec<String>,
}
