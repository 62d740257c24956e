//! Arrow and Parquet files declare their own sizes, and their readers allocate what is declared.
//! These checks come first.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions};
use parquet::file::metadata::ParquetMetaDataReader;
use parquet::schema::types::Type;

pub(super) type Failure = Box<dyn std::error::Error + Send + Sync>;
type Result<T> = std::result::Result<T, Failure>;

/// Bytes of a footer, or of one message's header.
const LARGEST_HEADER: u64 = 64 << 20;
/// A table may unpack to this many bytes, and `MOST_PACKED` more for each of its own.
const ALWAYS_UNPACKED: u64 = 256 << 20;
const MOST_PACKED: u64 = 1000;
/// What a row counts for, however little it holds.
const ROW_BYTES: u64 = 64;
/// Columns and groups of a Parquet schema. This bounds the recursion that reads it.
const MOST_COLUMNS: u64 = 4096;
const SCHEMA_STACK: usize = 64 << 20;
const DEEPEST_COLUMN: usize = 32;

/// How many bytes a table may unpack to.
#[derive(Clone, Copy)]
pub(super) struct Allowance(pub(super) u64);

impl Allowance {
    pub(super) fn of(file: &File) -> Result<Self> {
        Ok(Self(file.metadata()?.len().saturating_mul(MOST_PACKED).saturating_add(ALWAYS_UNPACKED)))
    }

    pub(super) fn spend(&mut self, bytes: u64) -> Result<()> {
        let problem = "it unpacks past the limit of 1,000 times its size; save it uncompressed";
        self.0 = self.0.checked_sub(bytes).ok_or(problem)?;
        Ok(())
    }

    fn spend_on(&mut self, count: i64, each: u64) -> Result<()> {
        self.spend(size(count)?.saturating_mul(each))
    }
}

fn size(declared: impl Into<i64>) -> Result<u64> {
    Ok(u64::try_from(declared.into()).map_err(|_| "it declares a negative size")?)
}

fn check_inside(file: &File, start: u64, length: u64) -> Result<()> {
    match start.saturating_add(length) <= file.metadata()?.len() {
        true => Ok(()),
        false => Err("it is cut short, or declares more than it holds".into()),
    }
}

fn bytes_at(mut file: &File, start: u64, length: u64) -> Result<Vec<u8>> {
    if length > LARGEST_HEADER {
        return Err(format!("it has a header of {length} bytes, and the limit is 64 MiB").into());
    }
    check_inside(file, start, length)?;
    let mut bytes = vec![0; length as usize];
    file.seek(SeekFrom::Start(start))?;
    file.read_exact(&mut bytes)?;
    Ok(bytes)
}

fn word_at(file: &File, start: u64) -> Result<u32> {
    Ok(bytemuck::pod_read_unaligned(&bytes_at(file, start, 4)?))
}

/// Both formats end with a footer, its length, and `magic` bytes.
fn footer(file: &File, magic: u64) -> Result<Vec<u8>> {
    let end = file.metadata()?.len().saturating_sub(4 + magic);
    let length = word_at(file, end)?.into();
    bytes_at(file, end.saturating_sub(length), length)
}

/// Checks the message at `start`, and returns where its body starts and ends, unless it is the last.
fn message(file: &File, start: u64, allowance: &mut Allowance) -> Result<Option<[u64; 2]>> {
    // Old writers leave out the word of ones that comes before the length.
    let start = start + if word_at(file, start)? == u32::MAX { 8 } else { 4 };
    let header = bytes_at(file, start, word_at(file, start - 4)?.into())?;
    if header.is_empty() {
        return Ok(None);
    }
    let message = arrow_ipc::root_as_message(&header).map_err(|_| "a header is malformed")?;
    let (body, length) = (start + header.len() as u64, size(message.bodyLength())?);
    check_inside(file, body, length)?;
    let dictionary = || message.header_as_dictionary_batch()?.data();
    if let Some(batch) = message.header_as_record_batch().or_else(dictionary) {
        allowance.spend_on(batch.length(), ROW_BYTES)?;
        batch.nodes().iter().flatten().try_for_each(|it| allowance.spend_on(it.length(), 1))?;
        for buffer in batch.buffers().iter().flatten() {
            let (offset, bytes) = (size(buffer.offset())?, size(buffer.length())?);
            if offset + bytes > length {
                return Err("a buffer lies outside its batch".into());
            }
            if batch.compression().is_some() && bytes >= 8 {
                let unpacked: i64 =
                    bytemuck::pod_read_unaligned(&bytes_at(file, body + offset, 8)?);
                allowance.spend_on(unpacked.max(0), 1)?;
            }
        }
    }
    Ok(Some([body, body + length]))
}

pub(super) fn check_arrow_stream(file: &File) -> Result<()> {
    let (mut allowance, mut at) = (Allowance::of(file)?, 0);
    while at < file.metadata()?.len()
        && let Some([_, end]) = message(file, at, &mut allowance)?
    {
        at = end;
    }
    Ok(())
}

pub(super) fn check_arrow_file(file: &File) -> Result<()> {
    let (mut allowance, footer) = (Allowance::of(file)?, footer(file, 6)?);
    let footer = arrow_ipc::root_as_footer(&footer).map_err(|_| "its footer is malformed")?;
    for block in [footer.dictionaries(), footer.recordBatches()].iter().flatten().flatten() {
        let start = size(block.offset())?;
        let body = start + size(block.metaDataLength())?;
        let listed = [body, body.saturating_add(size(block.bodyLength())?)];
        if message(file, start, &mut allowance)? != Some(listed) {
            return Err("its footer disagrees with its batches".into());
        }
    }
    Ok(())
}

fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let digits = bytes.split_off(..=bytes.iter().take(9).position(|&byte| byte < 0x80)?)?;
    Some(digits.iter().rev().fold(0, |value, &byte| value << 7 | u64::from(byte & 0x7F)))
}

/// A footer is compact Thrift: field 1, a version, and then field 2, the list of schema elements.
fn schema_length(footer: &[u8]) -> Option<u64> {
    let mut rest = footer.strip_prefix(&[0x15])?;
    varint(&mut rest)?;
    let (list, mut rest) = rest.strip_prefix(&[0x19])?.split_first()?;
    if list >> 4 == 15 { varint(&mut rest) } else { Some((list >> 4).into()) }
}

fn is_shallow(column: &Type, levels: usize) -> bool {
    column.is_primitive()
        || levels > 0 && column.get_fields().iter().all(|it| is_shallow(it, levels - 1))
}

/// The file's metadata, and how many rows may be unpacked at once.
pub(super) fn check_parquet(file: &File) -> Result<(ArrowReaderMetadata, usize)> {
    let (whole, footer) = (Allowance::of(file)?, footer(file, 4)?);
    let columns = schema_length(&footer).ok_or("its footer is malformed or encrypted")?;
    if columns > MOST_COLUMNS {
        return Err(format!("it has {columns} columns, and the limit is {MOST_COLUMNS}").into());
    }
    let decode = move || -> Result<_> {
        let metadata = ParquetMetaDataReader::decode_metadata(&footer)?;
        match is_shallow(metadata.file_metadata().schema(), DEEPEST_COLUMN) {
            true => Ok(metadata),
            false => Err(format!("its columns nest past the limit of {DEEPEST_COLUMN}").into()),
        }
    };
    let decoder = std::thread::Builder::new().stack_size(SCHEMA_STACK).spawn(decode)?;
    let metadata = decoder.join().map_err(|_| "its footer is malformed")??;
    let (mut allowance, mut widest) = (whole, 1);
    for group in metadata.row_groups() {
        let before = allowance.0;
        group.columns().iter().try_for_each(|it| allowance.spend_on(it.uncompressed_size(), 1))?;
        widest = widest.max(before - allowance.0);
        group.columns().iter().try_for_each(|it| allowance.spend_on(it.num_values(), 1))?;
        allowance.spend_on(group.num_rows(), ROW_BYTES)?;
    }
    // Every row may repeat a dictionary entry that is as large as its group.
    let rows = (whole.0 / widest).clamp(1, 1024) as usize;
    Ok((ArrowReaderMetadata::try_new(metadata.into(), ArrowReaderOptions::new())?, rows))
}
