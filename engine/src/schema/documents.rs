//! The tables of whole documents. A document's chunks are found by their `document` facet.

use serde::{Deserialize, Serialize};

use super::Partition;
use super::tables::{Key, last_number};
use crate::model::{Caller, Channel, DocumentId, Scope, Time};

pub(crate) type Hash = [u8; 32];

/// A document, through all its versions and names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub(crate) id: DocumentId,
    pub(crate) path: String,
    pub(crate) writer: Caller,
    pub(crate) scope: Scope,
    pub(crate) channel: Channel,
    pub(crate) format: String,
    pub(crate) written: Time,
    /// Of the file and the options that it was ingested with. Absent if it must be read again.
    pub(crate) fingerprint: Option<Hash>,
    /// What byte ranges refer to. Absent once a chunk is forgotten, or the file is gone.
    pub(crate) text: Option<Content>,
    /// The file's own bytes, if they are kept. Equal to `text` if the file is its own text.
    pub(crate) original: Option<Content>,
    /// Of the present version; none if the file is gone.
    pub(crate) chunks: u64,
    /// Chunks of all versions that are not forgotten. The entry goes with the last.
    #[serde(deserialize_with = "lazaretto_storage::counter")]
    pub(crate) records: u64,
    /// By [`Self::mark`], the chunks that must not come back, ascending.
    pub(crate) forgotten: Vec<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Content {
    #[serde(deserialize_with = "lazaretto_storage::counter")]
    pub(crate) bytes: u64,
    pub(crate) hash: Hash,
}

impl Entry {
    pub(crate) fn partition(&self) -> Partition {
        Partition::for_caller(self.scope, &self.writer)
    }

    pub(crate) fn path_key(&self) -> Key<()> {
        paths(self.writer.tenant_name(), self.partition()).name(&self.path).number(self.id.0)
    }

    pub(crate) fn has_forgotten(&self, text: &str) -> bool {
        !self.forgotten.is_empty() && self.forgotten.binary_search(&self.mark(text)).is_ok()
    }

    /// Recognises a forgotten chunk of this document, without keeping its text.
    pub(crate) fn mark(&self, text: &str) -> u64 {
        super::digest(&[&self.id.to_string(), &crate::text::fold(text)]) as u64
    }
}

pub(crate) fn entry(id: DocumentId) -> Key<Entry> {
    entry_table().number(id.0)
}

pub(crate) fn entry_table() -> Key<Entry> {
    Key::table(b'A')
}

/// Then by path, as a name, and by document.
pub(crate) fn paths(tenant: &str, partition: Partition) -> Key<()> {
    every_path(tenant).raw(bytemuck::bytes_of(&partition))
}

pub(crate) fn every_path(tenant: &str) -> Key<()> {
    path_table().name(tenant)
}

pub(crate) fn path_table() -> Key<()> {
    Key::table(b'B')
}

/// Unpacked bytes of each piece but the last.
pub(crate) const PIECE_BYTES: usize = 64 << 10;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Piece {
    /// BLAKE3 of the unpacked bytes.
    pub(crate) hash: Hash,
    #[serde(with = "serde_bytes")]
    pub(crate) zstd: Vec<u8>,
}

#[derive(Clone, Copy)]
pub(crate) enum Part {
    Text,
    Original,
}

/// Then by the piece's number.
pub(crate) fn pieces(id: DocumentId, part: Part) -> Key<Piece> {
    every_piece(id).raw(&[part as u8])
}

pub(crate) fn every_piece(id: DocumentId) -> Key<Piece> {
    piece_table().number(id.0)
}

pub(crate) fn piece_table() -> Key<Piece> {
    Key::table(b'C')
}

/// The document that a piece's key names.
pub(crate) fn owner_of_piece(key: &[u8]) -> DocumentId {
    DocumentId(last_number(key.get(..1 + size_of::<u64>()).unwrap_or_default()))
}
