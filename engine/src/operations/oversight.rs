//! Holds, review, the journal and the policy.

use super::Role::{Admin, Reviewer};
use super::{Interface, Nothing, OneRecord, arguments};
use crate::model::{Approve, AskSources, Audit, HoldId, List, RecordId, Selector};

arguments! {
    /// Records to take out of use.
    Quarantine {
        /// Which records.
        #[serde(flatten)]
        selector: Selector,
        /// Why.
        reason: String,
    }
    /// Asks for holds.
    AskHolds {
        /// These, whether in force or lifted; all that are in force if absent.
        ids: Option<Vec<HoldId>>,
    }
    /// One hold.
    OneHold {
        /// The hold.
        hold: HoldId,
    }
    /// A reviewer's rejection.
    Reject {
        /// The record.
        id: RecordId,
        /// The reviewer.
        #[serde(rename = "as")]
        reviewer: String,
    }
    /// Asks for the journal's chain to be followed.
    VerifyJournal {
        /// An earlier head that the chain must pass through.
        anchor: Option<String>,
    }
    /// Asks for the monitors to run.
    Alerts {
        /// Fingerprints of what other stores have quarantined.
        #[serde(default)]
        fingerprints: Vec<String>,
    }
    /// A policy.
    SetPolicy {
        /// Its YAML.
        policy: String,
    }
}

pub(super) fn offer(to: &mut impl Interface) {
    holds(to);
    journal(to);
    to.offer(Admin.may("policy", "The policy in force, as YAML."), |store, _, Nothing {}| {
        store.policy()?.to_yaml()
    });
    to.offer(
        Admin.may("set_policy", "Puts a policy in force, and returns the generation it begins."),
        |store, _, it: SetPolicy| store.set_policy(&it.policy.parse()?),
    );
    to.offer(
        Admin.may("verify", "Reads the whole store, and names what is damaged."),
        |store, _, Nothing {}| store.verify(),
    );
    to.offer(
        Admin.may("compact", "Rewrites the store without what is forgotten."),
        |store, _, Nothing {}| store.compact(),
    );
}

fn holds(to: &mut impl Interface) {
    to.offer(
        Reviewer.may("inspect", "Any record that a selector would reach, with its content."),
        |store, caller, it: OneRecord| store.inspect(caller, it.id),
    );
    to.offer(
        Reviewer.may("preview", "How many records a quarantine or a forget would reach."),
        |store, caller, it: Selector| store.preview(caller, &it),
    );
    to.offer(
        Reviewer.may("quarantine", "Hides records, and all that derives from them, at once."),
        |store, caller, it: Quarantine| store.quarantine(caller, &it.selector, &it.reason),
    );
    to.offer(Reviewer.may("restore", "Lifts one hold."), |store, caller, it: OneHold| {
        store.restore(caller, it.hold)
    });
    to.offer(
        Reviewer.may("holds", "The holds in force, oldest first."),
        |store, caller, it: AskHolds| match it.ids {
            Some(ids) => store.holds_by_id(caller, &ids),
            None => store.holds(caller),
        },
    );
    to.offer(
        Reviewer.may("forget", "Removes records, and all that derives from them, for good."),
        |store, caller, it: Selector| store.forget(caller, &it),
    );
    to.offer(
        Reviewer.may("review", "A page of the proposals and held writes that wait."),
        |store, caller, it: List| store.review(caller, &it),
    );
    to.offer(
        Reviewer.may("approve", "Puts a waiting record into use, or changes its authority."),
        |store, caller, it: Approve| store.approve(caller, &it),
    );
    to.offer(
        Reviewer.may("reject", "Keeps a waiting record out of use."),
        |store, caller, it: Reject| store.reject(caller, it.id, &it.reviewer),
    );
}

fn journal(to: &mut impl Interface) {
    to.offer(
        Reviewer.may("audit", "The journal's latest events that pass, oldest first."),
        |store, caller, it: Audit| store.journal(caller).events(&it),
    );
    to.offer(
        Reviewer.may("verify_journal", "Follows the tenant's hash chain."),
        |store, caller, it: VerifyJournal| store.journal(caller).verify(it.anchor.as_deref()),
    );
    to.offer(
        Reviewer.may("usage", "How a record has been used."),
        |store, caller, it: OneRecord| store.journal(caller).usage(it.id),
    );
    to.offer(Reviewer.may("alerts", "Runs the monitors."), |store, caller, it: Alerts| {
        store.journal(caller).alerts(&it.fingerprints)
    });
    to.offer(
        Reviewer
            .may("sources", "How much of what is recalled each root source supplies, over time."),
        |store, caller, it: AskSources| store.journal(caller).sources(&it),
    );
    to.offer(
        Reviewer.may("fingerprints", "Fingerprints of quarantined texts, for other stores."),
        |store, caller, Nothing {}| store.journal(caller).fingerprints(),
    );
    to.offer(Reviewer.may("metrics", "How the guard is doing."), |store, caller, Nothing {}| {
        store.journal(caller).metrics()
    });
}
