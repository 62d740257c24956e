//! CSV and TSV, as people save them.

use csv::{Reader, ReaderBuilder, StringRecord};
use serde_json::{Map, Number, Value};

use super::fields::is_known;
use super::lines::check_values;
use crate::model::limits::{LINE, LIST, check_size};
use crate::model::{Error, Result};

const DELIMITERS: [u8; 4] = *b",;\t|";
/// The header is among the first so many rows.
const TITLE_ROWS: usize = 20;
const EXACT_DIGITS: usize = 15;

fn reader(text: &str, delimiter: u8) -> Reader<&[u8]> {
    ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
}

/// Our fields are known however they are capitalised and spaced.
fn column_name(cell: &str) -> String {
    let cell = cell.trim().trim_matches('"');
    let plain = cell.to_lowercase().replace([' ', '-'], "_");
    if is_known(&plain) { plain } else { cell.into() }
}

/// The delimiter, and the place among the rows of the one that names a `text` column.
fn header(text: &str) -> Option<(u8, usize)> {
    let find = |delimiter| {
        let rows =
            reader(text, delimiter).into_records().take(TITLE_ROWS).map_while(|row| row.ok());
        let (place, row) =
            rows.enumerate().find(|it| it.1.iter().any(|cell| column_name(cell) == "text"))?;
        Some((place, row.len(), delimiter))
    };
    // A lone column is split by no delimiter, so its commas are text.
    let (place, columns, delimiter) =
        DELIMITERS.into_iter().filter_map(find).min_by_key(|it| (it.0, !it.1))?;
    Some((if columns == 1 { b'\t' } else { delimiter }, place))
}

pub(super) fn has_header(start: &str) -> bool {
    header(start.trim_start_matches('\u{feff}')).is_some()
}

fn value(column: &str, cell: &str) -> Result<Value> {
    let trimmed = cell.trim();
    let json = || {
        check_values(trimmed.as_bytes())?;
        serde_json::from_str(trimmed)
            .map_err(|it| Error::invalid("cell", format!("{column}: {it}")))
    };
    Ok(match column {
        "text" | "meta" => cell.into(),
        "vector" => json()?,
        "tags" | "derived_from" if trimmed.starts_with('[') => json()?,
        "tags" | "derived_from" => {
            let items = trimmed.split([',', ';']).map(str::trim).filter(|it| !it.is_empty());
            check_size("list", items.clone().count(), LIST)?;
            items.collect()
        }
        "channel" | "type" | "scope" => trimmed.to_lowercase().into(),
        _ if is_known(column) => trimmed.into(),
        // As a spreadsheet reads it, but 007 and long serial numbers stay text.
        _ => trimmed
            .parse::<Number>()
            .ok()
            .filter(|_| trimmed.len() <= EXACT_DIGITS)
            .map_or(trimmed.into(), Value::Number),
    })
}

fn object(columns: &[String], row: &StringRecord) -> Result<Value> {
    check_size("row", row.as_slice().len(), LINE)?;
    let mut fields = Map::new();
    for (index, cell) in row.iter().enumerate().filter(|it| !it.1.trim().is_empty()) {
        let column = match columns.get(index) {
            Some(name) if name.is_empty() => format!("column {}", index + 1),
            Some(name) => name.clone(),
            None => {
                let problem = format!(
                    "it has more cells than the header's {}; quote text that holds the delimiter",
                    columns.len()
                );
                return Err(Error::invalid("row", problem));
            }
        };
        if fields.insert(column.clone(), value(&column, cell)?).is_some() {
            return Err(Error::invalid("header", format!("two columns are named {column:?}")));
        }
    }
    fields.entry("text").or_insert("".into());
    Ok(fields.into())
}

/// A quote that is never closed swallows the rows after it.
fn check_quotes(written: &str) -> Result<()> {
    if written.trim().contains(['\n', '\r']) && written.matches('"').count() % 2 == 1 {
        return Err(Error::invalid("row", "a quote opens here and is not closed"));
    }
    Ok(())
}

/// Each row under the header that is not empty, with the number of its first line.
pub(super) fn rows(text: &str) -> Result<impl Iterator<Item = Result<(usize, Value)>>> {
    let text = text.trim_start_matches('\u{feff}');
    let (delimiter, place) = header(text).ok_or_else(|| {
        Error::invalid(
            "header",
            format!("none of the first {TITLE_ROWS} rows names a column \"text\""),
        )
    })?;
    let (mut records, mut columns) = (reader(text, delimiter).into_records(), Vec::new());
    if let Some(Ok(row)) = records.nth(place) {
        columns = row.iter().map(column_name).collect();
    }
    Ok(std::iter::from_fn(move || {
        loop {
            let before = records.reader().position().clone();
            let row = records.next()?.map_err(|problem| Error::invalid("row", problem));
            let written =
                &text[before.byte() as usize..records.reader().position().byte() as usize];
            let blank_lines =
                written.bytes().take_while(|it| b"\r\n".contains(it)).filter(|&it| it == b'\n');
            let number = before.line() as usize + blank_lines.count();
            let is_filler = |row: &StringRecord| {
                row.iter().all(|cell| matches!(cell.trim(), "" | "```"))
                    || row.iter().map(column_name).eq(columns.iter().cloned())
            };
            if !row.as_ref().is_ok_and(is_filler) {
                let fields = check_quotes(written).and_then(|()| object(&columns, &row?));
                return Some(fields.map(|it| (number, it)).map_err(|it| it.at("line", number)));
            }
        }
    }))
}
