//! A model's published weights, in safetensors format.

use std::path::PathBuf;

use half::{bf16, f16};
use memmap2::Mmap;
use safetensors::tensor::Metadata;
use safetensors::{Dtype, SafeTensors};

use crate::{Error, files};

/// A model with a head keeps its encoder under one of these names.
const PREFIXES: [&str; 3] = ["", "bert.", "roberta."];

pub(crate) struct Checkpoint {
    path: PathBuf,
    bytes: Mmap,
    data_start: usize,
    metadata: Metadata,
}

impl Checkpoint {
    pub(super) fn open(path: PathBuf) -> Result<Self, Error> {
        let bytes = files::map(&path)?;
        let (header_bytes, metadata) =
            SafeTensors::read_metadata(&bytes).map_err(|problem| Error::damaged(&path, problem))?;
        Ok(Self { path, bytes, data_start: size_of::<u64>() + header_bytes, metadata })
    }

    /// The values of a tensor that has the given shape and is finite.
    pub(super) fn tensor(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>, Error> {
        let damaged = |problem: &str| Error::damaged(&self.path, format!("{name} {problem}"));
        let old_name = name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta");
        let names = PREFIXES.iter().flat_map(|prefix| [name, &old_name].map(|it| [prefix, it]));
        let info = names.filter_map(|name| self.metadata.info(&name.concat())).next();
        let info = info.ok_or_else(|| damaged("is missing"))?;
        if info.shape != shape {
            return Err(damaged(&format!("has shape {:?} instead of {shape:?}", info.shape)));
        }
        let (start, end) = info.data_offsets;
        let bytes = &self.bytes[self.data_start..][start..end];
        let values = match info.dtype {
            Dtype::F32 => decode(bytes, f32::from_le_bytes),
            Dtype::F16 => decode(bytes, |bytes| f16::from_le_bytes(bytes).to_f32()),
            Dtype::BF16 => decode(bytes, |bytes| bf16::from_le_bytes(bytes).to_f32()),
            other => return Err(Error::unsupported("number format", format!("{other:?}"))),
        };
        if values.iter().any(|value| !value.is_finite()) {
            return Err(damaged("holds a value that is not finite"));
        }
        Ok(values)
    }

    /// The weight, of the given shape, and the bias, of its first dimension, of one module.
    pub(super) fn module(&self, name: &str, shape: &[usize]) -> Result<[Vec<f32>; 2], Error> {
        let weight = self.tensor(&format!("{name}.weight"), shape)?;
        Ok([weight, self.tensor(&format!("{name}.bias"), &shape[..1])?])
    }
}

fn decode<const N: usize>(bytes: &[u8], value: impl Fn([u8; N]) -> f32) -> Vec<f32> {
    bytes.as_chunks().0.iter().copied().map(value).collect()
}
