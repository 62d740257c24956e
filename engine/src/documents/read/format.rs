//! The formats that are read, and their limits.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::ReadError;
use crate::text::chunk::Syntax;

/// What a file is read as.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    /// Plain text or reStructuredText, and any file with an unknown extension.
    Text,
    /// Markdown.
    Markdown,
    /// Source code, configuration or data.
    Code,
    /// A web page.
    Html,
    /// A Word document.
    Docx,
    /// A PDF with a text layer.
    Pdf,
}

const CODE_EXTENSIONS: &str = "asm bash bat c cc cfg cjs clj cmake conf cpp cs css csv cu cxx dart \
    diff el erl ex exs fish go gradle graphql groovy h hh hpp hs ini ipynb java jl js json jsonl \
    jsx kt kts less lisp lock log lua m mjs mk ml mm ndjson nim nix patch php pl pm properties \
    proto ps1 py pyi r rb rs s scala scss sh sol sql svelte svg swift tf toml ts tsv tsx vb vue \
    xml yaml yml zig zsh";
const CODE_NAMES: &str = "dockerfile gemfile jenkinsfile justfile makefile rakefile";
const UNSUPPORTED_EXTENSIONS: &str = "doc epub odp ods odt pages ppt pptx rtf wps xls xlsx";

impl Format {
    /// A PDF is known by its first bytes, since downloads often lack an extension.
    pub(super) fn of(path: &Path, bytes: &[u8]) -> Result<Self, ReadError> {
        if bytes.starts_with(b"%PDF-") { Ok(Self::Pdf) } else { Self::of_name(path) }
    }

    pub(super) fn of_name(path: &Path) -> Result<Self, ReadError> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        let lists = |list: &str, word: &str| list.split(' ').any(|entry| entry == word);
        Ok(match extension {
            "md" | "markdown" | "mdc" | "mdx" | "qmd" | "rmd" => Self::Markdown,
            "html" | "htm" | "shtml" | "xhtml" => Self::Html,
            "docx" | "docm" | "dotx" => Self::Docx,
            "pdf" => Self::Pdf,
            _ if lists(CODE_EXTENSIONS, extension) || lists(CODE_NAMES, &name) => Self::Code,
            _ if lists(UNSUPPORTED_EXTENSIONS, extension) => {
                return Err(ReadError::Unsupported(extension.to_owned()));
            }
            _ => Self::Text,
        })
    }

    /// The most bytes that are read of a file, and of the XML that a Word file unpacks to.
    pub fn size_limit(self) -> u64 {
        match self {
            Self::Html => 256 << 20,
            Self::Docx => 512 << 20,
            _ => 1 << 30,
        }
    }

    pub(super) fn check_size(self, bytes: u64) -> Result<(), ReadError> {
        if bytes > self.size_limit() { Err(ReadError::TooLarge { format: self }) } else { Ok(()) }
    }

    pub(super) fn syntax(self) -> Syntax {
        match self {
            Self::Text => Syntax::Plain,
            Self::Code => Syntax::Code,
            Self::Markdown | Self::Html | Self::Docx | Self::Pdf => Syntax::Markdown,
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Text => "text",
            Self::Markdown => "Markdown",
            Self::Code => "source code",
            Self::Html => "HTML",
            Self::Docx => "DOCX",
            Self::Pdf => "PDF",
        })
    }
}
