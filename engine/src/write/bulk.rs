//! Many records as one write: screened in parallel, staged outside the write lock, and committed
//! together or not at all.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::admit::{Draft, Gate};
use super::habits;
use super::screening::{Screened, screen};
use super::settle::{Entry, hold_for_review, stamp};
use crate::lineage::Parent;
use crate::model::{Error, Record, RecordId, Result};
use crate::parallel;
use crate::policy::Policy;
use crate::schema::tables::{Review, Stage};
use crate::schema::{Filed, Origin};
use crate::store::{HeldTexts, Snapshot, Stager, Store, Txn};

/// Below this, more threads cost more than they save.
const PARALLEL_DRAFTS: usize = 256;
/// Drafts that a thread takes at a time.
const SHARE: usize = 64;

/// What became of a bulk write's records.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    /// Stored and in use.
    pub(crate) written: u64,
    /// Stored, but quarantined or waiting for review.
    pub(crate) held: u64,
    pub(crate) generation: u64,
    /// Whether the write broke its source's rate or shape, so that all of it is held.
    pub(crate) over_limit: bool,
}

/// Rows with consecutive ids and the same origins.
struct Stretch {
    ids: std::ops::Range<u64>,
    tenant: String,
    origins: Vec<Origin>,
}

pub(crate) struct Bulk<'a> {
    store: &'a Store,
    snapshot: &'a Snapshot,
    policy: &'a Policy,
    gate: Gate<'a>,
    stager: Stager<'a>,
    held_texts: HashMap<String, HeldTexts<'a>>,
    entries: BTreeMap<RecordId, Entry>,
    stretches: Vec<Stretch>,
    first_ids: Vec<RecordId>,
    /// The first record and its root, which stand for the whole write in rate limits.
    first: Option<(Record, String)>,
}

/// Lets the source of a bulk write tie its drafts to other records.
pub(crate) trait Links {
    /// The parents of the draft at `index`.
    fn parents(&mut self, index: usize, draft: &Draft) -> Result<Vec<Parent>>;
    /// The draft at `index` has become `filed`, which may still be changed; or it was blocked.
    fn admitted(&mut self, index: usize, outcome: Result<&mut Filed>) -> Result<()>;
    /// Has the last word on whether the draft just admitted waits for a reviewer.
    fn review(&mut self, _index: usize, by_gate: Option<Review>) -> Option<Review> {
        by_gate
    }
}

impl<'a> Bulk<'a> {
    pub(crate) fn new(
        store: &'a Store,
        snapshot: &'a Snapshot,
        policy: &'a Policy,
    ) -> Result<Self> {
        let (held_texts, entries, stretches, first_ids, first) = Default::default();
        let (gate, stager) = (Gate::new(policy)?, store.stager());
        Ok(Self {
            store,
            snapshot,
            policy,
            gate,
            stager,
            held_texts,
            entries,
            stretches,
            first_ids,
            first,
        })
    }

    /// States the dimensions of a draft's vector, which must be those of every other.
    pub(crate) fn set_dimensions(&mut self, dimensions: usize) -> Result<()> {
        match *self.stager.dimensions.get_or_insert(dimensions) {
            first if first == dimensions => Ok(()),
            first => Err(Error::invalid(
                "vector",
                format!("it has {dimensions} dimensions, but the first has {first}"),
            )),
        }
    }

    /// Gives the drafts the ids from `first` on, or fresh ones. An error of one draft goes to `links`.
    pub(crate) fn add(
        &mut self,
        drafts: impl IntoIterator<Item = Draft, IntoIter: ExactSizeIterator + Send>,
        first: Option<RecordId>,
        links: &mut dyn Links,
    ) -> Result<()> {
        let (mut drafts, policy, mut done) = (drafts.into_iter(), self.policy, 0);
        let count = drafts.len();
        let first = first.unwrap_or_else(|| RecordId(self.store.allocate(count as u64)));
        self.first_ids.extend((count > 0).then_some(first));
        self.stager.reserve(count);
        let shares = (0..count.div_ceil(SHARE)).map(|_| drafts.by_ref().take(SHARE).collect());
        let screen_share = |mut drafts: Vec<Draft>| {
            let screened: Vec<_> = drafts.iter_mut().map(|draft| screen(policy, draft)).collect();
            drafts.into_iter().zip(screened)
        };
        parallel::in_order(count >= PARALLEL_DRAFTS, shares, screen_share, |share| {
            let indexes = done..done + share.len();
            done = indexes.end;
            self.admit(indexes.zip(share), first, links)
        })
    }

    fn admit(
        &mut self,
        drafts: impl Iterator<Item = (usize, (Draft, Result<Screened>))>,
        first: RecordId,
        links: &mut dyn Links,
    ) -> Result<()> {
        for (index, (draft, screened)) in drafts {
            let admitted = screened.and_then(|screened| {
                let parents = links.parents(index, &draft)?;
                self.gate.admit(
                    RecordId(first.0 + index as u64),
                    draft,
                    screened,
                    &parents,
                    self.stager.last(),
                )
            });
            let mut admitted = match admitted {
                Ok(admitted) => admitted,
                Err(error) => {
                    links.admitted(index, Err(error))?;
                    continue;
                }
            };
            links.admitted(index, Ok(&mut admitted.filed))?;
            let row = &admitted.filed.row;
            let (id, tenant) = (row.record.id, &row.record.tenant);
            if !self.held_texts.contains_key(tenant) {
                self.held_texts.insert(tenant.clone(), self.snapshot.held_texts(tenant)?);
            }
            let mut entry = Entry::new(self.snapshot, &self.held_texts[tenant], &admitted)?;
            entry.review = links.review(index, entry.review);
            if !entry.is_plain() {
                self.entries.insert(id, entry);
            }
            let continues =
                index > 0 && self.stager.last().is_some_and(|last| last.row.has_origins_of(row));
            match self.stretches.last_mut() {
                Some(last) if continues && last.ids.end == id.0 && last.tenant == *tenant => {
                    last.ids.end += 1
                }
                _ => self.stretches.push(Stretch {
                    ids: id.0..id.0 + 1,
                    tenant: tenant.clone(),
                    origins: row.origins().collect(),
                }),
            }
            self.first.get_or_insert_with(|| (row.record.clone(), row.root.clone()));
            self.stager.add(admitted.filed)?;
        }
        Ok(())
    }

    /// Takes stored records that are filed again. The caller gives them their new revisions.
    pub(crate) fn refile(&mut self, rows: Vec<Filed>) -> Result<()> {
        if rows.iter().any(|filed| filed.vector.is_some()) {
            self.stager.dimensions = self.snapshot.dimensions();
        }
        self.stager.reserve(rows.len());
        rows.into_iter().try_for_each(|row| self.stager.add(row))
    }

    /// Finishes what can be done without the write lock.
    pub(crate) fn stage(&mut self) -> Result<()> {
        self.stager.finish()
    }

    /// With `counted`, this is one write against its first record's root.
    pub(crate) fn settle(&mut self, txn: &mut Txn, counted: bool) -> Result<Tally> {
        txn.adopt(&mut self.stager)?;
        let over_limit = match self.first.as_ref().filter(|_| counted) {
            Some((record, root)) => habits::check(txn, self.policy, record, root)?,
            None => None,
        };
        let mut tally = Tally { generation: txn.generation(), ..Tally::default() };
        tally.over_limit = over_limit.is_some();
        for stretch in &self.stretches {
            let under_hold = !txn
                .label_holds(&stretch.tenant)?
                .covering(stretch.origins.iter().cloned())
                .is_empty();
            let ids = RecordId(stretch.ids.start)..RecordId(stretch.ids.end);
            if let Some(reason) = over_limit {
                for id in stretch.ids.clone().map(RecordId) {
                    let entry =
                        self.entries.entry(id).or_insert_with(|| Entry::plain(id, &stretch.tenant));
                    hold_for_review(&mut entry.review, Stage::Held, reason);
                }
            }
            let mut held = 0;
            for entry in self.entries.range(ids).map(|it| it.1) {
                let state = entry.settle(txn)?.state;
                held += u64::from(state.review.is_some() || !state.holds.is_empty());
            }
            let count = stretch.ids.end - stretch.ids.start;
            let held = if under_hold { count } else { held };
            (tally.written, tally.held) = (tally.written + count - held, tally.held + held);
        }
        if let Some((first, _)) = &self.first {
            let stretches = self.stretches.iter().map(|it| (&*it.tenant, it.ids.clone()));
            crate::journal::note_bulk(txn, first, stretches)?;
        }
        for &first in &self.first_ids {
            tally.generation = stamp(txn, first);
        }
        Ok(tally)
    }
}

/// For drafts that derive from nothing, and of which none may fail.
pub(crate) struct Unlinked;

impl Links for Unlinked {
    fn parents(&mut self, _: usize, _: &Draft) -> Result<Vec<Parent>> {
        Ok(Vec::new())
    }

    fn admitted(
        &mut self,
        _: usize,
        outcome: std::result::Result<&mut Filed, Error>,
    ) -> Result<()> {
        outcome.map(drop)
    }
}
