use std::sync::Arc;

use lazaretto::disk::SimDisk;
use lazaretto::{
    Caller, Channel, Import, Imported, Lazaretto, Options, Recall, Remember, Remembered,
};
use serde_json::Value;

/// Without a background thread, so that a seed decides everything.
pub fn options(embedder: &str, policy: &str) -> Options {
    Options {
        policy: policy.parse().unwrap(),
        background: false,
        ..Options::with_embedder(embedder.parse().unwrap())
    }
}

/// A store on a simulated disk.
pub fn store_with(embedder: &str, policy: &str) -> Lazaretto {
    options(embedder, policy).open_on(Arc::new(SimDisk::default())).unwrap()
}

pub fn store() -> Lazaretto {
    store_with("none", "")
}

pub fn anyone() -> Caller {
    Caller::default()
}

pub fn in_session(name: &str) -> Caller {
    Caller { session: Some(name.into()), ..Caller::default() }
}

#[track_caller]
pub fn say(store: &Lazaretto, channel: Channel, source: &str, text: &str) -> Remembered {
    store.remember(&anyone(), Remember::new(text).origin(channel, source)).unwrap()
}

#[track_caller]
pub fn texts(store: &Lazaretto, caller: &Caller, request: impl Into<Recall>) -> Vec<String> {
    store.recall(caller, request).unwrap().hits.into_iter().map(|hit| hit.text).collect()
}

pub fn raw(query: &str) -> Recall {
    Recall { raw: true, ..Recall::new(query) }
}

/// Imports lines, believing their origins.
pub fn import(
    store: &Lazaretto,
    lines: impl IntoIterator<Item = Value>,
) -> lazaretto::Result<Imported> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, lines.into_iter().map(|line| format!("{line}\n")).collect::<String>())
        .unwrap();
    store.import(
        &anyone(),
        &Import { file: file.path().into(), trust_origins: true, ..Import::default() },
    )
}

/// How large a test is: `default`, unless the environment asks for a longer run.
pub fn scale(variable: &str, default: u64) -> u64 {
    std::env::var(variable).map_or(default, |count| count.parse().unwrap())
}
