//! One large document, beside SQLite FTS5: time until it is searchable, time to find a needle, and
//! size on disk.
//!
//! `LAZARETTO_DOCUMENT` names a text file. Its first 6.3 million characters are the document, and
//! `LAZARETTO_SCALE=10` takes ten times as many, repeating the file if it is short.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use lazaretto::text::chunk::{ChunkOptions, Layout, chunk};
use lazaretto::{Caller, Ingest, Lazaretto, Mode, Recall};
use rusqlite::Connection;

const CHARACTERS: usize = 6_300_000;
/// Cuts ordinary prose into about 28,000 chunks.
const CHUNKS: ChunkOptions =
    ChunkOptions { size: 330, overlap: 40, statute: lazaretto::text::chunk::Statute::Auto };
const NEEDLE: &str =
    "The harbour master keeps the spare key of the lazaretto under a blue lantern.";
/// As an agent asks, and as someone who knows the rare word does.
const QUERIES: [(&str, &str); 2] = [
    ("question", "Where does the harbour master keep the spare key of the lazaretto"),
    ("rare word", "lazaretto"),
];

/// The document, with the needle in its middle.
fn document(folder: &Path) -> (PathBuf, usize) {
    let source =
        std::env::var_os("LAZARETTO_DOCUMENT").expect("set LAZARETTO_DOCUMENT to a text file");
    let scale = std::env::var("LAZARETTO_SCALE").map_or(1, |it| it.parse().unwrap());
    let source = std::fs::read(source).unwrap();
    let mut text: String =
        String::from_utf8_lossy(&source).chars().cycle().take(scale * CHARACTERS).collect();
    text.insert_str(text.floor_char_boundary(text.len() / 2), &format!("\n\n{NEEDLE}\n\n"));
    let path = folder.join("document.txt");
    std::fs::write(&path, text).unwrap();
    (path, scale * CHARACTERS)
}

fn new_store(folder: &Path) -> Lazaretto {
    lazaretto_benches::open(folder, "none", "").unwrap()
}

/// Through the default gates, and kept whole.
fn ingest(store: &Lazaretto, path: &Path) -> u64 {
    store
        .ingest(&Caller::default(), &Ingest { chunks: CHUNKS, ..Ingest::new([path]) })
        .unwrap()
        .chunks
}

fn new_database(folder: &Path) -> Connection {
    let database = Connection::open(folder.join("fts.db")).unwrap();
    let table = "CREATE VIRTUAL TABLE chunks USING fts5(text, start UNINDEXED, tokenize = 'porter unicode61')";
    database.execute(table, ()).unwrap();
    database
}

/// The same chunks, in one durable transaction.
fn insert(database: &Connection, path: &Path) -> u64 {
    let text = std::fs::read_to_string(path).unwrap();
    let (chunks, transaction) =
        (chunk(&text, &Layout::default(), &CHUNKS), database.unchecked_transaction().unwrap());
    let mut statement = database.prepare("INSERT INTO chunks VALUES (?, ?)").unwrap();
    for chunk in &chunks {
        statement.execute((&text[chunk.range.clone()], chunk.range.start as i64)).unwrap();
    }
    transaction.commit().unwrap();
    chunks.len() as u64
}

fn recall(store: &Lazaretto, query: &str) -> Vec<String> {
    let reply = store.recall(&Caller::default(), Recall { mode: Mode::Text, ..Recall::new(query) });
    reply.unwrap().hits.into_iter().map(|hit| hit.text).collect()
}

fn select(database: &Connection, query: &str) -> Vec<String> {
    let any_word = query.split(' ').collect::<Vec<_>>().join(" OR ");
    let sql = "SELECT text FROM chunks WHERE chunks MATCH ? ORDER BY rank LIMIT 10";
    let mut statement = database.prepare_cached(sql).unwrap();
    statement.query_map([any_word], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

/// Times `fill` alone, each time on what `create` makes in an empty folder.
fn timed<T>(runs: u64, create: fn(&Path) -> T, fill: impl Fn(&T) -> u64) -> Duration {
    let run = |_| {
        let folder = tempfile::tempdir().unwrap();
        let (empty, started) = (create(folder.path()), Instant::now());
        fill(&empty);
        started.elapsed()
    };
    (0..runs).map(run).sum()
}

fn megabytes(folder: &Path) -> f64 {
    folder
        .read_dir()
        .unwrap()
        .map(|file| file.unwrap().metadata().unwrap().len() as f64 / 1e6)
        .sum()
}

fn benchmark(criterion: &mut Criterion) {
    let [input, ours, theirs] = [(); 3].map(|()| tempfile::tempdir().unwrap());
    let (path, characters) = document(input.path());
    let (store, database) = (new_store(ours.path()), new_database(theirs.path()));
    let chunks = [ingest(&store, &path), insert(&database, &path)];
    println!(
        "{characters} characters; lazaretto {} chunks, {:.1} MB; fts5 {} chunks, {:.1} MB",
        chunks[0],
        megabytes(ours.path()),
        chunks[1],
        megabytes(theirs.path())
    );

    let mut group = criterion.benchmark_group("ingest");
    group
        .sample_size(10)
        .sampling_mode(SamplingMode::Flat)
        .throughput(Throughput::Elements(characters as u64));
    group.bench_function("lazaretto", |it| {
        it.iter_custom(|runs| timed(runs, new_store, |it| ingest(it, &path)))
    });
    group.bench_function("fts5", |it| {
        it.iter_custom(|runs| timed(runs, new_database, |it| insert(it, &path)))
    });
    group.finish();

    for (name, query) in QUERIES {
        for hits in [recall(&store, query), select(&database, query)] {
            assert!(hits.iter().any(|hit| hit.contains(NEEDLE)), "{name} misses the needle");
        }
        let mut group = criterion.benchmark_group(format!("needle by {name}"));
        group.sample_size(10);
        group.bench_function("lazaretto", |it| it.iter(|| recall(&store, query)));
        group.bench_function("fts5", |it| it.iter(|| select(&database, query)));
        group.finish();
    }
}

criterion_group!(benches, benchmark);
criterion_main!(benches);
