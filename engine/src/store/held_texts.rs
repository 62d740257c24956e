//! Finds held records by the digest of their text, so that a copy can be born under their holds.

use std::sync::Arc;

use lazaretto_index::Bitset;

use super::shard::Shard;
use super::snapshot::{Place, Snapshot};
use crate::model::Result;
use crate::schema::{Partition, tables};

/// Of one text in one shard. To read every record of a flood for each further copy would be quadratic.
const MOST_ORIGINALS: usize = 16;

/// Digests and their rows, ascending.
pub(super) type Digests = Arc<[(u64, u32)]>;

#[derive(Default)]
pub(crate) struct HeldTexts<'a>(Vec<(Shard<'a>, Digests)>);

impl<'a> HeldTexts<'a> {
    /// The held records with this text. Of very many, an even sample and one in `partition`.
    pub(crate) fn find(&self, digest: u64, partition: Partition) -> Result<Vec<Place<'a>>> {
        let mut places = Vec::new();
        for &(shard, ref all) in &self.0 {
            let rest = &all[all.partition_point(|it| it.0 < digest)..];
            let same = &rest[..rest.partition_point(|it| it.0 == digest)];
            let step = same.len().div_ceil(MOST_ORIGINALS).max(1);
            let own = if step > 1 { shard.partition(partition)? } else { None };
            let own = own.and_then(|rows| same.get(same.partition_point(|it| it.1 < rows.start)));
            places
                .extend(same.iter().step_by(step).chain(own).map(|it| Place { shard, row: it.1 }));
        }
        Ok(places)
    }
}

impl Shard<'_> {
    pub(super) fn digests(&self, rows: &Bitset) -> Result<Digests> {
        let entry = |row| Ok((self.cell(row)?.digest, row));
        let mut digests = rows.iter().map(entry).collect::<Result<Vec<_>>>()?;
        digests.sort_unstable();
        Ok(digests.into())
    }
}

impl Snapshot {
    pub(crate) fn held_texts(&self, tenant: &str) -> Result<HeldTexts<'_>> {
        let mut found = Vec::new();
        // Without a hold there is no need to index the log's rows.
        if self.scan(&tables::holds(tenant))?.next().is_some() {
            for shard in self.shards(tenant)? {
                found.push((shard, shard.held_texts(self, tenant)?));
            }
        }
        found.retain(|it| !it.1.is_empty());
        Ok(HeldTexts(found))
    }
}
