//! The journal and its monitors.

use super::Lazaretto;
use crate::journal::Outline;
use crate::model::{
    Alert, AskSources, Audit, Caller, ChainReport, Error, Event, Metrics, RecordId,
};
use crate::model::{Result, Sources, Usage};
use crate::policy::gates::Monitors;
use crate::{journal, monitor};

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
