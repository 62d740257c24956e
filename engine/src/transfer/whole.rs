//! Whole documents in an export. The text travels as its chunks and the blanks between them, so
//! it is not written twice, and a file cannot slip in text that the write gate has not seen.

use std::ops::Range;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};

use crate::documents::chunks;
use crate::documents::content::{self, Packed};
use crate::model::{Caller, DocumentId, Record, Result};
use crate::schema::documents::{self, Content, Entry, Part};
use crate::store::{Snapshot, Txn};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Whole {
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
    pub(super) fn of(snapshot: &Snapshot, id: DocumentId) -> Result<Option<Self>> {
        let Some(entry) = snapshot.get(&documents::entry(id))? else { return Ok(None) };
        let mut whole = Self { format: entry.format.clone(), ..Self::default() };
        let Some(kept) = entry.text else { return Ok(Some(whole)) };
        let read = |part, it: Content| content::read(snapshot, id, part, it, 0..it.bytes as usize);
        let (text, mut at) = (read(Part::Text, kept)?, 0);
        for range in covered(snapshot, &entry)?.into_iter().chain(Some(text.len()..text.len())) {
            whole.blanks += &String::from_utf8_lossy(text.get(at..range.start).unwrap_or_default());
            at = at.max(range.end);
        }
        whole.hash = Some(blake3::Hash::from(kept.hash).to_string());
        whole.file_is_text = entry.original == entry.text;
        if let Some(file) = entry.original.filter(|_| !whole.file_is_text) {
            whole.file = Some(BASE64_STANDARD.encode(read(Part::Original, file)?));
        }
        Ok(Some(whole))
    }
}

/// A document whose chunks are being imported.
pub(super) struct Arriving {
    entry: Entry,
    whole: Whole,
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
        Self { entry, whole: Whole::default(), present: Vec::new() }
    }

    /// Whether those who may see the document may see this chunk, and no others.
    pub(super) fn shares_scope_of(&self, chunk: &Record) -> bool {
        self.entry.writer.tenant_name() == chunk.tenant
            && self.entry.partition() == crate::schema::Partition::of(chunk)
    }

    pub(super) fn add(&mut self, chunk: &Record, retired: bool, whole: Option<Whole>) {
        self.entry.records += 1;
        if let Some(whole) = whole {
            self.whole = whole;
        }
        if let Some(location) = chunk.location.as_ref().filter(|_| !retired) {
            self.entry.chunks += 1;
            (self.entry.channel, self.entry.written) =
                (chunk.channel, self.entry.written.max(chunk.written));
            self.present.push((location.start, chunk.text.clone()));
        }
    }

    /// `None` if a chunk is missing or altered.
    fn assemble(&mut self) -> Option<String> {
        let (mut text, mut blanks) = (String::new(), self.whole.blanks.as_str());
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
        (*self.whole.hash.as_ref()? == blake3::hash(text.as_bytes()).to_string()).then_some(text)
    }

    /// Adds a note if the text was exported whole, but has not arrived so.
    pub(super) fn finish(mut self, trusted: bool, notes: &mut Vec<String>) -> Result<Arrived> {
        let text = self.assemble().map(|text| Packed::new(text.as_bytes())).transpose()?;
        let Self { mut entry, whole, .. } = self;
        if text.is_none() && whole.hash.is_some() {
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
