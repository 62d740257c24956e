//! Which rows of a shard a call may see. Each call reads the clock and the holds afresh; bitsets
//! are reused only while both say the same.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use lazaretto_index::{Bitset, Mask};
use smallvec::SmallVec;

use super::facets::FacetKey;
use super::flags::Flags;
use super::held_texts::Digests;
use super::segment::section;
use super::shard::Shard;
use super::snapshot::{Place, Snapshot};
use crate::model::{Expression, Result, Time};
use crate::schema::tables::Reach;
use crate::schema::{Label, Partition, PartitionRows, Validity};

/// Each costs a bit for every row of its shard.
const CACHED_FILTERS: usize = 16;

type Rows = Option<Arc<Bitset>>;
/// The generations of the last changes to states and to label holds.
type Stamp = (u64, u64);

#[derive(Default)]
pub(super) struct ShardCache {
    under_label_holds: Option<(u64, Rows)>,
    /// Also the times between which no row's validity changes.
    blocked: Option<(Stamp, Range<i64>, Rows)>,
    /// The rows that fail the latest filters, oldest first.
    failing: VecDeque<(Expression, Vec<Range<u32>>, Arc<Bitset>)>,
    held_texts: Option<(Stamp, Digests)>,
}

/// A shard, with the rows of it that a call may see.
#[derive(Clone)]
pub(crate) struct View<'a> {
    pub(crate) shard: Shard<'a>,
    pub(super) partitions: SmallVec<[PartitionRows; 2]>,
    blocked: Rows,
}

fn union(sets: impl IntoIterator<Item = Rows>) -> Rows {
    sets.into_iter().flatten().reduce(|mut all, more| {
        Arc::make_mut(&mut all).union(&more);
        all
    })
}

impl<'a> View<'a> {
    #[inline]
    pub(crate) fn mask(&self) -> Mask<'_> {
        Mask::new(self.partitions.iter().map(|it| it.start..it.end), self.blocked.as_deref())
    }

    /// How many rows are in scope, hidden ones included.
    pub(crate) fn span(&self) -> u32 {
        self.partitions.iter().map(|it| it.end - it.start).sum()
    }

    pub(crate) fn place(&self, row: u32) -> Place<'a> {
        Place { shard: self.shard, row }
    }

    /// Leaves only the rows that pass `filter`.
    pub(crate) fn filtered(mut self, filter: &Expression) -> Result<Self> {
        if self.partitions.is_empty() {
            return Ok(self);
        }
        let ranges = self.mask().ranges().to_vec();
        let known = self.shard.cached(|cache| {
            let known = cache.failing.iter().find(|it| it.0 == *filter && it.1 == ranges);
            known.map(|it| it.2.clone())
        });
        let failing = match known {
            Some(failing) => failing,
            None => {
                let rows =
                    Arc::new(self.shard.passing(filter, &ranges)?.complement(self.shard.meta.rows));
                self.shard.cached(|ShardCache { failing, .. }| {
                    failing.drain(..failing.len().saturating_sub(CACHED_FILTERS - 1));
                    failing.push_back((filter.clone(), ranges, rows.clone()));
                });
                rows
            }
        };
        self.blocked = union([self.blocked, Some(failing)]);
        Ok(self)
    }

    pub(crate) fn rows(&self) -> Bitset {
        let mut rows = Bitset::new(self.shard.meta.rows);
        self.partitions.iter().for_each(|it| rows.insert_range(it.start..it.end));
        self.blocked.iter().for_each(|blocked| rows.subtract(blocked));
        rows
    }

    pub(crate) fn without(self, rows: &Bitset) -> Self {
        let rows = Arc::new(rows.window(0..self.shard.meta.rows));
        Self { blocked: union([Some(rows), self.blocked]), ..self }
    }

    pub(crate) fn only(self, rows: &Bitset) -> Self {
        let others = rows.complement(self.shard.meta.rows);
        self.without(&others)
    }

    /// Of rows that are not barred, leaves those that are superseded, or the others.
    pub(crate) fn by_succession(self, snapshot: &Snapshot, superseded: bool) -> Result<Self> {
        let hidden = self.shard.flagged(snapshot, |flags| &flags.hidden)?.unwrap_or_default();
        Ok(if superseded { self.only(&hidden) } else { self.without(&hidden) })
    }

    /// Leaves the rows that are held by id, or that a reviewer has not approved.
    pub(crate) fn barred_by_state(self, snapshot: &Snapshot) -> Result<Self> {
        let barred = self.shard.flagged(snapshot, |flags| &flags.barred)?.unwrap_or_default();
        Ok(self.only(&barred))
    }

    pub(crate) fn without_vector(&self) -> Result<u64> {
        match self.shard.segment.vectors.as_ref().map(|file| file.waiting) {
            None => Ok(self.mask().count().into()),
            Some(0) => Ok(0),
            Some(_) => {
                self.mask().rows().map(|row| Ok(u64::from(self.shard.vector(row)?.is_none()))).sum()
            }
        }
    }

    /// Leaves out the rows of these distinct roots. `None` if the shard has no others.
    pub(super) fn without_roots(&self, roots: &[u64]) -> Result<Option<Self>> {
        let counts = roots.iter().map(|&root| self.shard.count_facet(&FacetKey::root(root)));
        if counts.sum::<Result<u64>>()? >= self.shard.meta.rows.into() {
            return Ok(None);
        }
        let mut rows = None;
        for &root in roots {
            self.shard.add_facets(&FacetKey::root(root), |_| true, &mut rows)?;
        }
        let blocked = union([rows.map(Arc::new), self.blocked.clone()]);
        Ok(Some(Self { blocked, ..self.clone() }))
    }

    /// Its rows that carry `label` themselves, and those that only inherit it.
    pub(crate) fn labelled(&self, label: &Label, reach: &Reach) -> Result<[Bitset; 2]> {
        let mut sets = [None, None];
        for (inherited, rows) in [false, true].into_iter().zip(&mut sets) {
            self.shard.add_labelled(label, reach, inherited, rows)?;
        }
        let room = if sets.iter().any(Option::is_some) { self.shard.meta.rows } else { 0 };
        let [mut own, mut inherited] = sets.map(|rows| rows.unwrap_or_else(|| Bitset::new(room)));
        inherited.subtract(&own);
        if let Some(blocked) = &self.blocked {
            own.subtract(blocked);
            inherited.subtract(blocked);
        }
        Ok([own, inherited])
    }
}

impl Shard<'_> {
    fn cached<T>(&self, access: impl FnOnce(&mut ShardCache) -> T) -> T {
        access(self.segment.shard_caches.lock().entry(self.number).or_default())
    }

    fn flagged(&self, snapshot: &Snapshot, pick: fn(&Flags) -> &Bitset) -> Result<Rows> {
        let Some(flags) = self.segment.flags(snapshot)? else { return Ok(None) };
        let rows = pick(&flags).window(self.meta.start..self.meta.start + self.meta.rows);
        Ok((!rows.is_empty()).then(|| Arc::new(rows)))
    }

    fn under_label_holds(&self, snapshot: &Snapshot, tenant: &str) -> Result<Rows> {
        let stamp = snapshot.counters.label_holds;
        if let Some((_, rows)) =
            self.cached(|it| it.under_label_holds.clone()).filter(|it| it.0 == stamp)
        {
            return Ok(rows);
        }
        let mut rows = None;
        for hold in snapshot.committed_label_holds(tenant)?.iter() {
            self.add_labelled(&hold.label, &hold.reach, false, &mut rows)?;
            self.add_labelled(&hold.label, &hold.reach, true, &mut rows)?;
        }
        let rows = rows.map(Arc::new);
        self.cached(|cache| cache.under_label_holds = Some((stamp, rows.clone())));
        Ok(rows)
    }

    /// The rows that are not valid at `now`, and the times for which that holds.
    fn invalid(&self, now: i64) -> Result<(Rows, Range<i64>)> {
        let (mut rows, mut steady) = (None, i64::MIN..i64::MAX);
        for validity in self.stretch::<Validity>(section::VALIDITIES, self.meta.validities)? {
            for edge in [validity.from, validity.until] {
                match edge <= now {
                    true => steady.start = steady.start.max(edge),
                    false => steady.end = steady.end.min(edge),
                }
            }
            if !(validity.from..validity.until).contains(&now)
                && validity.row < self.meta.rows.into()
            {
                rows.get_or_insert_with(|| Bitset::new(self.meta.rows))
                    .set(validity.row as u32, true);
            }
        }
        Ok((rows.map(Arc::new), steady))
    }

    fn blocked(&self, snapshot: &Snapshot, tenant: &str, now: Time) -> Result<Rows> {
        let stamp = snapshot.stamp();
        let current = |it: &(Stamp, Range<i64>, Rows)| it.0 == stamp && it.1.contains(&now.0);
        if let Some((.., rows)) = self.cached(|cache| cache.blocked.clone()).filter(current) {
            return Ok(rows);
        }
        let (invalid, steady) = self.invalid(now.0)?;
        let hidden = self.flagged(snapshot, |flags| &flags.hidden)?;
        let rows = union([hidden, invalid, self.under_label_holds(snapshot, tenant)?]);
        self.cached(|cache| cache.blocked = Some((stamp, steady, rows.clone())));
        Ok(rows)
    }

    /// The live rows among those that `pick` flags or a label hold covers.
    fn held(
        &self,
        snapshot: &Snapshot,
        tenant: &str,
        pick: fn(&Flags) -> &Bitset,
    ) -> Result<Bitset> {
        let held =
            union([self.flagged(snapshot, pick)?, self.under_label_holds(snapshot, tenant)?]);
        let mut held = held.map(Arc::unwrap_or_clone).unwrap_or_default();
        self.flagged(snapshot, |flags| &flags.dead)?.inspect(|dead| held.subtract(dead));
        Ok(held)
    }

    /// Its rows that are quarantined or wait for review.
    pub(crate) fn barred(&self, snapshot: &Snapshot, tenant: &str) -> Result<Bitset> {
        self.held(snapshot, tenant, |flags| &flags.barred)
    }

    /// Its rows that a hold covers.
    pub(crate) fn under_holds(&self, snapshot: &Snapshot, tenant: &str) -> Result<Bitset> {
        self.held(snapshot, tenant, |flags| &flags.held)
    }

    pub(crate) fn held_by_id(&self, snapshot: &Snapshot) -> Result<Arc<Bitset>> {
        Ok(self.flagged(snapshot, |flags| &flags.held)?.unwrap_or_default())
    }

    pub(super) fn held_texts(&self, snapshot: &Snapshot, tenant: &str) -> Result<Digests> {
        let stamp = snapshot.stamp();
        if let Some((_, texts)) = self.cached(|it| it.held_texts.clone()).filter(|it| it.0 == stamp)
        {
            return Ok(texts);
        }
        let texts = self.digests(&self.under_holds(snapshot, tenant)?)?;
        self.cached(|cache| cache.held_texts = Some((stamp, texts.clone())));
        Ok(texts)
    }

    fn ranges(&self, partitions: Option<&[Partition]>) -> Result<SmallVec<[PartitionRows; 2]>> {
        let Some(partitions) = partitions else {
            let whole = PartitionRows { end: self.meta.rows, ..bytemuck::Zeroable::zeroed() };
            return Ok(smallvec::smallvec![whole]);
        };
        partitions.iter().filter_map(|&partition| self.partition(partition).transpose()).collect()
    }
}

impl Snapshot {
    fn stamp(&self) -> Stamp {
        (self.counters.states, self.counters.label_holds)
    }

    /// Every shard of the tenant, showing the rows in use at `now`, in `partitions` or in all.
    pub(crate) fn active(
        &self,
        tenant: &str,
        partitions: Option<&[Partition]>,
        now: Time,
    ) -> Result<Vec<View<'_>>> {
        self.views(tenant, partitions, |shard| shard.blocked(self, tenant, now))
    }

    /// Every shard of the tenant, showing all rows that are not forgotten, in `partitions` or in all.
    pub(crate) fn stored(
        &self,
        tenant: &str,
        partitions: Option<&[Partition]>,
    ) -> Result<Vec<View<'_>>> {
        self.views(tenant, partitions, |shard| shard.flagged(self, |flags| &flags.dead))
    }

    fn views(
        &self,
        tenant: &str,
        partitions: Option<&[Partition]>,
        blocked: impl Fn(&Shard) -> Result<Rows>,
    ) -> Result<Vec<View<'_>>> {
        let view = |shard| {
            let partitions = Shard::ranges(&shard, partitions)?;
            let blocked = if partitions.is_empty() { None } else { blocked(&shard)? };
            Ok(View { shard, partitions, blocked })
        };
        self.shards(tenant)?.into_iter().map(view).collect()
    }
}
