//! The facade: checks a caller, takes a snapshot, runs one operation, and commits.

mod audit;
mod backup;
mod doctor;
mod engine;
mod gates;
mod incidents;
mod instructions;
mod models;
mod options;
mod reading;
mod receipts;
mod scratch;
mod whole_store;
mod worker;
mod writing;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

pub use self::audit::Journal;
pub use self::doctor::Doctor;
use self::engine::Engine;
pub use self::gates::Guard;
pub use self::incidents::Incidents;
pub use self::instructions::InstructionFiles;
pub use self::options::Options;
pub use self::scratch::Scratch;
pub use self::whole_store::Reembed;
use self::worker::Worker;
use crate::documents::{self, Document, Excerpt, Ingest, Ingested, ReadDocument, library};
use crate::model::limits::{LIST, check_size};
use crate::model::{Affected, Approve, Caller, Error, Forgotten, History, Hold, HoldId, List};
use crate::model::{Observe, Observed, Page, Quarantined, Recall, Recalled, Receipt, ReceiptId};
use crate::model::{
    RecordId, Remember, Remembered, Restored, Result, Selector, Shown, Stats, Verified,
};
use crate::policy::Policy;
use crate::schema::tables::{self, Settings};
use crate::store::{Snapshot, Txn, Urgency};
use crate::transfer::{self, Export, Exported, Import, Imported, RecordFile};
use crate::{journal, repair, status};

/// An open store. Clones share it, and any number of threads and processes may use one folder.
///
/// Every write is durable when it returns. Merges and late vectors follow in the background; call
/// [`Self::settle`] to wait for them.
#[derive(Clone)]
pub struct Lazaretto {
    engine: Arc<Engine>,
    worker: Arc<Worker>,
    /// Absent on a simulated disk.
    scratch: Option<Scratch>,
}

/// No panic crosses the public interface.
fn guarded<T>(call: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| {
        let message = panic
            .downcast_ref::<&str>()
            .copied()
            .or(panic.downcast_ref::<String>().map(String::as_str));
        Err(Error::Internal(message.unwrap_or("a panic").into()))
    })
}

impl Lazaretto {
    /// Opens the store in `folder`, or creates one with the defaults. See [`Options`] for more.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        Options::default().open(folder)
    }

    fn call<T>(&self, caller: &Caller, call: impl FnOnce(&Engine) -> Result<T>) -> Result<T> {
        guarded(|| {
            caller.check()?;
            let reply = call(&self.engine)?;
            self.worker.wake_if_needed(&self.engine);
            Ok(reply)
        })
    }

    fn read<T>(&self, caller: &Caller, read: impl FnOnce(&Snapshot) -> Result<T>) -> Result<T> {
        self.call(caller, |engine| read(&engine.store.snapshot()?))
    }

    fn commit<T>(
        &self,
        caller: &Caller,
        urgency: Urgency,
        fill: impl FnOnce(&mut Txn) -> Result<T>,
    ) -> Result<T> {
        self.call(caller, |engine| engine.commit(urgency, fill))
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
    fn survey<T>(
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
    fn govern<T>(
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

    /// Stores one memory, through the write gate.
    pub fn remember(&self, caller: &Caller, request: impl Into<Remember>) -> Result<Remembered> {
        self.call(caller, |engine| {
            engine.note_if_blocked(caller, engine.remember(caller, request.into()))
        })
    }

    /// Stores memories as one batch and one write: all but those that screening blocks, or none if
    /// any is bad. As after an import, vectors that the store makes follow in the background.
    pub fn remember_many(&self, caller: &Caller, requests: &[Remember]) -> Result<Imported> {
        self.call(caller, |engine| engine.job(|job| transfer::remember_many(job, caller, requests)))
    }

    /// Notes what the caller's session read, so that what the agent then writes is traced to it.
    pub fn observe(&self, caller: &Caller, request: &Observe) -> Result<Observed> {
        self.call(caller, |engine| engine.observe(caller, request))
    }

    /// Stores a file of records: all of them, or none if any line is bad.
    pub fn import(&self, caller: &Caller, request: &Import) -> Result<Imported> {
        let file = guarded(|| RecordFile::open(&request.file, request.encoding.as_deref()))?;
        self.import_from(caller, request, &file)
    }

    /// As [`Self::import`], from a file that is open already.
    pub fn import_from(
        &self,
        caller: &Caller,
        request: &Import,
        file: &RecordFile,
    ) -> Result<Imported> {
        self.call(caller, |engine| engine.job(|job| transfer::import(job, caller, request, file)))
    }

    /// For reviewers: writes every record that a selector would reach to a file, held ones included.
    pub fn export(&self, caller: &Caller, request: &Export) -> Result<Exported> {
        self.read(caller, |it| transfer::export(it, caller, request, &|it| self.engine.report(it)))
    }

    /// The documents in the caller's scope, or for a `reviewer` in its reach, by path.
    pub fn documents(&self, caller: &Caller, reviewer: bool) -> Result<Vec<Document>> {
        self.read(caller, |snapshot| library::list(snapshot, caller, reviewer))
    }

    /// A document's text, or a range of it, checked against its hash.
    pub fn document(&self, caller: &Caller, request: &ReadDocument) -> Result<Excerpt> {
        self.call(caller, |engine| {
            let (excerpt, served) =
                library::read(&engine.store.snapshot()?, caller, request, !request.reviewer)?;
            engine.leave(caller, None, served).map(|()| excerpt)
        })
    }

    /// For reviewers: a document's file, as it was ingested.
    pub fn original(&self, caller: &Caller, document: &str) -> Result<Vec<u8>> {
        self.read(caller, |snapshot| library::original(snapshot, caller, document))
    }

    /// Changes the model, and returns once every record has its vector. Call it again to resume.
    pub fn reembed(&self, request: &Reembed) -> Result<()> {
        guarded(|| whole_store::reembed(&self.engine, request))
    }

    /// Writes a compact, verified and sealed copy of the store to a new folder. It opens without
    /// any write, and is a backup: see [`Self::restore_backup`].
    pub fn archive(&self, folder: impl AsRef<Path>) -> Result<()> {
        guarded(|| backup::archive(&self.engine, folder.as_ref()))
    }

    /// Stores files and folders as documents, searchable by text on return.
    pub fn ingest(&self, caller: &Caller, request: &Ingest) -> Result<Ingested> {
        self.call(caller, |engine| engine.job(|job| documents::ingest(job, caller, request)))
    }

    /// Searches the caller's scope, and leaves a receipt.
    pub fn recall(&self, caller: &Caller, request: impl Into<Recall>) -> Result<Recalled> {
        self.call(caller, |engine| engine.recall(caller, &request.into()))
    }

    /// The user's trusted or approved preferences, instructions and slots, packed within `budget` tokens.
    pub fn profile(&self, caller: &Caller, budget: Option<usize>) -> Result<Recalled> {
        self.call(caller, |engine| engine.profile(caller, budget))
    }

    /// A record in the caller's scope. If it is quarantined or unapproved, its content is left out.
    pub fn show(&self, caller: &Caller, id: RecordId) -> Result<Shown> {
        self.call(caller, |engine| {
            engine
                .expose_one(caller, |it| status::show(it, caller, id, false).map(Some))?
                .ok_or(Error::Conflict)
        })
    }

    /// The version in use of the record that the caller named `reference`.
    pub fn get(&self, caller: &Caller, reference: &str) -> Result<Option<Shown>> {
        self.call(caller, |engine| {
            engine.expose_one(caller, |it| status::by_ref(it, caller, reference))
        })
    }

    /// For reviewers: any record that a selector would reach, with its content.
    pub fn inspect(&self, caller: &Caller, id: RecordId) -> Result<Shown> {
        self.read(caller, |snapshot| status::show(snapshot, caller, id, true))
    }

    /// A page of records, newest first.
    pub fn list(&self, caller: &Caller, request: &List) -> Result<Page> {
        self.call(caller, |engine| {
            let page = status::list(&engine.store.snapshot()?, caller, request)?;
            engine.leave(caller, None, page.records.iter().map(|it| it.record.id).collect())?;
            Ok(page)
        })
    }

    /// A record's parents, changes and recalls; as [`Self::inspect`] sees them if `reviewer`.
    pub fn history(&self, caller: &Caller, id: RecordId, reviewer: bool) -> Result<History> {
        self.call(caller, |engine| {
            engine.flush_receipts();
            status::history(&engine.store.snapshot()?, &engine.outlines, caller, id, reviewer)
        })
    }

    /// What a recall in the caller's reach returned.
    pub fn receipt(&self, caller: &Caller, id: ReceiptId) -> Result<Receipt> {
        self.call(caller, |engine| {
            engine.flush_receipts();
            let found = journal::receipt(&engine.store.snapshot()?, id)?;
            found
                .filter(|it| caller.reaches(&it.caller))
                .ok_or_else(|| Error::not_found("receipt", id))
        })
    }

    /// How many records [`Self::quarantine`] or [`Self::forget`] would reach. Changes nothing.
    pub fn preview(&self, caller: &Caller, selector: &Selector) -> Result<Affected> {
        self.read(caller, |snapshot| status::preview(snapshot, caller, selector))
    }

    /// Hides the selected records and all that derives from them, in every thread and process.
    pub fn quarantine(
        &self,
        caller: &Caller,
        selector: &Selector,
        reason: &str,
    ) -> Result<Quarantined> {
        self.govern(caller, Urgency::Hold, |txn, policy| {
            repair::quarantine(txn, caller, policy, selector, reason, self.engine.store.allocate(1))
        })
    }

    /// Lifts one hold.
    pub fn restore(&self, caller: &Caller, hold: HoldId) -> Result<Restored> {
        self.commit(caller, Urgency::Normal, |txn| repair::restore(txn, caller, hold))
    }

    /// The holds in force that the caller could lift, oldest first.
    pub fn holds(&self, caller: &Caller) -> Result<Vec<Hold>> {
        self.read(caller, |snapshot| {
            let mut holds = snapshot.values(&tables::holds(caller.tenant_name()))?;
            holds.retain(|hold| hold.lifted.is_none() && caller.reaches(&hold.by));
            Ok(holds)
        })
    }

    /// Those of `ids` that are in the caller's reach, in force or lifted.
    pub fn holds_by_id(&self, caller: &Caller, ids: &[HoldId]) -> Result<Vec<Hold>> {
        self.read(caller, |snapshot| {
            check_size("ids", ids.len(), LIST)?;
            let find =
                |id: &HoldId| snapshot.get(&tables::holds(caller.tenant_name()).number(id.0));
            let holds = ids.iter().map(find).collect::<Result<Vec<_>>>()?;
            Ok(holds.into_iter().flatten().filter(|hold| caller.reaches(&hold.by)).collect())
        })
    }

    /// Removes the selected records and all that derives from them, for good. Their bytes leave the
    /// folder at the next [`Self::compact`].
    pub fn forget(&self, caller: &Caller, selector: &Selector) -> Result<Forgotten> {
        self.commit(caller, Urgency::Hold, |txn| repair::forget(txn, caller, selector))
    }

    /// A page of the proposals and held writes that wait for a reviewer.
    pub fn review(&self, caller: &Caller, page: &List) -> Result<Page> {
        self.read(caller, |snapshot| status::queue(snapshot, caller, page))
    }

    /// Puts a waiting record into use, or changes a record's authority.
    pub fn approve(&self, caller: &Caller, request: &Approve) -> Result<Shown> {
        self.commit(caller, Urgency::Normal, |txn| status::approve(txn, caller, request))
    }

    /// Keeps a waiting record out of use.
    pub fn reject(&self, caller: &Caller, id: RecordId, reviewer: &str) -> Result<Shown> {
        self.commit(caller, Urgency::Normal, |txn| status::reject(txn, caller, id, reviewer))
    }

    /// The policy in force.
    pub fn policy(&self) -> Result<Policy> {
        self.read(&Caller::default(), |snapshot| Ok(self.engine.config(snapshot)?.policy.clone()))
    }

    /// Puts a policy in force for every process, and returns the generation that it begins.
    pub fn set_policy(&self, policy: &Policy) -> Result<u64> {
        self.commit(&Caller::default(), Urgency::Normal, |txn| {
            txn.set_settings(&Settings { policy: policy.source().into(), ..txn.settings()? });
            journal::note_policy(txn, policy)?;
            Ok(txn.next_generation())
        })
    }

    /// Counts for one tenant, or for the whole store.
    pub fn stats(&self, tenant: Option<&str>) -> Result<Stats> {
        let caller = Caller { tenant: tenant.map(Into::into), ..Caller::default() };
        self.read(&caller, |snapshot| status::stats(snapshot, tenant))
    }

    /// Reads every byte and every record, and names what is damaged.
    pub fn verify(&self) -> Result<Verified> {
        guarded(|| self.engine.store.verify())
    }

    /// Rewrites the store without what is forgotten or past its retention.
    pub fn compact(&self) -> Result<()> {
        guarded(|| self.engine.compact())?;
        self.scratch.iter().try_for_each(Scratch::erase)
    }

    /// Returns once vectors and graphs are stored and merges are done. If the model cannot be had,
    /// the notes say what waits for it.
    pub fn settle(&self) -> Result<Vec<String>> {
        guarded(|| self.engine.upkeep(true, &|| false))
    }

    /// As [`Self::settle`], but leaves the work to another process that is already at it.
    pub fn try_settle(&self) -> Result<Vec<String>> {
        guarded(|| self.engine.upkeep(false, &|| false))
    }

    /// Does the merges that are due, unless another process is at them. Loads no model.
    pub fn tidy(&self) -> Result<()> {
        guarded(|| self.engine.tidy(false, &|| false))
    }

    /// Seals the log's rows if there are more than a few dozen. Each process that searches the store
    /// must index them first, which matters if it lives for one call.
    pub fn shorten_log(&self) -> Result<()> {
        guarded(|| self.engine.store.shorten_log())
    }

    /// As [`Self::tidy`], but only for the tables that receipts and holds fill, which is quick.
    pub fn tidy_tables(&self) -> Result<()> {
        guarded(|| self.engine.tidy_tables())
    }
}
