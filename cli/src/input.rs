//! Text from arguments, files and standard input, read no further than its limit.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use lazaretto::limits;

fn bounded(from: impl Read, limit: usize) -> io::Result<String> {
    let mut bytes = Vec::new();
    from.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limit {
        return Err(io::Error::other(format!("it is over the limit of {} MiB", limit >> 20)));
    }
    String::from_utf8(bytes).map_err(|_| io::Error::other("it is not valid UTF-8"))
}

/// Puts a file's name before what went wrong with it.
pub fn in_file<E: Display>(path: &Path) -> impl Fn(E) -> anyhow::Error {
    move |error| anyhow!("{}: {error}", path.display())
}

pub fn file(path: &Path, limit: usize) -> Result<String> {
    File::open(path).and_then(|file| bounded(file, limit)).map_err(in_file(path))
}

pub fn stdin() -> Result<String> {
    bounded(io::stdin(), limits::TEXT).map_err(|error| anyhow!("standard input: {error}"))
}

/// The text itself, or for `-`, standard input.
pub fn text_or_stdin(text: String) -> Result<String> {
    if text == "-" { stdin() } else { Ok(text) }
}

/// Text may start with a hyphen, but a lone `--word` is a mistyped flag unless `--` came before it.
pub fn not_a_flag(text: &str) -> Result<String> {
    let is_flag = text
        .strip_prefix("--")
        .is_some_and(|name| name.starts_with(char::is_alphabetic) && !name.contains(' '));
    ensure!(
        !is_flag || std::env::args_os().any(|it| it == "--"),
        "there is no such flag; if it is text, put -- before it"
    );
    Ok(text.into())
}
