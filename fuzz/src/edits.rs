//! Reads an input as edits to valid data, so that it need not guess a whole file to reach a parser.
//!
//! ```text
//! edit := part:u16 kind:u8 place:u24 value:u32      the top bit of `kind` picks the layer
//! ```

const EDIT: usize = 10;
/// `u64::MAX`, as postcard writes it.
pub(crate) const LARGEST_VARINT: [u8; 10] = [255, 255, 255, 255, 255, 255, 255, 255, 255, 1];

/// Whether an edit is made before or after the fields of a file are put together.
#[derive(Clone, Copy)]
pub(crate) enum Layer {
    Fields = 0,
    Encoded = 1,
}

pub(crate) fn apply<'a>(
    input: &[u8],
    layer: Layer,
    parts: impl IntoIterator<Item = &'a mut Vec<u8>>,
) {
    let mut parts: Vec<_> = parts.into_iter().collect();
    for &[part, high, kind, a, b, c, ref value @ ..] in input.as_chunks::<EDIT>().0 {
        if kind >> 7 == layer as u8 {
            let part = usize::from(u16::from_le_bytes([part, high])) % parts.len();
            edit(parts[part], kind, u32::from_le_bytes([a, b, c, 0]) as usize, *value);
        }
    }
}

fn edit(bytes: &mut Vec<u8>, kind: u8, place: usize, value: [u8; 4]) {
    let (at, number) = (place % bytes.len().max(1), i32::from_le_bytes(value));
    let mut overwrite = |new: &[u8]| {
        let aligned = bytes.iter_mut().skip(at - at % new.len());
        aligned.zip(new).for_each(|(old, new)| *old = *new);
    };
    match kind % 8 {
        0 => overwrite(&value[..1]),
        1 => overwrite(&value),
        2 => overwrite(&i64::from(number).to_le_bytes()),
        3 => bytes.get_mut(at).into_iter().for_each(|it| *it = it.wrapping_add(value[0])),
        4 => bytes.truncate(at),
        5 => drop(bytes.splice(at..at, value)),
        6 => drop(bytes.drain(at..bytes.len().min(at + usize::from(value[0])))),
        _ => drop(bytes.splice(at..bytes.len().min(at + 1), LARGEST_VARINT)),
    }
}

/// No edit, and one for each part in each layer.
pub(crate) fn seeds(parts: u16) -> Vec<Vec<u8>> {
    let one = |part: u16, layer: u8| {
        let [low, high] = part.to_le_bytes();
        let kind = layer << 7 | [3, 1, 7, 2][usize::from(low + layer) % 4];
        vec![low, high, kind, low, 0, 0, 0xFF, 0xFF, 0xFF, 0xFF]
    };
    (0..parts).flat_map(|part| [one(part, 0), one(part, 1)]).chain([Vec::new()]).collect()
}
