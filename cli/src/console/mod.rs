//! The console's files, built into the binary.

/// The name, content type and bytes of each.
pub const FILES: &[(&str, &str, &[u8])] = &[("index.html", "text/html; charset=utf-8", b"")];
