//! Which root source stands behind each hit of many recalls.

use foldhash::HashMap;

use crate::journal::Stretch;
use crate::model::{EventKind, RecordId, Result};
use crate::schema::Row;
use crate::store::{Marks, Snapshot, View};

/// A person or an agent that has no name goes by its channel's.
pub(super) fn root_name(row: &Row) -> String {
    let nameless = row.root.strip_suffix(':').filter(|it| *it == row.record.channel.as_str());
    nameless.unwrap_or(&row.root).into()
}

/// The roots of the recalled records that some views show, numbered from zero.
pub(super) struct Roots {
    marks: Marks,
    /// The digest of each.
    pub(super) digests: Vec<u64>,
    /// How many recalls returned each.
    pub(super) recalls: Vec<u64>,
    /// How many recalls there were.
    pub(super) total: u64,
}

impl Roots {
    pub(super) fn new(snapshot: &Snapshot, views: &[View], events: &Stretch) -> Result<Self> {
        let (mut numbers, mut digests) = (HashMap::default(), Vec::new());
        let hits = events.of_kind(EventKind::Recall).flat_map(|it| it.records.iter().copied());
        let marks = snapshot.mark(views, hits, |_, _, cell| {
            *numbers.entry(cell.root).or_insert_with(|| {
                digests.push(cell.root);
                digests.len() - 1
            })
        })?;
        let (mut recalls, mut last_in, mut total) =
            (vec![0; digests.len()], vec![0; digests.len()], 0);
        for recall in events.of_kind(EventKind::Recall) {
            total += 1;
            for root in recall.records.iter().filter_map(|&id| marks.of(id)) {
                recalls[root] += u64::from(std::mem::replace(&mut last_in[root], total) != total);
            }
        }
        Ok(Self { marks, digests, recalls, total })
    }

    #[inline]
    pub(super) fn of(&self, id: RecordId) -> Option<usize> {
        self.marks.of(id)
    }
}
