//! Filters, and files of records.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use lazaretto::disk::SimDisk;
use lazaretto::transfer::{RecordFile, VectorFile};
use lazaretto::{
    Caller, Export, Filter, Import, Imported, Ingest, Lazaretto, List, Selector, Shown,
};

use crate::{Target, each_as_bytes, open, unless_refused};

const LINES: &str = r#"{"text": "east", "ref": "e", "tags": ["a"], "meta": {"n": 1.5, "b": true}, "time": "2026-01-31", "vector": [1, 0, 0, 0]}
{"text": "north", "derived_from": ["e"], "channel": "web", "source": "https://a.example/1", "session": "s", "scope": "session"}
{"text": "up", "ref": "e", "key": "k", "type": "instruction", "channel": "operator", "user": "al", "meta": {"n": -3, "o": {"p": "q"}}, "valid_until": "2999/1/2 3:04"}"#;
const FILES: [&str; 5] = [
    LINES,
    "\u{feff}Title\r\nText;Tags;Time;vector;n\r\n\"a;\"\"b\";x,y;2026年1月2日;[1,2,3,4];007\r\n\r\nc;;3d;;1e3",
    r#"[{"text": "a", "ref": 7, "status": "candidate"}, {"text": "b", "status": "deleted"}]"#,
    r#"{"results": [{"id": "1", "memory": "a", "user_id": "al", "metadata": {"k": 1}, "created_at": "2026-01-01T00:00:00-07:00"}]}"#,
    r#"{"type": "entity", "name": "a", "entityType": "b", "observations": ["c"]}
{"type": "relation", "from": "a", "to": "d", "relationType": "e_f"}"#,
];
const FILTERS: [&str; 4] = [
    r#"type = fact and (tag in (a, "b\"", 'c') or not meta.n >= 1.5)"#,
    "time <= 2026-01-31 or time > 3d or authority < 60 or sensitivity != high or page = 1",
    "source = a.example or batch = b1 or user in [al] or meta.b == true or meta.o.p < r",
    "channel = web and scope = user and key = k or document = a.md or article >= 2 or risk = x",
];

static SCRATCH: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

fn saved(name: &str, bytes: &[u8]) -> PathBuf {
    let path = SCRATCH.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    path
}

fn import(store: &Lazaretto, file: &Path, trust_origins: bool) -> lazaretto::Result<Imported> {
    let request = Import { file: file.into(), trust_origins, ..Import::default() };
    store.import(&Caller::default(), &request)
}

fn export(store: &Lazaretto, name: &str) -> PathBuf {
    let file = SCRATCH.path().join(name);
    store.export(&Caller::default(), &Export { file: file.clone(), subject: None }).unwrap();
    file
}

fn listed(store: &Lazaretto, filter: Option<Filter>) -> Vec<Shown> {
    let request = List { filter, reviewer: true, limit: 10_000, ..List::default() };
    store.list(&Caller::default(), &request).unwrap().records
}

/// Records with versions, lineage, a document and a hold.
static VARIED: LazyLock<Lazaretto> = LazyLock::new(|| {
    let (store, caller) = (open(&SimDisk::default()), Caller::default());
    import(&store, &saved("varied", LINES.as_bytes()), true).unwrap();
    store.ingest(&caller, &Ingest::new([saved("a.md", b"# A\n\nB.\n\n# C\n\nD.")])).unwrap();
    store.quarantine(&caller, &Selector::source("a.example"), "a test").unwrap();
    store
});

/// A filter that parses means the same when it is printed, and it and its negation divide a store.
pub const FILTER: Target = Target {
    seeds: || each_as_bytes(FILTERS),
    run: |input| {
        let Ok(filter) = String::from_utf8_lossy(input).parse::<Filter>() else { return };
        let ids = |text: String| {
            let records = listed(&VARIED, Some(text.parse().ok()?));
            Some(records.iter().map(|it| it.record.id).collect::<BTreeSet<_>>())
        };
        let passed = ids(filter.to_string()).unwrap();
        // Two more levels may be too deep, and a time like `1s` moves between the calls.
        let is_fixed = !filter.to_string().to_lowercase().contains("time");
        if let Some(failed) = ids(format!("not ({filter})")).filter(|_| is_fixed) {
            assert!(passed.is_disjoint(&failed));
            assert_eq!(passed.len() + failed.len(), listed(&VARIED, None).len());
        }
    },
};

/// JSON Lines, JSON, CSV, other stores' files and our own exports. An import is all or nothing, a
/// file grants itself nothing, and what was imported can be exported and imported again.
pub const IMPORT: Target = Target {
    seeds: || {
        let exported = std::fs::read_to_string(export(&VARIED, "seed.jsonl")).unwrap();
        each_as_bytes(FILES.into_iter().chain(exported.lines()).chain([&*exported]))
    },
    run: |input| {
        if [&b"ARROW1"[..], b"PAR1", &[0xFF; 4]].iter().any(|magic| input.starts_with(magic)) {
            return;
        }
        let (file, trusted) = (saved("input", input), input.len() % 2 == 1);
        // Most inputs end here, before they have cost a store.
        let Some(_) = unless_refused(RecordFile::open(&file, None)) else { return };
        let store = open(&SimDisk::default());
        let imported = unless_refused(import(&store, &file, trusted));
        let (stats, records) = (store.stats(None).unwrap(), listed(&store, None));
        assert_eq!(stats.records, imported.map_or(0, |it| it.written + it.held));
        if !trusted {
            assert_eq!(records.len() as u64, stats.records);
            for Shown { record, .. } in &records {
                assert!(
                    record.authority <= 60 && record.user.is_none() && record.approver.is_none()
                );
            }
        }
        if !records.is_empty() {
            assert_eq!(store.verify().unwrap().problems, [""; 0]);
            let copy = open(&SimDisk::default());
            import(&copy, &export(&store, "output.jsonl"), true).unwrap();
            let essence = |it: Shown| (it.record.text, it.record.authority, it.status);
            let [before, after] = [records, listed(&copy, None)]
                .map(|it| Vec::from_iter(it.into_iter().map(essence)));
            assert_eq!(before, after);
        }
    },
};

/// Our checks of what Arrow, Parquet and `.npy` files declare. Their decoders are not ours: a panic
/// in one must become an error, and none may allocate without bound.
pub const COLUMNS: Target = Target {
    seeds: || {
        let header = "{'descr': '<f4', 'fortran_order': False, 'shape': (1, 2), }\n";
        let npy = [b"\x93NUMPY\x01\x00", &[header.len() as u8, 0][..], header.as_bytes(), &[1; 8]];
        let [arrow, parquet] =
            ["seed.arrow", "seed.parquet"].map(|it| std::fs::read(export(&VARIED, it)).unwrap());
        let stream = arrow[memchr::memmem::find(&arrow, &[0xFF; 4]).unwrap()..].to_vec();
        vec![npy.concat(), arrow, stream, parquet]
    },
    run: |input| {
        // libFuzzer's hook aborts before a panic can be caught. One that escapes still aborts.
        std::panic::set_hook(Box::new(|panic| {
            if panic.location().is_none_or(|it| Path::new(it.file()).is_relative()) {
                eprintln!("{panic}");
                std::process::abort();
            }
        }));
        let file = saved("input", input);
        if let Some(mut vectors) = unless_refused(VectorFile::open(&file)) {
            assert!(
                unless_refused(vectors.next_row()).is_none_or(|it| it.len() == vectors.dimensions)
            );
        }
        unless_refused(RecordFile::open(&file, None).and_then(|it| it.embedder()));
    },
};
