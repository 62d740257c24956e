//! Reads the rows of one tenant and class within a segment.

use std::ops::Range;

use bytemuck::Pod;
use lazaretto_index::Bitset;
use lazaretto_index::text::PostingList;
use lazaretto_storage::{SortedMap, hash_index};
use smallvec::SmallVec;

use super::facets::{self, Facet, FacetKey};
use super::segment::{Segment, section};
use crate::model::Result;
use crate::schema::tables::Reach;
use crate::schema::{Cell, Class, Label, Partition, PartitionRows, Row, ShardMeta};

#[derive(Clone, Copy)]
pub(crate) struct Shard<'a> {
    pub(super) segment: &'a Segment,
    pub(super) number: u32,
    pub(super) meta: ShardMeta,
    pub(crate) class: Class,
}

impl PartialEq for Shard<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.segment, other.segment) && self.number == other.number
    }
}

impl Segment {
    pub(super) fn shards(&self) -> Result<Vec<Shard<'_>>> {
        self.shards_of(None)?.map(|number| Shard::open(self, number)).collect()
    }
}

impl<'a> Shard<'a> {
    pub(super) fn open(segment: &'a Segment, number: u32) -> Result<Self> {
        let meta: ShardMeta = segment.item(section::SHARDS, number)?;
        let class = Class::ALL.get(meta.class as usize);
        let class = *class.ok_or_else(|| segment.rows.damaged("a shard's class is unknown"))?;
        // Row numbers are added to these, and bitsets are sized by them.
        if meta.vector_start > meta.start
            || meta.start.checked_add(meta.rows).is_none_or(|end| end > segment.row_count())
        {
            return Err(segment.rows.damaged("a shard lies outside its segment").into());
        }
        Ok(Self { segment, number, meta, class })
    }

    pub(crate) fn row_count(&self) -> u32 {
        self.meta.rows
    }

    #[inline]
    pub(crate) fn cell(&self, row: u32) -> Result<Cell> {
        self.segment.cell(self.meta.start + row)
    }

    pub(super) fn prefetch_cell(&self, row: u32) -> Result<()> {
        let cells = self.segment.rows.section(section::CELLS)?.raw().0;
        let start = (self.meta.start + row) as usize * size_of::<Cell>();
        lazaretto_index::prefetch(cells.get(start..start + size_of::<Cell>()).unwrap_or_default());
        Ok(())
    }

    pub(crate) fn row(&self, row: u32) -> Result<Row> {
        self.segment.bodies().row(self.meta.start + row)
    }

    /// Starts to load a row that is about to be read.
    pub(crate) fn prefetch(&self, row: u32) -> Result<()> {
        self.vectors()?.inspect(|vectors| vectors.prefetch_coarse(&[row]));
        self.segment.bodies().prefetch(self.meta.start + row)
    }

    /// Reads many rows, fastest if they ascend.
    pub(crate) fn reader(&self) -> impl FnMut(u32) -> Result<Row> + use<'a> {
        let (mut bodies, start) = (self.segment.bodies(), self.meta.start);
        move |row| bodies.row(start + row)
    }

    /// Some of its rows' entries in a section that has one for each row.
    pub(super) fn column<T: Pod>(&self, section: usize, rows: Range<u32>) -> Result<&'a [T]> {
        self.stretch(section, [self.meta.start + rows.start, self.meta.start + rows.end])
    }

    pub(super) fn stretch<T: Pod>(
        &self,
        section: usize,
        [start, end]: [u32; 2],
    ) -> Result<&'a [T]> {
        Ok(self.segment.rows.section(section)?.read(start as usize..end as usize)?)
    }

    pub(super) fn partition(&self, partition: Partition) -> Result<Option<PartitionRows>> {
        let all = self.segment.rows.section(section::PARTITIONS)?;
        let [start, end] = self.meta.partitions.map(|it| it as usize);
        let index =
            all.partition_point(start..end, |it: PartitionRows| Ok(it.partition < partition))?;
        let found: Option<PartitionRows> = (index < end).then(|| all.item(index)).transpose()?;
        if found.is_some_and(|it| it.start > it.end || it.end > self.meta.rows) {
            return Err(self.segment.rows.damaged("a partition lies outside its shard").into());
        }
        Ok(found.filter(|it| it.partition == partition))
    }

    pub(super) fn total_length(&self) -> Result<u64> {
        // Those of all shards are added up.
        match self.segment.item::<u64>(section::TOTAL_LENGTHS, self.number)? {
            length if length >> 48 == 0 => Ok(length),
            _ => Err(self.segment.rows.damaged("a count is out of range").into()),
        }
    }

    fn key(&self, rest: &[u8]) -> SmallVec<[u8; 64]> {
        let mut key = SmallVec::from_slice(&self.number.to_be_bytes());
        key.extend_from_slice(rest);
        key
    }

    /// The list of each term.
    pub(super) fn postings<'t>(
        &self,
        terms: impl Iterator<Item = &'t str>,
    ) -> Result<Vec<Option<PostingList<'a>>>> {
        let keys: Vec<_> = terms.map(|term| self.key(term.as_bytes())).collect();
        let lists = hash_index::get(&self.segment.rows, section::TERMS, &keys)?.into_iter();
        lists.map(|list| Ok(list.map(PostingList::open).transpose()?)).collect()
    }

    pub(super) fn count_facet(&self, key: &FacetKey) -> Result<u64> {
        let runs = SortedMap::open(&self.segment.rows, section::FACETS)?.get(&self.key(&key.0))?;
        Ok(facets::runs(runs.unwrap_or_default()).map(|run| run.len() as u64).sum())
    }

    /// Adds to `rows` those of each facet whose key starts with `prefix` and goes on as `accept` likes.
    pub(super) fn add_facets(
        &self,
        prefix: &FacetKey,
        accept: impl Fn(&[u8]) -> bool,
        rows: &mut Option<Bitset>,
    ) -> Result<()> {
        let prefix = self.key(&prefix.0);
        for entry in SortedMap::open(&self.segment.rows, section::FACETS)?.scan(&prefix, &prefix)? {
            let (key, runs) = entry?;
            if accept(&key[prefix.len()..]) {
                let rows = rows.get_or_insert_with(|| Bitset::new(self.meta.rows));
                for run in facets::runs(runs) {
                    let end = run.end.min(self.meta.rows);
                    rows.insert_range(run.start.min(end)..end);
                }
            }
        }
        Ok(())
    }

    /// Adds to `rows` those that carry `label` themselves or, if `inherited`, through an ancestor.
    pub(super) fn add_labelled(
        &self,
        label: &Label,
        reach: &Reach,
        inherited: bool,
        rows: &mut Option<Bitset>,
    ) -> Result<()> {
        let prefix = FacetKey::label(if inherited { Facet::Inherited } else { Facet::Own }, label);
        let within_reach = |rest: &[u8]| {
            let (user, project) = facets::writer_of(rest);
            reach.includes(user, project)
        };
        self.add_facets(&prefix, within_reach, rows)
    }
}
