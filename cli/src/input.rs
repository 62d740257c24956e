//! Text from files and standard input, read no further than its limit.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Result, anyhow};

fn bounded(from: impl Read, limit: usize) -> io::Result<String> {
    let mut bytes = Vec::new();
    from.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limit {
        return Err(io::Error::other(format!("it is over the limit of {} MiB", limit >> 20)));
    }
    String::from_utf8(bytes).map_err(|_| io::Error::other("it is not valid UTF-8"))
}

pub fn file(path: &Path, limit: usize) -> Result<String> {
    let text = File::open(path).and_then(|file| bounded(file, limit));
    text.map_err(|error| anyhow!("{}: {error}", path.display()))
}

pub fn stdin(limit: usize) -> Result<String> {
    bounded(io::stdin(), limit).map_err(|error| anyhow!("standard input: {error}"))
}
