//! What is stored and how it is encoded: rows, columns, table keys and their values.
//! Changing anything here changes the store's format.

mod columns;
pub(crate) mod documents;
pub(crate) mod ledger;
mod origin;
mod row;
pub(crate) mod tables;

pub(crate) use columns::{Cell, Partition, PartitionRows, ShardMeta, Validity};
pub(crate) use origin::{Label, LabelKind, Origin, root_of};
pub(crate) use row::{Class, Filed, Row, text_digest};
pub(crate) use tables::status_of;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::model::{Error, Result};

pub(crate) fn encode_into(value: &impl Serialize, out: &mut Vec<u8>) {
    postcard::to_io(value, out).expect("stored types always encode");
}

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    // Most values fit, and are spared growing a byte at a time.
    let mut bytes = Vec::with_capacity(120);
    encode_into(value, &mut bytes);
    bytes
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(|error| Error::Damaged(format!("a stored value: {error}")))
}

/// A collision-resistant digest of names, none of which contains a zero byte.
pub(crate) fn digest(names: &[&str]) -> u128 {
    let mut joined = smallvec::SmallVec::<[u8; 128]>::new();
    for name in names {
        joined.extend_from_slice(name.as_bytes());
        joined.push(0);
    }
    bytemuck::pod_read_unaligned(&blake3::hash(&joined).as_bytes()[..16])
}
