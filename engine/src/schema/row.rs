//! A record as stored, with what only the engine needs.

use lazaretto_index::vector::Quantized;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Cell, Origin, Partition, decode, digest, encode_into};
use crate::model::{Error, Record, RecordId, Result, TRUSTED};
use crate::text;

/// Each class has indexes of its own, so no volume of writes to one crowds another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Class {
    Trusted,
    /// Documents and the agent's own notes.
    Inside,
    /// From an outside channel, derived from one, or downgraded.
    Outside,
    /// Read by a session: a possible parent, never a hit.
    Observation,
}

impl Class {
    pub(crate) const ALL: [Self; 4] =
        [Self::Trusted, Self::Inside, Self::Outside, Self::Observation];

    pub(crate) fn of(authority: u8, outside: bool) -> Self {
        match outside {
            _ if authority >= TRUSTED => Self::Trusted,
            true => Self::Outside,
            false => Self::Inside,
        }
    }
}

/// A record never changes. When its standing or place does, it is filed again under the same id
/// with the next revision, and the old row is dead.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Row {
    pub(crate) record: Record,
    #[serde(deserialize_with = "lazaretto_storage::counter")]
    pub(crate) revision: u32,
    pub(crate) class: Class,
    /// Whose slots and rate it uses. A derived record takes its weakest parent's.
    pub(crate) root: String,
    /// The file that brought it, if that is not its source.
    pub(crate) via: Option<String>,
    /// The origins of all its ancestors, sorted.
    pub(crate) ancestors: Vec<Origin>,
    /// The records that its writer asked to replace, and may.
    pub(crate) replaces: Vec<RecordId>,
    /// The first passage of the same observation, if it is one.
    pub(crate) observation: Option<RecordId>,
    /// The screening rules that it was written under.
    pub(crate) screened: u32,
    /// Whether its text holds credentials, which are masked when it is served.
    pub(crate) has_secrets: bool,
    /// For digests that must mean nothing once the record is erased.
    pub(crate) salt: [u8; 16],
}

impl Row {
    pub(crate) fn own_origins(&self) -> impl Iterator<Item = Origin> + '_ {
        let Record { source, batch, user, project, .. } = &self.record;
        [(source, *batch)].into_iter().chain(self.via.iter().map(|via| (via, None))).map(
            |(source, batch)| Origin {
                source: source.clone(),
                batch,
                user: user.clone(),
                project: project.clone(),
            },
        )
    }

    pub(crate) fn origins(&self) -> impl Iterator<Item = Origin> + '_ {
        self.own_origins().chain(self.ancestors.iter().cloned())
    }

    /// Whether both rows have the same [`Self::origins`].
    pub(crate) fn has_origins_of(&self, other: &Self) -> bool {
        let (a, b) = (&self.record, &other.record);
        (&a.source, a.batch, &a.user, &a.project, &self.via, &self.ancestors)
            == (&b.source, b.batch, &b.user, &b.project, &other.via, &other.ancestors)
    }

    /// Makes a document's chunk fit to serve.
    pub(crate) fn mask_secrets(&mut self) {
        if std::mem::take(&mut self.has_secrets) {
            self.record.text = text::secrets::mask(&self.record.text).into_owned();
        }
    }

    /// What it is found by: its text, the headings above it, and its key.
    pub(crate) fn searchable(&self) -> impl Iterator<Item = &str> + Clone {
        let headings = self.record.location.iter().flat_map(|it| &it.headings);
        headings.chain(&self.record.key).chain([&self.record.text]).map(String::as_str)
    }
}

/// The same for texts that differ only in case, width, spacing or invisible characters.
pub(crate) fn text_digest(text: &str) -> u64 {
    xxh3_64(text::fold(text).as_bytes())
}

/// A row with its place in a segment's order.
#[derive(Clone, Debug)]
pub(crate) struct Filed {
    pub(crate) row: Row,
    pub(crate) cell: Cell,
    pub(crate) partition: Partition,
    pub(crate) vector: Option<Quantized>,
}

impl Filed {
    /// `like` is a row that may share its scope, thread and root, which saves hashing them again.
    pub(crate) fn new(row: Row, vector: Option<Quantized>, like: Option<&Self>) -> Self {
        let text = text_digest(&row.record.text);
        Self::with_digest(row, text, vector, like)
    }

    pub(crate) fn with_digest(
        row: Row,
        text: u64,
        vector: Option<Quantized>,
        like: Option<&Self>,
    ) -> Self {
        fn placing(row: &Row) -> impl PartialEq {
            let Record { scope, user, project, session, source, location, .. } = &row.record;
            let document = location.as_ref().map(|it| it.document);
            (scope, user, project, session, source, document, row.observation, &row.root)
        }
        let record = &row.record;
        let (partition, thread, root) = match like.filter(|it| placing(&it.row) == placing(&row)) {
            Some(like) => (like.partition, like.cell.thread, like.cell.root),
            None => (Partition::of(record), thread(&row), digest(&[&row.root]) as u64),
        };
        let position = record.location.as_ref().map_or(0, |it| it.position);
        let cell =
            Cell { id: record.id.0, thread, root, digest: text, position, revision: row.revision };
        Self { row, cell, partition, vector }
    }

    pub(crate) fn order(&self) -> impl Ord + '_ {
        (&self.row.record.tenant, self.row.class, self.partition, self.cell.order())
    }

    /// `row_length:u32 postcard(Row) vector?`
    pub(crate) fn to_log(&self) -> Vec<u8> {
        let mut bytes = vec![0; 4];
        encode_into(&self.row, &mut bytes);
        let length = (bytes.len() - 4) as u32;
        bytes[..4].copy_from_slice(&length.to_le_bytes());
        bytes.extend(self.vector.iter().flat_map(Quantized::to_bytes));
        bytes
    }

    /// Whether a row of the log has no vector and should.
    pub(crate) fn waits_in_log(bytes: &[u8]) -> Result<bool> {
        let (row, vector) = split_logged(bytes)?;
        Ok(vector.is_empty() && decode::<Row>(row)?.class != Class::Observation)
    }

    pub(crate) fn from_log(bytes: &[u8], like: Option<&Self>) -> Result<Self> {
        let (row, vector) = split_logged(bytes)?;
        let vector = (!vector.is_empty()).then(|| Quantized::from_bytes(vector)).transpose()?;
        Ok(Self::new(decode(row)?, vector, like))
    }
}

fn split_logged(bytes: &[u8]) -> Result<(&[u8], &[u8])> {
    let parts = bytes
        .split_first_chunk()
        .and_then(|(length, rest)| rest.split_at_checked(u32::from_le_bytes(*length) as usize));
    parts.ok_or_else(|| Error::Damaged("a row of the log is cut off".into()))
}

fn thread(row: &Row) -> u64 {
    let Record { location, session, source, user, project, .. } = &row.record;
    match (row.observation, location, session) {
        (Some(first), ..) => first.0 << 2 | 1,
        (_, Some(location), _) => location.document.0 << 2 | 1,
        (.., Some(session)) => {
            let [user, project] = [user, project].map(|it| it.as_deref().unwrap_or(""));
            digest(&[user, project, session]) as u64 | 3
        }
        _ => digest(&[source]) as u64 & !3,
    }
}
