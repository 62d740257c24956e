//! The fixed-size entries of a segment's arrays.

use bytemuck::{Pod, Zeroable};

use super::digest;
use crate::model::{Caller, Record, RecordId, Scope};

/// What search and masks need of a row without reading its body.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Cell {
    pub(crate) id: u64,
    /// Rows of one document or session share this, and other rows share it with their source,
    /// which keeps a source's rows together. The low two bits are 1, 3 and 0 for the three.
    pub(crate) thread: u64,
    pub(crate) root: u64,
    /// Of the folded text.
    pub(crate) digest: u64,
    pub(crate) position: u32,
    pub(crate) revision: u32,
}

impl Cell {
    pub(crate) fn record(&self) -> RecordId {
        RecordId(self.id)
    }

    pub(crate) fn has_neighbours(&self) -> bool {
        self.thread & 1 == 1
    }

    pub(crate) fn is_chunk(&self) -> bool {
        self.thread & 3 == 1
    }

    pub(crate) fn is_turn(&self) -> bool {
        self.thread & 3 == 3
    }

    /// The order of rows within a partition.
    pub(crate) fn order(&self) -> (u64, u32, u64) {
        (self.thread, self.position, self.id)
    }
}

/// Names the rows of a tenant that the same callers may see.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Partition([u8; 16]);

impl Partition {
    /// Names are never empty, so an empty part means an absent one.
    pub(crate) fn new(scope: Scope, [user, project, session]: [&Option<String>; 3]) -> Self {
        let [user, project, session] =
            [user, project, session].map(|it| it.as_deref().unwrap_or(""));
        let names = match scope {
            Scope::Session => [scope.as_str(), user, project, session],
            Scope::Project => [scope.as_str(), user, project, ""],
            Scope::User => [scope.as_str(), user, "", ""],
            Scope::Tenant => [scope.as_str(), "", project, ""],
        };
        Self(digest(&names).to_le_bytes())
    }

    pub(crate) fn of(record: &Record) -> Self {
        Self::new(record.scope, [&record.user, &record.project, &record.session])
    }

    pub(crate) fn for_caller(scope: Scope, caller: &Caller) -> Self {
        Self::new(scope, [&caller.user, &caller.project, &caller.session])
    }

    /// Every partition that `caller` may see.
    pub(crate) fn visible_to(caller: &Caller) -> smallvec::SmallVec<[Self; 5]> {
        let scopes =
            Scope::ALL.iter().filter(|&&it| it != Scope::Session || caller.session.is_some());
        let whole_tenant = caller.project.is_some().then(|| Self::new(Scope::Tenant, [&None; 3]));
        scopes.map(|&scope| Self::for_caller(scope, caller)).chain(whole_tenant).collect()
    }
}

/// A partition's rows within a shard.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PartitionRows {
    pub(crate) partition: Partition,
    pub(crate) start: u32,
    pub(crate) end: u32,
}

/// A row of a shard that is valid only for a time.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Validity {
    pub(crate) row: u64,
    pub(crate) from: i64,
    pub(crate) until: i64,
}

/// The rows of one tenant and class within a segment. Postings, facets, graphs and masks number a
/// shard's rows from zero.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ShardMeta {
    pub(crate) start: u32,
    pub(crate) rows: u32,
    /// Its first row in the vector file, which leaves observations out.
    pub(crate) vector_start: u32,
    pub(crate) class: u32,
    /// Its stretch of the segment's partitions.
    pub(crate) partitions: [u32; 2],
    /// Its stretch of the segment's validities.
    pub(crate) validities: [u32; 2],
}
