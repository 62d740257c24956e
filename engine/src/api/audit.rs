//! The journal and its monitors.

use super::Lazaretto;
use super::engine::Engine;
use crate::journal::Outline;
use crate::model::{Alert, Audit, Caller, ChainReport, Entry, Event, EventId, Metrics, RecordId};
use crate::model::{AskSources, Error, EventKind, Result, Sources, Usage};
use crate::policy::Policy;
use crate::policy::gates::Monitors;
use crate::store::{Snapshot, Txn, Urgency};
use crate::{guard, journal, monitor};

/// A tenant's journal, as far as a caller reaches. See [`Lazaretto::journal`].
pub struct Journal<'a> {
    memory: &'a Lazaretto,
    caller: &'a Caller,
}

impl Lazaretto {
    /// The journal of writes, recalls, decisions and status changes, and the monitors on it.
    pub fn journal<'a>(&'a self, caller: &'a Caller) -> Journal<'a> {
        Journal { memory: self, caller }
    }

    /// As [`Self::read`], with the policy at hand.
    pub(crate) fn consult<T>(
        &self,
        caller: &Caller,
        read: impl FnOnce(&Snapshot, &Policy) -> Result<T>,
    ) -> Result<T> {
        self.read(caller, |snapshot| read(snapshot, &self.engine.config(snapshot)?.policy))
    }

    /// As [`Self::consult`], with this process's receipts filed.
    pub(super) fn survey<T>(
        &self,
        caller: &Caller,
        read: impl FnOnce(&Snapshot, &Policy) -> Result<T>,
    ) -> Result<T> {
        self.call(caller, |engine| {
            engine.flush_receipts();
            self.consult(caller, read)
        })
    }

    /// As [`Self::commit`], with the policy at hand.
    pub(super) fn govern<T>(
        &self,
        caller: &Caller,
        urgency: Urgency,
        fill: impl FnOnce(&mut Txn, &Policy) -> Result<T>,
    ) -> Result<T> {
        self.commit(caller, urgency, |txn| {
            let config = self.engine.config(txn)?;
            fill(txn, &config.policy)
        })
    }
}

impl Journal<'_> {
    fn outlined<T>(&self, read: impl FnOnce(&Outline, &Monitors) -> Result<T>) -> Result<T> {
        self.memory.survey(self.caller, |snapshot, policy| {
            read(&self.memory.engine.outlines.of(snapshot, self.caller)?, &policy.rules.monitors)
        })
    }

    /// The latest events that answer a question, oldest first.
    pub fn events(&self, audit: &Audit) -> Result<Vec<Event>> {
        self.outlined(|outline, _| journal::query(outline, audit))
    }

    /// Gives `each` the tenant's whole chain, in order. See [`crate::verify_events`].
    pub fn export(&self, mut each: impl FnMut(Event) -> Result<()>) -> Result<()> {
        if self.caller.user.is_some() || self.caller.project.is_some() {
            return Err(Error::invalid(
                "caller",
                "a chain spans its tenant, so name no user or project",
            ));
        }
        self.memory.survey(self.caller, |snapshot, _| {
            journal::events(snapshot, self.caller, None)?.try_for_each(|event| each(event?))
        })
    }

    /// Follows the tenant's chain, which must pass through `anchor` if that is given.
    pub fn verify(&self, anchor: Option<&str>) -> Result<ChainReport> {
        let tenant = self.caller.tenant_name();
        self.memory.survey(self.caller, |snapshot, _| journal::verify(snapshot, tenant, anchor))
    }

    /// How a record has been used.
    pub fn usage(&self, id: RecordId) -> Result<Usage> {
        self.outlined(|outline, _| monitor::usage(outline, id))
    }

    /// Runs the monitors. `fingerprints` are those of other stores.
    pub fn alerts(&self, fingerprints: &[String]) -> Result<Vec<Alert>> {
        self.outlined(|outline, rules| monitor::alerts(outline, rules, fingerprints))
    }

    /// How much of what is recalled each root source supplies, over time.
    pub fn sources(&self, request: &AskSources) -> Result<Sources> {
        self.outlined(|outline, rules| monitor::sources(outline, rules, request))
    }

    /// Fingerprints of the quarantined texts, for other stores to look for.
    pub fn fingerprints(&self) -> Result<Vec<String>> {
        self.memory.read(self.caller, |snapshot| monitor::fingerprints(snapshot, self.caller))
    }

    /// Operating figures.
    pub fn metrics(&self) -> Result<Metrics> {
        self.outlined(|outline, _| monitor::metrics(outline))
    }
}

impl Engine {
    /// Commits what a decision leaves behind, if the disk takes it. The decision stands either way.
    pub(super) fn try_note<T>(
        &self,
        urgency: Urgency,
        fill: impl FnOnce(&mut Txn) -> Result<T>,
    ) -> Result<Option<T>> {
        if self.store.is_read_only() {
            return Ok(None);
        }
        match self.commit(urgency, fill) {
            Err(Error::Storage(_)) => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    pub(super) fn note(&self, entry: Entry) -> Result<Option<EventId>> {
        self.try_note(Urgency::Unsynced, |txn| journal::append(txn, entry))
    }

    /// A blocked write commits nothing, so it is journalled here.
    pub(super) fn note_if_blocked<T>(&self, caller: &Caller, outcome: Result<T>) -> Result<T> {
        if let Err(Error::Blocked { reasons }) = &outcome {
            self.note(
                Entry { rules: reasons.clone(), ..Entry::new(EventKind::Write, caller) }
                    .ending("blocked"),
            )?;
        }
        outcome
    }

    /// Applies the journal's retention: always if `now`, and otherwise only ahead of a merge.
    pub(super) fn trim_journals(&self, now: bool) -> Result<()> {
        let snapshot = self.store.snapshot()?;
        if !now && !snapshot.tables_are_due() {
            return Ok(());
        }
        let config = self.config(&snapshot)?;
        let rules = &config.policy.rules.journal;
        for tenant in journal::tenants(&snapshot)? {
            while journal::is_overgrown(&self.store.snapshot()?, &tenant, rules)? {
                self.commit(Urgency::Unsynced, |txn| journal::trim(txn, &tenant, rules))?;
            }
            if now {
                self.commit(Urgency::Unsynced, |txn| guard::grants::drop_expired(txn, &tenant))?;
            }
        }
        Ok(())
    }
}
