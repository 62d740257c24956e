//! Turns a line into a write. Unless its origins are trusted, a line can lower its own standing,
//! but never raise it.

use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;
use lazaretto_embed::ModelSpec;
use lazaretto_index::vector::Quantized;

use super::Import;
use super::links::Extra;
use crate::documents::Job;
use crate::model::{BatchId, Caller, Channel, Error, Remember, Result, Scope};
use crate::store::Snapshot;
use crate::transfer::fields::{Line, Past};
use crate::transfer::{RecordFile, VectorFile};
use crate::write::{Bulk, Draft, Form, HIDDEN_TAG};

/// One vector in so many is made again by the store's model, to see that they are its own.
const CHECK_EVERY: usize = 4096;
const MOST_FIELDS_NAMED: usize = 20;

pub(super) struct Drafter<'a> {
    job: &'a dyn Job,
    snapshot: &'a Snapshot,
    caller: &'a Caller,
    trusted: bool,
    file: String,
    batch: BatchId,
    vectors: Option<VectorFile>,
    embedder: String,
    /// The last line's, which the next is likely to share.
    writer: Arc<Caller>,
    vectors_taken: usize,
    vectors_dropped: usize,
    unknown_fields: BTreeSet<String>,
    /// Lines that name another tenant, user or project than the one that they are stored for.
    reassigned: usize,
}

/// Whether a store with this embedder makes its vectors itself, or has none.
fn is_self_sufficient(embedder: &str) -> bool {
    !matches!(embedder.parse(), Ok(ModelSpec::External { .. }))
}

impl<'a> Drafter<'a> {
    pub(super) fn new(
        job: &'a dyn Job,
        snapshot: &'a Snapshot,
        caller: &'a Caller,
        request: &Import,
        file: &RecordFile,
        vectors: Option<VectorFile>,
        batch: BatchId,
    ) -> Result<Self> {
        Ok(Self {
            job,
            snapshot,
            caller,
            trusted: request.trust_origins,
            file: file.name.to_string_lossy().into(),
            batch,
            vectors,
            embedder: snapshot.settings()?.embedder,
            writer: Arc::new(caller.clone()),
            vectors_taken: 0,
            vectors_dropped: 0,
            unknown_fields: BTreeSet::new(),
            reassigned: 0,
        })
    }

    pub(super) fn draft(
        &mut self,
        number: usize,
        mut line: Line,
        bulk: &mut Bulk,
    ) -> Result<(Draft, Extra)> {
        let mut past = line.take_past()?.map(Box::new);
        let status = past.as_ref().map(|past| past.status).or_else(|| line.stated_status());
        line.keep_others(&mut self.unknown_fields)?;
        let vector = self.vector(&mut line, past.as_deref(), bulk)?;
        let writer = self.writer(&mut line, past.as_deref());
        let derived_from = line.derived_from.take().into_iter().flatten().map(Into::into).collect();
        let via = (!self.trusted).then(|| self.file.clone());
        let mut draft = Draft {
            batch: Some(self.batch),
            via,
            vector,
            ..Draft::new(writer, self.request(line))
        };
        past.iter_mut().for_each(|past| carry_over(past, &mut draft));
        Ok((draft, Extra { number, derived_from, status, past }))
    }

    fn writer(&mut self, line: &mut Line, past: Option<&Past>) -> Arc<Caller> {
        let mut own = self.caller.clone();
        own.session = line.session.take().or(own.session);
        if self.trusted {
            own.tenant = line.tenant.take().or(own.tenant);
            own.user = line.user.take().or(own.user);
            own.project = line.project.take().or(own.project);
            own.task = past.and_then(|past| past.task.clone()).or(own.task);
        }
        let differs =
            |named: &Option<String>, own: Option<&str>| named.is_some() && named.as_deref() != own;
        self.reassigned += usize::from(
            differs(&line.tenant, Some(own.tenant_name()))
                || differs(&line.user, own.user.as_deref())
                || differs(&line.project, own.project.as_deref()),
        );
        if *self.writer != own {
            self.writer = Arc::new(own);
        }
        self.writer.clone()
    }

    fn request(&self, line: Line) -> Remember {
        let authority = |channel| self.job.policy().authority(channel);
        let allowed =
            |&channel: &Channel| self.trusted || authority(channel) <= authority(Channel::Document);
        let names_itself = self.trusted && line.channel.is_some();
        Remember {
            text: line.text,
            channel: Some(line.channel.filter(allowed).unwrap_or(Channel::Document)),
            source: line.source.or_else(|| (!names_itself).then(|| self.file.clone())),
            kind: line.kind.unwrap_or_default(),
            key: line.key,
            reference: line.reference,
            scope: line.scope.filter(|&scope| self.trusted || scope <= Scope::Project),
            time: line.time,
            valid_from: line.valid_from,
            valid_until: line.valid_until,
            tags: line.tags.unwrap_or_default(),
            meta: line.meta,
            ..Remember::default()
        }
    }

    fn vector(
        &mut self,
        line: &mut Line,
        past: Option<&Past>,
        bulk: &mut Bulk,
    ) -> Result<Option<Quantized>> {
        let components = match (&mut self.vectors, line.vector.take()) {
            (Some(_), Some(_)) => {
                return Err(Error::invalid("vector", "both the line and the vector file have one"));
            }
            (Some(vectors), None) => vectors.next_row()?,
            (None, Some(own)) => own,
            (None, None) => return Ok(None),
        };
        let made_by = past.filter(|_| self.vectors.is_none()).map(|past| &past.own.embedder);
        let vouched = self.trusted && made_by == Some(&self.embedder);
        // Nothing is lost with a vector that a model can make again.
        if !vouched
            && made_by
                .is_some_and(|it| is_self_sufficient(it) && is_self_sufficient(&self.embedder))
        {
            self.vectors_dropped += 1;
            return Ok(None);
        }
        let vector = self.job.vector(self.snapshot, &components)?;
        bulk.set_dimensions(components.len())?;
        if !vouched && self.vectors_taken.is_multiple_of(CHECK_EVERY) {
            self.job.check_same_model(&line.text, &vector)?;
        }
        self.vectors_taken += 1;
        Ok(Some(vector))
    }

    pub(super) fn notes(self) -> Vec<String> {
        let mut notes = Vec::new();
        if !self.unknown_fields.is_empty() {
            let names = self.unknown_fields.iter().take(MOST_FIELDS_NAMED).join(", ");
            notes.push(format!("unknown fields are kept in meta: {names}"));
        }
        if self.reassigned > 0 {
            notes.push(format!(
                "{} records name another tenant, user or project, but are stored as the caller's, \
                 where equal refs and keys replace each other; --trust-origins keeps them apart",
                self.reassigned
            ));
        }
        if self.vectors_dropped > 0 {
            let (count, embedder) = (self.vectors_dropped, self.embedder);
            notes.push(format!(
                "{count} exported vectors give way to the store's embedder, {embedder}"
            ));
        }
        notes
    }
}

/// What any writer may say of a record.
fn carry_over(past: &mut Past, draft: &mut Draft) {
    let request = &mut draft.request;
    (request.authority, request.sensitivity) = (Some(past.authority), Some(past.sensitivity));
    (request.confidence, request.trace_id) = (past.confidence, past.trace_id.take());
    request.principal = past.principal.take();
    if let Some(location) = past.location.take() {
        draft.form =
            Form::Chunk { location, hidden: past.risk_tags.iter().any(|tag| tag == HIDDEN_TAG) };
    }
}
