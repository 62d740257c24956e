//! The steps of a repair.

use super::Role::{Agent, Reviewer};
use super::{Interface, Nothing, arguments};
use crate::model::{Freeze, IncidentId, RecordId, Selector, Step, Trial};

arguments! {
    /// Asks for a page of incidents.
    AskIncidents {
        /// The latest so many; all if absent.
        limit: Option<usize>,
        /// Incidents before this one: the oldest of the page before.
        before: Option<IncidentId>,
    }
    /// One incident.
    OneIncident {
        /// The incident.
        id: IncidentId,
    }
    /// The evidence of an incident.
    FreezeIncident {
        /// A suspected incident; a new one is opened if absent.
        id: Option<IncidentId>,
        /// What the host knows.
        #[serde(flatten)]
        evidence: Freeze,
    }
    /// What to hold besides an incident's suspects.
    HoldSuspects {
        /// The incident.
        id: IncidentId,
        /// More records.
        #[serde(flatten)]
        more: Selector,
    }
    /// A plan of one's own.
    Propose {
        /// The incident.
        id: IncidentId,
        /// The proposer.
        #[serde(rename = "as")]
        proposer: String,
        /// What it does.
        steps: Vec<Step>,
    }
    /// Approval of a plan.
    ApprovePlan {
        /// The incident.
        id: IncidentId,
        /// The plan's digest.
        digest: String,
        /// The reviewer, who must not be its proposer.
        #[serde(rename = "as")]
        reviewer: String,
        /// Approve one's own plan. The receipt says so.
        #[serde(default)]
        break_glass: bool,
    }
    /// Asks for the approved plan to be applied.
    Apply {
        /// The incident.
        id: IncidentId,
        /// Only if the plan has this digest.
        digest: Option<String>,
    }
    /// Asks for a repair to be tested.
    Validate {
        /// The incident.
        id: IncidentId,
        /// The host's own tests.
        #[serde(default)]
        trials: Vec<Trial>,
    }
    /// Asks for an incident to be closed.
    Close {
        /// The incident.
        id: IncidentId,
        /// Who closes it.
        #[serde(rename = "as")]
        closer: String,
    }
    /// A cache, plan or file outside the store.
    RegisterObject {
        /// What a trace calls it.
        name: String,
        /// What it was made from.
        records: Vec<RecordId>,
    }
}

pub(super) fn offer(to: &mut impl Interface) {
    to.offer(
        Reviewer.may("incidents", "The latest incidents, oldest first."),
        |store, caller, it: AskIncidents| {
            store.incidents(caller).latest(it.limit.unwrap_or(usize::MAX), it.before)
        },
    );
    to.offer(Reviewer.may("incident", "One incident."), |store, caller, it: OneIncident| {
        store.incidents(caller).show(it.id)
    });
    to.offer(
        Reviewer.may("incident_freeze", "Stores an incident's evidence."),
        |store, caller, it: FreezeIncident| store.incidents(caller).freeze(it.id, &it.evidence),
    );
    to.offer(
        Reviewer.may("incident_quarantine", "Holds a frozen incident's suspects."),
        |store, caller, it: HoldSuspects| store.incidents(caller).quarantine(it.id, &it.more),
    );
    to.offer(
        Reviewer.may("incident_trace", "Finds what the held records touched."),
        |store, caller, it: OneIncident| store.incidents(caller).trace(it.id),
    );
    to.offer(
        Reviewer.may("incident_draft", "Has the engine propose a plan."),
        |store, caller, it: OneIncident| store.incidents(caller).draft(it.id, None),
    );
    to.offer(
        Reviewer.may("incident_propose", "Proposes a plan, in place of any earlier one."),
        |store, caller, it: Propose| store.incidents(caller).propose(it.id, &it.proposer, it.steps),
    );
    to.offer(
        Reviewer.may("incident_approve", "Approves the plan that has this digest."),
        |store, caller, it: ApprovePlan| {
            store.incidents(caller).approve(it.id, &it.digest, &it.reviewer, it.break_glass)
        },
    );
    to.offer(
        Reviewer.may("incident_apply", "Applies the approved plan in one commit."),
        |store, caller, it: Apply| store.incidents(caller).apply(it.id, it.digest.as_deref()),
    );
    to.offer(
        Reviewer.may("incident_rollback", "Undoes the plan."),
        |store, caller, it: OneIncident| store.incidents(caller).rollback(it.id),
    );
    to.offer(
        Reviewer.may("incident_false_positive", "Calls it a mistake, and lifts its hold."),
        |store, caller, it: OneIncident| store.incidents(caller).false_positive(it.id),
    );
    to.offer(
        Reviewer.may("incident_validate", "Tests the repair, and attests it if all passes."),
        |store, caller, it: Validate| store.incidents(caller).validate(it.id, it.trials),
    );
    to.offer(
        Reviewer.may("incident_close", "Forgets what the plan deletes, and signs a receipt."),
        |store, caller, it: Close| store.incidents(caller).close(it.id, &it.closer),
    );
    to.offer(
        Reviewer.may("public_key", "The key that verifies this tenant's receipts, in hex."),
        |store, caller, Nothing {}| store.incidents(caller).public_key(),
    );
    to.offer(
        Agent.may("register_object", "Notes that something outside was made from these records."),
        |store, caller, it: RegisterObject| {
            store.incidents(caller).register_object(&it.name, &it.records)
        },
    );
}
