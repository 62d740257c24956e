//! Lists stored documents, and reads them back.

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{chunks, content};
use crate::model::{Caller, Channel, DocumentId, Error, RecordId, Result, Scope, Time};
use crate::schema::Partition;
use crate::schema::documents::{self, Content, Entry, Part};
use crate::store::Snapshot;
use crate::text::secrets;

/// How far around a range to look for a credential that reaches into it.
const LONGEST_SECRET: usize = 16 << 10;
const WITHHELD: &str = "[withheld]";

/// A stored document.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Document {
    /// It keeps this through edits and renames.
    pub id: DocumentId,
    /// Its file.
    pub path: String,
    /// What the file was read as.
    pub format: String,
    /// How it arrived.
    pub channel: Channel,
    /// Who may see it.
    pub scope: Scope,
    /// When it last changed.
    pub written: Time,
    /// The chunks of its present version.
    pub chunks: u64,
    /// The length of its text; absent if the text was erased with a forgotten chunk.
    pub bytes: Option<u64>,
    /// The BLAKE3 hash of its text.
    pub hash: Option<String>,
}

/// Asks for a document's text.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ReadDocument {
    /// Its id, its absolute path, or its file name if no other has it.
    pub document: String,
    /// The first byte, as hits cite it.
    pub start: u64,
    /// One past the last byte; the end of the text if absent or beyond it.
    pub end: Option<u64>,
    /// The reviewer's view: any document that a selector would reach, with nothing left out.
    pub reviewer: bool,
}

/// A stretch of a document's text.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Excerpt {
    /// The document.
    #[serde(flatten)]
    pub document: Document,
    /// The first byte. A range that cuts a character is widened to take it in.
    pub start: u64,
    /// One past the last byte.
    pub end: u64,
    /// Exactly those bytes, but for `withheld` and `masked`.
    pub text: String,
    /// The ranges left out because their chunks are held or have expired.
    pub withheld: Vec<Range<usize>>,
    /// The ranges left out because they are credentials.
    pub masked: Vec<Range<usize>>,
}

impl From<&Entry> for Document {
    fn from(entry: &Entry) -> Self {
        Self {
            id: entry.id,
            path: entry.path.clone(),
            format: entry.format.clone(),
            channel: entry.channel,
            scope: entry.scope,
            written: entry.written,
            chunks: entry.chunks,
            bytes: entry.text.map(|text| text.bytes),
            hash: entry.text.map(|text| blake3::Hash::from(text.hash).to_string()),
        }
    }
}

/// The entries whose path keys start with `prefix`.
pub(super) fn entries(
    snapshot: &Snapshot,
    prefix: &crate::schema::tables::Key<()>,
) -> Result<Vec<Entry>> {
    let entry = |id: RecordId| snapshot.get(&documents::entry(DocumentId(id.0))).transpose();
    snapshot.ids(prefix)?.into_iter().filter_map(entry).collect()
}

/// The documents whose files were there when last looked at, narrowest scope first.
fn visible(snapshot: &Snapshot, caller: &Caller, reviewer: bool) -> Result<Vec<Entry>> {
    let (tenant, mut found) = (caller.tenant_name(), Vec::new());
    if reviewer {
        found = entries(snapshot, &documents::every_path(tenant))?;
        found.retain(|entry| caller.reaches(&entry.writer));
    } else {
        for partition in Partition::visible_to(caller) {
            found.append(&mut entries(snapshot, &documents::paths(tenant, partition))?);
        }
    }
    found.retain(|entry| entry.chunks > 0);
    Ok(found)
}

pub(crate) fn list(snapshot: &Snapshot, caller: &Caller, reviewer: bool) -> Result<Vec<Document>> {
    let mut found: Vec<_> =
        visible(snapshot, caller, reviewer)?.iter().map(Document::from).collect();
    found.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(found)
}

fn find(snapshot: &Snapshot, caller: &Caller, name: &str, reviewer: bool) -> Result<Entry> {
    for partition in Partition::visible_to(caller) {
        let at_path = documents::paths(caller.tenant_name(), partition).name(name);
        let allowed = |it: &Entry| it.chunks > 0 && (!reviewer || caller.reaches(&it.writer));
        if let Some(entry) = entries(snapshot, &at_path)?.into_iter().find(allowed) {
            return Ok(entry);
        }
    }
    let mut found = visible(snapshot, caller, reviewer)?;
    if let Some(exact) =
        found.iter().position(|it| it.path == name || name.parse().ok() == Some(it.id))
    {
        return Ok(found.swap_remove(exact));
    }
    found.retain(|entry| !name.is_empty() && std::path::Path::new(&entry.path).ends_with(name));
    if found.len() > 1 {
        let problem = format!("{} documents are named {name}; give a path or an id", found.len());
        return Err(Error::invalid("document", problem));
    }
    found.pop().ok_or_else(|| Error::not_found("document", name))
}

fn whole_text(entry: &Entry) -> Result<Content> {
    entry.text.ok_or_else(|| {
        let problem = format!("{} is not kept whole, since part of it was forgotten", entry.id);
        Error::invalid("document", problem)
    })
}

/// The file as it was ingested. Nothing in it can be masked, so this is for reviewers alone.
pub(crate) fn original(snapshot: &Snapshot, caller: &Caller, name: &str) -> Result<Vec<u8>> {
    let entry = find(snapshot, caller, name, true)?;
    whole_text(&entry)?;
    let not_kept = || Error::invalid("document", "only its text is kept, not the file");
    let file = entry.original.ok_or_else(not_kept)?;
    // A file that is its own text is stored once.
    let part = if entry.text == Some(file) { Part::Text } else { Part::Original };
    content::read(snapshot, entry.id, part, file, 0..file.bytes as usize)
}

/// Returns the chunks that were served too, if the caller has a session to expose to them.
pub(crate) fn read(
    snapshot: &Snapshot,
    caller: &Caller,
    request: &ReadDocument,
    mask: bool,
) -> Result<(Excerpt, Vec<RecordId>)> {
    let entry = find(snapshot, caller, &request.document, request.reviewer)?;
    let whole = whole_text(&entry)?;
    let (start, end) = (request.start, request.end.unwrap_or(u64::MAX).min(whole.bytes));
    if start > end {
        let problem = format!("it starts at {start}, after its end at {end}");
        return Err(Error::invalid("range", problem));
    }
    let (start, end) = (start as usize, end as usize);
    let around =
        start.saturating_sub(LONGEST_SECRET)..(end + LONGEST_SECRET).min(whole.bytes as usize);
    let bytes = content::read(snapshot, entry.id, Part::Text, whole, around.clone())?;
    let cut = bytes.iter().take_while(|&&byte| byte & 0xC0 == 0x80).count();
    let (text, offset) =
        (bytes[cut..].utf8_chunks().next().map_or("", |it| it.valid()), around.start + cut);
    let range = offset + text.floor_char_boundary(start - offset)
        ..offset + text.ceil_char_boundary(end - offset);

    let (mut withheld, mut served, mut covers) = (Vec::new(), Vec::new(), Vec::new());
    if !request.reviewer {
        (withheld, served) = standing(snapshot, caller, &entry, &range)?;
    }
    if mask {
        for secret in secrets::find(text) {
            let span = overlap(&(offset + secret.span.start..offset + secret.span.end), &range);
            covers.extend(span.map(|span| (span, format!("[masked:{}]", secret.kind))));
        }
    }
    let masked = covers.iter().map(|cover| cover.0.clone()).collect();
    covers.extend(withheld.iter().map(|span| (span.clone(), WITHHELD.into())));
    let text = covered(text, offset, &range, covers);
    let (start, end) = (range.start as u64, range.end as u64);
    Ok((Excerpt { document: (&entry).into(), start, end, text, withheld, masked }, served))
}

fn overlap(a: &Range<usize>, b: &Range<usize>) -> Option<Range<usize>> {
    Some(a.start.max(b.start)..a.end.min(b.end)).filter(|both| !both.is_empty())
}

/// `range` of a text that starts at `offset`, with a label in place of each cover.
fn covered(
    text: &str,
    offset: usize,
    range: &Range<usize>,
    mut covers: Vec<(Range<usize>, String)>,
) -> String {
    covers.sort_by_key(|cover| cover.0.start);
    let (mut shown, mut at) = (String::with_capacity(range.len()), range.start);
    for (span, label) in covers {
        if span.start >= at {
            shown.extend([&text[at - offset..span.start - offset], &label]);
        }
        at = at.max(span.end);
    }
    shown + &text[at - offset..range.end - offset]
}

/// The parts of `range` that lie under chunks out of use or out of the caller's scope; and if the
/// caller has a session, its other chunks.
fn standing(
    snapshot: &Snapshot,
    caller: &Caller,
    entry: &Entry,
    range: &Range<usize>,
) -> Result<(Vec<Range<usize>>, Vec<RecordId>)> {
    let (mut withheld, mut served, with_served) =
        (Vec::new(), Vec::new(), caller.session.is_some());
    let active =
        snapshot.active(caller.tenant_name(), Some(&Partition::visible_to(caller)), Time::now())?;
    for (view, active) in chunks::views(snapshot, entry)?.iter().zip(&active) {
        let (mut load, active) = (view.shard.reader(), active.mask());
        for row in view.mask().rows().filter(|&row| with_served || !active.allows(row)) {
            let id = view.shard.cell(row)?.record();
            if chunks::is_retired(snapshot, id, &snapshot.state(id)?)? {
                continue;
            }
            let location = load(row)?.record.location.filter(|it| it.document == entry.id);
            match location.and_then(|it| overlap(&(it.start as usize..it.end as usize), range)) {
                Some(_) if active.allows(row) => served.push(id),
                span => withheld.extend(span),
            }
        }
    }
    withheld.sort_by_key(|span| span.start);
    Ok((withheld, served))
}
