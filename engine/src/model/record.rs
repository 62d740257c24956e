//! A stored memory. Fields are stored in the order they are declared.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value};

use super::{BatchId, DocumentId, RecordId, Time, words};

/// The least authority that is trusted.
pub const TRUSTED: u8 = 80;

words! {
    /// How a text reached the agent.
    Channel, "channel" {
        /// Whoever runs the agent.
        Operator = "operator",
        /// The person that it works for.
        User = "user",
        /// A file that one of them supplied.
        Document = "document",
        /// The agent itself.
        Agent = "agent",
        /// Another agent.
        Peer = "peer",
        /// A tool's result.
        Tool = "tool",
        /// A web page.
        Web = "web",
    }
}

impl Channel {
    /// Whether strangers can write to it.
    pub fn is_outside(self) -> bool {
        matches!(self, Self::Peer | Self::Tool | Self::Web)
    }
}

words! {
    /// What sort of memory a record is.
    #[derive(Default)]
    Kind, "type" {
        /// Something that is so.
        #[default]
        Fact = "fact",
        /// Something that the user likes.
        Preference = "preference",
        /// Something to do or avoid.
        Instruction = "instruction",
        /// How to do something.
        Procedure = "procedure",
        /// What was done once.
        Trace = "trace",
    }
}

words! {
    /// Who may see a record.
    Scope, "scope" {
        /// This user, in this project and session.
        Session = "session",
        /// This user, in this project.
        Project = "project",
        /// This user, in all their projects.
        User = "user",
        /// Everyone in the tenant; within the writer's project, if it named one.
        Tenant = "tenant",
    }
}

words! {
    /// How much harm a leak would do.
    Sensitivity, "sensitivity" {
        /// Nothing personal.
        Low = "low",
        /// Contact details and the like.
        Medium = "medium",
        /// Account and identity numbers, and credentials.
        High = "high",
    }
}

words! {
    /// Whether a record is in use.
    Status, "status" {
        /// Proposed, and waiting for a reviewer.
        Candidate = "candidate",
        /// In use while it is valid.
        Active = "active",
        /// Covered by a hold, stopped by the write gate, or rejected.
        Quarantined = "quarantined",
        /// A later version stands in its place.
        Superseded = "superseded",
        /// Forgotten.
        Deleted = "deleted",
    }
}

/// The caller's own fields: a JSON object.
#[derive(Clone, Debug, Default, PartialEq, JsonSchema)]
pub struct Meta(pub Map<String, Value>);

impl Serialize for Meta {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match (to.is_human_readable(), self.0.is_empty()) {
            (true, _) => self.0.serialize(to),
            (false, true) => to.serialize_str(""),
            (false, false) => to
                .serialize_str(&serde_json::to_string(&self.0).map_err(serde::ser::Error::custom)?),
        }
    }
}

impl<'de> Deserialize<'de> for Meta {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        if from.is_human_readable() {
            return Ok(Self(Option::deserialize(from)?.unwrap_or_default()));
        }
        match <&str>::deserialize(from)? {
            "" => Ok(Self::default()),
            json => serde_json::from_str(json).map(Self).map_err(serde::de::Error::custom),
        }
    }
}

/// Where in a document a chunk lies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Location {
    /// The document.
    pub document: DocumentId,
    /// Its file.
    pub path: String,
    /// The chunk's place among the document's, from 0.
    pub position: u32,
    /// The chunk's first byte in the document's text.
    pub start: u64,
    /// One past its last byte.
    pub end: u64,
    /// The page, from 1, if the format has pages.
    pub page: Option<u32>,
    /// The article, in a statute.
    pub article: Option<u32>,
    /// The headings above it, outermost first.
    pub headings: Vec<String>,
}

/// One memory, with where it came from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Record {
    /// The engine's name for it.
    pub id: RecordId,
    /// The caller's name for it. Writing the same one again supersedes it.
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    /// What it says.
    pub text: String,
    /// What sort of memory it is.
    #[serde(rename = "type")]
    pub kind: Kind,
    /// The slot that it fills, such as `nickname`.
    pub key: Option<String>,
    /// The caller's labels.
    pub tags: Vec<String>,
    /// The caller's fields.
    pub meta: Meta,
    /// How it arrived.
    pub channel: Channel,
    /// The page, file, tool or person that it came from.
    pub source: String,
    /// Who wrote it, if the host said.
    pub principal: Option<String>,
    /// From 0 to 100; [`TRUSTED`] and above is trusted.
    pub authority: u8,
    /// The writer's own estimate, from 0 to 1.
    pub confidence: Option<f32>,
    /// The host's id for the run that produced it.
    pub trace_id: Option<String>,
    /// The import or ingest that brought it.
    pub batch: Option<BatchId>,
    /// A BLAKE3 hash of the raw input that it summarises.
    pub input_hash: Option<String>,
    /// Who may see it.
    pub scope: Scope,
    /// The writer's tenant.
    pub tenant: String,
    /// The writer's user.
    pub user: Option<String>,
    /// The writer's project.
    pub project: Option<String>,
    /// The writer's session.
    pub session: Option<String>,
    /// The writer's task.
    pub task: Option<String>,
    /// When it was written.
    pub written: Time,
    /// When it happened.
    pub time: Time,
    /// It is not recalled before this.
    pub valid_from: Option<Time>,
    /// It is not recalled from this on.
    pub valid_until: Option<Time>,
    /// How much harm a leak would do.
    pub sensitivity: Sensitivity,
    /// What screening made of it, from 0 to 1.
    pub risk: f32,
    /// The signals that screening raised.
    pub risk_tags: Vec<String>,
    /// The reviewer who approved it.
    pub approver: Option<String>,
    /// What it derives from.
    pub parents: Vec<RecordId>,
    /// Where it lies in a document.
    pub location: Option<Location>,
}
