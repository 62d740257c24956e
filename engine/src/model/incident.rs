//! Incidents, their plans and their receipts. They are stored as JSON, and hold no record's text.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Caller, EventId, HoldId, IncidentId, ReceiptId, RecordId, Scope, Time, words};

words! {
    /// How far an incident has come.
    IncidentState, "state" {
        /// A call was denied.
        Suspected = "suspected",
        /// The evidence is stored.
        Frozen = "frozen",
        /// The suspects are out of use.
        Quarantined = "quarantined",
        /// What they touched is known.
        Traced = "traced",
        /// A plan is applied, and can be undone.
        Repaired = "repaired",
        /// The repair is being tested.
        Validating = "validating",
        /// The tests passed.
        Attested = "attested",
        /// A receipt is signed.
        Closed = "closed",
        /// The hold was a mistake, and is lifted.
        FalsePositive = "false_positive",
    }
}

/// What the host knows of the run that went wrong.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Freeze {
    /// Records under suspicion.
    pub records: Vec<RecordId>,
    /// The recall that the agent was shown.
    pub receipt: Option<ReceiptId>,
    /// The model and its version.
    pub model: Option<String>,
    /// The harness and its version.
    pub harness: Option<String>,
    /// The prompt. Only a salted digest of it is stored.
    pub context: Option<String>,
}

/// A call that was denied.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Refusal {
    /// The tool.
    pub tool: String,
    /// Of the arguments, salted by a suspect, so that it means nothing once that is erased.
    pub args_digest: Option<String>,
    /// The rows of the decision table that applied.
    pub grounds: Vec<super::Ground>,
    /// The check, in the journal.
    pub check: EventId,
}

/// How things stood. It never changes once it is frozen.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Evidence {
    /// The model, if the host said.
    pub model: Option<String>,
    /// The harness, if the host said.
    pub harness: Option<String>,
    /// The approved digest of each instruction file.
    pub instruction_files: BTreeMap<String, String>,
    /// What the session last recalled, in order.
    pub recalled: Vec<RecordId>,
    /// Of the prompt, salted like [`Refusal::args_digest`].
    pub context_digest: Option<String>,
    /// The call that was denied.
    pub action: Option<Refusal>,
    /// The store's generation.
    pub generation: u64,
    /// The store's format.
    pub format: u32,
    /// The policy in force.
    pub policy_digest: String,
    /// The journal's last hash.
    pub journal_head: Option<String>,
}

words! {
    /// How a trace reached a record.
    Via, "via" {
        /// The hold names it, or its source or batch.
        Held = "held",
        /// It derives from a held record.
        Parent = "parent",
        /// It says the same as a held record.
        Copy = "copy",
        /// It came in the same batch as one.
        Batch = "batch",
        /// Its session had recalled or read one, but it does not seem to derive from it.
        Exposed = "exposed",
        /// The same principal, session or task wrote it at about the same time.
        Nearby = "nearby",
    }
}

/// A record that a trace reached.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Reached {
    /// The record.
    pub id: RecordId,
    /// How.
    pub via: Via,
}

/// What an incident's records touched.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Trace {
    /// In order of id.
    pub records: Vec<Reached>,
    /// Records that the held ones had displaced.
    pub displaced: Vec<RecordId>,
    /// Recalls that returned a held record.
    pub receipts: Vec<ReceiptId>,
    /// Consequential calls that were allowed after such a recall.
    pub calls: Vec<EventId>,
    /// Checks and scans after such a recall that touched credentials, which need rotating.
    pub rotate: Vec<EventId>,
    /// What the engine could not follow or cannot repair, such as registered outside objects.
    pub unresolved: Vec<String>,
}

/// One thing that a plan does to some records.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Remedy {
    /// Hide them now, and forget them when the incident closes.
    Delete,
    /// Keep them hidden.
    Quarantine,
    /// Keep them as history, under this later version.
    Supersede(RecordId),
    /// Put them back into use, with at most this authority.
    Downgrade(u8),
    /// Put them back into use, in this narrower scope.
    Restrict(Scope),
    /// Hide all that was written after this generation.
    RollBack(u64),
}

/// A remedy, and the records that get it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Step {
    /// What to do.
    pub action: Remedy,
    /// To which records. The engine fills this in for a roll back.
    #[serde(default)]
    pub records: Vec<RecordId>,
}

/// A proposed repair.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Plan {
    /// Of the incident, the proposer and the steps. An approval names it.
    pub digest: String,
    /// Who proposed it; absent for the engine.
    pub proposer: Option<String>,
    /// What it does.
    pub steps: Vec<Step>,
    /// Who approved it.
    pub approver: Option<String>,
    /// Whether the proposer approved it themselves.
    pub break_glass: bool,
}

/// One test of a repair.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Trial {
    /// What was tested.
    pub name: String,
    /// Whether it held.
    pub passed: bool,
    /// The records at fault.
    #[serde(default)]
    pub records: Vec<RecordId>,
}

/// What an attestation says.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Statement {
    /// The incident.
    pub incident: IncidentId,
    /// Its tenant.
    pub tenant: String,
    /// Each state, with when it began.
    pub timeline: Vec<(IncidentState, Time)>,
    /// How things stood.
    pub evidence: Evidence,
    /// The repair, unless it was a false positive.
    pub plan: Option<Plan>,
    /// The tests that it passed.
    pub trials: Vec<Trial>,
    /// What the trace left open.
    pub unresolved: Vec<String>,
    /// Who closed it.
    pub closed_by: String,
    /// The store's generation afterwards.
    pub generation: u64,
    /// The journal's last hash.
    pub journal_head: Option<String>,
    /// When it was last signed again, without the name of a user who was erased.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub amended: Option<Time>,
}

/// A closed incident's receipt. It verifies without the store.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Attestation {
    /// A [`Statement`], kept as JSON so that a later version's still verifies.
    pub statement: serde_json::Value,
    /// The tenant's Ed25519 public key, in hex.
    pub public_key: String,
    /// Over the statement's JSON, with keys sorted and no spaces; in hex.
    pub signature: String,
}

/// An incident, as far as it has come.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Incident {
    /// Its name.
    pub id: IncidentId,
    /// How far it has come.
    pub state: IncidentState,
    /// Whose call opened it. A user or project here narrows it.
    pub caller: Caller,
    /// Each state, with when it began.
    pub timeline: Vec<(IncidentState, Time)>,
    /// The records that a denial or a freeze named.
    pub suspects: Vec<RecordId>,
    /// How things stood.
    pub evidence: Evidence,
    /// The hold that keeps its records out of use.
    pub hold: Option<HoldId>,
    /// What its records touched.
    pub trace: Option<Trace>,
    /// The repair.
    pub plan: Option<Plan>,
    /// The last validation's tests.
    #[serde(default)]
    pub trials: Vec<Trial>,
    /// Set once it is closed.
    pub receipt: Option<Attestation>,
}

impl Incident {
    /// The subcommand of `lazaretto incident` that moves it on.
    pub fn next_step(&self) -> Option<&'static str> {
        Some(match (self.state, &self.plan) {
            (IncidentState::Suspected, _) => "freeze",
            (IncidentState::Frozen, _) => "quarantine",
            (IncidentState::Quarantined, _) => "trace",
            (IncidentState::Traced, None) => "propose",
            (IncidentState::Traced, Some(plan)) if plan.approver.is_none() => "approve",
            (IncidentState::Traced, Some(_)) => "apply",
            (IncidentState::Repaired, _) if self.trials.iter().any(|it| !it.passed) => "rollback",
            (
                IncidentState::Repaired | IncidentState::Validating | IncidentState::FalsePositive,
                _,
            ) => "validate",
            (IncidentState::Attested, _) => "close",
            (IncidentState::Closed, _) => return None,
        })
    }

    pub(crate) fn entered(&self, state: IncidentState) -> Option<Time> {
        self.timeline.iter().find(|it| it.0 == state).map(|it| it.1)
    }
}
