//! JSON Lines, as people save them.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs::Encoding;
use serde::de::DeserializeOwned;

use crate::model::limits::{TEXT, check_size};
use crate::model::{Error, Result};

/// The longest text, with every character escaped, and room for the other fields.
const LONGEST_LINE: usize = 8 * TEXT;

/// Each line that is not blank, with its number. An error names its line.
pub fn json_lines<T: DeserializeOwned>(
    path: &Path,
) -> Result<impl Iterator<Item = Result<(usize, T)>>> {
    Ok(parse_all(path, File::open(path).map_err(|cause| Error::file(path, cause))?, None))
}

/// A byte order mark overrides `encoding`.
pub(super) fn parse_all<T: DeserializeOwned>(
    path: &Path,
    file: File,
    encoding: Option<&'static Encoding>,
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
            match reader.by_ref().take(LONGEST_LINE as u64 + 1).read_until(b'\n', &mut line) {
                Err(cause) => return Some(Err(Error::file(path, cause))),
                Ok(0) => return None,
                Ok(_) if line.trim_ascii().is_empty() => {}
                Ok(_) => {
                    let parsed = parse(&line);
                    return Some(parsed.map(|it| (number, it)).map_err(|it| it.at("line", number)));
                }
            }
        }
    })
}

/// A table's row in its JSON form, in which a place would mean nothing to the user.
pub(super) fn parse_row<T: DeserializeOwned>(row: &[u8]) -> Result<T> {
    serde_json::from_slice(row).map_err(|error| {
        Error::invalid("record", error.to_string().split(" at line ").next().unwrap_or_default())
    })
}

fn parse<T: DeserializeOwned>(line: &[u8]) -> Result<T> {
    check_size("line", line.len(), LONGEST_LINE)?;
    let not_utf8 = |_| Error::invalid("text", "it is not UTF-8; name its encoding with --encoding");
    let line = str::from_utf8(line).map_err(not_utf8)?.trim_end();
    if !line.trim_start().starts_with('{') {
        return Err(Error::invalid("JSON", "each line must be one object"));
    }
    serde_json::from_str(line).map_err(|error| {
        Error::invalid("JSON", error.to_string().replace(" at line 1 column ", " at column "))
    })
}
