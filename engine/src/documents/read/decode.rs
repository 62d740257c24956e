//! Bytes to text.

use encoding_rs::{Encoding, ISO_2022_JP, UTF_8};

use super::ReadError;

/// How much of a file is examined for control codes.
const PROBE: usize = 8192;

pub(crate) fn named(label: Option<&str>) -> Result<Option<&'static Encoding>, ReadError> {
    let find = |label: &str| {
        Encoding::for_label_no_replacement(label.as_bytes())
            .ok_or_else(|| ReadError::UnknownEncoding(label.to_owned()))
    };
    label.map(find).transpose()
}

/// Decodes by the byte order mark, which stays in the text; else as `stated`; else as UTF-8.
pub(crate) fn text(bytes: &[u8], stated: Option<&'static Encoding>) -> Result<String, ReadError> {
    let probe = &bytes[..bytes.len().min(PROBE)];
    // One `--encoding` covers a whole folder, so it leaves the UTF-8 files there alone.
    let is_utf8 = || !is_binary(probe) && Encoding::utf8_valid_up_to(bytes) == bytes.len();
    let stated = stated.filter(|&encoding| encoding == ISO_2022_JP || !is_utf8());
    let encoding = Encoding::for_bom(bytes).map(|bom| bom.0).or(stated).unwrap_or(UTF_8);
    if is_binary(encoding.decode_without_bom_handling(probe).0.as_bytes()) {
        return Err(ReadError::Binary);
    }
    match encoding.decode_without_bom_handling_and_without_replacement(bytes) {
        Some(text) => Ok(text.into_owned()),
        None => Err(ReadError::Encoding(encoding.name().to_owned())),
    }
}

/// Logs and old files hold a stray control code; compressed data is a tenth control codes.
fn is_binary(bytes: &[u8]) -> bool {
    let controls = bytes.iter().filter(|byte| matches!(byte, 0..=6 | 14..=26 | 28..=31)).count();
    controls > 1.max(bytes.len() / 100)
}
