//! One file, read and cut.

use std::path::Path;
use std::sync::Arc;

use super::Ingest;
use crate::documents::content::Packed;
use crate::documents::read::{Extracted, ReadError, read};
use crate::model::limits::{SOURCE, TEXT, check_name, check_text};
use crate::model::{DocumentId, Location, Result};
use crate::parallel;
use crate::schema::documents::{Content, Hash};
use crate::schema::encode;
use crate::text::chunk::{Chunk, chunk};
use crate::text::secrets;

/// Of a larger file that is not its own text, only the text is kept.
const LARGEST_ORIGINAL: usize = 16 << 20;
/// Below this, a second thread costs more than it saves.
const PARALLEL_BYTES: usize = 256 << 10;

/// A file's name and bytes.
pub(super) struct Raw<'a> {
    pub(super) path: &'a str,
    /// Changes with the bytes, and with any option that shapes what is stored.
    pub(super) fingerprint: Hash,
    bytes: Vec<u8>,
}

/// A file's text, and its chunks.
pub(super) struct File {
    pub(super) extracted: Extracted,
    pub(super) chunks: Vec<Chunk>,
}

/// A file's bytes, as they are stored.
#[derive(Default)]
pub(super) struct Contents {
    pub(super) text: Option<Packed>,
    /// Absent if the file is its own text.
    pub(super) original: Option<Packed>,
    pub(super) file: Option<Content>,
}

impl<'a> Raw<'a> {
    /// An error is the reason to skip it.
    pub(super) fn load(path: &'a Path, request: &Ingest) -> std::result::Result<Self, String> {
        let path = path.to_str().ok_or("its name is not UTF-8; rename it")?;
        check_name("file name", path, SOURCE).map_err(|problem| problem.to_string())?;
        let bytes = std::fs::read(path).map_err(|cause| cause.to_string())?;
        let Ingest { source, tags, chunks, read, .. } = request;
        let options = encode(&(request.channel(), source, tags, chunks, &read.encoding));
        let mut hasher = blake3::Hasher::new_keyed(blake3::hash(&options).as_bytes());
        Ok(Self { path, fingerprint: hasher.update(&bytes).finalize().into(), bytes })
    }

    pub(super) fn read(
        self,
        request: &Ingest,
    ) -> std::result::Result<(File, Result<Contents>), ReadError> {
        let extracted = read(Path::new(self.path), &self.bytes, &request.read)?;
        let is_own_text = extracted.text.as_bytes() == self.bytes;
        let original = Some(self.bytes).filter(|it| !is_own_text && it.len() <= LARGEST_ORIGINAL);
        let pack = || {
            let text = Packed::new(extracted.text.as_bytes())?;
            let original = original.as_deref().map(Packed::new).transpose()?;
            let file = original.as_ref().or(is_own_text.then_some(&text)).map(|it| it.content);
            Ok(Contents { text: Some(text), original, file })
        };
        let is_large = extracted.text.len() >= PARALLEL_BYTES;
        let (contents, chunks) = parallel::both(is_large, pack, || cut(&extracted, request));
        if chunks.is_empty() {
            Err(ReadError::Empty)
        } else {
            Ok((File { extracted, chunks }, contents))
        }
    }
}

fn cut(Extracted { text, layout, .. }: &Extracted, request: &Ingest) -> Vec<Chunk> {
    let mut chunks = chunk(text, layout, &request.chunks);
    keep_keys_whole(text, &mut chunks);
    chunks.retain(|it| check_text("text", &text[it.range.clone()], TEXT).is_ok());
    for section in chunks.chunk_by_mut(|a, b| Arc::ptr_eq(&a.headings, &b.headings)) {
        // Headings are served as they are stored.
        let masked: Arc<[String]> =
            section[0].headings.iter().map(|it| secrets::mask(it).into()).collect();
        section.iter_mut().for_each(|chunk| chunk.headings = masked.clone());
    }
    chunks
}

/// A private key is longer than a chunk, and only its first line shows what it is. Joining its
/// chunks lets it be masked.
fn keep_keys_whole(text: &str, chunks: &mut Vec<Chunk>) {
    if memchr::memmem::find(text.as_bytes(), b"PRIVATE KEY").is_none() {
        return;
    }
    let keys = secrets::find(text);
    chunks.dedup_by(|next, kept| {
        let first = keys.partition_point(|key| key.span.end <= next.range.start);
        let spans_both = keys.get(first).is_some_and(|key| key.span.start < kept.range.end);
        let joins = spans_both && next.range.end - kept.range.start <= TEXT;
        if joins {
            kept.range.end = next.range.end;
        }
        joins
    });
}

impl File {
    pub(super) fn text_of(&self, chunk: &Chunk) -> &str {
        &self.extracted.text[chunk.range.clone()]
    }

    pub(super) fn hides_part_of(&self, chunk: &Chunk) -> bool {
        let hidden = &self.extracted.hidden;
        let next = hidden.partition_point(|it| it.end <= chunk.range.start);
        hidden.get(next).is_some_and(|it| it.start < chunk.range.end)
    }

    pub(super) fn location(&self, document: DocumentId, path: &str, position: usize) -> Location {
        let Chunk { range, headings, page, article } = &self.chunks[position];
        Location {
            document,
            path: path.into(),
            position: position as u32,
            start: range.start as u64,
            end: range.end as u64,
            page: *page,
            article: *article,
            headings: headings.to_vec(),
        }
    }
}
