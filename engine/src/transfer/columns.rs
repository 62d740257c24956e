//! Arrow IPC and Parquet. Rows pass through their JSON form, so every format has the same fields.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Seek, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

use arrow_array::{RecordBatch, RecordBatchWriter, make_array};
use arrow_schema::DataType::{self, Float32, Int32, Int64, Utf8};
use arrow_schema::{ArrowError, Field, Fields, Schema, TimeUnit};
use itertools::{Either, Itertools};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;
use serde::Serialize;
use serde_json::{Map, Value};

use super::bounds::{self, Allowance, Failure};
use super::export::Outgoing;
use crate::model::{Error, Result};

const BATCH_ROWS: usize = 4096;
const BATCH_BYTES: usize = 64 << 20;
const ROW_GROUP_ROWS: usize = 16_384;
/// Named zones would need a zone database.
const UTC: &str = "+00:00";

#[derive(Clone, Copy)]
pub(super) enum Table {
    Arrow,
    ArrowStream,
    Parquet,
}

fn list(item: DataType) -> DataType {
    DataType::new_list(item, true)
}

/// Each type goes with the names of its fields.
fn fields<const N: usize>(groups: [(&str, DataType); N]) -> Fields {
    let each = groups.into_iter().flat_map(|(names, kind)| {
        names.split(' ').map(move |name| Field::new(name, kind.clone(), true))
    });
    each.collect()
}

fn schema() -> Schema {
    let location = fields([
        ("document path", Utf8),
        ("position start end page article", Int64),
        ("headings", list(Utf8)),
    ]);
    Schema::new(fields([
        ("id ref text type key status meta channel source principal approver", Utf8),
        ("authority", Int32),
        ("scope tenant user project session task trace_id batch input_hash sensitivity", Utf8),
        (
            "written time valid_from valid_until",
            DataType::Timestamp(TimeUnit::Microsecond, Some(UTC.into())),
        ),
        ("confidence risk", Float32),
        ("tags risk_tags parents", list(Utf8)),
        ("location", DataType::Struct(location)),
        ("vector", list(Float32)),
        ("lazaretto", Utf8),
    ]))
}

#[derive(Serialize)]
struct Cells {
    #[serde(flatten)]
    others: Map<String, Value>,
    vector: Option<Vec<f32>>,
}

impl Cells {
    fn of(mut line: Outgoing) -> serde_json::Result<Self> {
        let (vector, meta) = (line.vector.take(), serde_json::to_string(&line.record.meta)?);
        let mut others: Map<_, _> = serde_json::from_value(serde_json::to_value(line)?)?;
        others.remove("vector");
        others.insert("meta".into(), meta.into());
        Ok(Self { others, vector })
    }
}

fn write_batches(
    path: &Path,
    mut writer: impl RecordBatchWriter,
    mut lines: impl Iterator<Item = Result<Outgoing>>,
) -> Result<()> {
    let failed = |cause: ArrowError| Error::file(path, cause);
    let builder = arrow_json::ReaderBuilder::new(Arc::new(schema())).with_strict_mode(true);
    let (mut decoder, mut bytes) = (builder.build_decoder().map_err(failed)?, 0);
    loop {
        let line = lines.next().transpose()?;
        let is_last = line.is_none();
        if let Some(line) = line {
            bytes += line.record.text.len() + line.lazaretto.len();
            let cells = Cells::of(line).map_err(|cause| Error::file(path, cause))?;
            decoder.serialize(&[cells]).map_err(failed)?;
        }
        if is_last || decoder.len() >= BATCH_ROWS || bytes >= BATCH_BYTES {
            let batch = decoder.flush().map_err(failed)?;
            batch.iter().try_for_each(|batch| writer.write(batch)).map_err(failed)?;
            bytes = 0;
        }
        if is_last {
            return writer.close().map_err(failed);
        }
    }
}

pub(super) fn write(
    table: Table,
    path: &Path,
    file: &File,
    lines: impl Iterator<Item = Result<Outgoing>>,
) -> Result<()> {
    if let Table::Parquet = table {
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_max_row_group_row_count(Some(ROW_GROUP_ROWS));
        let writer = ArrowWriter::try_new(file, Arc::new(schema()), Some(properties.build()));
        return write_batches(path, writer.map_err(|cause| Error::file(path, cause))?, lines);
    }
    let writer = arrow_ipc::writer::FileWriter::try_new(BufWriter::new(file), &schema());
    write_batches(path, writer.map_err(|cause| Error::file(path, cause))?, lines)
}

type Batches = Box<dyn Iterator<Item = std::result::Result<RecordBatch, ArrowError>>>;

fn batches(table: Table, mut file: File) -> std::result::Result<Batches, Failure> {
    Ok(match table {
        Table::Arrow => {
            bounds::check_arrow_file(&file)?;
            Box::new(arrow_ipc::reader::FileReader::try_new(BufReader::new(file), None)?)
        }
        Table::ArrowStream => {
            bounds::check_arrow_stream(&file)?;
            file.rewind()?;
            Box::new(arrow_ipc::reader::StreamReader::try_new(BufReader::new(file), None)?)
        }
        Table::Parquet => {
            let (metadata, rows) = bounds::check_parquet(&file)?;
            let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(file, metadata);
            Box::new(builder.with_batch_size(rows).build()?)
        }
    })
}

/// Arrow's readers panic on some malformed files.
fn contained<T>(
    read: impl FnOnce() -> std::result::Result<T, Failure>,
) -> std::result::Result<T, Failure> {
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Err("it is malformed".into()))
}

/// Rows as JSON, in which a repeated value is spelled out each time.
struct Unpacked<'a>(Vec<u8>, &'a mut Allowance);

impl Write for Unpacked<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.1.spend(bytes.len() as u64).map_err(io::Error::other)?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The batch as JSON Lines, without the columns that `wanted` declines.
fn as_lines(
    batch: &RecordBatch,
    wanted: fn(&str) -> bool,
    allowance: &mut Allowance,
) -> std::result::Result<Vec<u8>, Failure> {
    let mut columns = Vec::new();
    for (field, column) in batch.schema_ref().fields().iter().zip(batch.columns()) {
        let column = match *field.data_type() {
            DataType::Timestamp(unit, Some(_)) => {
                let in_utc = DataType::Timestamp(unit, Some(UTC.into()));
                make_array(column.to_data().into_builder().data_type(in_utc).build()?)
            }
            _ => column.clone(),
        };
        columns.extend(wanted(field.name()).then_some((field.name(), column)));
    }
    if columns.is_empty() {
        return Ok(b"{}\n".repeat(batch.num_rows()));
    }
    let mut writer = arrow_json::LineDelimitedWriter::new(Unpacked(Vec::new(), allowance));
    writer.write(&RecordBatch::try_from_iter(columns)?)?;
    Ok(writer.into_inner().0)
}

/// Each row, as a JSON object of the columns that are `wanted`.
pub(super) fn rows(
    table: Table,
    path: &Path,
    file: File,
    wanted: fn(&str) -> bool,
) -> Result<impl Iterator<Item = Result<Vec<u8>>>> {
    let failed = move |cause| Error::file(path, cause);
    let mut allowance = Allowance::of(&file).map_err(failed)?;
    let mut batches = contained(|| batches(table, file)).map_err(failed)?;
    let batches =
        std::iter::from_fn(move || contained(|| Ok(batches.next().transpose()?)).transpose());
    // One batch may be a whole table.
    let slices = batches.map_ok(|batch| {
        let rows = batch.num_rows();
        (0..rows).step_by(BATCH_ROWS).map(move |at| batch.slice(at, BATCH_ROWS.min(rows - at)))
    });
    Ok(slices.flatten_ok().flat_map(move |batch| {
        match batch.and_then(|it| contained(|| as_lines(&it, wanted, &mut allowance))) {
            Ok(json) => {
                let lines =
                    json.split_inclusive(|&byte| byte == b'\n').map(|line| Ok(line.to_vec()));
                Either::Left(lines.collect::<Vec<_>>().into_iter())
            }
            Err(cause) => Either::Right(std::iter::once(Err(failed(cause)))),
        }
    }))
}
