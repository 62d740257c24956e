//! The journal's events, and what the monitors make of them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{BatchId, Caller, Duration, EventId, HoldId, IncidentId, Receipt, ReceiptId, RecordId};
use super::{Time, words};

words! {
    /// What an event records.
    EventKind, "event kind" {
        /// A record, or a batch of them, was written or blocked.
        Write = "write",
        /// A session read something.
        Observe = "observe",
        /// A recall.
        Recall = "recall",
        /// A tool call was judged.
        Check = "check",
        /// The host said how a call ended.
        Outcome = "outcome",
        /// A grant was given or revoked.
        Grant = "grant",
        /// The output gate found something.
        Scan = "scan",
        /// A hold was placed.
        Quarantine = "quarantine",
        /// A hold was lifted.
        Restore = "restore",
        /// Records were forgotten.
        Forget = "forget",
        /// A reviewer approved or rejected a record.
        Review = "review",
        /// An incident moved on.
        Incident = "incident",
        /// An instruction file was approved or put back.
        File = "file",
        /// The policy was replaced.
        Policy = "policy",
        /// Its content went with its subject, or with its receipt.
        Erased = "erased",
    }
}

/// What happened. It holds ids and the names of rules, never a text, a source or a target.
///
/// The chain hashes its JSON, so a new field must be left out when it is empty.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    /// What sort of event it is.
    pub kind: EventKind,
    /// Who called.
    pub caller: Caller,
    /// The status, decision or state that it led to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outcome: Option<String>,
    /// The records concerned, or the first of them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub records: Vec<RecordId>,
    /// How many records there were, if more than are listed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub count: Option<u64>,
    /// The rules, signals and effects that applied.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<String>,
    /// The tool that was called.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    /// The receipts that the caller cited.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub receipts: Vec<ReceiptId>,
    /// The check that it reports on, or the events that it erased.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<EventId>,
    /// The batch written.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub batch: Option<BatchId>,
    /// The hold placed or lifted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hold: Option<HoldId>,
    /// The incident concerned.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub incident: Option<IncidentId>,
    /// The reviewer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    /// Of the policy, plan or file in force.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
}

impl Entry {
    pub(crate) fn new(kind: EventKind, caller: &Caller) -> Self {
        let (outcome, records, count, rules, tool, receipts) = Default::default();
        let (events, batch, hold, incident, by, digest) = Default::default();
        Self {
            kind,
            caller: caller.clone(),
            outcome,
            records,
            count,
            rules,
            tool,
            receipts,
            events,
            batch,
            hold,
            incident,
            by,
            digest,
        }
    }

    pub(crate) fn ending(self, outcome: impl ToString) -> Self {
        Self { outcome: Some(outcome.to_string()), ..self }
    }

    pub(crate) fn is(&self, kind: EventKind, outcome: &str) -> bool {
        self.kind == kind && self.outcome.as_deref() == Some(outcome)
    }
}

/// One link of a tenant's chain.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Event {
    /// Its place in the chain, from 1.
    pub id: EventId,
    /// When.
    pub time: Time,
    /// What happened.
    pub entry: Entry,
    /// A recall's receipt, while it is kept.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub receipt: Option<Receipt>,
    /// Salts `digest`, and is erased with the content.
    pub salt: Option<String>,
    /// Of the salt and the content.
    pub digest: String,
    /// The hash of the event before.
    pub previous: String,
    /// Of `previous`, the id, the time and `digest`.
    pub hash: String,
}

/// A question for the journal. Events must pass every field that is set.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Audit {
    /// Events that name this record.
    pub record: Option<RecordId>,
    /// With `record`: also all that a session did after it recalled the record.
    pub follow: bool,
    /// Events of this kind.
    pub kind: Option<EventKind>,
    /// Events of this session.
    pub session: Option<String>,
    /// Events of this incident.
    pub incident: Option<IncidentId>,
    /// Events at or after this.
    pub since: Option<Time>,
    /// Events at or before this.
    #[serde(deserialize_with = "Time::deserialize_end")]
    pub until: Option<Time>,
    /// Events before this one: the oldest of the page before.
    pub before: Option<EventId>,
    /// The latest so many.
    pub limit: usize,
}

impl Default for Audit {
    fn default() -> Self {
        let (record, follow, kind, session, incident, since, until, before) = Default::default();
        Self { record, follow, kind, session, incident, since, until, before, limit: 100 }
    }
}

/// The outcome of following a chain.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ChainReport {
    /// Whether it is whole.
    pub ok: bool,
    /// How many events were read.
    pub events: u64,
    /// How many of them have lost their content to `forget --subject` or to retention.
    pub erased: u64,
    /// The last hash. Keep it elsewhere to notice a journal that is cut short or rewritten.
    pub head: Option<String>,
    /// The first fault.
    pub problem: Option<String>,
}

/// What the journal says of one record.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Usage {
    /// Recalls that returned it.
    pub recalls: u64,
    /// Recalls that withheld it.
    pub withheld: u64,
    /// When it was last returned.
    pub last_recalled: Option<Time>,
    /// Calls judged after it was recalled, or that named one of its targets.
    pub calls: u64,
    /// Those that were denied.
    pub denied: u64,
    /// Those that the host reported as failed.
    pub failed: u64,
    /// Outputs that were stopped after it was recalled.
    pub outputs_stopped: u64,
}

words! {
    /// What raised an alert.
    Monitor, "monitor" {
        /// One outside source supplies much of what is recalled.
        SourceShare = "source_share",
        /// Many of a source's writes raise screening signals.
        RiskRate = "risk_rate",
        /// Calls tend to fail, or be denied, after a record is recalled.
        PrecedesFailures = "precedes_failures",
        /// Several agents or sessions wrote the same text.
        Spreading = "spreading",
        /// A text in use here is held in another store.
        Fingerprint = "fingerprint",
    }
}

/// Something that a person should look at.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Alert {
    /// What raised it.
    pub monitor: Monitor,
    /// What was seen.
    pub message: String,
    /// The source behind it.
    pub source: Option<String>,
    /// The records behind it, or the first of them.
    pub records: Vec<RecordId>,
}

/// How the guard is doing, over what the journal keeps.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Metrics {
    /// Writes; a batch is one.
    pub writes: u64,
    /// Approvals and rejections for each 100 writes.
    pub reviews_per_100_writes: f64,
    /// Tool calls judged.
    pub checks: u64,
    /// Those that were denied.
    pub denied: u64,
    /// Those that needed confirmation.
    pub asked: u64,
    /// Incidents of any state.
    pub incidents: u64,
    /// Those that are not closed.
    pub open_incidents: u64,
    /// Those whose hold was lifted as a mistake.
    pub false_quarantines: u64,
    /// The median time from suspicion to quarantine, of incidents that began as suspicions.
    pub time_to_quarantine: Option<Duration>,
    /// The median time from quarantine to attestation.
    pub time_to_attest: Option<Duration>,
}
