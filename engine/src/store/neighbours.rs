//! The turns or chunks next to a row. Rows are sorted by thread, so they are usually adjacent.

use super::search::{Found, Search};
use super::segment::section;
use super::view::View;
use crate::model::Result;
use crate::schema::{Cell, Partition};

/// Hidden rows to look past, such as the old versions of a chunk.
const LOOK_PAST: usize = 8;

impl View<'_> {
    /// The first visible row among `rows` while they stay in `thread`.
    fn first_visible(
        &self,
        thread: u64,
        rows: impl Iterator<Item = u32>,
    ) -> Result<Option<(u32, Cell)>> {
        let mask = self.mask();
        for row in rows.take(LOOK_PAST) {
            let cell = self.shard.cell(row)?;
            if cell.thread != thread {
                break;
            }
            if mask.allows(row) {
                return Ok(Some((row, cell)));
            }
        }
        Ok(None)
    }

    /// The nearest visible row after or before `cell`'s place. `at` is that place, if it is known.
    fn beside(
        &self,
        partition: Partition,
        cell: &Cell,
        at: Option<u32>,
        after: bool,
    ) -> Result<Option<(u32, Cell)>> {
        let Some(rows) = self.partitions.iter().find(|it| it.partition == partition) else {
            return Ok(None);
        };
        let split = match at {
            Some(row) => row + u32::from(after),
            None => {
                let (cells, start) =
                    (self.shard.segment.rows.section(section::CELLS)?, self.shard.meta.start);
                let range = (start + rows.start) as usize..(start + rows.end) as usize;
                let before =
                    |it: Cell| Ok(it.order() < cell.order() || (after && it.id == cell.id));
                cells.partition_point(range, before)? as u32 - start
            }
        };
        match after {
            true => self.first_visible(cell.thread, split..rows.end),
            false => self.first_visible(cell.thread, (rows.start..split).rev()),
        }
    }
}

impl Search<'_> {
    /// The visible row of the same class and scope just after or before `of` in its thread.
    pub(crate) fn neighbour(&self, of: &Found, after: bool) -> Result<Option<Found>> {
        let home = &self.views[of.view];
        let partition = home.partitions.iter().find(|it| (it.start..it.end).contains(&of.row));
        let Some(partition) = partition.filter(|_| of.cell.has_neighbours()).map(|it| it.partition)
        else {
            return Ok(None);
        };
        let mut nearest =
            home.beside(partition, &of.cell, Some(of.row), after)?.map(|it| (of.view, it));
        // Turns fill segments in order, but a document's new chunks fall between its old ones.
        if nearest.is_none_or(|(_, (_, cell))| cell.position.abs_diff(of.cell.position) > 1) {
            for (index, view) in self.views.iter().enumerate() {
                if index != of.view
                    && view.shard.class == home.shard.class
                    && let Some(other) = view.beside(partition, &of.cell, None, after)?
                    && nearest
                        .is_none_or(|(_, (_, cell))| (other.1.order() < cell.order()) == after)
                {
                    nearest = Some((index, other));
                }
            }
        }
        Ok(nearest.map(|(view, (row, cell))| Found { view, row, cell, bm25: None, cosine: None }))
    }
}
