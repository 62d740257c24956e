//! Vectors from a NumPy `.npy` file, a row at a time.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use npyz::{NpyFile, Order};

use crate::model::limits::{DIMENSIONS, check_size};
use crate::model::{Error, Result};

/// NumPy's own limit.
const LONGEST_HEADER: u64 = 10_000;

/// A header is a Python literal, which costs time and stack without bound if it nests. That of an
/// array of numbers is a flat dictionary but for its shape, so nothing else gets to the parser.
fn with_plain_header(file: File) -> io::Result<impl Read> {
    let (mut file, mut start) = (BufReader::with_capacity(1 << 16, file), Vec::new());
    file.by_ref().take(LONGEST_HEADER + 12).read_to_end(&mut start)?;
    let (length, rest) = match *start.strip_prefix(b"\x93NUMPY").unwrap_or_default() {
        [1, _, a, b, ref rest @ ..] => (u32::from_le_bytes([a, b, 0, 0]), rest),
        [_, _, a, b, c, d, ref rest @ ..] => (u32::from_le_bytes([a, b, c, d]), rest),
        _ => return Err(io::Error::other("it is not a .npy file")),
    };
    if u64::from(length) > LONGEST_HEADER {
        let problem = format!("its header has {length} bytes, and the limit is {LONGEST_HEADER}");
        return Err(io::Error::other(problem));
    }
    let header = String::from_utf8_lossy(&rest[..rest.len().min(length as usize)]);
    let elements = |shape: &str| {
        let mut sides = shape.split(',').map(str::trim).filter(|side| !side.is_empty());
        sides.try_fold(1u64, |product, side| product.checked_mul(side.parse::<u64>().ok()?.max(1)))
    };
    match header.split(['(', ')']).collect::<Vec<_>>()[..] {
        [_, shape, _] if header.matches(['{', '[']).count() == 1 && elements(shape).is_some() => {}
        _ => return Err(io::Error::other("its header is not that of an array of numbers")),
    }
    Ok(Cursor::new(start).chain(file))
}

/// The rows of a two-dimensional array of float32 or float64.
pub struct VectorFile {
    path: PathBuf,
    /// How many vectors it holds.
    pub rows: usize,
    /// How long each is.
    pub dimensions: usize,
    components: Box<dyn Iterator<Item = io::Result<f32>>>,
}

impl VectorFile {
    /// Reads the header.
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).and_then(|file| NpyFile::new(with_plain_header(file)?));
        let file = file.map_err(|cause| Error::file(path, cause))?;
        let (rows, dimensions) = match *file.shape() {
            [rows, dimensions] if file.order() == Order::C => (rows as usize, dimensions as usize),
            [_, _] => {
                return Err(Error::file(
                    path,
                    "it is in column order; save numpy.ascontiguousarray of it",
                ));
            }
            [dimensions] => (1, dimensions as usize),
            ref shape => {
                return Err(Error::file(
                    path,
                    format!("its shape is {shape:?}, not rows by dimensions"),
                ));
            }
        };
        check_size("dimensions", dimensions, DIMENSIONS)?;
        let kind = file.dtype().descr();
        let components: Box<dyn Iterator<Item = _>> = match file
            .try_data::<f32>()
            .map_err(NpyFile::try_data::<f64>)
        {
            Ok(singles) => Box::new(singles),
            Err(Ok(doubles)) => Box::new(doubles.map(|it| it.map(|it| it as f32))),
            Err(Err(_)) => return Err(Error::file(path, format!("it holds {kind}, not float32"))),
        };
        Ok(Self { path: path.into(), rows, dimensions, components })
    }

    /// The vector of the next line.
    pub fn next_row(&mut self) -> Result<Vec<f32>> {
        let mut row = Vec::with_capacity(self.dimensions);
        for component in self.components.by_ref().take(self.dimensions) {
            row.push(component.map_err(|cause| Error::file(&self.path, cause))?);
        }
        if row.len() < self.dimensions {
            return Err(Error::file(
                &self.path,
                format!("it has {} rows, but there are more lines", self.rows),
            ));
        }
        Ok(row)
    }

    /// Fails unless it has just as many rows as there were `lines`.
    pub fn check_rows(&self, lines: usize) -> Result<()> {
        if self.rows == lines {
            return Ok(());
        }
        Err(Error::file(
            &self.path,
            format!("it has {} rows, but there are {lines} lines", self.rows),
        ))
    }
}
