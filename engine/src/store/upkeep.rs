//! Work that follows writes: merges, graphs and compaction. Whichever process holds
//! the upkeep lock does it, and takes the write lock only to install each result.

use std::sync::Arc;

use lazaretto_storage::{Batch, Edit};

use super::commit::Store;
use super::merge::merge;
use super::segment::Segment;
use super::snapshot::Snapshot;
use crate::model::{Error, Result, Time};
use crate::schema::tables;

/// Merges stop here, which bounds their memory.
const LARGEST_SEGMENT: u64 = 4_000_000;
/// From this size on, a further segment costs every vector search a further graph.
const LARGE_SEGMENT: u64 = 4096;
/// A process indexes this many passages in well under the time that it takes to start.
const SHORT_LOG: usize = 32;

/// What merges may drop for its age.
pub(crate) struct Retention<'a> {
    pub(crate) observed_since: Time,
    /// Asked of each table entry's key.
    pub(crate) keeps: &'a dyn Fn(&[u8]) -> bool,
}

/// Which segments to merge, given the live and dead rows of each from the largest down.
fn due(sizes: &[(u64, u64)]) -> Option<std::ops::Range<usize>> {
    if let Some(wasteful) = sizes.iter().position(|&(live, dead)| dead > live / 2 + 32) {
        return Some(wasteful..wasteful + 1);
    }
    let outweighed = |&start: &usize| {
        let (size, smaller) = (sizes[start].0, &sizes[start + 1..]);
        let rest: u64 = smaller.iter().map(|it| it.0).sum();
        let enough = if size >= LARGE_SEGMENT {
            rest >= size / 2
        } else {
            smaller.len() >= 2 && rest >= size
        };
        enough && size + rest <= LARGEST_SEGMENT
    };
    (0..sizes.len()).find(outweighed).map(|start| start..sizes.len())
}

enum Job {
    Merge(Vec<Arc<Segment>>),
    Graph(Arc<Segment>),
    Runs,
}

impl Snapshot {
    fn dead_rows(&self, segment: &Segment) -> Result<u64> {
        Ok(segment.flags(self)?.map_or(0, |flags| flags.dead.count().into()))
    }

    /// With `late_vectors`, segments that wait for some are kept apart from the others, whose
    /// graphs would be lost when those vectors came.
    fn next_job(&self, late_vectors: bool) -> Result<Option<Job>> {
        let mut groups = [Vec::new(), Vec::new()];
        for segment in self.sealed()?.iter() {
            let dead = self.dead_rows(segment)?;
            let group = &mut groups[usize::from(late_vectors && segment.waiting()? > 0)];
            group.push(((u64::from(segment.row_count()) - dead, dead), segment.clone()));
        }
        for group in &mut groups {
            group.sort_by_key(|it| std::cmp::Reverse(it.0));
            if let Some(inputs) = due(&group.iter().map(|it| it.0).collect::<Vec<_>>()) {
                return Ok(Some(Job::Merge(group.drain(inputs).map(|it| it.1).collect())));
            }
        }
        for (_, segment) in &groups[0] {
            if segment.lacks_graph()? {
                return Ok(Some(Job::Graph(segment.clone())));
            }
        }
        Ok(self.tables_are_due().then_some(Job::Runs))
    }
}

impl Store {
    /// Changes whenever upkeep may have new work, short of rows dying.
    pub(crate) fn file_sequence(&self) -> u64 {
        self.storage.version().map_or(0, |version| version.sequence())
    }

    /// Merges and builds graphs until nothing is due. Unless `wait`, leaves the work to a process
    /// that is already at it. `stop` is asked between jobs.
    pub(crate) fn tidy(
        &self,
        wait: bool,
        late_vectors: bool,
        retention: &Retention,
        stop: &dyn Fn() -> bool,
    ) -> Result<()> {
        if self.snapshot()?.next_job(late_vectors)?.is_none() {
            return Ok(());
        }
        let Some(_lock) = self.storage.upkeep(wait)? else { return Ok(()) };
        loop {
            let snapshot = self.snapshot()?;
            let done = match snapshot.next_job(late_vectors)?.filter(|_| !stop()) {
                None => return Ok(self.storage.remove_orphans(false)?),
                Some(Job::Merge(inputs)) => self.merge(&snapshot, &inputs, retention),
                Some(Job::Runs) => self.merge_runs(false, retention),
                Some(Job::Graph(segment)) => self.add_graphs(&segment),
            };
            if !matches!(done, Err(Error::Conflict)) {
                done?;
            }
        }
    }

    pub(crate) fn tidy_tables(&self, retention: &Retention) -> Result<()> {
        if self.snapshot()?.tables_are_due()
            && let Some(_lock) = self.storage.upkeep(false)?
        {
            self.merge_runs(false, retention)?;
        }
        Ok(())
    }

    /// Rewrites everything that holds a dead row or an outdated table entry, and removes the old files.
    pub(crate) fn compact(&self, retention: &Retention) -> Result<()> {
        let _lock = self.storage.upkeep(true)?;
        self.seal_log()?;
        let snapshot = self.snapshot()?;
        let mut groups: Vec<Vec<Arc<Segment>>> = Vec::new();
        for segment in snapshot.sealed()?.iter().cloned() {
            let rows = |group: &[Arc<Segment>]| {
                group.iter().map(|it| u64::from(it.row_count())).sum::<u64>()
            };
            let fits = |group: &&mut Vec<_>| {
                rows(group) + u64::from(segment.row_count()) <= LARGEST_SEGMENT
            };
            match groups.iter_mut().find(fits) {
                Some(group) => group.push(segment),
                None => groups.push(vec![segment]),
            }
        }
        for group in groups {
            let observes = group[0].vector_rows()? < group[0].row_count().into();
            if group.len() > 1 || observes || snapshot.dead_rows(&group[0])? > 0 {
                self.merge(&snapshot, &group, retention)?;
            }
        }
        self.fold_tombstones()?;
        self.seal_log()?;
        self.merge_runs(true, retention)?;
        Ok(self.storage.remove_orphans(true)?)
    }

    pub(crate) fn shorten_log(&self) -> Result<()> {
        if self.snapshot()?.version.row_count() > SHORT_LOG { self.seal_log() } else { Ok(()) }
    }

    pub(super) fn seal_log(&self) -> Result<()> {
        let mut writer = self.storage.writer()?;
        let txn = self.begin(&writer)?;
        self.seal(&mut writer, txn)
    }

    fn merge_runs(&self, all: bool, retention: &Retention) -> Result<()> {
        Ok(self.storage.merge_runs(all, retention.keeps)?)
    }

    fn add_graphs(&self, segment: &Arc<Segment>) -> Result<()> {
        let staging = self.storage.staging()?;
        let with_graphs = segment.with_graphs(&|kind| Ok(staging.create(kind)?), |_| Ok(None))?;
        self.replace(std::slice::from_ref(segment), Some(&with_graphs), |_| Ok(None))
    }

    fn merge(
        &self,
        snapshot: &Snapshot,
        inputs: &[Arc<Segment>],
        retention: &Retention,
    ) -> Result<()> {
        let staging = self.storage.staging()?;
        let merged =
            merge(&|kind| Ok(staging.create(kind)?), snapshot, inputs, retention.observed_since)?;
        let rows = merged.segment.as_ref().map_or(0, Segment::row_count);
        self.replace(inputs, merged.segment.as_ref(), |now| {
            merged.flags(now, inputs, rows)?.stored()
        })
    }

    /// Installs `output` in place of `inputs`, unless they have changed since they were read.
    pub(super) fn replace(
        &self,
        inputs: &[Arc<Segment>],
        output: Option<&Segment>,
        flags: impl FnOnce(&Snapshot) -> Result<Option<Vec<u8>>>,
    ) -> Result<()> {
        let mut writer = self.storage.writer()?;
        let now = self.begin(&writer)?;
        let mut segments = now.version.segments().to_vec();
        for input in inputs {
            let files = input.files();
            segments.remove(segments.iter().position(|it| *it == files).ok_or(Error::Conflict)?);
        }
        if let Some(output) = output {
            // Large segments first: their hits set a floor that spares the others work.
            let sealed = now.sealed()?;
            let is_larger = |files| {
                sealed.iter().any(|it| it.row_count() > output.row_count() && it.files() == files)
            };
            segments.insert(
                segments.iter().take_while(|it| is_larger((*it).clone())).count(),
                output.files(),
            );
            let (key, flags) = (tables::flags().number(output.id().0).bytes, flags(&now)?);
            let same_rows = inputs.iter().any(|input| input.id() == output.id());
            if !same_rows && now.version.get(&key)? != flags.as_deref() {
                writer.append(&Batch { rows: Vec::new(), writes: [(key, flags)].into() })?;
            }
        }
        Ok(writer.install(Edit {
            segments,
            settings: now.version.settings().into(),
            seal: None,
        })?)
    }
}
