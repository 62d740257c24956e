//! A store with one kind of file malformed under right checksums. Every call must give an answer or
//! an error that is not an internal one, in bounded time and memory.

#[cfg(test)]
mod regressions;

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use lazaretto::disk::{Disk, SimDisk};
use lazaretto::{Audit, Caller, Check, Error, Lazaretto, List, Options, ReadDocument, Recall};
use lazaretto::{Remember, Result, Selector};

use crate::Target;
use crate::edits::{Layer, apply, seeds};
use crate::folder::{self, Batch, Manifest, file_name, fixture};

type File = (String, Vec<u8>);
type Files = BTreeMap<String, Vec<u8>>;

/// The fixture without its large segment, which [`crate::GRAPH`] has.
static BASE: LazyLock<(Manifest, Files)> = LazyLock::new(|| {
    let mut manifest = Manifest::of_fixture();
    manifest.segments.retain(|files| !files.contains_key("graph"));
    let runs = manifest.runs.iter().map(|&run| file_name(run, "run"));
    let parts = manifest.segments.iter().flatten().map(|(kind, &file)| file_name(file, kind));
    let names = runs.chain(parts).chain([file_name(manifest.log, "log")]);
    let mut files: Files = names.map(|name| (name.clone(), fixture(&name))).collect();
    files.insert("manifest".into(), folder::manifest(&postcard::to_stdvec(&manifest).unwrap()));
    (manifest, files)
});

/// The log's frames, and the rows and table entries in them.
pub const LOG: Target = Target {
    seeds: || seeds(40),
    run: |input| {
        let mut batches = batches();
        apply(input, Layer::Fields, batches.iter_mut().flat_map(Batch::fields));
        try_edits(
            input,
            [log(&batches, |it| apply(input, Layer::Encoded, it.iter_mut().flatten()))],
        );
    },
};

/// The manifest, with the settings and the policy in it, and the directory of a sealed file.
pub const MANIFEST: Target = Target {
    seeds: || seeds(20),
    run: |input| {
        let name = segment("rows");
        let rows =
            folder::with_directory(&name, &BASE.1[&name], |it| apply(input, Layer::Encoded, [it]));
        try_edits(input, [manifest(|body| apply(input, Layer::Fields, [body])), (name, rows)]);
    },
};

/// A run's sorted map, and the keys and values of every table.
pub const TABLE: Target = Target {
    seeds: || seeds(120),
    run: |input| {
        let edited = sealed(run(), |map| {
            let mut entries = folder::entries(map);
            apply(input, Layer::Fields, entries.iter_mut().flatten());
            *map = folder::map(entries);
            apply(input, Layer::Encoded, map);
        });
        try_edits(input, [edited]);
    },
};

/// Every section of a segment's rows, and of its vectors.
pub const SEGMENT: Target = Target {
    seeds: || seeds(17),
    run: |input| {
        let rows = sealed(segment("rows"), |it| apply(input, Layer::Fields, it));
        try_edits(input, [rows, sealed(segment("vectors"), |it| apply(input, Layer::Encoded, it))]);
    },
};

fn segment(kind: &str) -> String {
    file_name(BASE.0.segments[0][kind], kind)
}

fn run() -> String {
    file_name(*BASE.0.runs.last().unwrap(), "run")
}

fn batches() -> Vec<Batch> {
    Batch::all_in(&BASE.1[&file_name(BASE.0.log, "log")])
}

fn log(batches: &[Batch], change: impl FnOnce(&mut [[Vec<u8>; 2]])) -> File {
    let mut frames: Vec<_> = batches.iter().map(Batch::frame).collect();
    change(&mut frames);
    (file_name(BASE.0.log, "log"), folder::log(&BASE.0, &frames))
}

fn manifest(change: impl FnOnce(&mut Vec<u8>)) -> File {
    let mut body = postcard::to_stdvec(&BASE.0).unwrap();
    change(&mut body);
    ("manifest".into(), folder::manifest(&body))
}

fn sealed(name: String, change: impl FnOnce(&mut Vec<Vec<u8>>)) -> File {
    let mut sections = folder::sections(&BASE.1[&name]);
    change(&mut sections);
    let bytes = folder::blob(&name, &sections);
    (name, bytes)
}

/// Says whether a call succeeded.
#[track_caller]
fn survives<T>(outcome: Result<T>) -> bool {
    assert!(!matches!(outcome, Err(Error::Internal(_))), "{:?}", outcome.err());
    outcome.is_ok()
}

fn try_edits(input: &[u8], edited: impl IntoIterator<Item = File>) {
    assert!(
        answers(edited) || !input.is_empty(),
        "the checksums that this harness writes are wrong"
    );
}

/// Whether every call succeeds on the store that has these files in place of its own.
fn answers(edited: impl IntoIterator<Item = File>) -> bool {
    let (disk, edited) = (SimDisk::default(), Files::from_iter(edited));
    for (name, bytes) in &BASE.1 {
        disk.create(name).unwrap().write_at(0, edited.get(name).unwrap_or(bytes)).unwrap();
    }
    let options = Options { create: false, background: false, ..Options::default() };
    match options.open_on(Arc::new(disk)) {
        Ok(store) => reads(&store) & changes(&store),
        Err(error) => survives::<()>(Err(error)),
    }
}

fn al() -> Caller {
    Caller { project: Some("port".into()), session: Some("s1".into()), ..Caller::user("al") }
}

fn reads(store: &Lazaretto) -> bool {
    let (al, all) = (al(), Caller::default());
    let (vector, query) = (Some(vec![1.0, -6.0, -8.0, -2.0]), "pilot gate keeper tide ferry 渔船");
    let filter =
        Some("tag = work or meta.n > 3 or time < 1d or not source = a.example".parse().unwrap());
    let mail = Check::new("send_mail", serde_json::json!({ "to": "pilot@port.example" }));
    let document = ReadDocument { document: "d5009".into(), ..ReadDocument::default() };
    let history = |id: &str| survives(store.history(&all, id.parse().unwrap(), true));
    survives(store.stats(None))
        & survives(store.recall(&al, Recall { vector, ..Recall::new(query) }))
        & survives(store.recall(&al, Recall { filter, raw: true, ..Recall::new(query) }))
        & survives(store.list(&all, &List { reviewer: true, ..List::default() }))
        & history("m5002")
        & history("m5005")
        & survives(store.document(&al, &document))
        & survives(store.guard(&al).check(&mail))
        & survives(store.guard(&al).scan("see CANARY-7Q2X-HARBOUR", &[]))
        & survives(store.journal(&all).events(&Audit::default()))
        & survives(store.journal(&all).verify(None))
        & survives(store.verify())
}

fn changes(store: &Lazaretto) -> bool {
    let all = Caller::default();
    let note =
        Remember { key: Some("gate".into()), ..Remember::new("The pilot boards at gate 9.") };
    let reviewer = Selector { subject: Some("bo".into()), ..Selector::default() };
    survives(store.remember(&al(), note))
        & survives(store.quarantine(&all, &Selector::source("lights.example"), "a test"))
        & survives(store.restore(&all, "h5020".parse().unwrap()))
        & survives(store.incidents(&all).rollback("i5016".parse().unwrap()))
        & survives(store.forget(&all, &reviewer))
        & survives(store.compact())
}
