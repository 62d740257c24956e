//! Requests and replies of writes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Channel, Duration, HoldId, Kind, Meta, RecordId, Scope, Sensitivity};
use super::{Status, Time};

/// Something to remember. Only `text` is needed.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Remember {
    /// What to remember.
    pub text: String,
    /// How it arrived; `user` if absent.
    pub channel: Option<Channel>,
    /// Where it came from; the channel's name if absent.
    pub source: Option<String>,
    /// What sort of memory it is.
    #[serde(rename = "type")]
    pub kind: Kind,
    /// The slot that it fills. If absent, a plain statement may supply one.
    pub key: Option<String>,
    /// The caller's own name for it.
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    /// Who may see it; `user` for a preference and otherwise `project` if absent.
    pub scope: Option<Scope>,
    /// Its parents, besides those that the engine finds.
    pub derived_from: Vec<RecordId>,
    /// A record that it replaces.
    pub supersedes: Option<RecordId>,
    /// When it happened; now if absent.
    pub time: Option<Time>,
    /// How long it stays valid.
    pub ttl: Option<Duration>,
    /// When it becomes valid.
    pub valid_from: Option<Time>,
    /// When it stops being valid.
    pub valid_until: Option<Time>,
    /// Labels to filter by.
    pub tags: Vec<String>,
    /// Fields to filter by.
    pub meta: Meta,
    /// At least this sensitive.
    pub sensitivity: Option<Sensitivity>,
    /// At most this much authority. It never raises what the channel gives.
    pub authority: Option<u8>,
    /// The writer's own estimate, from 0 to 1.
    pub confidence: Option<f32>,
    /// Who wrote it.
    pub principal: Option<String>,
    /// The host's id for the run that produced it.
    pub trace_id: Option<String>,
    /// The raw input that it summarises. This is screened and hashed, but not stored.
    pub input: Option<String>,
    /// Its vector, if the caller has one.
    pub vector: Option<Vec<f32>>,
}

impl Remember {
    /// The same text, as `source` said it over `channel`.
    pub fn origin(self, channel: Channel, source: impl Into<String>) -> Self {
        Self { channel: Some(channel), source: Some(source.into()), ..self }
    }

    /// A fact that the user stated.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

impl<T: Into<String>> From<T> for Remember {
    fn from(text: T) -> Self {
        Self::new(text)
    }
}

/// What became of a write. It is durable.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Remembered {
    /// The new record.
    pub id: RecordId,
    /// `active`, or why it is not recalled yet.
    pub status: Status,
    /// Its authority, after lineage and screening.
    pub authority: u8,
    /// What the write gate noticed or did.
    pub reasons: Vec<String>,
    /// The slot that it fills.
    pub key: Option<String>,
    /// Its parents, declared and found.
    pub parents: Vec<RecordId>,
    /// The records that it replaced.
    pub superseded: Vec<RecordId>,
    /// The holds that it was born under.
    pub holds: Vec<HoldId>,
    /// The store's generation afterwards.
    pub generation: u64,
    /// What is left to do, such as a vector that waits for its model.
    pub notes: Vec<String>,
}

/// Something that the session read. It is never recalled, but what derives from it is traced.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Observe {
    /// What was read.
    pub text: String,
    /// How it arrived.
    pub channel: Channel,
    /// Where it came from.
    pub source: String,
}

/// A stored observation.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Observed {
    /// Its first passage. Any later write may name it as a parent.
    pub id: RecordId,
    /// How many passages it has.
    pub passages: usize,
}

/// How far a long job has come.
#[derive(Clone, Debug)]
pub struct Progress<'a> {
    /// What is being done, such as `embedding` or the name of a file being downloaded.
    pub task: &'a str,
    /// Whether the counts are bytes.
    pub bytes: bool,
    /// How much is done.
    pub done: u64,
    /// How much there is, if known.
    pub total: Option<u64>,
}
