//! What the handles on one open store share.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use lazaretto_embed::ModelSpec;
use lazaretto_index::text::ANALYSER_VERSION;
use parking_lot::Mutex;

use super::models::Models;
use super::options::OnProgress;
use super::receipts::Deferred;
use crate::model::{Caller, Entry, Error, EventId, EventKind, Progress, Result, Time};
use crate::policy::Policy;
use crate::schema::tables::Settings;
use crate::store::{Retention, Snapshot, Store, Txn, Urgency};
use crate::{guard, journal};

/// The store's settings, parsed.
pub(super) struct Config {
    encoded: Vec<u8>,
    pub(super) embedder: ModelSpec,
    pub(super) policy: Policy,
}

impl Config {
    /// Whether vectors are ours to make.
    pub(super) fn has_model(&self) -> bool {
        !matches!(self.embedder, ModelSpec::None | ModelSpec::External { .. })
    }

    /// Fails if the policy or the model has changed since this was read.
    pub(super) fn check_current(&self, snapshot: &Snapshot) -> Result<()> {
        if self.encoded == snapshot.encoded_settings() { Ok(()) } else { Err(Error::Conflict) }
    }
}

pub(super) struct Engine {
    pub(super) store: Store,
    pub(super) models: Models,
    pub(super) deferred: Deferred,
    pub(super) outlines: journal::Outlines,
    pub(super) embed_on_write: bool,
    /// Set when a write leaves work that no change of files would show.
    pub(super) has_work: AtomicBool,
    on_progress: Option<OnProgress>,
    config: Mutex<Option<Arc<Config>>>,
}

pub(super) fn check_analyser(settings: &Settings) -> Result<()> {
    let (found, supported) = (settings.analyser, ANALYSER_VERSION);
    if found != supported {
        return Err(lazaretto_storage::Error::NewerFormat { found, supported }.into());
    }
    Ok(())
}

impl Engine {
    pub(super) fn new(
        store: Store,
        embed_on_write: bool,
        on_progress: Option<OnProgress>,
    ) -> Result<Self> {
        check_analyser(&store.snapshot()?.settings()?)?;
        let (deferred, outlines, has_work, config) = Default::default();
        let models = Models::new(on_progress.clone());
        Ok(Self {
            store,
            models,
            deferred,
            outlines,
            embed_on_write,
            has_work,
            on_progress,
            config,
        })
    }

    pub(super) fn config(&self, snapshot: &Snapshot) -> Result<Arc<Config>> {
        let mut cached = self.config.lock();
        if let Some(config) =
            cached.as_ref().filter(|config| config.check_current(snapshot).is_ok())
        {
            return Ok(config.clone());
        }
        let settings = snapshot.settings()?;
        let (embedder, policy) = (settings.embedder.parse()?, settings.policy.parse()?);
        Ok(cached
            .insert(Arc::new(Config {
                encoded: snapshot.encoded_settings().into(),
                embedder,
                policy,
            }))
            .clone())
    }

    pub(super) fn report(&self, progress: Progress) {
        self.on_progress.iter().for_each(|report| report(progress.clone()));
    }

    pub(super) fn commit<T>(
        &self,
        urgency: Urgency,
        fill: impl FnOnce(&mut Txn) -> Result<T>,
    ) -> Result<T> {
        self.store.commit(urgency, |txn| self.deferred.file_before(txn, fill))
    }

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
    fn trim_journals(&self, now: bool) -> Result<()> {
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

    fn with_retention<T>(&self, work: impl FnOnce(&Config, &Retention) -> Result<T>) -> Result<T> {
        let (config, now) = (self.config(&self.store.snapshot()?)?, Time::now());
        let rules = &config.policy.rules.retention;
        work(
            &config,
            &Retention {
                observed_since: now - rules.observations,
                keeps: &journal::keeps(now - rules.receipts),
            },
        )
    }

    pub(super) fn tidy(&self, wait: bool, stop: &dyn Fn() -> bool) -> Result<()> {
        self.flush_receipts();
        if self.store.is_read_only() {
            return Ok(());
        }
        self.trim_journals(false)?;
        self.with_retention(|config, retention| {
            self.store.tidy(wait, config.has_model(), retention, stop)
        })
    }

    pub(super) fn tidy_tables(&self) -> Result<()> {
        self.flush_receipts();
        if self.store.is_read_only() {
            return Ok(());
        }
        self.trim_journals(false)?;
        self.with_retention(|_, retention| self.store.tidy_tables(retention))
    }

    pub(super) fn compact(&self) -> Result<()> {
        self.flush_receipts();
        self.trim_journals(true)?;
        self.with_retention(|_, retention| self.store.compact(retention))?;
        self.tidy(true, &|| false)
    }

    /// Returns notes on what had to be left.
    pub(super) fn upkeep(&self, wait: bool, stop: &dyn Fn() -> bool) -> Result<Vec<String>> {
        let notes = match self.embed_backlog(wait, stop) {
            Err(Error::Model(cause)) => {
                let waiting = self.store.snapshot()?.waiting_for_vectors()?;
                vec![format!(
                    "the text is stored and searchable, but {waiting} of its vectors wait for the model: {cause}"
                )]
            }
            done => done.map(|()| Vec::new())?,
        };
        self.tidy(wait, stop)?;
        Ok(notes)
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.flush_receipts();
    }
}
