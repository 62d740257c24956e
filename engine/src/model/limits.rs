//! Past these sizes a request is refused. `docs/limits.md` lists every limit.

use super::{Error, Result};

/// Bytes of one record's text.
pub const TEXT: usize = 16 << 20;
/// Bytes of a line of JSON: the longest text, with every character escaped, and the other fields.
pub const LINE: usize = 8 * TEXT;
/// Bytes of a query.
pub const QUERY: usize = 1 << 20;
/// Bytes of a name: an identity, a ref, a key or a tag.
pub const NAME: usize = 1024;
/// Bytes of a source or a reason.
pub const SOURCE: usize = 8192;
/// Bytes of one record's metadata, as JSON.
pub const META: usize = 1 << 20;
/// Tags, and declared parents, of one record.
pub const LIST: usize = 1024;
/// Hits of one recall, and records of one page.
pub const HITS: usize = 10_000;
/// Dimensions of a vector.
pub const DIMENSIONS: usize = 8192;
/// Levels of brackets and `not` in a filter.
pub const FILTER_DEPTH: usize = 32;

pub(crate) fn check_size(field: &'static str, size: usize, limit: usize) -> Result<()> {
    if size > limit {
        return Err(Error::invalid(field, format!("its size is {size}, and the limit is {limit}")));
    }
    Ok(())
}

pub(crate) fn check_text(field: &'static str, text: &str, limit: usize) -> Result<()> {
    check_size(field, text.len(), limit)?;
    if text.chars().all(|c| c.is_whitespace() || c == '\u{FEFF}' || c == '\u{200B}') {
        return Err(Error::invalid(field, "it is empty"));
    }
    Ok(())
}

/// Names are parts of keys, where a zero byte ends them.
pub(crate) fn check_name(field: &'static str, name: &str, limit: usize) -> Result<()> {
    check_text(field, name, limit)?;
    if name.chars().any(char::is_control) {
        return Err(Error::invalid(field, "it contains a control character"));
    }
    Ok(())
}
