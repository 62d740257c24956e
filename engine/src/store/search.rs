//! One query against a tenant's shards, by words and by meaning.

use std::ops::Range;

use lazaretto_index::Scored;
use lazaretto_index::text::{Bm25, PostingList, QueryTerm, Scorer, idf};
use lazaretto_index::vector::{self, Effort, VectorRef};
use smallvec::SmallVec;

use super::segment::section;
use super::snapshot::Place;
use super::view::View;
use crate::model::{Comparison, Expression, Result, Time};
use crate::schema::{Cell, Class};

/// As if the store had this many more rows, so that a nearly empty one weighs words evenly.
const UNSEEN_ROWS: u64 = 50;

pub(crate) struct Query<'a> {
    pub(crate) terms: &'a [QueryTerm],
    pub(crate) vector: Option<VectorRef<'a>>,
    pub(crate) exact: bool,
}

/// Narrows one search.
#[derive(Clone, Copy, Default)]
pub(crate) struct Only<'a> {
    pub(crate) excluded_roots: &'a [u64],
    pub(crate) during: Option<&'a Range<Time>>,
}

impl Only<'_> {
    fn narrow<'a>(self, view: &View<'a>) -> Result<Option<View<'a>>> {
        let rest = view.without_roots(self.excluded_roots)?;
        let Some(Range { start, end }) = self.during else { return Ok(rest) };
        let bounds = [(Comparison::AtLeast, start), (Comparison::AtMost, end)];
        let during =
            Expression::All(bounds.map(|(test, &time)| Expression::Time(test, time)).into());
        rest.map(|rest| rest.filtered(&during)).transpose()
    }
}

/// A row, with its score on each leg that has been asked.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Found {
    /// Its index among the search's views.
    pub(crate) view: usize,
    pub(crate) row: u32,
    pub(crate) cell: Cell,
    pub(crate) bm25: Option<f32>,
    pub(crate) cosine: Option<f32>,
}

struct Statistics {
    bm25: Bm25,
    rows: u64,
    /// For each term, how many rows hold it.
    holding: Vec<u64>,
}

pub(crate) struct Search<'a> {
    pub(crate) views: &'a [View<'a>],
    query: Query<'a>,
    /// For each view, one for each term.
    lists: Vec<Option<PostingList<'a>>>,
    /// Of trusted and inside rows alone, so that outside rows cannot move their scores; then of all.
    statistics: [Statistics; 2],
}

impl<'a> Search<'a> {
    /// Term statistics come from all of `views`, whatever their masks show.
    pub(crate) fn new(views: &'a [View<'a>], query: Query<'a>) -> Result<Self> {
        let mut lists = Vec::with_capacity(views.len() * query.terms.len());
        let mut sums = [(); 2].map(|()| (0, 0, vec![0; query.terms.len()]));
        for View { shard, .. } in views {
            let start = lists.len();
            lists.extend(shard.postings(query.terms.iter().map(|term| &*term.text))?);
            for (rows, length, holding) in &mut sums[usize::from(shard.class > Class::Inside)..] {
                *rows += u64::from(shard.row_count());
                *length += shard.total_length()?;
                for (count, list) in holding.iter_mut().zip(&lists[start..]) {
                    *count += list.map_or(0, |list| u64::from(list.rows()));
                }
            }
        }
        let statistics = sums.map(|(rows, length, holding)| Statistics {
            bm25: Bm25::new(length, rows),
            rows,
            holding,
        });
        Ok(Self { views, query, lists, statistics })
    }

    fn statistics(&self, class: Class) -> &Statistics {
        &self.statistics[usize::from(class > Class::Inside)]
    }

    /// How many rows the scores of `class` are weighed against, and how many hold each term.
    pub(crate) fn frequencies(&self, class: Class) -> (u64, &[u64]) {
        let statistics = self.statistics(class);
        (statistics.rows, &statistics.holding)
    }

    /// What each term counts for in the share of a text that a row covers.
    pub(crate) fn coverage_weights(&self, class: Class) -> Vec<f32> {
        let terms = self.query.terms.iter().zip(&self.statistics(class).holding);
        terms.map(|(term, &count)| term.weight * self.rarity(class, count)).collect()
    }

    /// The coverage weight of a word that `holding` rows hold.
    pub(crate) fn rarity(&self, class: Class, holding: u64) -> f32 {
        idf(holding.max(1), self.statistics(class).rows + UNSEEN_ROWS)
    }

    pub(crate) fn place(&self, found: &Found) -> Place<'a> {
        self.views[found.view].place(found.row)
    }

    pub(crate) fn time(&self, found: &Found) -> Result<Time> {
        Ok(Time(self.views[found.view].shard.column(section::TIMES, found.row..found.row + 1)?[0]))
    }

    pub(crate) fn class(&self, found: &Found) -> Class {
        self.views[found.view].shard.class
    }

    pub(crate) fn found(&self, view: usize, row: u32) -> Result<Found> {
        Ok(Found { view, row, cell: self.views[view].shard.cell(row)?, bm25: None, cosine: None })
    }

    fn lists(&self, view: usize) -> &[Option<PostingList<'a>>] {
        &self.lists[view * self.query.terms.len()..][..self.query.terms.len()]
    }

    fn scorer(&self, view: usize) -> Result<Scorer<'_>> {
        let shard = &self.views[view].shard;
        let Statistics { bm25, rows, holding } = self.statistics(shard.class);
        let terms = self.lists(view).iter().zip(self.query.terms).zip(holding);
        let weighted = terms
            .filter_map(|((list, term), &count)| Some(((*list)?, term.weight * idf(count, *rows))));
        let lengths = shard.column(section::LENGTHS, 0..shard.row_count())?;
        Ok(Scorer::new(bm25, lengths, &weighted.collect::<Vec<_>>()))
    }

    /// The best `depth` rows of a class, best first. `search` is given the score to beat.
    fn top(
        &self,
        class: Class,
        depth: usize,
        only: Only,
        search: impl Fn(usize, &View, f32) -> Result<Vec<Scored>>,
    ) -> Result<Vec<(Found, f32)>> {
        let mut best: Vec<(Found, f32)> = Vec::new();
        for (index, view) in self.views.iter().enumerate() {
            if view.shard.class != class || view.partitions.is_empty() {
                continue;
            }
            let floor = best.get(depth.wrapping_sub(1)).map_or(f32::MIN, |last| last.1.next_down());
            let rows = match only {
                Only { excluded_roots: [], during: None } => search(index, view, floor)?,
                _ => only.narrow(view)?.map_or(Ok(Vec::new()), |it| search(index, &it, floor))?,
            };
            rows.iter().try_for_each(|it| view.shard.prefetch_cell(it.row))?;
            best.reserve(rows.len());
            for Scored { row, score } in rows.into_iter().take_while(|it| it.score > floor) {
                best.push((self.found(index, row)?, score));
            }
            best.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cell.id.cmp(&b.0.cell.id)));
            best.truncate(depth);
        }
        Ok(best)
    }

    pub(crate) fn by_words(&self, class: Class, depth: usize, only: Only) -> Result<Vec<Found>> {
        let search = |index, view: &View, floor: f32| {
            if self.lists(index).iter().all(Option::is_none) {
                return Ok(Vec::new());
            }
            Ok(self.scorer(index)?.top(&view.mask(), depth, floor.max(0.0))?)
        };
        let best = self.top(class, depth, only, search)?;
        Ok(best.into_iter().map(|(found, score)| Found { bm25: Some(score), ..found }).collect())
    }

    pub(crate) fn by_meaning(&self, class: Class, depth: usize, only: Only) -> Result<Vec<Found>> {
        let Some(query) = self.query.vector else { return Ok(Vec::new()) };
        let effort = if self.query.exact { Effort::Exact } else { Effort::default() };
        let search = |_, view: &View, _| {
            let Some(vectors) = view.shard.vectors()? else { return Ok(Vec::new()) };
            Ok(vector::search(
                vectors,
                view.shard.graph()?.as_ref(),
                query,
                &view.mask(),
                depth,
                effort,
            )?)
        };
        let best = self.top(class, depth, only, search)?;
        Ok(best.into_iter().map(|(found, score)| Found { cosine: Some(score), ..found }).collect())
    }

    /// Sorts `rows` by place, makes one of those that two legs found, and scores each on both legs.
    pub(crate) fn complete(&self, rows: &mut Vec<Found>) -> Result<()> {
        rows.sort_unstable_by_key(|found| (found.view, found.row));
        rows.dedup_by(|later, kept| {
            let same = (later.view, later.row) == (kept.view, kept.row);
            if same {
                (kept.bm25, kept.cosine) = (kept.bm25.or(later.bm25), kept.cosine.or(later.cosine));
            }
            same
        });
        for rows in rows.chunk_by_mut(|a, b| a.view == b.view) {
            let view = rows[0].view;
            let unscored = rows.iter().filter(|found| found.bm25.is_none());
            let mut scores: Vec<_> =
                unscored.map(|it| Scored { row: it.row, score: 0.0 }).collect();
            if !scores.is_empty() && !self.query.terms.is_empty() {
                self.scorer(view)?.score(&mut scores)?;
                let unscored = rows.iter_mut().filter(|found| found.bm25.is_none());
                unscored.zip(scores).for_each(|(found, it)| found.bm25 = Some(it.score));
            }
            if let Some(query) = self.query.vector
                && let Some(vectors) = self.views[view].shard.vectors()?
            {
                let unscored = |found: &Found| found.cosine.is_none();
                rows.iter().filter(|it| unscored(it)).for_each(|it| vectors.prefetch(it.row));
                let cosine = query.cosines();
                for found in rows.iter_mut().filter(|it| unscored(it)) {
                    found.cosine = vectors.get(found.row)?.map(&cosine);
                }
            }
        }
        Ok(())
    }

    /// Calls `holds(index in rows, term)` for each query term that each row holds. `rows` must be
    /// sorted by place.
    pub(crate) fn matches(
        &self,
        rows: &[Found],
        mut holds: impl FnMut(usize, usize),
    ) -> Result<()> {
        let mut start = 0;
        for rows in rows.chunk_by(|a, b| a.view == b.view) {
            let numbers = rows.iter().map(|it| it.row);
            self.matches_in(rows[0].view, numbers, |index, term| holds(start + index, term))?;
            start += rows.len();
        }
        Ok(())
    }

    /// [`Self::matches`] for ascending rows of one view.
    fn matches_in(
        &self,
        view: usize,
        rows: impl Iterator<Item = u32> + Clone,
        mut holds: impl FnMut(usize, usize),
    ) -> Result<()> {
        for (term, list) in self.lists(view).iter().enumerate() {
            if let Some(list) = list {
                list.intersect(rows.clone(), |index| holds(index, term))?;
            }
        }
        Ok(())
    }

    /// By place, the rows of a class that hold one of the terms `seeds`, and whose terms, ascending,
    /// pass `accepts`. Only postings are read for the others.
    pub(crate) fn holding(
        &self,
        class: Class,
        seeds: &[usize],
        accepts: impl Fn(&[usize]) -> bool,
    ) -> Result<Vec<Found>> {
        let mut found = Vec::new();
        for (index, view) in self.views.iter().enumerate().filter(|it| it.1.shard.class == class) {
            let (lists, mask, mut rows) = (self.lists(index), view.mask(), Vec::new());
            seeds.iter().filter_map(|&it| lists[it]).try_for_each(|it| it.append_to(&mut rows))?;
            rows.retain(|&row| mask.allows(row));
            rows.sort_unstable();
            rows.dedup();
            let mut held = vec![SmallVec::<[usize; 4]>::new(); rows.len()];
            self.matches_in(index, rows.iter().copied(), |row, term| held[row].push(term))?;
            for (&row, _) in rows.iter().zip(&held).filter(|it| accepts(it.1)) {
                found.push(self.found(index, row)?);
            }
        }
        Ok(found)
    }

    /// The index of the view that holds a place, if one does.
    pub(crate) fn view_of(&self, place: &Place) -> Option<usize> {
        self.views.iter().position(|view| view.shard == place.shard)
    }
}
