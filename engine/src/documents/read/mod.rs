//! Finds files and turns them into text.

pub(crate) mod decode;
mod docx;
mod error;
mod find;
mod format;
mod html;
mod isolation;
mod markdown;
mod pdf;

use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::text::chunk::Layout;

pub use error::ReadError;
pub use find::{Found, Skipped, find_files};
pub use format::Format;
pub use isolation::{Isolation, serve_worker};

/// How to read files.
#[derive(Clone, Default)]
pub struct ReadOptions {
    /// The encoding of text that is not UTF-8 and has no byte order mark, such as `gbk`.
    pub encoding: Option<String>,
    /// Opens locked PDF files.
    pub password: Option<String>,
    /// Where PDF extraction runs.
    pub isolation: Isolation,
    /// The time limit for one PDF. By default 30 seconds, and 2 more for each MiB.
    pub timeout: Option<Duration>,
}

impl ReadOptions {
    pub(crate) fn check(&self) -> Result<(), ReadError> {
        decode::named(self.encoding.as_deref()).map(drop)
    }
}

/// The text of a file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Extracted {
    /// For text, Markdown and source code in UTF-8, exactly the file's bytes.
    pub text: String,
    /// What the chunker needs to know of it.
    pub layout: Layout,
    /// What the file was read as.
    pub format: Format,
    /// The parts of `text` that a browser or Word would not show, in order.
    pub hidden: Vec<Range<usize>>,
}

impl Extracted {
    fn new(format: Format, text: String) -> Self {
        let layout = Layout { syntax: format.syntax(), page_starts: Vec::new() };
        Self { text, layout, format, hidden: Vec::new() }
    }
}

/// Extracts the text of a file from its `bytes`. Only the name in `path` is used.
pub fn read(path: &Path, bytes: &[u8], options: &ReadOptions) -> Result<Extracted, ReadError> {
    if bytes.is_empty() {
        return Err(ReadError::Empty);
    }
    let format = Format::of(path, bytes)?;
    format.check_size(bytes.len() as u64)?;
    let encoding = decode::named(options.encoding.as_deref())?;
    let extracted = match format {
        Format::Html => html::extract(bytes, encoding)?,
        Format::Docx => docx::extract(bytes)?,
        Format::Pdf => isolation::extract_pdf(bytes, options)?,
        Format::Text | Format::Markdown | Format::Code => {
            Extracted::new(format, decode::text(bytes, encoding)?)
        }
    };
    if extracted.text.trim_start_matches('\u{feff}').trim_start().is_empty() {
        return Err(ReadError::Empty);
    }
    Ok(extracted)
}
