//! The engine's main calls, on the corpus folder that `LAZARETTO_CORPUS` names.
#![allow(missing_docs)]

use criterion::{Criterion, criterion_group, criterion_main};
use lazaretto::{Caller, Mode, Remember, Selector};
use lazaretto_benches::corpus::{Corpus, bare_sync};

fn engine(criterion: &mut Criterion) {
    let folder = std::env::var_os("LAZARETTO_CORPUS")
        .expect("set LAZARETTO_CORPUS to a folder that benches/corpus.py built");
    let (corpus, scratch, caller) =
        (Corpus::open(folder.as_ref()).unwrap(), tempfile::tempdir().unwrap(), Caller::default());
    let store = corpus.empty_store(&scratch.path().join("store")).unwrap();
    corpus.import(&store).unwrap();
    store.settle().unwrap();

    for &mode in Mode::ALL {
        for (raw, name) in [(true, "raw"), (false, "governed")] {
            let mut requests = corpus.requests(mode, raw).into_iter().cycle();
            criterion.bench_function(&format!("recall/{mode}/{name}"), |it| {
                it.iter(|| store.recall(&caller, requests.next().unwrap()).unwrap())
            });
            store.settle().unwrap();
        }
    }
    let file = std::fs::File::create(scratch.path().join("bare")).unwrap();
    criterion.bench_function("bare append and sync", |it| it.iter(|| bare_sync(&file).unwrap()));
    let mut sites = (0..).map(|number| Selector::source(format!("site{number}.example")));
    criterion.bench_function("quarantine a source", |it| {
        it.iter(|| store.quarantine(&caller, &sites.next().unwrap(), "a benchmark").unwrap())
    });
    let mut writes = corpus
        .queries
        .iter()
        .map(|it| Remember { vector: it.vector.clone(), ..Remember::new(&it.query) })
        .cycle();
    // As in a host, merges then run beside the writes.
    let store = lazaretto::Lazaretto::open(scratch.path().join("store")).unwrap();
    criterion.bench_function("durable write", |it| {
        it.iter(|| store.remember(&caller, writes.next().unwrap()).unwrap())
    });
}

criterion_group!(benches, engine);
criterion_main!(benches);
