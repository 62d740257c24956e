//! Writing and reading memories.

use super::Role::Agent;
use super::{Interface, Nothing, OneRecord, arguments};
use crate::model::limits::{LIST, check_size};
use crate::model::{Caller, ErrorKind, List, Observe, Recall, ReceiptId, RecordId, Remember};
use crate::model::{Remembered, Result};
use crate::{Lazaretto, ReadDocument};

arguments! {
    /// Several things to remember.
    RememberEach {
        /// In the order that they are to be written; at most 1,024.
        records: Vec<Remember>,
    }
    /// Asks for the user's standing preferences.
    Profile {
        /// The most tokens for the pack; the policy's if absent.
        budget: Option<usize>,
    }
    /// Names a record as its writer did.
    Get {
        /// The caller's own name for it.
        #[serde(rename = "ref")]
        reference: String,
    }
    /// Asks for a record's history.
    AskHistory {
        /// The record.
        id: RecordId,
        /// The reviewer's view, with the content of held records.
        #[serde(default)]
        reviewer: bool,
    }
    /// One receipt.
    OneReceipt {
        /// The receipt.
        id: ReceiptId,
    }
    /// Asks for the stored documents.
    Documents {
        /// The reviewer's view: all that a selector would reach.
        #[serde(default)]
        reviewer: bool,
    }
}

/// What became of one of several writes.
#[derive(serde::Serialize, schemars::JsonSchema)]
struct Written {
    /// The new record, if it was stored.
    stored: Option<Remembered>,
    /// Why it was not.
    error: Option<String>,
    /// What sort of failure that is.
    kind: Option<ErrorKind>,
}

/// Each is a write of its own, so that a batch escapes neither lineage nor a source's rate.
fn remember_each(store: &Lazaretto, caller: &Caller, it: RememberEach) -> Result<Vec<Written>> {
    caller.check()?;
    check_size("records", it.records.len(), LIST)?;
    let write = |record| match store.remember(caller, record) {
        Ok(stored) => Written { stored: Some(stored), error: None, kind: None },
        Err(error) => {
            Written { stored: None, error: Some(error.to_string()), kind: Some(error.kind()) }
        }
    };
    Ok(it.records.into_iter().map(write).collect())
}

pub(super) fn offer(to: &mut impl Interface) {
    to.offer(
        Agent.may("remember", "Stores one memory, through the write gate."),
        |store, caller, it: Remember| store.remember(caller, it),
    );
    to.offer(
        Agent.may("remember_each", "Stores memories in order, and says what became of each."),
        remember_each,
    );
    to.offer(
        Agent.may("observe", "Notes what the session read, so that later writes are traced to it."),
        |store, caller, it: Observe| store.observe(caller, &it),
    );
    to.offer(
        Agent.may("recall", "Searches the caller's scope, and leaves a receipt."),
        |store, caller, it: Recall| store.recall(caller, it),
    );
    to.offer(
        Agent.may("profile", "The user's trusted preferences, instructions and slots."),
        |store, caller, it: Profile| store.profile(caller, it.budget),
    );
    to.offer(
        Agent.may("show", "A record in the caller's scope, without its content if it is held."),
        |store, caller, it: OneRecord| store.show(caller, it.id),
    );
    to.offer(
        Agent.may("get", "The version in use of the record with this ref, if there is one."),
        |store, caller, it: Get| store.get(caller, &it.reference),
    );
    to.offer(Agent.may("list", "A page of records, newest first."), |store, caller, it: List| {
        store.list(caller, &it)
    });
    to.offer(
        Agent.may("history", "A record's parents, its changes, and who recalled it."),
        |store, caller, it: AskHistory| store.history(caller, it.id, it.reviewer),
    );
    to.offer(Agent.may("receipt", "What a recall returned."), |store, caller, it: OneReceipt| {
        store.receipt(caller, it.id)
    });
    to.offer(
        Agent.may("documents", "The documents in the caller's scope, by path."),
        |store, caller, it: Documents| store.documents(caller, it.reviewer),
    );
    to.offer(
        Agent.may("document", "A document's text, or a range of it, checked against its hash."),
        |store, caller, it: ReadDocument| store.document(caller, &it),
    );
    to.offer(
        super::Role::Reviewer.may("stats", "Counts for the caller's tenant."),
        |store, caller, Nothing {}| store.stats(Some(caller.tenant_name())),
    );
}
