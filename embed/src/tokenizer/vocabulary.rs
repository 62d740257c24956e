//! Pieces of text and their ids, in a finite-state transducer.

use std::iter;

use fst::raw::{Fst, Output};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::files::{Image, ImageWriter, Section};

#[derive(Serialize, Deserialize)]
pub(super) struct StoredVocabulary(Section<u8>);

pub(super) struct Vocabulary<'a>(Fst<&'a [u8]>);

impl StoredVocabulary {
    /// A piece that is listed twice keeps its higher id.
    pub fn prepare(mut pieces: Vec<(&str, u32)>, image: &mut ImageWriter) -> fst::Result<Self> {
        pieces.sort_unstable_by(|a, b| a.0.cmp(b.0).then(b.1.cmp(&a.1)));
        pieces.dedup_by_key(|(piece, _)| *piece);
        let fst = Fst::from_iter_map(pieces.into_iter().map(|(piece, id)| (piece, id.into())))?;
        Ok(Self(image.push(fst.as_bytes())))
    }

    pub fn open<'a>(&self, image: &'a Image) -> Result<Vocabulary<'a>, Error> {
        Fst::new(image.get(&self.0)).map(Vocabulary).map_err(|_| image.discard())
    }
}

impl Vocabulary<'_> {
    /// For each piece that is `marker` and then a start of `text`, shortest first: the length of
    /// that start, which is never 0, and the piece's id.
    pub fn matches(&self, marker: &str, text: &str) -> impl Iterator<Item = (usize, u32)> {
        let mut bytes = marker.bytes().chain(text.bytes()).zip(1usize..);
        let (mut node, mut id) = (self.0.root(), Output::zero());
        iter::from_fn(move || {
            loop {
                let (byte, length) = bytes.next()?;
                let step = node.transition(node.find_input(byte)?);
                (node, id) = (self.0.node(step.addr), id.cat(step.out));
                if node.is_final() && length > marker.len() {
                    let id = id.cat(node.final_output()).value();
                    return Some((length - marker.len(), id as u32));
                }
            }
        })
    }
}
