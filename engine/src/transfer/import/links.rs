//! Ties each line, as the gate admits it, to its parents, its document and its past.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use serde::Deserialize;
use serde_json::Value;

use super::standing::{self, Standing};
use crate::lineage::{self, Parent};
use crate::model::limits::{SOURCE, check_name};
use crate::model::{Caller, DocumentId, Error, Record, RecordId, Result, Status};
use crate::schema::tables::Review;
use crate::schema::{Filed, Partition, Row};
use crate::status;
use crate::store::{Snapshot, Store};
use crate::transfer::RecordFile;
use crate::transfer::fields::{Name, Past};
use crate::transfer::whole::{Arrived, Arriving};
use crate::write::{Draft, Links};

/// What a line says beyond its draft.
pub(super) struct Extra {
    pub(super) number: usize,
    pub(super) derived_from: Vec<String>,
    pub(super) status: Option<Status>,
    pub(super) past: Option<Box<Past>>,
}

/// The refs and exported ids that some line names as a parent. Only those lines are remembered.
#[derive(Default)]
pub(super) struct Named {
    refs: HashSet<String>,
    ids: HashSet<RecordId>,
}

#[derive(Deserialize)]
struct Naming {
    derived_from: Option<Vec<Name>>,
    /// Only in an export is this a list of ids.
    #[serde(default)]
    parents: Value,
}

impl Named {
    /// Also counts the records.
    pub(super) fn in_file(file: &RecordFile) -> Result<(Self, usize)> {
        let (mut named, mut count) = (Self::default(), 0);
        for line in file.records(|field| matches!(field, "derived_from" | "parents"))? {
            let Naming { derived_from, parents } = line?.1;
            named.refs.extend(derived_from.into_iter().flatten().map(String::from));
            named.ids.extend(Vec::<RecordId>::deserialize(parents).unwrap_or_default());
            count += 1;
        }
        Ok((named, count))
    }
}

pub(super) struct Ties<'a> {
    store: &'a Store,
    snapshot: &'a Snapshot,
    named: Named,
    unit: &'static str,
    trusted: bool,
    /// One for each draft of this batch.
    lines: Vec<Extra>,
    /// By tenant and ref, the latest line so far of each partition.
    by_ref: HashMap<(String, String), Vec<(Partition, Parent)>>,
    blocked_refs: HashSet<String>,
    /// By exported id; `None` if that line was blocked.
    by_id: HashMap<RecordId, Option<Parent>>,
    /// The new id of each exported one.
    renumbered: HashMap<RecordId, RecordId>,
    documents: BTreeMap<DocumentId, (DocumentId, Arriving)>,
    standing: Standing,
    rejections: Vec<String>,
}

fn parent_blocked() -> Error {
    Error::Blocked { reasons: vec!["parent_blocked".into()] }
}

impl<'a> Ties<'a> {
    pub(super) fn new(
        store: &'a Store,
        snapshot: &'a Snapshot,
        named: Named,
        unit: &'static str,
        trusted: bool,
    ) -> Self {
        let (lines, by_ref, blocked_refs, by_id, renumbered, documents, standing, rejections) =
            Default::default();
        Self {
            store,
            snapshot,
            named,
            unit,
            trusted,
            lines,
            by_ref,
            blocked_refs,
            by_id,
            renumbered,
            documents,
            standing,
            rejections,
        }
    }

    /// Says whether the line is to be stored.
    pub(super) fn expect(&mut self, line: Extra) -> bool {
        let wanted = line.status != Some(Status::Deleted);
        match wanted {
            true => self.lines.push(line),
            false => self
                .rejections
                .push(format!("{} {}: it is marked as deleted", self.unit, line.number)),
        }
        wanted
    }

    pub(super) fn end_batch(&mut self) {
        self.lines.clear();
    }

    pub(super) fn finish(
        self,
        notes: &mut Vec<String>,
    ) -> Result<(Standing, Vec<Arrived>, Vec<String>)> {
        let documents = self.documents.into_values().map(|it| it.1.finish(self.trusted, notes));
        Ok((self.standing, documents.collect::<Result<_>>()?, self.rejections))
    }

    fn parent_by_ref(&self, caller: &Caller, name: &str) -> Result<Parent> {
        let in_file =
            self.by_ref.get(&(caller.tenant_name().into(), name.into())).into_iter().flatten();
        let visible = Partition::visible_to(caller);
        if let Some((_, parent)) = in_file.rev().find(|it| visible.contains(&it.0)) {
            return Ok(parent.clone());
        }
        if self.blocked_refs.contains(name) {
            return Err(parent_blocked());
        }
        let problem = || format!("no earlier line or stored record has the ref {name:?}");
        let id = status::latest_with_ref(self.snapshot, caller, name)?;
        let id = id.ok_or_else(|| Error::invalid("derived_from", problem()))?;
        Ok(Parent::of(&lineage::in_scope(self.snapshot, caller, id)?))
    }

    /// Gives a chunk its document's new id.
    fn join_document(&mut self, record: &mut Record, past: &mut Past) -> Result<()> {
        let Some(mut location) = record.location.take() else { return Ok(()) };
        check_name("path", &location.path, SOURCE)?;
        let (id, document) = self.documents.entry(location.document).or_insert_with(|| {
            let id = DocumentId(self.store.allocate(1));
            (id, Arriving::new(id, &location.path, record))
        });
        if !document.shares_scope_of(record) {
            return Err(Error::invalid("location", "its document has chunks in another scope"));
        }
        // A hold on the chunk must withhold all of its text from the document.
        location.end = location.start.saturating_add(record.text.len() as u64);
        location.document = *id;
        record.location = Some(location);
        document.add(record, past.own.superseded, past.own.document.take());
        Ok(())
    }

    fn restore(&mut self, row: &mut Row, past: &mut Past) -> Result<()> {
        standing::restore_row(row, past, self.trusted)?;
        if self.trusted {
            row.replaces
                .extend(past.own.supersedes.iter().filter_map(|id| self.renumbered.get(id)));
            self.renumbered.insert(past.id, row.record.id);
        }
        self.join_document(&mut row.record, past)?;
        if self.named.ids.contains(&past.id) {
            self.by_id.insert(past.id, Some(Parent::of(row)));
        }
        Ok(())
    }

    fn tie(&mut self, index: usize, filed: &mut Filed) -> Result<()> {
        if let Some(mut past) = self.lines[index].past.take() {
            self.restore(&mut filed.row, &mut past)?;
            *filed =
                Filed::with_digest(filed.row.clone(), filed.cell.digest, filed.vector.take(), None);
            self.lines[index].past = Some(past);
        }
        let Filed { row, partition, .. } = filed;
        self.standing.add(&row.record, &self.lines[index]);
        if let Some(name) =
            row.record.reference.as_ref().filter(|name| self.named.refs.contains(*name))
        {
            self.blocked_refs.remove(name);
            let versions =
                self.by_ref.entry((row.record.tenant.clone(), name.clone())).or_default();
            versions.push((*partition, Parent::of(row)));
        }
        Ok(())
    }
}

impl Links for Ties<'_> {
    fn parents(&mut self, index: usize, draft: &Draft) -> Result<Vec<Parent>> {
        let Extra { derived_from, past, .. } = &self.lines[index];
        let by_ref = derived_from.iter().map(|name| self.parent_by_ref(&draft.caller, name));
        // An observation, or a record beyond the exporter's reach, is not in the file.
        let in_file =
            past.iter().flat_map(|past| &past.parents).filter_map(|id| self.by_id.get(id));
        let parents =
            by_ref.chain(in_file.map(|it| it.clone().ok_or_else(parent_blocked))).collect();
        // Until it is admitted.
        self.blocked_refs.extend(
            draft.request.reference.iter().filter(|it| self.named.refs.contains(*it)).cloned(),
        );
        parents
    }

    fn admitted(&mut self, index: usize, outcome: Result<&mut Filed>) -> Result<()> {
        let (unit, number) = (self.unit, self.lines[index].number);
        match outcome.and_then(|filed| self.tie(index, filed)) {
            Err(blocked @ Error::Blocked { .. }) => {
                self.by_id.extend(self.lines[index].past.as_ref().map(|past| (past.id, None)));
                self.rejections.push(format!("{unit} {number}: {blocked}"));
                Ok(())
            }
            other => other.map_err(|error| error.at(unit, number)),
        }
    }

    fn review(&mut self, index: usize, by_gate: Option<Review>) -> Option<Review> {
        standing::review(&self.lines[index], by_gate, self.trusted)
    }
}
