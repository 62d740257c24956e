//! A consistent view of a store: its tables, and its rows by id.

use std::cell::OnceCell;
use std::sync::Arc;

use foldhash::HashMap;
use lazaretto_index::vector::{MAX_DIMENSIONS, Quantized, VectorRef};
use lazaretto_storage::{Version, Writes};
use serde::de::DeserializeOwned;

use super::catalogue::{Catalogue, Segments};
use super::label_holds::LabelHolds;
use super::segment::Segment;
use super::shard::Shard;
use crate::model::{Error, HoldId, RecordId, Result};
use crate::schema::tables::{self, Counters, Key, Settings, State, last_number};
use crate::schema::{Filed, Row, decode};

/// Within a transaction, tables and rows by id include what it has written so far. Views and
/// searches show only what is committed.
pub(crate) struct Snapshot {
    pub(super) version: Arc<Version>,
    pub(super) counters: Counters,
    pub(super) pending: Writes,
    pub(super) new_rows: NewRows,
    pub(super) staged: Vec<Arc<Segment>>,
    /// Replaces the committed ones of a tenant.
    pub(super) new_label_holds: Option<(String, OnceCell<Arc<LabelHolds>>)>,
    catalogue: Arc<Catalogue>,
    segments: OnceCell<Segments>,
}

/// The rows that a transaction has written, in order.
#[derive(Default)]
pub(super) struct NewRows {
    rows: Vec<Filed>,
    latest: HashMap<RecordId, usize>,
}

impl NewRows {
    pub(super) fn push(&mut self, filed: Filed) {
        self.latest.insert(filed.cell.record(), self.rows.len());
        self.rows.push(filed);
    }

    fn latest(&self, id: RecordId) -> Option<&Filed> {
        self.latest.get(&id).map(|&index| &self.rows[index])
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Filed> {
        self.rows.iter()
    }

    pub(super) fn take(&mut self) -> Vec<Filed> {
        std::mem::take(self).rows
    }
}

/// Where a row is.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    pub(crate) shard: Shard<'a>,
    pub(crate) row: u32,
}

impl<'a> Place<'a> {
    pub(crate) fn load(&self) -> Result<Row> {
        self.shard.row(self.row)
    }

    pub(crate) fn vector(&self) -> Result<Option<VectorRef<'a>>> {
        self.shard.vector(self.row)
    }
}

impl Snapshot {
    pub(super) fn new(version: Arc<Version>, catalogue: Arc<Catalogue>) -> Result<Self> {
        let counters = version.get(&tables::counters().bytes)?.map(decode).transpose()?;
        let counters: Counters = counters.unwrap_or_default();
        if counters.dimensions > Some(MAX_DIMENSIONS) {
            return Err(Error::Damaged("the store's dimensions are out of range".into()));
        }
        Ok(Self {
            version,
            counters,
            pending: Writes::new(),
            new_rows: NewRows::default(),
            staged: Vec::new(),
            new_label_holds: None,
            catalogue,
            segments: OnceCell::new(),
        })
    }

    pub(crate) fn generation(&self) -> u64 {
        self.counters.generation
    }

    pub(crate) fn dimensions(&self) -> Option<usize> {
        self.counters.dimensions
    }

    /// Equal bytes mean equal [`Self::settings`].
    pub(crate) fn encoded_settings(&self) -> &[u8] {
        self.version.settings()
    }

    pub(crate) fn settings(&self) -> Result<Settings> {
        decode(self.version.settings())
    }

    /// How many segments are sealed, and the bytes of all files.
    pub(crate) fn footprint(&self) -> (usize, u64) {
        let sealed: u64 = self.version.blobs().map(|blob| blob.size()).sum();
        (self.version.segments().len(), sealed + u64::from(self.version.log().1))
    }

    /// Whether the next upkeep merges table runs.
    pub(crate) fn tables_are_due(&self) -> bool {
        lazaretto_storage::Storage::runs_are_due(&self.version)
    }

    pub(crate) fn get<V: DeserializeOwned>(&self, key: &Key<V>) -> Result<Option<V>> {
        let value = match self.pending.get(&key.bytes) {
            Some(value) => value.as_deref(),
            None => self.version.get(&key.bytes)?,
        };
        value.map(decode).transpose()
    }

    /// Whole keys and values, in order.
    pub(crate) fn scan<'a, V: DeserializeOwned>(
        &'a self,
        prefix: &Key<V>,
    ) -> Result<impl Iterator<Item = Result<(&'a [u8], V)>> + use<'a, V>> {
        self.scan_from(prefix, prefix)
    }

    pub(crate) fn scan_from<'a, V: DeserializeOwned>(
        &'a self,
        prefix: &Key<V>,
        start: &Key<V>,
    ) -> Result<impl Iterator<Item = Result<(&'a [u8], V)>> + use<'a, V>> {
        let entries = self.version.scan(&prefix.bytes, &start.bytes, &self.pending)?;
        Ok(entries
            .map(|entry| entry.map_err(Into::into).and_then(|(key, it)| Ok((key, decode(it)?)))))
    }

    pub(crate) fn values<V: DeserializeOwned>(&self, prefix: &Key<V>) -> Result<Vec<V>> {
        self.scan(prefix)?.map(|entry| Ok(entry?.1)).collect()
    }

    /// The ids that end the keys under `prefix`.
    pub(crate) fn ids(&self, prefix: &Key<()>) -> Result<Vec<RecordId>> {
        self.scan(prefix)?.map(|entry| Ok(RecordId(last_number(entry?.0)))).collect()
    }

    pub(crate) fn state(&self, id: RecordId) -> Result<State> {
        Ok(self.get(&tables::states().number(id.0))?.unwrap_or_default())
    }

    pub(super) fn sealed(&self) -> Result<Segments> {
        self.catalogue.sealed(&self.version)
    }

    pub(super) fn segments(&self) -> Result<&Segments> {
        if let Some(segments) = self.segments.get() {
            return Ok(segments);
        }
        let segments = self.catalogue.all(&self.version, self.counters.dimensions)?;
        Ok(self.segments.get_or_init(|| segments))
    }

    pub(crate) fn shards(&self, tenant: &str) -> Result<Vec<Shard<'_>>> {
        let mut shards = Vec::new();
        for segment in self.segments()?.iter() {
            for number in segment.shards_of(Some(tenant))? {
                shards.push(Shard::open(segment, number)?);
            }
        }
        Ok(shards)
    }

    pub(crate) fn tenants(&self) -> Result<std::collections::BTreeSet<&str>> {
        let lists = self.segments()?.iter().map(|segment| segment.tenants());
        Ok(lists.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    /// The live row of a record of any tenant and status, unless it is forgotten.
    pub(crate) fn place(&self, id: RecordId) -> Result<Option<Place<'_>>> {
        let state = self.state(id)?;
        if state.forgotten.is_some() {
            return Ok(None);
        }
        for segment in self.staged.iter().chain(self.segments()?.iter()) {
            if let Some(&(row, _)) = segment.rows_of(id)?.iter().find(|it| it.1 == state.revision) {
                let shard = Shard::open(segment, segment.shard_holding(row)?)?;
                let row = row.checked_sub(shard.meta.start);
                let row = row.ok_or_else(|| segment.rows.damaged("a row is in no shard"))?;
                return Ok(Some(Place { row, shard }));
            }
        }
        Ok(None)
    }

    /// A record of any tenant and status, unless it is forgotten.
    pub(crate) fn row(&self, id: RecordId) -> Result<Option<Row>> {
        match self.new_rows.latest(id) {
            Some(filed) => Ok(Some(filed.row.clone())),
            None => self.place(id)?.map(|place| place.load()).transpose(),
        }
    }

    /// A record's vector, to file it again with.
    pub(crate) fn vector(&self, id: RecordId) -> Result<Option<Quantized>> {
        if let Some(filed) = self.new_rows.latest(id) {
            return Ok(filed.vector.clone());
        }
        let vector = self.place(id)?.map(|place| place.vector()).transpose()?;
        Ok(vector.flatten().map(VectorRef::to_owned))
    }

    pub(crate) fn label_holds(&self, tenant: &str) -> Result<Arc<LabelHolds>> {
        let Some((_, cell)) = self.new_label_holds.as_ref().filter(|it| it.0 == tenant) else {
            return self.committed_label_holds(tenant);
        };
        if let Some(holds) = cell.get() {
            return Ok(holds.clone());
        }
        let holds = self.values(&tables::label_holds(tenant))?.into_iter().collect();
        Ok(cell.get_or_init(|| Arc::new(holds)).clone())
    }

    pub(super) fn committed_label_holds(&self, tenant: &str) -> Result<Arc<LabelHolds>> {
        let mut cache = self.catalogue.label_holds.lock();
        if cache.0 != self.counters.label_holds {
            *cache = (self.counters.label_holds, Default::default());
        }
        if let Some(holds) = cache.1.get(tenant) {
            return Ok(holds.clone());
        }
        let (prefix, nothing) = (tables::label_holds(tenant).bytes, Writes::new());
        let entries = self.version.scan(&prefix, &prefix, &nothing)?;
        let holds =
            Arc::new(entries.map(|entry| decode(entry?.1)).collect::<Result<LabelHolds>>()?);
        cache.1.insert(tenant.into(), holds.clone());
        Ok(holds)
    }

    /// Every hold that covers a row, by id or by label, ascending.
    pub(crate) fn holds_on(&self, row: &Row, state: &State) -> Result<Vec<HoldId>> {
        let mut holds = self.label_holds(&row.record.tenant)?.covering(row.origins());
        holds.extend(&state.holds);
        holds.sort_unstable();
        holds.dedup();
        Ok(holds)
    }
}
