//! JSON Lines, as people save them.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use serde::de::DeserializeOwned;

use crate::model::limits::{TEXT, check_size};
use crate::model::{Error, Result};

/// The longest text, with every character escaped, and room for the other fields.
const LONGEST_LINE: usize = 8 * TEXT;

/// Each line that is not blank, with its number. An error names its line.
pub fn json_lines<T: DeserializeOwned>(
    path: &Path,
) -> Result<impl Iterator<Item = Result<(usize, T)>>> {
    let file = File::open(path).map_err(|cause| Error::file(path, cause))?;
    let decoded = encoding_rs_io::DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(file);
    let (mut reader, mut line, mut number) =
        (BufReader::with_capacity(1 << 16, decoded), Vec::new(), 0);
    Ok(std::iter::from_fn(move || {
        loop {
            line.clear();
            number += 1;
            match reader.by_ref().take(LONGEST_LINE as u64 + 1).read_until(b'\n', &mut line) {
                Err(cause) => return Some(Err(Error::file(path, cause))),
                Ok(0) => return None,
                Ok(_) if line.trim_ascii().is_empty() => {}
                Ok(_) => {
                    return Some(
                        parse(&line).map(|it| (number, it)).map_err(|it| it.at("line", number)),
                    );
                }
            }
        }
    }))
}

fn parse<T: DeserializeOwned>(line: &[u8]) -> Result<T> {
    check_size("line", line.len(), LONGEST_LINE)?;
    if !line.trim_ascii().starts_with(b"{") {
        return Err(Error::invalid("JSON", "each line must be one object"));
    }
    serde_json::from_slice(line.trim_ascii_end()).map_err(|error| {
        Error::invalid("JSON", error.to_string().replace(" at line 1 column ", " at column "))
    })
}
