//! Finds rows by age, root, id or words, without reading their bodies.

use itertools::{Either, Itertools};
use lazaretto_index::Bitset;

use super::facets::FacetKey;
use super::segment::section;
use super::shard::Shard;
use super::snapshot::{Place, Snapshot};
use super::view::View;
use crate::model::{RecordId, Result};
use crate::schema::Cell;

/// Fewer than one row in so many are fetched one by one. More are met sooner by a walk over all.
const SPARSE: usize = 32;

type Aged<'a> = Result<(RecordId, Place<'a>)>;

impl<'a> Shard<'a> {
    /// Its rows that have this root.
    pub(crate) fn rooted(&self, root: u64) -> Result<Option<Bitset>> {
        let mut rows = None;
        self.add_facets(&FacetKey::root(root), |_| true, &mut rows).map(|()| rows)
    }

    fn newest(self, rows: Bitset, before: u64) -> Result<impl Iterator<Item = Aged<'a>>> {
        let (segment, all) = (self.segment, self.segment.row_count() as usize);
        let aged = move |row| Ok((self.cell(row)?.record(), Place { shard: self, row }));
        if rows.count() as usize * SPARSE < all {
            let mut found = rows.iter().map(aged).collect::<Result<Vec<_>>>()?;
            found.retain(|it| it.0.0 < before);
            found.sort_unstable_by_key(|it| it.0);
            return Ok(Either::Left(found.into_iter().rev().map(Ok)));
        }
        let (by_id, cells) =
            (segment.rows.section(section::BY_ID)?, segment.rows.section(section::CELLS)?);
        let is_older = |row: u32| Ok(cells.item::<Cell>(row as usize)?.id < before);
        let older = by_id.read::<u32>(0..by_id.partition_point(0..all, is_older)?)?;
        let own = older.iter().rev().filter_map(move |row| row.checked_sub(self.meta.start));
        Ok(Either::Right(
            own.filter(move |&row| row < self.meta.rows && rows.contains(row)).map(aged),
        ))
    }
}

impl View<'_> {
    fn only_rows(self, rows: impl Iterator<Item = u32>) -> Self {
        let mut kept = Bitset::new(self.shard.meta.rows);
        rows.for_each(|row| kept.set(row, true));
        self.only(&kept)
    }

    /// Leaves the rows that are at one of `places`.
    pub(crate) fn among(self, places: &[Place]) -> Self {
        let shard = self.shard;
        self.only_rows(places.iter().filter(|it| it.shard == shard).map(|it| it.row))
    }

    /// Leaves the rows that hold each of `terms`; none if there are no terms.
    pub(crate) fn holding(self, terms: &[String]) -> Result<Self> {
        let lists = self.shard.postings(terms.iter().map(String::as_str))?.into_iter();
        let mut lists = lists.collect::<Option<Vec<_>>>().unwrap_or_default();
        lists.sort_unstable_by_key(|list| list.rows());
        let mut rows = if lists.is_empty() { Vec::new() } else { self.mask().rows().collect() };
        for list in lists {
            let mut kept = Vec::new();
            list.intersect(rows.iter().copied(), |index| kept.push(rows[index]))?;
            rows = kept;
        }
        Ok(self.only_rows(rows.into_iter()))
    }
}

/// The rows of these views, from the newest record that is older than `before`.
pub(crate) fn newest<'a>(
    views: &[View<'a>],
    before: Option<RecordId>,
) -> Result<impl Iterator<Item = Aged<'a>> + use<'a>> {
    let before = before.map_or(u64::MAX, |it| it.0);
    let each = views.iter().map(|view| view.shard.newest(view.rows(), before));
    let age = |it: &Aged| it.as_ref().map_or(u64::MAX, |it| it.0.0);
    Ok(each.collect::<Result<Vec<_>>>()?.into_iter().kmerge_by(move |a, b| age(a) > age(b)))
}

/// A small number for each of some records.
pub(crate) struct Marks(Vec<u32>);

impl Marks {
    const UNASKED: u32 = 0;
    const UNFOUND: u32 = 1;
    const FIRST: u32 = 2;

    #[inline]
    pub(crate) fn of(&self, id: RecordId) -> Option<usize> {
        Some(self.0.get(id.0 as usize)?.checked_sub(Self::FIRST)? as usize)
    }
}

impl Snapshot {
    /// Calls `mark` once for each of `ids` that `views` show, with the number of its view and its row.
    /// `ids` must be of records that were stored, since the highest sets the size of a table.
    pub(crate) fn mark(
        &self,
        views: &[View],
        ids: impl Iterator<Item = RecordId> + Clone,
        mut mark: impl FnMut(usize, u32, Cell) -> usize,
    ) -> Result<Marks> {
        let end = ids.clone().map(|id| id.0 as usize + 1).max().unwrap_or(0);
        let (mut marks, mut distinct) = (vec![Marks::UNASKED; end], Vec::new());
        ids.for_each(|id| {
            if std::mem::replace(&mut marks[id.0 as usize], Marks::UNFOUND) == Marks::UNASKED {
                distinct.push(id);
            }
        });
        let mut visit = |view: usize, row| {
            let cell = views[view].shard.cell(row)?;
            if let Some(it) = marks.get_mut(cell.id as usize).filter(|it| **it == Marks::UNFOUND) {
                *it = Marks::FIRST + mark(view, row, cell) as u32;
            }
            Ok::<_, crate::model::Error>(())
        };
        if distinct.len() * SPARSE * 4 < views.iter().map(|it| it.span() as usize).sum() {
            for id in distinct {
                let Some(Place { shard, row }) = self.place(id)? else { continue };
                let view = views.iter().position(|it| it.shard == shard && it.mask().allows(row));
                view.map(|view| visit(view, row)).transpose()?;
            }
        } else {
            for (number, view) in views.iter().enumerate() {
                view.mask().rows().try_for_each(|row| visit(number, row))?;
            }
        }
        Ok(Marks(marks))
    }
}
