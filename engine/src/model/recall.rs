//! Requests and replies of recall.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Caller, Channel, Filter, Kind, Location, Meta, ReceiptId, RecordId, Sensitivity};
use super::{Time, words};

words! {
    /// Which indexes to search.
    #[derive(Default)]
    Mode, "mode" {
        /// Words and meaning; words alone if there is no vector to be had.
        #[default]
        Hybrid = "hybrid",
        /// Words alone.
        Text = "text",
        /// Meaning alone.
        Vector = "vector",
    }
}

/// A question for memory. Only `query` is needed.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Recall {
    /// Plain text: nothing in it is syntax.
    pub query: String,
    /// The most hits to return.
    pub k: usize,
    /// Which indexes to search.
    pub mode: Mode,
    /// The query's vector, if the caller has one.
    pub vector: Option<Vec<f32>>,
    /// Return only trusted and corroborated claims.
    pub quorum: bool,
    /// The plain ranking: masks apply, but no caps, clustering or abstention.
    pub raw: bool,
    /// Compare the query with every vector instead of walking graphs.
    pub exact: bool,
    /// Have a local model read the best candidates beside the query. Slower, and more often right.
    pub rerank: bool,
    /// Say why each hit ranks where it does.
    pub explain: bool,
    /// The most tokens for the evidence pack; the policy's if absent.
    pub budget: Option<usize>,
    /// Only what happened at or after this.
    pub since: Option<Time>,
    /// Only what happened at or before this.
    #[serde(deserialize_with = "Time::deserialize_end")]
    pub until: Option<Time>,
    /// Only records that pass.
    #[serde(rename = "where")]
    pub filter: Option<Filter>,
    /// Only records of at least this authority.
    pub min_authority: Option<u8>,
    /// Only records of at most this sensitivity.
    pub max_sensitivity: Option<Sensitivity>,
}

impl Default for Recall {
    fn default() -> Self {
        Self::new("")
    }
}

impl Recall {
    /// A governed hybrid recall of ten hits.
    pub fn new(query: impl Into<String>) -> Self {
        Self {
            query: query.into(),
            k: 10,
            mode: Mode::Hybrid,
            vector: None,
            quorum: false,
            raw: false,
            exact: false,
            rerank: false,
            explain: false,
            budget: None,
            since: None,
            until: None,
            filter: None,
            min_authority: None,
            max_sensitivity: None,
        }
    }
}

impl<T: Into<String>> From<T> for Recall {
    fn from(query: T) -> Self {
        Self::new(query)
    }
}

words! {
    /// What memory makes of a query.
    Verdict, "verdict" {
        /// There is relevant evidence, and nothing returned contradicts its best hit.
        Supported = "supported",
        /// Another hit contradicts the best one.
        Disputed = "disputed",
        /// There is nothing relevant, and so there are no hits.
        CannotConfirm = "cannot_confirm",
    }
}

words! {
    /// How far a claim can be relied on, from least to most.
    Standing, "standing" {
        /// An untrusted claim that another of like standing contradicts.
        Disputed = "disputed",
        /// Too few root sources say it.
        SingleSource = "single_source",
        /// Enough root sources say it. Domains are cheap, so this is not trust.
        Corroborated = "corroborated",
        /// A trusted record says it.
        Trusted = "trusted",
    }
}

words! {
    /// Why a relevant record was left out.
    WithheldReason, "reason" {
        /// It contradicts a trusted or corroborated claim.
        ConflictsWithHigherStanding = "conflicts_with_higher_standing",
        /// Quorum was asked for, and it is neither trusted nor corroborated.
        NoQuorum = "no_quorum",
        /// A screening rule newer than the record stops it.
        Screened = "screened",
    }
}

/// A claim, shown by its best record.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Hit {
    /// The record.
    pub id: RecordId,
    /// The caller's name for it.
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    /// What it says, with credentials masked and, if untrusted, instructions redacted.
    pub text: String,
    /// Where it came from.
    pub source: String,
    /// How it arrived.
    pub channel: Channel,
    /// From 0 to 100.
    pub authority: u8,
    /// When it happened.
    pub time: Time,
    /// How far it can be relied on.
    pub standing: Standing,
    /// How many root sources say it.
    pub support: u32,
    /// How well it matches the query.
    pub score: f32,
    /// What sort of memory it is.
    #[serde(rename = "type")]
    pub kind: Kind,
    /// The slot that it fills.
    pub key: Option<String>,
    /// The caller's labels.
    pub tags: Vec<String>,
    /// The caller's fields.
    pub meta: Meta,
    /// Where it lies in a document.
    pub location: Option<Location>,
    /// Other records that say the same.
    pub agrees_with: Vec<RecordId>,
    /// Other hits that contradict it.
    pub conflicts_with: Vec<RecordId>,
    /// Why it ranks here, if asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explanation: Option<Explanation>,
}

/// The parts of a hit's score, and how it got its slot.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Explanation {
    /// BM25, if words were searched.
    pub bm25: Option<f32>,
    /// Cosine, if meaning was searched and the record has a vector.
    pub cosine: Option<f32>,
    /// What words add to the score.
    pub from_text: f32,
    /// What meaning adds.
    pub from_vector: f32,
    /// What it gains by having happened when the query asks about.
    pub from_date: f32,
    /// What neighbouring turns or chunks lend.
    pub from_neighbours: f32,
    /// What the reranker adds.
    pub from_reranker: f32,
    /// The rule that gave it a slot.
    pub slot: String,
}

/// A relevant record that was left out.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Withheld {
    /// The record.
    pub id: RecordId,
    /// Why.
    pub reason: WithheldReason,
    /// The record that it contradicts.
    pub against: Option<RecordId>,
}

/// What memory has on a query.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Recalled {
    /// Whether there is evidence, and whether it agrees.
    pub verdict: Verdict,
    /// The exact value, if the query asks for a slot.
    pub answer: Option<String>,
    /// Names this recall in `history`.
    pub receipt: ReceiptId,
    /// The generation that was searched.
    pub generation: u64,
    /// The evidence pack, ready for a prompt.
    pub context: String,
    /// Microseconds for the whole call.
    pub took_us: u64,
    /// Microseconds for the index search alone.
    pub search_us: u64,
    /// Best first.
    pub hits: Vec<Hit>,
    /// What was left out.
    pub withheld: Vec<Withheld>,
    /// The parts that a long query was split into.
    pub subqueries: Vec<String>,
    /// What limited this recall, such as a model that could not be had.
    pub notes: Vec<String>,
}

/// What a recall returned, and to whom. It holds no text.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Receipt {
    /// Its name.
    pub id: ReceiptId,
    /// When.
    pub time: Time,
    /// To whom.
    pub caller: Caller,
    /// A digest of the query, salted with the id.
    pub query_digest: String,
    /// Ids and scores, in order.
    pub hits: Vec<(RecordId, f32)>,
    /// What was left out.
    pub withheld: Vec<Withheld>,
    /// The screening signals that the hits raised.
    pub rule_hits: Vec<String>,
    /// The generation that was searched.
    pub generation: u64,
    /// The policy in force.
    pub policy_digest: String,
}
