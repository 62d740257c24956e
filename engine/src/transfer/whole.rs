//! Whole documents in an export. The text travels as its chunks and the blanks between them, so
//! it is not written twice, and a file cannot slip in text that the write gate has not seen.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry::{Occupied, Vacant};
use std::ops::Range;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};

use crate::documents::chunks;
use crate::documents::content::{self, Packed};
use crate::model::{Caller, DocumentId, Error, Record, Result};
use crate::schema::documents::{self, Content, Entry, Part};
use crate::store::{Snapshot, Txn};

/// Readers of JSON Lines refuse very long lines, so a [`Whole`] is spread over its chunks.
const PART_BYTES: usize = 128 << 10;

#[derive(Default, Serialize, Deserialize)]
struct Whole {
    format: String,
    /// BLAKE3 of the text, if that is kept.
    hash: Option<String>,
    /// Every byte of the text that is in no chunk, in order.
    blanks: String,
    file_is_text: bool,
    /// The file in Base64, if it is kept and is not the text.
    file: Option<String>,
}

/// The ranges of the chunks of the present version, in order.
fn covered(snapshot: &Snapshot, entry: &Entry) -> Result<Vec<Range<usize>>> {
    let stored = chunks::load(snapshot, entry)?.into_iter().filter(|it| !it.retired);
    let locations = stored.filter_map(|it| it.row.record.location);
    Ok(locations.map(|it| it.start as usize..it.end as usize).collect())
}

impl Whole {
    fn of(snapshot: &Snapshot, entry: &Entry) -> Result<Self> {
        let id = entry.id;
        let mut whole = Self { format: entry.format.clone(), ..Self::default() };
        let Some(kept) = entry.text else { return Ok(whole) };
        let read = |part, it: Content| content::read(snapshot, id, part, it, 0..it.bytes as usize);
        let (text, mut at) = (read(Part::Text, kept)?, 0);
        for range in covered(snapshot, entry)?.into_iter().chain(Some(text.len()..text.len())) {
            whole.blanks += &String::from_utf8_lossy(text.get(at..range.start).unwrap_or_default());
            at = at.max(range.end);
        }
        whole.hash = Some(blake3::Hash::from(kept.hash).to_string());
        whole.file_is_text = entry.original == entry.text;
        if let Some(file) = entry.original.filter(|_| !whole.file_is_text) {
            whole.file = Some(BASE64_STANDARD.encode(read(Part::Original, file)?));
        }
        Ok(whole)
    }
}

/// For each document being exported, the JSON of its [`Whole`] that is still to go, and its chunks
/// that are.
#[derive(Default)]
pub(super) struct Departures(BTreeMap<DocumentId, (String, u64)>);

impl Departures {
    /// What the document's next chunk carries. The last takes all that is left.
    pub(super) fn next_part(
        &mut self,
        snapshot: &Snapshot,
        id: DocumentId,
    ) -> Result<Option<String>> {
        let (json, chunks) = match self.0.entry(id) {
            Occupied(known) => known.into_mut(),
            Vacant(slot) => {
                let Some(entry) = snapshot.get(&documents::entry(id))? else { return Ok(None) };
                let json = serde_json::to_string(&Whole::of(snapshot, &entry)?);
                slot.insert((json.map_err(|it| Error::Internal(it.to_string()))?, entry.records))
            }
        };
        let share = PART_BYTES.max(json.len().div_ceil(1.max(*chunks as usize)));
        *chunks = chunks.saturating_sub(1);
        let rest = json.split_off(json.ceil_char_boundary(share));
        Ok(Some(std::mem::replace(json, rest)).filter(|part| !part.is_empty()))
    }
}

/// A document whose chunks are being imported.
pub(super) struct Arriving {
    entry: Entry,
    /// The JSON of its [`Whole`] so far.
    parts: String,
    /// The start and the text of each chunk of its present version.
    present: Vec<(u64, String)>,
}

/// An imported document, ready to store.
pub(super) struct Arrived {
    entry: Entry,
    text: Option<Packed>,
    original: Option<Packed>,
}

impl Arriving {
    pub(super) fn new(id: DocumentId, path: &str, first: &Record) -> Self {
        let Record { tenant, user, project, session, task, .. } = first.clone();
        let entry = Entry {
            id,
            path: path.into(),
            writer: Caller { tenant: Some(tenant), user, project, session, task },
            scope: first.scope,
            channel: first.channel,
            format: String::new(),
            written: first.written,
            fingerprint: None,
            text: None,
            original: None,
            chunks: 0,
            records: 0,
            forgotten: Vec::new(),
        };
        Self { entry, parts: String::new(), present: Vec::new() }
    }

    /// Whether those who may see the document may see this chunk, and no others.
    pub(super) fn shares_scope_of(&self, chunk: &Record) -> bool {
        self.entry.writer.tenant_name() == chunk.tenant
            && self.entry.partition() == crate::schema::Partition::of(chunk)
    }

    pub(super) fn add(&mut self, chunk: &Record, retired: bool, part: Option<String>) {
        self.entry.records += 1;
        self.parts.extend(part);
        if let Some(location) = chunk.location.as_ref().filter(|_| !retired) {
            self.entry.chunks += 1;
            (self.entry.channel, self.entry.written) =
                (chunk.channel, self.entry.written.max(chunk.written));
            self.present.push((location.start, chunk.text.clone()));
        }
    }

    /// `None` if a chunk is missing or altered.
    fn assemble(&mut self, whole: &Whole) -> Option<String> {
        let (mut text, mut blanks) = (String::new(), whole.blanks.as_str());
        if !crate::text::fold(blanks).is_empty() {
            return None;
        }
        self.present.sort();
        for (start, chunk) in std::mem::take(&mut self.present) {
            let start = usize::try_from(start).ok()?;
            let (gap, rest) = blanks.split_at_checked(start.saturating_sub(text.len()))?;
            text.push_str(gap);
            text.push_str(chunk.strip_prefix(text.get(start..)?)?);
            blanks = rest;
        }
        text.push_str(blanks);
        (*whole.hash.as_ref()? == blake3::hash(text.as_bytes()).to_string()).then_some(text)
    }

    /// Adds a note if the text was exported whole, but has not arrived so.
    pub(super) fn finish(mut self, trusted: bool, notes: &mut Vec<String>) -> Result<Arrived> {
        let (arrived, whole) =
            serde_json::from_str(&self.parts).map_or((false, Whole::default()), |it| (true, it));
        let text = self.assemble(&whole).map(|text| Packed::new(text.as_bytes())).transpose()?;
        let mut entry = self.entry;
        if text.is_none() && (whole.hash.is_some() || !arrived) {
            notes.push(format!(
                "{} is not kept whole: a chunk of it is missing or altered",
                entry.path
            ));
        }
        let file = whole.file.filter(|_| trusted && text.is_some());
        let file = file.and_then(|file| BASE64_STANDARD.decode(file).ok());
        let original = file.as_deref().map(Packed::new).transpose()?;
        (entry.format, entry.text) = (whole.format, text.as_ref().map(|it| it.content));
        entry.original =
            original.as_ref().map(|it| it.content).or(entry.text.filter(|_| whole.file_is_text));
        Ok(Arrived { entry, text, original })
    }
}

impl Arrived {
    pub(super) fn store(&self, txn: &mut Txn) -> Result<()> {
        let id = self.entry.id;
        content::replace(txn, id, Part::Text, None, self.text.as_ref())?;
        content::replace(txn, id, Part::Original, None, self.original.as_ref())?;
        txn.put(self.entry.path_key(), &());
        txn.put(documents::entry(id), &self.entry);
        Ok(())
    }
}
