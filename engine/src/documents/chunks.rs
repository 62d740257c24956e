//! The stored chunks of a document, in all its versions.

use lazaretto_index::vector::VectorRef;

use crate::model::{Expression, Field, RecordId, Result};
use crate::schema::Row;
use crate::schema::documents::Entry;
use crate::schema::tables::{self, State};
use crate::store::{Snapshot, View};

/// Of any status, unless they are forgotten, and of any scope, since a repair may narrow a chunk's.
pub(crate) fn views<'a>(snapshot: &'a Snapshot, entry: &Entry) -> Result<Vec<View<'a>>> {
    let of_document = Expression::equals(Field::Document, entry.id);
    let stored = snapshot.stored(entry.writer.tenant_name(), None)?;
    stored.into_iter().map(|view| view.filtered(&of_document)).collect()
}

/// Whether a chunk has left its document. One that another record superseded is still in it.
pub(crate) fn is_retired(snapshot: &Snapshot, id: RecordId, state: &State) -> Result<bool> {
    Ok(state.superseded && snapshot.ids(&tables::successors(id))?.is_empty())
}

pub(crate) struct Stored<'a> {
    pub(crate) row: Row,
    pub(crate) vector: Option<VectorRef<'a>>,
    /// Whether it belongs to an earlier version only.
    pub(crate) retired: bool,
}

/// The chunks of the present version in order, then those of earlier versions.
pub(crate) fn load<'a>(snapshot: &'a Snapshot, entry: &Entry) -> Result<Vec<Stored<'a>>> {
    let mut stored = Vec::new();
    for view in views(snapshot, entry)? {
        let mut load = view.shard.reader();
        for number in view.mask().rows() {
            let (row, vector) = (load(number)?, view.shard.vector(number)?);
            let id = row.record.id;
            // A file may be named like an id.
            if row.record.location.as_ref().is_some_and(|it| it.document == entry.id) {
                let retired = is_retired(snapshot, id, &snapshot.state(id)?)?;
                stored.push(Stored { row, vector, retired });
            }
        }
    }
    stored.sort_by_key(|it| (it.retired, it.row.record.location.as_ref().map(|it| it.position)));
    Ok(stored)
}
