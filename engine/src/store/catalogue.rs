//! What snapshots of one open store share, so that taking one costs next to nothing.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use lazaretto_storage::{BlobWriter, FileId, Version};
use parking_lot::Mutex;

use super::label_holds::LabelHolds;
use super::segment::{GRAPH, ROWS, Segment, VECTORS};
use crate::model::{Error, Result};
use crate::schema::Filed;

pub(super) type Segments = Arc<[Arc<Segment>]>;

#[derive(Default)]
pub(super) struct Catalogue {
    sealed: Mutex<(u64, Segments)>,
    all: Mutex<Option<Listing>>,
    /// The generation that they are of, and each tenant's.
    pub(super) label_holds: Mutex<(u64, HashMap<String, Arc<LabelHolds>>)>,
}

struct Listing {
    sequence: u64,
    log: FileId,
    unsealed: Vec<(Range<usize>, Arc<Segment>)>,
    segments: Segments,
}

pub(super) fn unsealed_rows(version: &Version, rows: Range<usize>) -> Result<Vec<Filed>> {
    let mut filed = Vec::with_capacity(rows.len());
    for row in rows {
        filed.push(Filed::from_log(version.row(row), filed.last())?);
    }
    Ok(filed)
}

impl Catalogue {
    pub(super) fn sealed(&self, version: &Version) -> Result<Segments> {
        let mut cache = self.sealed.lock();
        if cache.0 != version.sequence() {
            let open = |files: &lazaretto_storage::SegmentFiles| {
                if let Some(open) = cache.1.iter().find(|segment| segment.files() == *files) {
                    return Ok(open.clone());
                }
                let blob = |kind| files.get(kind).and_then(|&id| version.blob(id)).cloned();
                let rows =
                    blob(ROWS).ok_or_else(|| Error::Damaged("a segment has no rows".into()))?;
                Ok(Arc::new(Segment::open(rows, blob(VECTORS), blob(GRAPH))?))
            };
            *cache =
                (version.sequence(), version.segments().iter().map(open).collect::<Result<_>>()?);
        }
        Ok(cache.1.clone())
    }

    /// The sealed segments, then the log's rows as segments in memory: one for each binary digit
    /// of their count, so that a write leaves most of them as they are.
    pub(super) fn all(&self, version: &Version, dimensions: Option<usize>) -> Result<Segments> {
        let (log, count) = (version.log().0, version.row_count());
        let mut cache = self.all.lock();
        let known = cache.as_ref().filter(|listing| listing.log == log);
        if let Some(listing) = known
            && listing.sequence == version.sequence()
            && listing.unsealed.last().map_or(0, |last| last.0.end) == count
        {
            return Ok(listing.segments.clone());
        }
        let (mut unsealed, mut start) = (Vec::new(), 0);
        while start < count {
            let rows = start..start + (1 << (count - start).ilog2());
            let built = known.and_then(|listing| listing.unsealed.iter().find(|it| it.0 == rows));
            let segment = match built {
                Some((_, segment)) => segment.clone(),
                None => {
                    let filed = unsealed_rows(version, rows.clone())?;
                    Arc::new(Segment::build(&|_| Ok(BlobWriter::in_memory()), &filed, dimensions)?)
                }
            };
            start = rows.end;
            unsealed.push((rows, segment));
        }
        let sealed = self.sealed(version)?;
        let segments: Segments =
            sealed.iter().chain(unsealed.iter().map(|it| &it.1)).cloned().collect();
        *cache = Some(Listing {
            sequence: version.sequence(),
            log,
            unsealed,
            segments: segments.clone(),
        });
        Ok(segments)
    }
}
