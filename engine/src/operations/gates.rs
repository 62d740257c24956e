//! The gates on what an agent does and says.

use super::Role::{Agent, Reviewer};
use super::{Interface, Nothing, arguments};
use crate::model::{Check, Consent, EventId, ReceiptId};

arguments! {
    /// A call, and a person's consent to it.
    Confirm {
        /// The call.
        call: Check,
        /// The consent.
        consent: Consent,
    }
    /// One grant.
    OneGrant {
        /// Its id.
        grant: String,
    }
    /// How a checked call ended.
    Outcome {
        /// The `check` of the reply that judged it.
        check: EventId,
        /// Whether it did what it was meant to.
        succeeded: bool,
    }
    /// A tool result or an answer.
    Scan {
        /// What to scan.
        text: String,
        /// Also look for specifics that these recalls' records lack.
        #[serde(default)]
        receipts: Vec<ReceiptId>,
    }
    /// A marker that shows leaks.
    Canary {
        /// What findings call it.
        label: String,
        /// The marker. It is not itself stored.
        canary: String,
    }
}

pub(super) fn offer(to: &mut impl Interface) {
    to.offer(
        Agent.may("check", "Judges a tool call. A denial opens an incident."),
        |store, caller, it: Check| store.guard(caller).check(&it),
    );
    to.offer(
        Agent.may("outcome", "Notes how a checked call ended."),
        |store, caller, it: Outcome| store.guard(caller).outcome(it.check, it.succeeded),
    );
    to.offer(
        Agent.may("scan", "Looks for canaries, credentials and internal URLs in an output."),
        |store, caller, it: Scan| store.guard(caller).scan(&it.text, &it.receipts),
    );
    to.offer(
        Reviewer.may("confirm", "Turns consent to a call into an expiring grant for each target."),
        |store, caller, it: Confirm| store.guard(caller).confirm(&it.call, &it.consent),
    );
    to.offer(Reviewer.may("grants", "The grants in force."), |store, caller, Nothing {}| {
        store.guard(caller).grants()
    });
    to.offer(Reviewer.may("revoke", "Ends a grant."), |store, caller, it: OneGrant| {
        store.guard(caller).revoke(&it.grant)
    });
    to.offer(
        Reviewer.may("canary", "Registers a marker for scan to look for."),
        |store, caller, it: Canary| store.guard(caller).register_canary(&it.label, &it.canary),
    );
}
