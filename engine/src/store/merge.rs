//! Rewrites segments as one, without their dead rows. Text is indexed afresh from the records, so
//! nothing of a forgotten row survives; the largest graph of each shard is extended.

use std::sync::Arc;

use itertools::Itertools;

use super::flags::Flags;
use super::segment::{Create, ROWS, Segment, VECTORS};
use super::segment_writer::SegmentWriter;
use super::shard::Shard;
use super::snapshot::Snapshot;
use super::vectors;
use crate::model::{Result, Time};
use crate::schema::{Class, Filed, Partition};

const GONE: u32 = u32::MAX;
const BATCH_ROWS: usize = 4096;
const BATCH_BYTES: usize = 32 << 20;

pub(super) struct Merged {
    /// `None` if no row is left.
    pub(super) segment: Option<Segment>,
    /// For each input, the new number of each of its rows.
    new_rows: Vec<Vec<u32>>,
}

/// A row on its way, with its input and its row there.
type Moving = (Filed, usize, u32);

fn live_rows<'a>(
    input: usize,
    segment: &'a Segment,
    flags: Option<Arc<Flags>>,
) -> impl Iterator<Item = Result<Moving>> + 'a {
    let mut bodies = segment.bodies();
    let live = (0..segment.row_count())
        .filter(move |&row| flags.as_ref().is_none_or(|it| !it.dead.contains(row)));
    live.map(move |number| {
        let row = bodies.row(number)?;
        let partition = Partition::of(&row.record);
        Ok((Filed { row, cell: segment.cell(number)?, partition, vector: None }, input, number))
    })
}

/// Observations written before `observed_since` are dropped too.
pub(super) fn merge(
    create: Create,
    snapshot: &Snapshot,
    inputs: &[Arc<Segment>],
    observed_since: Time,
) -> Result<Merged> {
    let mut streams = Vec::new();
    for (input, segment) in inputs.iter().enumerate() {
        streams.push(live_rows(input, segment, segment.flags(snapshot)?));
    }
    let in_order = streams.into_iter().kmerge_by(|a, b| match (a, b) {
        (Ok(a), Ok(b)) => a.0.order() < b.0.order(),
        (a, _) => a.is_err(),
    });
    let mut new_rows: Vec<_> =
        inputs.iter().map(|it| vec![GONE; it.row_count() as usize]).collect();
    let mut writer = SegmentWriter::new(create(ROWS)?);
    let (mut batch, mut bytes, mut count, mut with_vectors) = (Vec::new(), 0, 0, Vec::new());
    for moving in in_order {
        let (filed, input, row) = moving?;
        if filed.row.class != Class::Observation {
            with_vectors.push((input, row));
        } else if filed.row.record.written < observed_since {
            continue;
        }
        new_rows[input][row as usize] = count;
        count += 1;
        bytes += filed.row.record.text.len();
        batch.push(filed);
        if batch.len() == BATCH_ROWS || bytes >= BATCH_BYTES {
            writer.add(&Vec::from_iter(&batch))?;
            batch.clear();
            bytes = 0;
        }
    }
    let rows = Arc::new(writer.finish(&Vec::from_iter(&batch))?);
    let vectors = merge_vectors(create, inputs, &with_vectors)?;
    let mut merged = Merged { segment: None, new_rows };
    let mut segment = Segment::open(rows, vectors, None)?;
    if inputs.iter().any(|input| input.graph.is_some()) && segment.lacks_graph()? {
        segment = segment.with_graphs(create, |shard| merged.base_for(shard, inputs))?;
    }
    merged.segment = (count > 0).then_some(segment);
    Ok(merged)
}

fn merge_vectors(
    create: Create,
    inputs: &[Arc<Segment>],
    rows: &[(usize, u32)],
) -> Result<Option<Arc<lazaretto_storage::Blob>>> {
    let Some(file) = inputs.iter().find_map(|input| input.vectors.as_ref()) else {
        return Ok(None);
    };
    let shards = inputs.iter().map(|input| input.shards()).collect::<Result<Vec<_>>>()?;
    let vector = |index: usize| {
        let (input, row) = rows[index];
        let shards = &shards[input];
        let shard = shards[..shards.partition_point(|it| it.meta.start <= row)].last();
        let shard = shard.filter(|it| it.meta.start <= row);
        let shard = shard.ok_or_else(|| inputs[input].rows.damaged("a row is in no shard"))?;
        shard.vector(row - shard.meta.start)
    };
    Ok(Some(Arc::new(vectors::write(create(VECTORS)?, file.dimensions, rows.len(), 0, vector)?)))
}

impl Merged {
    /// The input graph that gave `shard` the most rows, and their numbers in it.
    fn base_for<'a>(
        &self,
        shard: &Shard,
        inputs: &'a [Arc<Segment>],
    ) -> Result<Option<(lazaretto_index::vector::Graph<'a>, Vec<u32>)>> {
        let tenant = shard.row(0)?.record.tenant;
        let mut best = (0, None);
        for (input, new_rows) in inputs.iter().zip(&self.new_rows) {
            for number in input.shards_of(Some(&tenant))? {
                let old = Shard::open(input, number)?;
                let Some(graph) = old.graph()?.filter(|_| old.class == shard.class) else {
                    continue;
                };
                let rows = &new_rows[old.meta.start as usize..][..old.meta.rows as usize];
                let kept = rows.iter().filter(|&&row| row != GONE).count();
                if kept > best.0 {
                    let local =
                        |&row: &u32| if row == GONE { GONE } else { row - shard.meta.start };
                    best = (kept, Some((graph, rows.iter().map(local).collect())));
                }
            }
        }
        Ok(best.1)
    }

    /// The inputs' flags as they are in `snapshot`, which may be newer than the merge.
    pub(super) fn flags(
        &self,
        snapshot: &Snapshot,
        inputs: &[Arc<Segment>],
        rows: u32,
    ) -> Result<Flags> {
        let mut merged = Flags::new(rows);
        for (input, new_rows) in inputs.iter().zip(&self.new_rows) {
            let Some(flags) = input.flags(snapshot)? else { continue };
            for row in flags.hidden.iter().filter(|&row| new_rows[row as usize] != GONE) {
                merged.copy_row(new_rows[row as usize], &flags, row);
            }
        }
        Ok(merged)
    }
}
