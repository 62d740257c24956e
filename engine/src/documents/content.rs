//! A document's bytes, in compressed pieces, so that a range unpacks only those that it touches.

use std::ops::Range;

use crate::model::{DocumentId, Error, Result};
use crate::schema::documents::{self, Content, PIECE_BYTES, Part, Piece};
use crate::store::{Snapshot, Txn};

const LEVEL: i32 = 1;
/// A stored length is not believed further than this until its pieces are read.
const RESERVED: usize = 64 << 20;

/// Bytes that are ready to store.
pub(crate) struct Packed {
    pub(crate) content: Content,
    pieces: Vec<Piece>,
}

impl Packed {
    pub(crate) fn new(bytes: &[u8]) -> Result<Self> {
        let failed = |error| Error::Internal(format!("zstd: {error}"));
        let mut compressor = zstd::bulk::Compressor::new(LEVEL).map_err(failed)?;
        let pieces = bytes.chunks(PIECE_BYTES).map(|piece| {
            let mut zstd = compressor.compress(piece).map_err(failed)?;
            zstd.shrink_to_fit();
            Ok(Piece { hash: blake3::hash(piece).into(), zstd })
        });
        let content = Content { bytes: bytes.len() as u64, hash: blake3::hash(bytes).into() };
        Ok(Self { content, pieces: pieces.collect::<Result<_>>()? })
    }
}

/// Makes `packed` that part of a document, writing only the pieces that differ.
pub(crate) fn replace(
    txn: &mut Txn,
    id: DocumentId,
    part: Part,
    old: Option<Content>,
    packed: Option<&Packed>,
) -> Result<()> {
    let key = |number: usize| documents::pieces(id, part).number(number as u64);
    let had = old.map_or(0, |old| (old.bytes as usize).div_ceil(PIECE_BYTES));
    let pieces = packed.map_or(&[][..], |packed| &packed.pieces);
    for (number, piece) in pieces.iter().enumerate() {
        if number >= had || txn.get(&key(number))?.as_ref() != Some(piece) {
            txn.put(key(number), piece);
        }
    }
    (pieces.len()..had).for_each(|number| txn.delete(key(number)));
    Ok(())
}

/// `range` must lie within `content`. Each piece is checked by its hash, and a full read by the whole's.
pub(crate) fn read(
    snapshot: &Snapshot,
    id: DocumentId,
    part: Part,
    content: Content,
    range: Range<usize>,
) -> Result<Vec<u8>> {
    let damaged = || Error::Damaged(format!("document {id} does not match its hash"));
    let mut bytes = Vec::with_capacity(range.len().min(RESERVED));
    for number in range.start / PIECE_BYTES..range.end.div_ceil(PIECE_BYTES) {
        let piece = snapshot.get(&documents::pieces(id, part).number(number as u64))?;
        let unpacked = piece.and_then(|piece| {
            let unpacked = zstd::bulk::decompress(&piece.zstd, PIECE_BYTES).ok()?;
            (blake3::hash(&unpacked) == piece.hash).then_some(unpacked)
        });
        let start = number * PIECE_BYTES;
        let wanted = range.start.saturating_sub(start)..(range.end - start).min(PIECE_BYTES);
        bytes.extend(unpacked.as_ref().and_then(|it| it.get(wanted)).ok_or_else(damaged)?);
    }
    if bytes.len() as u64 == content.bytes && blake3::hash(&bytes) != content.hash {
        return Err(damaged());
    }
    Ok(bytes)
}
