//! Vectors from a NumPy `.npy` file, a row at a time.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use npyz::{NpyFile, Order};

use crate::model::limits::{DIMENSIONS, check_size};
use crate::model::{Error, Result};

/// The rows of a two-dimensional array of float32 or float64.
pub struct VectorFile {
    path: PathBuf,
    /// How many vectors it holds.
    pub rows: usize,
    /// How long each is.
    pub dimensions: usize,
    components: Box<dyn Iterator<Item = std::io::Result<f32>>>,
}

impl VectorFile {
    /// Reads the header.
    pub fn open(path: &Path) -> Result<Self> {
        let file =
            File::open(path).and_then(|file| NpyFile::new(BufReader::with_capacity(1 << 16, file)));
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
