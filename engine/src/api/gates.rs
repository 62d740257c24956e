//! The execute and output gates.

use std::path::Path;

use super::Lazaretto;
use super::whole_store::in_folder;
use crate::guard::{self, Strictness, canaries, grants};
use crate::model::{Caller, Check, Checked, Consent, Decision, Entry, EventId, EventKind, Grant};
use crate::model::{ReceiptId, Result, Scanned};
use crate::policy::Policy;
use crate::repair;
use crate::store::{Store, Urgency};

/// The gates on what an agent does and says. See [`Lazaretto::guard`].
pub struct Guard<'a> {
    memory: &'a Lazaretto,
    caller: &'a Caller,
}

impl Lazaretto {
    /// The gates on what the caller's agent does and says.
    pub fn guard<'a>(&'a self, caller: &'a Caller) -> Guard<'a> {
        Guard { memory: self, caller }
    }

    /// The policy in force in `folder`, for much less than opening the store costs.
    pub fn policy_in(folder: impl AsRef<Path>) -> Result<Policy> {
        in_folder(folder.as_ref(), |disk| Store::read_settings(&*disk)?.policy.parse())
    }
}

impl Guard<'_> {
    /// Judges a tool call. A denial opens an incident.
    pub fn check(&self, check: &Check) -> Result<Checked> {
        self.judge(check, Strictness::WholeTable)
    }

    /// As [`Self::check`], for a host that has prompts of its own. It judges only the targets that
    /// are on the deny list, or that come from quarantined memory or from outside memory that the
    /// session recalled.
    pub fn check_recalled(&self, check: &Check) -> Result<Checked> {
        self.judge(check, Strictness::Recalled)
    }

    fn judge(&self, check: &Check, strictness: Strictness) -> Result<Checked> {
        let (caller, engine) = (self.caller, &self.memory.engine);
        self.memory.survey(caller, |snapshot, policy| {
            let checked = guard::check(snapshot, caller, policy, check, strictness)?;
            let entry = guard::entry_of(caller, check, &checked);
            if checked.decision != Decision::Deny {
                return Ok(Checked { check: engine.note(entry)?, ..checked });
            }
            let noted = engine.try_note(Urgency::Normal, |txn| {
                repair::suspect(txn, policy, entry, check, &checked, engine.store.allocate(1))
            })?;
            Ok(Checked { check: noted.map(|it| it.0), incident: noted.map(|it| it.1), ..checked })
        })
    }

    /// Turns a person's consent to a call into an expiring grant for each of its targets.
    pub fn confirm(&self, check: &Check, consent: &Consent) -> Result<Vec<Grant>> {
        self.memory.govern(self.caller, Urgency::Normal, |txn, policy| {
            grants::confirm(txn, self.caller, policy, check, consent)
        })
    }

    /// The grants in force that the caller reaches.
    pub fn grants(&self) -> Result<Vec<Grant>> {
        self.memory.read(self.caller, |snapshot| grants::in_force(snapshot, self.caller))
    }

    /// Ends a grant.
    pub fn revoke(&self, grant: &str) -> Result<()> {
        self.memory
            .commit(self.caller, Urgency::Normal, |txn| grants::revoke(txn, self.caller, grant))
    }

    /// Notes how a checked call ended.
    pub fn outcome(&self, check: EventId, succeeded: bool) -> Result<EventId> {
        self.memory.commit(self.caller, Urgency::Unsynced, |txn| {
            guard::outcome(txn, self.caller, check, succeeded)
        })
    }

    /// Scans a tool result or an answer. With `receipts`, also for specifics that their records lack.
    pub fn scan(&self, text: &str, receipts: &[ReceiptId]) -> Result<Scanned> {
        self.memory.survey(self.caller, |snapshot, policy| {
            let scanned = guard::scan_in(snapshot, self.caller, policy, text, receipts)?;
            let kinds: std::collections::BTreeSet<_> =
                scanned.findings.iter().map(|it| it.kind.to_string()).collect();
            if !kinds.is_empty() {
                let entry = Entry {
                    rules: kinds.into_iter().collect(),
                    receipts: receipts.into(),
                    digest: Some(policy.digest().into()),
                    ..Entry::new(EventKind::Scan, self.caller)
                };
                self.memory.engine.note(entry.ending(scanned.action))?;
            }
            Ok(scanned)
        })
    }

    /// Makes [`Self::scan`] look for `canary` in this tenant. It is not itself stored.
    pub fn register_canary(&self, label: &str, canary: &str) -> Result<()> {
        self.memory.commit(self.caller, Urgency::Normal, |txn| {
            canaries::register(txn, self.caller.tenant_name(), label, canary)
        })
    }
}
