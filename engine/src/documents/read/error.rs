//! Why a file was not read.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Format;

/// Why a file was not read. Only `Path` names the file: the caller of `read` knows which it is.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ReadError {
    /// A path given to `find_files` is missing or out of reach.
    #[error("cannot read {}: {cause}", path.display())]
    Path {
        /// The path as given.
        path: PathBuf,
        /// What the system said.
        cause: String,
    },
    /// The file has no text, or only blanks.
    #[error("empty: the file has no text")]
    Empty,
    /// The file is not text.
    #[error("binary file (if it is UTF-16 with no byte order mark, pass --encoding utf-16le)")]
    Binary,
    /// The file is a kind of document that has no reader.
    #[error(".{0} files are not read; save it as DOCX, PDF, HTML or text")]
    Unsupported(String),
    /// The file, or what it unpacks to, is past the limit for its format.
    #[error("too large: the limit for {format} is {} MiB", format.size_limit() >> 20)]
    TooLarge {
        /// The format whose limit was passed.
        format: Format,
    },
    /// The `encoding` option names no encoding.
    #[error("--encoding {0:?} is unknown; try gbk, big5, shift_jis, windows-1252 or utf-16le")]
    UnknownEncoding(String),
    /// The bytes are not valid in the named encoding.
    #[error("not valid {0}; name its encoding with --encoding, such as gbk or windows-1252")]
    Encoding(String),
    /// The file breaks the rules of its format.
    #[error("damaged {format} file: {cause}")]
    Damaged {
        /// What the file was read as.
        format: Format,
        /// What is wrong with it.
        cause: String,
    },
    /// The PDF needs a password, and none was given.
    #[error("locked: the PDF is encrypted and needs a password; pass --password")]
    Locked,
    /// The password does not open the PDF.
    #[error("locked: the password does not open this encrypted PDF")]
    WrongPassword,
    /// The Word file is encrypted, or in the older binary format.
    #[error("locked with a password, or in the old .doc format; save it as a plain DOCX")]
    LockedWord,
    /// The PDF shows only pictures.
    #[error("scanned: the PDF has no text layer; run OCR on it first")]
    Scanned,
    /// The PDF's fonts do not say which characters they draw.
    #[error("garbled text: the PDF's fonts do not map to Unicode; run OCR on it first")]
    Garbled,
    /// PDF extraction ran past its time limit.
    #[error("PDF extraction was stopped after {0:?}")]
    TimedOut(std::time::Duration),
    /// PDF extraction crashed, or could not start.
    #[error("PDF extraction failed: {0}")]
    Crashed(String),
}

impl ReadError {
    pub(super) fn damaged(format: Format, cause: impl ToString) -> Self {
        Self::Damaged { format, cause: cause.to_string() }
    }
}
