//! Our side of `benches/peers/compare.py`, and Tantivy's. It loads a corpus, then answers each
//! line of standard input, which names a measurement, with a line of JSON. The script can so take
//! turns between us and its own peers.

mod graph_peer;
mod peer;

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, bail};
use clap::Parser;
use lazaretto::{Caller, Lazaretto, List, Mode, Recall, RecordId, Remember, Selector};
use lazaretto_benches::corpus::{Corpus, bare_sync};
use serde_json::{Value, json};

const WRITES: usize = 1000;

#[derive(Parser)]
struct Arguments {
    /// A folder that benches/corpus.py built
    corpus: PathBuf,
    /// Measure hnsw_rs instead
    #[arg(long)]
    hnsw_rs: bool,
}

struct Bench {
    corpus: Corpus,
    scratch: tempfile::TempDir,
    store: Lazaretto,
    caller: Caller,
    ids: Vec<RecordId>,
    tantivy: Option<peer::Tantivy>,
}

/// Microseconds for each call.
fn timed<T>(calls: impl Iterator<Item = Result<T>>) -> Result<Value> {
    let (mut calls, mut times) = (calls, Vec::new());
    while let (started, Some(outcome)) = (Instant::now(), calls.next()) {
        outcome?;
        times.push(started.elapsed().as_secs_f64() * 1e6);
    }
    times.sort_by(f64::total_cmp);
    let at = |share: f64| times[(times.len() as f64 * share) as usize];
    Ok(
        json!({ "us": times.iter().sum::<f64>() / times.len() as f64, "p50": at(0.5), "p99": at(0.99) }),
    )
}

impl Bench {
    fn load(corpus: Corpus) -> Result<(Self, Value)> {
        let scratch = tempfile::tempdir()?;
        let (store, started) = (corpus.empty_store(&scratch.path().join("store"))?, Instant::now());
        corpus.import(&store)?;
        let imported = started.elapsed();
        store.settle()?;
        let (graph, stats) = (started.elapsed() - imported, store.stats(None)?);
        let (caller, mut ids, mut page) =
            (Caller::default(), Vec::new(), List { limit: 10_000, ..List::default() });
        loop {
            let listed = store.list(&caller, &page)?;
            ids.extend(listed.records.iter().map(|it| it.record.id));
            page.before = listed.next;
            if listed.next.is_none() {
                break;
            }
        }
        fastrand::Rng::with_seed(1).shuffle(&mut ids);
        let figures = json!({ "records": stats.records, "import_s": imported.as_secs_f64(), "graph_s": graph.as_secs_f64(), "bytes": stats.bytes });
        Ok((Self { corpus, scratch, store, caller, ids, tantivy: None }, figures))
    }

    fn recall(&self, requests: Vec<Recall>) -> Result<Value> {
        let (mut searching, count) = (0, requests.len());
        let mut figures = timed(requests.into_iter().map(|it| {
            Ok(self.store.recall(&self.caller, it).map(|reply| searching += reply.search_us)?)
        }))?;
        // Each is rounded down.
        figures["search_us"] = json!(searching as f64 / count as f64 + 0.5);
        self.store.settle()?;
        Ok(figures)
    }

    /// The share of an exact scan's hits that the default search finds.
    fn vector_recall(&self, requests: Vec<Recall>) -> Result<f64> {
        let (mut found, mut wanted) = (0, 0);
        for request in requests {
            let exact =
                self.store.recall(&self.caller, Recall { exact: true, ..request.clone() })?.hits;
            let hits: HashSet<_> =
                self.store.recall(&self.caller, request)?.hits.iter().map(|hit| hit.id).collect();
            found += exact.iter().filter(|hit| hits.contains(&hit.id)).count();
            wanted += exact.len();
        }
        Ok(found as f64 / wanted as f64)
    }

    /// Leaves just these records quarantined.
    fn mask(&self, ids: &[RecordId]) -> Result<()> {
        for hold in self.store.holds(&self.caller)? {
            self.store.restore(&self.caller, hold.id)?;
        }
        if !ids.is_empty() {
            self.store.quarantine(
                &self.caller,
                &Selector { ids: ids.into(), ..Selector::default() },
                "a benchmark",
            )?;
        }
        Ok(self.store.settle().map(drop)?)
    }

    /// Masks the rows nearest to each of a few queries, and asks that query.
    fn nearest_masked(&self, count: usize) -> Result<Value> {
        let (mut recalls, mut times) = (Vec::new(), Vec::new());
        for request in self.corpus.requests(Mode::Vector, true).into_iter().take(5) {
            self.mask(&[])?;
            for step in (0..count).step_by(10_000) {
                let nearest =
                    Recall { k: (count - step).min(10_000), exact: true, ..request.clone() };
                let ids = self
                    .store
                    .recall(&self.caller, nearest)?
                    .hits
                    .iter()
                    .map(|hit| hit.id)
                    .collect();
                self.store.quarantine(
                    &self.caller,
                    &Selector { ids, ..Selector::default() },
                    "a benchmark",
                )?;
            }
            recalls.push(self.vector_recall(vec![request.clone()])?);
            times.extend(self.recall(vec![request; 20])?["search_us"].as_f64());
        }
        let mean = |values: &[f64]| lazaretto_benches::report::mean(values).0;
        Ok(json!({ "recall": mean(&recalls), "search_us": mean(&times) }))
    }

    fn measure(&mut self, command: &[&str]) -> Result<Value> {
        let (store, caller) = (&self.store, &self.caller);
        match *command {
            ["mask", share] => self
                .mask(&self.ids[..(self.ids.len() as f64 * share.parse::<f64>()?) as usize])
                .map(|()| json!({})),
            ["nearest", count] => self.nearest_masked(count.parse()?),
            ["recall", mode, how] => self.recall(self.corpus.requests(mode.parse()?, how == "raw")),
            ["accuracy"] => Ok(
                json!({ "recall": self.vector_recall(self.corpus.requests(Mode::Vector, true))? }),
            ),
            ["exact"] => {
                let requests = self.corpus.requests(Mode::Vector, true).into_iter();
                self.recall(requests.map(|it| Recall { exact: true, ..it }).collect())
            }
            ["tantivy"] => {
                let tantivy = match &self.tantivy {
                    Some(built) => built,
                    None => self.tantivy.insert(peer::Tantivy::new(&self.corpus.passages()?)?),
                };
                timed(self.corpus.queries.iter().map(|it| tantivy.top_ten(&it.query)))
            }
            ["sync"] => {
                let file = std::fs::File::create(self.scratch.path().join("bare"))?;
                timed((0..WRITES).map(|_| Ok(bare_sync(&file)?)))
            }
            ["write"] => {
                let write = |it: &Recall| {
                    Ok(store.remember(
                        caller,
                        Remember { vector: it.vector.clone(), ..Remember::new(&it.query) },
                    )?)
                };
                timed(self.corpus.queries.iter().take(WRITES).map(write))
            }
            ["quarantine", "record"] => timed(
                self.ids
                    .iter()
                    .take(WRITES)
                    .map(|&id| Ok(store.quarantine(caller, &id.into(), "a benchmark")?)),
            ),
            ["quarantine", "source"] => {
                let whole_corpus =
                    Selector::source(store.inspect(caller, self.ids[0])?.record.source);
                timed(
                    (0..WRITES / 5)
                        .map(|_| Ok(store.quarantine(caller, &whole_corpus, "a benchmark")?)),
                )
            }
            _ => bail!("{command:?} is not a measurement"),
        }
    }
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let corpus = Corpus::open(&arguments.corpus)?;
    if arguments.hnsw_rs {
        return graph_peer::serve(&corpus);
    }
    let (mut bench, loaded) = Bench::load(corpus)?;
    println!("{loaded}");
    for line in std::io::stdin().lines() {
        println!("{}", bench.measure(&line?.split_whitespace().collect::<Vec<_>>())?);
    }
    Ok(())
}
