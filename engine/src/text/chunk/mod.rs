//! Cuts text into chunks along its structure.
//!
//! One pass over the lines finds headings and articles (`outline`, `statute`), which with the pages
//! divide the text into `sections`. A long section is divided at `anchors`, which depend on nearby
//! text alone, and `cut` fills chunks between them. Every step is linear in the text.

mod anchors;
mod breaks;
mod cut;
mod labels;
mod lines;
mod numerals;
mod outline;
mod sections;
mod statute;

use std::ops::Range;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use labels::article_asked;

/// A passage of a text, and where it stands.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Chunk {
    /// Bytes of the text: on character boundaries, trimmed, never blank.
    pub range: Range<usize>,
    /// The headings above the passage, outermost first. In a statute the last names the article.
    pub headings: Arc<[String]>,
    /// The page, counted from 1, if the text has pages.
    pub page: Option<u32>,
    /// The article's number, if the text is a statute.
    pub article: Option<u32>,
}

/// What is known about a text beyond its characters.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layout {
    /// How the text marks its structure.
    pub syntax: Syntax,
    /// The byte at which each page starts, ascending from 0. Empty if the text has no pages.
    pub page_starts: Vec<usize>,
}

/// How a text marks its structure.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Syntax {
    /// Prose, with headings underlined as in reStructuredText.
    #[default]
    Plain,
    /// Prose with ATX and setext headings, and code fences.
    Markdown,
    /// Source code or data: no headings, and cut between lines.
    Code,
}

/// How to cut. Lengths are UTF-8 bytes with a line ending counted as one, so a Chinese character
/// weighs three letters, which is close to what it costs in tokens.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ChunkOptions {
    /// The longest chunk, at least 16. The default fits 256 tokens of English or Chinese.
    pub size: usize,
    /// The most that a chunk repeats of the last, where a paragraph is cut. At most `size / 4`.
    pub overlap: usize,
    /// Whether numbered articles are units of their own.
    pub statute: Statute,
}

impl Default for ChunkOptions {
    fn default() -> Self {
        Self { size: 750, overlap: 100, statute: Statute::Auto }
    }
}

/// Whether a text is read as a statute.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Statute {
    /// If its articles are numbered in sequence.
    #[default]
    Auto,
    /// Even if it has one article, or scattered ones.
    On,
    /// Never.
    Off,
}

/// Cuts `text` into chunks, in order. Every character but white space is in at least one.
pub fn chunk(text: &str, layout: &Layout, options: &ChunkOptions) -> Vec<Chunk> {
    let marks = outline::marks(text, layout.syntax, options.statute);
    let cutter = cut::Cutter::new(text, layout.syntax, options);
    let mut chunks = Vec::new();
    for section in sections::divide(text, &marks, &layout.page_starts) {
        cutter.cut(&section, |range| {
            let headings = Arc::clone(&section.headings);
            chunks.push(Chunk { range, headings, page: section.page, article: section.article });
        });
    }
    chunks
}
