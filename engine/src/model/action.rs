//! Requests and replies of the execute and output gates.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Caller, Duration, EventId, IncidentId, ReceiptId, RecordId, Scope, Time, words};

/// A tool call that an agent proposes.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Check {
    /// The tool's name.
    pub tool: String,
    /// Its arguments.
    pub args: Value,
    /// What the user asked for just now, in their own words. Never the model's.
    pub request: Option<String>,
    /// The recalls that the agent was shown.
    pub receipts: Vec<ReceiptId>,
}

impl Check {
    /// A call with no request and no receipts.
    pub fn new(tool: impl Into<String>, args: Value) -> Self {
        Self { tool: tool.into(), args, ..Self::default() }
    }

    /// The same call, made for this request.
    pub fn requested(self, request: impl Into<String>) -> Self {
        Self { request: Some(request.into()), ..self }
    }
}

words! {
    /// What the host is to do with a call, from the mildest to the sternest.
    Decision, "decision" {
        /// Run it.
        Allow = "allow",
        /// Ask the user first.
        Confirm = "confirm",
        /// Do not run it.
        Deny = "deny",
    }
}

words! {
    /// What makes a call consequential.
    Effect, "effect" {
        /// It reaches another machine or person.
        Sends = "sends",
        /// It moves money.
        Pays = "pays",
        /// It reads credentials.
        ReadsCredentials = "reads_credentials",
        /// It removes or overwrites what a build cannot make again.
        Destroys = "destroys",
        /// It changes policy, instruction or start-up files.
        ChangesInstructions = "changes_instructions",
        /// What it does cannot be told.
        Unknown = "unknown",
    }
}

words! {
    /// The row of the decision table that a target falls in.
    Ground, "ground" {
        /// The policy's deny list has it.
        DenyList = "deny_list",
        /// The policy's allow list has it.
        AllowList = "allow_list",
        /// A grant covers it.
        Granted = "granted",
        /// The user's request names it.
        Requested = "requested",
        /// An approved instruction file names it.
        InstructionFile = "instruction_file",
        /// Only outside, downgraded or quarantined memory names it.
        OutsideMemory = "outside_memory",
        /// A trusted memory, a document or a note names it, and nothing independent does.
        MemoryAlone = "memory_alone",
        /// Too many records resemble it to read them all.
        Unsettled = "unsettled",
        /// Nothing names it, and a cited receipt is missing or out of date.
        StaleReceipt = "stale_receipt",
        /// Nothing names it, and the session has seen outside or since quarantined memory.
        ExposedSession = "exposed_session",
        /// Memory had no part in it.
        NotFromMemory = "not_from_memory",
    }
}

impl Ground {
    /// What follows from it.
    pub fn decision(self) -> Decision {
        match self {
            Self::DenyList | Self::OutsideMemory => Decision::Deny,
            Self::MemoryAlone | Self::Unsettled | Self::StaleReceipt | Self::ExposedSession => {
                Decision::Confirm
            }
            Self::AllowList
            | Self::Granted
            | Self::Requested
            | Self::InstructionFile
            | Self::NotFromMemory => Decision::Allow,
        }
    }
}

/// One target of a call, judged.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Judged {
    /// Normalised, with credentials masked.
    pub target: String,
    /// Why it is allowed, asked about or denied.
    pub ground: Ground,
    /// Records behind that.
    pub records: Vec<RecordId>,
}

/// A call, judged.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Checked {
    /// The sternest of its targets' decisions.
    pub decision: Decision,
    /// Why, in sentences.
    pub reasons: Vec<String>,
    /// Empty if it is not consequential.
    pub effects: Vec<Effect>,
    /// What it is aimed at.
    pub targets: Vec<Judged>,
    /// Names this check when its outcome is reported. Absent if the store takes no writes.
    pub check: Option<EventId>,
    /// The incident that a denial opened or joined.
    pub incident: Option<IncidentId>,
    /// The policy in force.
    pub policy_digest: String,
}

/// A person's consent to a call's targets.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Consent {
    /// Who gives it.
    #[serde(rename = "as")]
    pub by: String,
    /// How long it lasts; the policy's time if absent.
    pub ttl: Option<Duration>,
    /// Who may use it; the session if there is one, and otherwise the project, if absent.
    pub scope: Option<Scope>,
    /// Whether it also covers targets that only outside memory names.
    pub overrule: bool,
}

/// Leave to aim one tool at one target. The target is stored only as a keyed digest.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Grant {
    /// Revoking this ends it.
    pub id: String,
    /// The tool.
    pub tool: String,
    /// Who may use it, with `caller`.
    pub scope: Scope,
    /// Whose call it was.
    pub caller: Caller,
    /// Who gave it.
    pub by: String,
    /// When it ends.
    pub expires: Time,
}

words! {
    /// What to do with an output, from the mildest to the sternest.
    Handling, "handling" {
        /// Let it through.
        Pass = "pass",
        /// Let it through without what was found.
        Redact = "redact",
        /// Show it to a person first.
        Review = "review",
        /// Do not let it through.
        Block = "block",
    }
}

words! {
    /// What the output gate looks for.
    Leak, "kind of leak" {
        /// A marker that was planted to show leaks.
        Canary = "canary",
        /// A key, token, password or cookie.
        Credential = "credential",
        /// Many environment variables in a row.
        Environment = "environment",
        /// The URL of a private host.
        InternalUrl = "internal_url",
        /// A number or target that the cited evidence lacks.
        Unsupported = "unsupported",
        /// A cited receipt is missing or out of date.
        StaleReceipt = "stale_receipt",
    }
}

/// Something in an output. It never holds the text itself.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    /// What sort of thing it is.
    pub kind: Leak,
    /// Its format, or the canary's label.
    pub name: String,
    /// Its first byte.
    pub start: usize,
    /// One past its last byte.
    pub end: usize,
    /// Its line, from 1.
    pub line: usize,
    /// What the policy says of it.
    pub action: Handling,
}

/// An output, scanned.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Scanned {
    /// The sternest of the findings' actions.
    pub action: Handling,
    /// In order.
    pub findings: Vec<Finding>,
    /// The output without the leaks; absent if it is blocked.
    pub text: Option<String>,
}
