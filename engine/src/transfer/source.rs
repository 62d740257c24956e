//! A file of records in any format, which can be read more than once.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use itertools::Itertools;
use lazaretto_embed::ModelSpec;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;

use super::columns::{self, Table};
use super::fields::Line;
use super::{foreign, lines, spreadsheet};
use crate::documents::read::decode;
use crate::model::{Error, Result};

/// Of a spreadsheet or one JSON document, which are read whole.
const LARGEST_WHOLE: u64 = 1 << 30;
/// Of a pipe, which is copied to a temporary file.
const LARGEST_PIPED: u64 = 64 << 30;
/// How much of a file's start shows its format.
const PROBE: u64 = 64 << 10;

pub(super) type Records<'a, T> = Box<dyn Iterator<Item = Result<(usize, T)>> + 'a>;

enum Format {
    Lines,
    Table(Table),
    Spreadsheet(String),
    /// Lines made from an array, or from another store's file, each with its number there.
    Converted(&'static str, Vec<(usize, Value)>),
}

/// An open file of records: JSON Lines, a JSON array, CSV, TSV, Arrow IPC, Parquet, a reply of
/// mem0, or the MCP memory server's file.
pub struct RecordFile {
    /// The source of its records.
    pub(super) name: PathBuf,
    file: File,
    encoding: Option<&'static Encoding>,
    format: Format,
}

/// A pipe can be read only once, so it is copied to a file that has no name.
fn spool(from: impl Read) -> io::Result<File> {
    let (mut from, mut file) = (BufReader::with_capacity(1 << 16, from), tempfile::tempfile()?);
    let (mut total, mut unbroken) = (0, 0);
    while let bytes @ [_, ..] = from.fill_buf()? {
        let length = bytes.len();
        total += length as u64;
        unbroken =
            if memchr::memchr(b'\n', bytes).is_some() { 0 } else { unbroken + length as u64 };
        if unbroken > LARGEST_WHOLE {
            return Err(io::Error::other("it has a line that is over the limit of 1 GiB"));
        }
        if total > LARGEST_PIPED {
            return Err(io::Error::other("it is over a pipe's limit of 64 GiB; save it to a file"));
        }
        file.write_all(bytes)?;
        from.consume(length);
    }
    Ok(file)
}

fn open(path: &Path) -> io::Result<(PathBuf, File)> {
    if path == "-" {
        return Ok(("standard input".into(), spool(io::stdin().lock())?));
    }
    let file = File::open(path)?;
    match file.metadata()?.is_file() {
        true => Ok((dunce::canonicalize(path)?, file)),
        false => Ok((path.into(), spool(file)?)),
    }
}

fn typed<T: DeserializeOwned>(value: &Value) -> Result<T> {
    T::deserialize(value).map_err(|problem| Error::invalid("record", problem))
}

/// Given the start of a file. JSON Lines whose first line is cut off is no such value.
fn first_value_spans_lines(start: &str) -> bool {
    let mut values = serde_json::Deserializer::from_str(start).into_iter::<IgnoredAny>();
    match values.next() {
        Some(Ok(_)) => start[..values.byte_offset()].contains('\n'),
        Some(Err(error)) => error.is_eof() && start.trim_end().contains('\n'),
        None => false,
    }
}

impl RecordFile {
    /// Opens a file or a pipe, or for `-` standard input. `encoding` is that of text that is not UTF-8.
    pub fn open(path: &Path, encoding: Option<&str>) -> Result<Self> {
        let encoding = decode::named(encoding).map_err(|it| Error::invalid("encoding", it))?;
        let (name, file) = open(path).map_err(|cause| Error::file(path, cause))?;
        let mut opened = Self { name, file, encoding, format: Format::Lines };
        opened.format = opened.detect()?;
        Ok(opened)
    }

    /// The embedder that a new store needs to keep this file's vectors, judged by its first record.
    /// A file may name a built-in model, but never a folder, a download or an endpoint.
    pub fn embedder(&self) -> Result<Option<ModelSpec>> {
        let Some((number, mut line)) = self.records::<Line>(|_| true)?.next().transpose()? else {
            return Ok(None);
        };
        let Some(past) = line.take_past().map_err(|it| it.at(self.unit(), number))? else {
            let dimensions = line.vector.map(|it| it.len()).filter(|&it| it > 0);
            return Ok(dimensions.map(|dimensions| ModelSpec::External { dimensions }));
        };
        let is_built_in =
            |it: &ModelSpec| *it == ModelSpec::None || it.known_dimensions().is_some();
        let named = past.own.embedder;
        let problem = || {
            format!(
                "the export was made with {named}; create the store first, with that embedder or another"
            )
        };
        named
            .parse()
            .ok()
            .filter(is_built_in)
            .map(Some)
            .ok_or_else(|| Error::invalid("embedder", problem()))
    }

    fn failed(&self, cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Error {
        Error::file(&self.name, cause)
    }

    fn rewound(&self) -> Result<File> {
        (&self.file).rewind().and_then(|()| self.file.try_clone()).map_err(|it| self.failed(it))
    }

    fn start(&self, bytes: u64) -> Result<Vec<u8>> {
        let mut start = Vec::new();
        self.rewound()?.take(bytes).read_to_end(&mut start).map_err(|it| self.failed(it))?;
        Ok(start)
    }

    fn whole_text(&self) -> Result<String> {
        if self.file.metadata().is_ok_and(|it| it.len() > LARGEST_WHOLE) {
            return Err(
                self.failed("it is over the limit of 1 GiB; split it, or save it as JSON Lines")
            );
        }
        decode::text(&self.start(LARGEST_WHOLE)?, self.encoding).map_err(|it| self.failed(it))
    }

    fn detect(&self) -> Result<Format> {
        let start = self.start(PROBE)?;
        let magic = [
            (&b"ARROW1"[..], Table::Arrow),
            (b"PAR1", Table::Parquet),
            (&[0xFF; 4], Table::ArrowStream),
        ];
        if let Some((_, table)) = magic.into_iter().find(|it| start.starts_with(it.0)) {
            return Ok(Format::Table(table));
        }
        if start.starts_with(b"PK\x03\x04") || start.starts_with(b"\x1f\x8b") {
            return Err(self.failed("it is a workbook or an archive; save it as CSV, or unpack it"));
        }
        let start = self.encoding.unwrap_or(encoding_rs::UTF_8).decode(&start).0;
        let (start, ending) =
            (start.trim_start(), self.name.extension().unwrap_or_default().to_ascii_lowercase());
        if ending == "csv"
            || ending == "tsv"
            || !start.starts_with(['{', '[']) && spreadsheet::has_header(start)
        {
            return Ok(Format::Spreadsheet(self.whole_text()?));
        }
        let first = start.lines().next().unwrap_or_default().trim_end();
        if first.starts_with('[')
            || first.ends_with(['{', '['])
            || first.contains('\r')
            || first_value_spans_lines(start)
        {
            return self.convert_document();
        }
        if self.values()?.next().is_some_and(|it| it.is_ok_and(|it| foreign::recognises(&it.1))) {
            let mut converted = Vec::new();
            for line in self.values()? {
                let ((number, value), mut lines) = (line?, Vec::new());
                foreign::lines(value, &mut lines).map_err(|it| it.at("line", number))?;
                converted.extend(lines.into_iter().map(|line| (number, line)));
            }
            return Ok(Format::Converted("line", converted));
        }
        Ok(Format::Lines)
    }

    /// Its lines as any JSON. Only another store's reply may hold more than one record does.
    fn values(&self) -> Result<Records<'_, Value>> {
        let (name, encoding) = (&self.name, self.encoding);
        let first = lines::parse_all(name, self.rewound()?, encoding, |_| Ok(())).next();
        match first.is_some_and(|it| it.is_ok_and(|it| foreign::Outline::is_reply(&it.1))) {
            true => Ok(Box::new(lines::parse_all(name, self.rewound()?, encoding, |_| Ok(())))),
            false => self.records(|_| true),
        }
    }

    /// JSON that is laid out over many lines, or is an array.
    fn convert_document(&self) -> Result<Format> {
        let (text, mut lines) = (self.whole_text()?, Vec::new());
        for value in
            serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}')).into_iter()
        {
            let value = value.map_err(|problem| Error::invalid("JSON", problem))?;
            foreign::lines(value, &mut lines).map_err(|it| it.at("record", lines.len() + 1))?;
        }
        Ok(Format::Converted("record", (1..).zip(lines).collect()))
    }

    /// What the numbers of its records count.
    pub(super) fn unit(&self) -> &'static str {
        match self.format {
            Format::Lines | Format::Spreadsheet(_) => "line",
            Format::Table(_) => "row",
            Format::Converted(unit, _) => unit,
        }
    }

    /// Its records from the first, with their numbers. `T` needs only the fields that are `wanted`.
    pub(super) fn records<'a, T: DeserializeOwned + 'a>(
        &'a self,
        wanted: fn(&str) -> bool,
    ) -> Result<Records<'a, T>> {
        let unit = self.unit();
        let numbered = move |number, record: Result<T>| {
            record.map(|it| (number, it)).map_err(|it| it.at(unit, number))
        };
        Ok(match &self.format {
            Format::Lines => Box::new(lines::parse_all(
                &self.name,
                self.rewound()?,
                self.encoding,
                lines::check_values,
            )),
            Format::Table(table) => {
                let rows = (1..).zip(columns::rows(*table, &self.name, self.rewound()?, wanted)?);
                Box::new(rows.map(move |(number, row)| {
                    numbered(number, row.and_then(|it| lines::parse_row(&it)))
                }))
            }
            Format::Spreadsheet(text) => Box::new(
                spreadsheet::rows(text)?
                    .map_ok(move |(number, row)| numbered(number, typed(&row)))
                    .map(Result::flatten),
            ),
            Format::Converted(_, lines) => {
                Box::new(lines.iter().map(move |(number, line)| numbered(*number, typed(line))))
            }
        })
    }
}
