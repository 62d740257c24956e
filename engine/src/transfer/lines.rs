//! JSON Lines, as people save them.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs::Encoding;
use serde::de::DeserializeOwned;

use crate::model::limits::{LINE, check_size};
use crate::model::{Error, Result};

/// Brackets, commas and colons in the JSON of one record, which is more than its fields may hold.
/// Parsed, each costs up to 200 bytes.
const MOST_VALUES: usize = 1 << 20;

/// Refuses a record that would take far more memory than its text, before it is parsed.
pub(super) fn check_values(json: &[u8]) -> Result<()> {
    if json.len() <= MOST_VALUES {
        return Ok(());
    }
    let (mut count, mut quoted, mut bytes) = (0, false, json.iter());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => quoted = !quoted,
            b'[' | b'{' | b',' | b':' if !quoted => count += 1,
            _ => {}
        }
    }
    check_size("number of JSON values", count, MOST_VALUES)
}

/// Each line that is not blank, with its number. An error names its line.
pub fn json_lines<T: DeserializeOwned>(
    path: &Path,
) -> Result<impl Iterator<Item = Result<(usize, T)>>> {
    let file = File::open(path).map_err(|cause| Error::file(path, cause))?;
    Ok(parse_all(path, file, None, |_| Ok(())))
}

/// A byte order mark overrides `encoding`. Each line must pass `check` before it is parsed.
pub(super) fn parse_all<T: DeserializeOwned>(
    path: &Path,
    file: File,
    encoding: Option<&'static Encoding>,
    check: fn(&[u8]) -> Result<()>,
) -> impl Iterator<Item = Result<(usize, T)>> {
    let decoded = encoding_rs_io::DecodeReaderBytesBuilder::new()
        .encoding(encoding)
        .bom_override(true)
        .utf8_passthru(true)
        .strip_bom(true)
        .build(file);
    let (mut reader, mut line, mut number) =
        (BufReader::with_capacity(1 << 16, decoded), Vec::new(), 0);
    std::iter::from_fn(move || {
        loop {
            line.clear();
            number += 1;
            match reader.by_ref().take(LINE as u64 + 1).read_until(b'\n', &mut line) {
                Err(cause) => return Some(Err(Error::file(path, cause))),
                Ok(0) => return None,
                Ok(length) if length <= LINE && line.trim_ascii().is_empty() => {}
                Ok(_) => {
                    let parsed = parse(&line, check);
                    return Some(parsed.map(|it| (number, it)).map_err(|it| it.at("line", number)));
                }
            }
        }
    })
}

/// A table's row in its JSON form, in which a place would mean nothing to the user.
pub(super) fn parse_row<T: DeserializeOwned>(row: &[u8]) -> Result<T> {
    check_values(row)?;
    serde_json::from_slice(row).map_err(|error| {
        Error::invalid("record", error.to_string().split(" at line ").next().unwrap_or_default())
    })
}

fn parse<T: DeserializeOwned>(line: &[u8], check: fn(&[u8]) -> Result<()>) -> Result<T> {
    check_size("line", line.len(), LINE)?;
    check(line)?;
    let not_utf8 = |_| Error::invalid("text", "it is not UTF-8; name its encoding with --encoding");
    let line = str::from_utf8(line).map_err(not_utf8)?.trim_end();
    if !line.trim_start().starts_with('{') {
        return Err(Error::invalid("JSON", "each line must be one object"));
    }
    serde_json::from_str(line).map_err(|error| {
        Error::invalid("JSON", error.to_string().replace(" at line 1 column ", " at column "))
    })
}
