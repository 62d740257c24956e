//! What derives from what, and which version of a record stands.

mod exposure;
pub(crate) mod succession;

use std::collections::BTreeSet;

pub(crate) use exposure::{expose, exposed_parents, last_seen, seen};

use crate::model::{Caller, Error, RecordId, Result};
use crate::schema::{Class, Origin, Partition, Row, tables};
use crate::store::Snapshot;

/// What a record passes on to those that derive from it.
#[derive(Clone)]
pub(crate) struct Parent {
    pub(crate) id: RecordId,
    pub(crate) authority: u8,
    pub(crate) outside: bool,
    pub(crate) root: String,
    pub(crate) origins: Vec<Origin>,
}

impl Parent {
    pub(crate) fn of(row: &Row) -> Self {
        let record = &row.record;
        let outside = match row.class {
            Class::Observation => record.channel.is_outside(),
            class => class == Class::Outside,
        };
        let origins = row.origins().collect();
        Self {
            id: record.id,
            authority: record.authority,
            outside,
            root: row.root.clone(),
            origins,
        }
    }
}

/// A record in the caller's scope, whatever its status.
pub(crate) fn in_scope(snapshot: &Snapshot, caller: &Caller, id: RecordId) -> Result<Row> {
    let sees = |row: &Row| {
        row.record.tenant == caller.tenant_name()
            && Partition::visible_to(caller).contains(&Partition::of(&row.record))
    };
    snapshot.row(id)?.filter(sees).ok_or_else(|| Error::not_found("record", id))
}

/// Everything that derives from `ids`, other than they themselves and what is forgotten.
pub(crate) fn descendants(
    snapshot: &Snapshot,
    ids: &BTreeSet<RecordId>,
) -> Result<BTreeSet<RecordId>> {
    let (mut found, mut frontier) = (BTreeSet::new(), Vec::from_iter(ids.iter().copied()));
    while let Some(parent) = frontier.pop() {
        for child in snapshot.ids(&tables::children(parent))? {
            if !ids.contains(&child)
                && snapshot.state(child)?.forgotten.is_none()
                && found.insert(child)
            {
                frontier.push(child);
            }
        }
    }
    Ok(found)
}
