//! Start-up, a single query and a batch, for both built-in models.

use criterion::{Criterion, criterion_main};
use lazaretto_embed::{Embedder, LocalModel, Role};

/// A text of `tokens` tokens, the two special ones included.
fn text(tokens: usize) -> String {
    let words = ["the", "old", "port", "has", "a", "small", "station"];
    words.into_iter().cycle().take(tokens - 2).collect::<Vec<_>>().join(" ")
}

fn models() {
    let mut criterion = Criterion::default().configure_from_args();
    let (query, passage) = (text(16), text(48));
    for name in ["default", "multilingual"] {
        let load = || LocalModel::load(&name.parse().unwrap(), &|_| ()).unwrap();
        let model = load();
        assert_eq!(model.token_ids(&passage, Role::Passage).unwrap().len(), 48);
        let mut group = criterion.benchmark_group(name);
        group.bench_function("load and query", |b| b.iter(|| load().embed(&[&query], Role::Query)));
        group.bench_function("1 x 16", |b| b.iter(|| model.embed(&[&query], Role::Query)));
        let batch = [passage.as_str(); 32];
        group.bench_function("32 x 48", |b| b.iter(|| model.embed(&batch, Role::Passage)));
    }
}

criterion_main!(models);
