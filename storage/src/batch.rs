//! The one unit of change.
//!
//! ```text
//! batch := next_id:u64 op*
//! op    := 0 bytes          a row
//!        | 1 bytes bytes    put a key and a value
//!        | 2 bytes          delete a key
//! bytes := length:u32 data
//! ```

use std::collections::BTreeMap;

/// Table changes by key. `None` deletes.
pub type Writes = BTreeMap<Vec<u8>, Option<Vec<u8>>>;

/// Rows and table changes that take effect together or not at all.
#[derive(Debug, Default)]
pub struct Batch {
    /// Opaque rows, kept in order until they are sealed.
    pub rows: Vec<Vec<u8>>,
    /// Puts and deletes.
    pub writes: Writes,
}

pub(crate) enum Op<'a> {
    Row(&'a [u8]),
    Write(&'a [u8], Option<&'a [u8]>),
}

impl Batch {
    /// The size of its encoding, within a few bytes for each entry.
    pub fn size(&self) -> usize {
        let rows = self.rows.iter().map(Vec::len);
        let writes =
            self.writes.iter().map(|(key, value)| key.len() + value.as_ref().map_or(0, Vec::len));
        rows.chain(writes).map(|size| size + 9).sum()
    }

    pub(crate) fn encode(&self, next_id: u64, out: &mut Vec<u8>) {
        out.extend(next_id.to_le_bytes());
        let mut op = |tag: u8, fields: &[&[u8]]| {
            out.push(tag);
            for field in fields {
                out.extend((field.len() as u32).to_le_bytes());
                out.extend_from_slice(field);
            }
        };
        self.rows.iter().for_each(|row| op(0, &[row]));
        for (key, value) in &self.writes {
            match value {
                Some(value) => op(1, &[key, value]),
                None => op(2, &[key]),
            }
        }
    }
}

/// The id floor and the operations of an encoded batch, or `None` if it is malformed.
pub(crate) fn decode(bytes: &[u8]) -> Option<(u64, Vec<Op<'_>>)> {
    fn field<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
        let length = u32::from_le_bytes(rest.split_off(..4)?.try_into().ok()?);
        rest.split_off(..length as usize)
    }
    let (next_id, mut rest) = bytes.split_first_chunk()?;
    let mut ops = Vec::new();
    while let Some(tag) = rest.split_off_first() {
        ops.push(match tag {
            0 => Op::Row(field(&mut rest)?),
            1 => Op::Write(field(&mut rest)?, Some(field(&mut rest)?)),
            2 => Op::Write(field(&mut rest)?, None),
            _ => return None,
        });
    }
    let next_id = u64::from_le_bytes(*next_id);
    crate::counter::is_plausible(next_id).then_some((next_id, ops))
}
