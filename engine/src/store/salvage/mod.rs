//! Makes a sound store of what can be read in a damaged one. Sound segments keep their files.

mod findings;
mod rows;
mod tables;

use std::sync::Arc;

use lazaretto_storage::disk::Disk;
use lazaretto_storage::{Blob, Salvage, SegmentFiles};

pub(crate) use self::findings::{Findings, Survivor};
use self::rows::VectorCursor;
use self::tables::Tables;
use super::catalogue::Catalogue;
use super::flags::{self, Flags};
use super::segment::{GRAPH, ROWS, Segment, VECTORS};
use super::snapshot::Snapshot;
use super::txn::Txn;
use super::vectors::VectorFile;
use crate::model::{RecordId, Result};
use crate::schema::tables::{self as table, Counters, Settings};
use crate::schema::{Class, Filed, decode, encode};

/// Rows of one new segment, which bounds the memory of a repair. Merges join them later.
const SEGMENT_ROWS: usize = 65_536;
/// Ids and generations leap this far past lost commits, whose numbers callers may still have.
pub(crate) const LEAP: u64 = 1_000_000;

pub(crate) struct Remains<'a> {
    salvage: Salvage<'a>,
    /// If not, nothing is written.
    rebuilds: bool,
    tables: Tables,
    next_id: u64,
    segments: Vec<SegmentFiles>,
    unfiled: Vec<Filed>,
    pub(crate) findings: Findings,
}

impl<'a> Remains<'a> {
    /// Locks the store and reads what is left. With a folder to `keep` the store's present files in,
    /// it copies them there first, and then also rebuilds the damaged segments.
    pub(crate) fn gather(disk: &'a dyn Disk, keep: Option<&dyn Disk>) -> Result<Self> {
        let salvage = Salvage::begin(disk)?;
        keep.map(|keep| salvage.copy_to(keep)).transpose()?;
        let (tables, segments, unfiled, findings) = Default::default();
        let (rebuilds, next_id) = (keep.is_some(), salvage.next_id());
        let mut remains = Self { salvage, rebuilds, tables, next_id, segments, unfiled, findings };
        let mut layers = remains.salvage.layers()?;
        for index in 0..layers.len() {
            let ids_after = layers[index..].iter().find_map(|later| later.next_id);
            remains.findings.note_gaps(&layers[index], remains.next_id, ids_after);
            remains.next_id = remains.next_id.max(layers[index].next_id.unwrap_or(0));
            remains.tables.lay(index + 1, &mut layers[index])?;
        }
        for files in remains.salvage.segments().to_vec() {
            remains.gather_segment(files)?;
        }
        for (number, layer) in (1..).zip(&layers) {
            for row in &layer.rows {
                let filed = Filed::from_log(row, None)?;
                if remains.findings.admit(&remains.tables, &filed.row, number)? {
                    remains.file(filed)?;
                }
            }
        }
        remains.findings.conclude(&remains.tables);
        Ok(remains)
    }

    /// `None` if they are lost with the manifest.
    pub(crate) fn settings(&self) -> Result<Option<Settings>> {
        self.salvage.settings().map(decode).transpose()
    }

    pub(crate) fn dimensions(&self) -> Option<usize> {
        self.tables.counters.dimensions
    }

    fn open(&self, files: &SegmentFiles, kind: &str) -> Result<Option<(String, Option<Blob>)>> {
        Ok(files.get(kind).map(|&id| self.salvage.blob(id, kind)).transpose()?)
    }

    fn gather_segment(&mut self, mut files: SegmentFiles) -> Result<()> {
        let is_sound = |file: &Option<(String, Option<Blob>)>| {
            file.iter().all(|(_, blob)| blob.as_ref().is_some_and(|blob| blob.verify().is_ok()))
        };
        let (rows, vectors) = (self.open(&files, ROWS)?, self.open(&files, VECTORS)?);
        // Without a manifest, segments may repeat each other's rows.
        let stays = is_sound(&rows) && is_sound(&vectors) && self.salvage.settings().is_some();
        let Some((name, rows)) = rows else { return Ok(()) };
        let Some(rows) = rows else {
            self.findings.losses.push(format!("{name}: all its records"));
            return self.findings.suspect_every_write(&self.tables);
        };
        let has_manifest = self.salvage.settings().is_some();
        let had_vectors = vectors.is_some() || !has_manifest && self.dimensions().is_some();
        let vectors =
            vectors.and_then(|(_, blob)| VectorFile::remains(Arc::new(blob?), self.dimensions()));
        let vectors = vectors.filter(|vectors| has_manifest || self.could_belong(vectors, &rows));
        vectors.iter().for_each(|it| self.tables.counters.dimensions = Some(it.dimensions));
        let (mut cursor, count) = (VectorCursor::new(&rows, vectors), rows::count(&rows));
        let flags = self.tables.get(&table::flags().number(rows.id().0));
        let flags = flags.and_then(|stored| Flags::from_stored(stored, count).ok());
        let (mut lost, mut next) = (Vec::new(), 0);
        for (number, row) in rows::readable(&rows) {
            lost.extend(std::mem::replace(&mut next, number + 1)..number);
            let (id, vector) = (row.record.id, (!stays).then(|| cursor.read(number, &row)));
            if flags.as_ref().is_some_and(|flags| flags.dead.contains(number)) {
                self.findings.note_dead(&self.tables, &row)?;
            } else if self.findings.admit(&self.tables, &row, 0)?
                && let Some(vector) = vector
            {
                self.findings.lost_vectors += u64::from(had_vectors && vector.is_none());
                self.file(Filed::new(row, vector.flatten(), self.unfiled.last()))?;
            }
            self.next_id = self.next_id.max(id.0 + 1);
        }
        lost.extend(next..count);
        self.note_lost_rows(&name, &rows, &lost)?;
        if stays {
            if !is_sound(&self.open(&files, GRAPH)?) {
                files.remove(GRAPH);
            }
            self.segments.push(files);
        }
        Ok(())
    }

    fn could_belong(&self, vectors: &VectorFile, rows: &Blob) -> bool {
        let recallable = rows::readable(rows).filter(|(_, row)| row.class != Class::Observation);
        self.dimensions().is_none_or(|it| it == vectors.dimensions)
            && vectors.row_count() == Some(recallable.count())
    }

    fn note_lost_rows(&mut self, name: &str, rows: &Blob, lost: &[u32]) -> Result<()> {
        if !lost.is_empty() {
            let all = rows::count(rows);
            self.findings.losses.push(format!("{name}: {} of its {all} rows", lost.len()));
        }
        let ids = lost.iter().map(|&row| rows::cell(rows, row).map(|cell| cell.record()));
        match ids.collect::<Option<Vec<RecordId>>>() {
            Some(ids) => self.findings.lost_records.extend(ids),
            None => self.findings.suspect_every_write(&self.tables)?,
        }
        Ok(())
    }

    fn file(&mut self, filed: Filed) -> Result<()> {
        self.unfiled.extend(self.rebuilds.then_some(filed));
        if self.unfiled.len() == SEGMENT_ROWS { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<()> {
        let rows = std::mem::take(&mut self.unfiled);
        if !rows.is_empty() {
            let create = |kind| Ok(self.salvage.create(kind)?);
            self.segments.push(Segment::build(&create, &rows, self.dimensions())?.files());
        }
        Ok(())
    }

    /// Puts what is left in force, in one step with what `mend` writes. That may read tables and rows
    /// by id, but not search, and is given a source of unused ids.
    pub(crate) fn install<T>(
        mut self,
        settings: &Settings,
        mend: impl FnOnce(&mut Txn, &Findings, &dyn Fn() -> u64) -> Result<T>,
    ) -> Result<T> {
        self.flush()?;
        let Self { salvage, mut tables, findings, segments, next_id, .. } = self;
        let leap = if findings.gaps.is_empty() { 1 } else { LEAP };
        let (next_id, generation) = (next_id + leap, tables.last_generation()? + leap);
        // Running processes keep what they have derived until these counters move.
        let counters =
            Counters { generation, states: generation, label_holds: generation, ..tables.counters };
        tables.entries.insert(table::counters().bytes, (0, encode(&counters)));
        tables.entries.retain(|key, _| !key.starts_with(&table::flags().bytes));
        let entries = tables.entries.into_iter().map(|(key, (_, value))| (key, value));
        let draft = salvage.draft(segments, encode(settings), next_id, entries)?;
        let mut txn = Txn::new(Snapshot::new(draft.clone(), Arc::new(Catalogue::default()))?);
        let reply = mend(&mut txn, &findings, &|| salvage.allocate_ids(next_id, 1))?;
        let counters = txn.counters;
        txn.put(table::counters(), &counters);
        for segment in txn.sealed()?.iter() {
            let mut flags = Flags::new(segment.row_count());
            for row in 0..segment.row_count() {
                let cell = segment.cell(row)?;
                flags.set(row, flags::of_state(cell.revision, &txn.state(cell.record())?));
            }
            txn.snapshot
                .pending
                .insert(table::flags().number(segment.id().0).bytes, flags.stored()?);
        }
        salvage.install(&draft, &txn.pending)?;
        Ok(reply)
    }
}
