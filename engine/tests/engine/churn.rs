//! A store stays small and finds its records, however much passes through it.
//! `LAZARETTO_CYCLES` asks for more cycles.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, Once};

use fastrand::Rng;
use lazaretto::{Lazaretto, Mode, Options, Progress, Recall, Remember, Selector};
use serde_json::json;

use crate::support::{anyone, import, options, raw, scale, texts};

/// The most that a log takes.
const LOG: u64 = 1 << 20;

/// The bytes of the files whose names end so.
fn size(folder: &Path, ending: &str) -> u64 {
    let files = folder.read_dir().unwrap().map(Result::unwrap);
    let files = files.filter(|file| file.file_name().to_str().unwrap().ends_with(ending));
    files.map(|file| file.metadata().unwrap().len()).sum()
}

fn vector(seed: u64) -> Vec<f32> {
    let mut random = Rng::with_seed(seed);
    (0..16).map(|_| random.f32() - 0.5).collect()
}

/// The share of the exact ten nearest that the default search finds.
fn recall(store: &Lazaretto) -> f64 {
    let found = (0..100).map(|query| {
        let [exact, walked] = [true, false].map(|exact| {
            let request =
                Recall { mode: Mode::Vector, vector: Some(vector(!query)), exact, ..raw("") };
            BTreeSet::from_iter(texts(store, &anyone(), request))
        });
        exact.intersection(&walked).count()
    });
    found.sum::<usize>() as f64 / 1000.0
}

#[test]
fn deleting_and_adding_again_keeps_recall_and_gives_space_back() {
    const PARTS: u64 = 4;
    const PART: u64 = 2000;
    let folder = tempfile::tempdir().unwrap();
    let store = options("external:16", "journal: {max_events: 10}").open(&folder).unwrap();
    let add = |part: u64| {
        let line = |n| json!({ "text": format!("note n{n}"), "source": format!("p{part}"), "vector": vector(n) });
        import(&store, (part * PART..(part + 1) * PART).map(line)).unwrap();
    };
    let forget = |part| store.forget(&anyone(), &Selector::source(format!("p{part}"))).unwrap();
    (0..PARTS).for_each(add);
    store.compact().unwrap();
    let (fresh, cycles) = (size(folder.path(), "") - LOG, scale("LAZARETTO_CYCLES", 5));
    for cycle in 1..=cycles {
        forget(cycle % PARTS);
        add(cycle % PARTS);
        store.settle().unwrap();
        let (recall, bytes) = (recall(&store), size(folder.path(), "") - LOG);
        let tables = size(folder.path(), ".run");
        println!(
            "cycle {cycle}: recall {recall}, {bytes} bytes with {tables} of tables; {fresh} at first"
        );
        assert!(recall >= 0.98 && bytes - tables < 2 * fresh);
        assert_eq!(texts(&store, &anyone(), raw("n7 n2007 n4007 n6007")).len(), 4);
    }
    assert!(size(folder.path(), ".graph") > 0);
    (0..PARTS).for_each(|part| _ = forget(part));
    store.compact().unwrap();
    let (left, forgotten) = (size(folder.path(), "") - LOG, (PARTS + cycles) * PART);
    println!("{left} bytes are left of {forgotten} forgotten records");
    assert!(left < 16_384 + forgotten / 2);
}

#[test]
fn a_parent_that_is_forgotten_and_compacted_away_during_a_write_gets_no_child() {
    let folder = tempfile::tempdir().unwrap();
    let other = options("none", "").open(&folder).unwrap();
    let parent = Remember { reference: Some("parent".into()), ..Remember::new("the parent") };
    let (parent, once) = (other.remember(&anyone(), parent).unwrap().id, Once::new());
    let erase = move |_: Progress| {
        once.call_once(|| {
            other.forget(&anyone(), &parent.into()).and_then(|_| other.compact()).unwrap()
        });
    };
    let store = Options { on_progress: Some(Arc::new(erase)), ..options("none", "") }
        .open(&folder)
        .unwrap();
    // So many lines that the import reports its progress before it commits.
    let lines = vec![json!({ "text": "a child", "derived_from": ["parent"] }); 16_384];
    assert!(import(&store, lines).unwrap_err().to_string().contains("parent"));
    assert_eq!(store.stats(None).unwrap().records, 0);
}

#[test]
fn the_log_and_the_journal_stay_bounded() {
    let folder = tempfile::tempdir().unwrap();
    let open = || options("none", "journal: {max_events: 500}").open(&folder).unwrap();
    open().remember(&anyone(), "a note").unwrap();
    let (rounds, mut most) = (scale("LAZARETTO_CYCLES", 5) * 16, 0);
    for _ in 0..rounds {
        let store = open();
        (0..1000).for_each(|_| _ = store.recall(&anyone(), "note").unwrap());
        store.tidy_tables().unwrap();
        assert_eq!(size(folder.path(), ".log"), LOG);
        most = most.max(size(folder.path(), ""));
    }
    println!("at most {most} bytes in {rounds},000 recalls");
    assert!(most < 10 * LOG);
    assert!(open().journal(&anyone()).verify(None).unwrap().ok);
}
