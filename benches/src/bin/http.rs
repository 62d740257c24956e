//! The server beside the engine in process, on loopback: recalls a second, their latency, and the
//! requests that the console's pages make. Recalls leave receipts, so give it a copy of a store.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use lazaretto::{Caller, Lazaretto, List, Mode, Options, Recall};
use lazaretto_benches::corpus::Corpus;
use lazaretto_benches::report::{row, table};
use serde_json::{Value, json};

/// Times that each of the console's requests is repeated after its first.
const REPEATS: usize = 9;

#[derive(Parser)]
struct Arguments {
    /// A copy of a store
    store: PathBuf,
    /// The lazaretto command
    #[arg(long, default_value = "target/release/lazaretto")]
    binary: PathBuf,
    /// A folder of benches/corpus.py, for hybrid recalls; without it, text recalls of stored words
    #[arg(long)]
    corpus: Option<PathBuf>,
    /// The most recalls of each run
    #[arg(long, default_value_t = 20_000)]
    recalls: usize,
    /// The most seconds of each run
    #[arg(long, default_value_t = 20)]
    seconds: u64,
    /// Short recalls to add to the journal before the console's requests are timed
    #[arg(long, default_value_t = 0)]
    journal: usize,
}

struct Server {
    process: Child,
    url: String,
    bearer: String,
    _tokens: tempfile::TempDir,
}

impl Server {
    fn start(binary: &Path, store: &Path) -> Result<Self> {
        let tokens = tempfile::tempdir()?;
        let mut command = Command::new(binary);
        command.args(["serve", "--json", "--port", "0", "--rate", "1000000", "--store"]).arg(store);
        let started = command.arg("--tokens").arg(tokens.path()).stdout(Stdio::piped()).spawn();
        let process = started.with_context(|| format!("cannot run {}", binary.display()))?;
        let mut server =
            Self { process, url: String::new(), bearer: String::new(), _tokens: tokens };
        let output = server.process.stdout.take().context("the server has no output")?;
        let line = BufReader::new(output).lines().next().context("the server stopped")??;
        let ready: Value = serde_json::from_str(&line)?;
        server.url = ready["url"].as_str().context(line.clone())?.into();
        server.bearer = format!("Bearer {}", ready["token"].as_str().context(line)?);
        Ok(server)
    }

    /// Posts to an operation, on a connection of its own.
    fn client(&self) -> impl Fn(&str, &str) -> Result<Vec<u8>> {
        let config = ureq::Agent::config_builder().proxy(None).http_status_as_error(false);
        let agent = ureq::Agent::from(config.build());
        move |operation, body| {
            let request = agent.post(format!("{}/v1/{operation}", self.url));
            let mut response = request.header("authorization", &self.bearer).send(body)?;
            let reply = response.body_mut().read_to_vec()?;
            ensure!(response.status() == 200, "{operation}: {}", String::from_utf8_lossy(&reply));
            Ok(reply)
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

/// Prints how `clients` threads fare, each calling what `connect` gave it with the next number.
fn run<C: Fn(usize) -> Result<()>>(
    arguments: &Arguments,
    (name, clients): (&str, usize),
    connect: impl Fn() -> C + Sync,
) -> Result<()> {
    let (next, started) = (AtomicUsize::new(0), Instant::now());
    let client = || {
        let (call, mut times, mut errors) = (connect(), Vec::new(), Vec::new());
        while let number = next.fetch_add(1, Relaxed)
            && number < arguments.recalls
            && started.elapsed() < Duration::from_secs(arguments.seconds)
        {
            let began = Instant::now();
            errors.extend(call(number).err());
            times.push(began.elapsed());
        }
        (times, errors)
    };
    let (mut times, mut errors) = (Vec::new(), Vec::new());
    std::thread::scope(|scope| {
        for thread in Vec::from_iter((0..clients).map(|_| scope.spawn(client))) {
            let (own_times, own_errors) = thread.join().ok().context("a client panicked")?;
            times.extend(own_times);
            errors.extend(own_errors);
        }
        anyhow::Ok(())
    })?;
    let rate = (times.len() as f64 / started.elapsed().as_secs_f64()).round();
    times.sort_unstable();
    let at = |percent: usize| times.get(times.len() * percent / 100).map_or(0, Duration::as_micros);
    row(&[&name, &clients, &times.len(), &rate, &at(50), &at(99), &errors.len()]);
    errors.first().inspect(|error| eprintln!("the first error: {error}"));
    Ok(())
}

fn console(server: &Server) -> Result<()> {
    let post = server.client();
    let ask = |name, body: Value| {
        anyhow::Ok(serde_json::from_slice::<Value>(&post(name, &body.to_string())?)?)
    };
    let record = ask("list", json!({ "limit": 1 }))?["records"][0].take();
    let (id, source) = (&record["id"], &record["source"]);
    let page = |more: Value| json!({ "reviewer": true, "where": more["where"], "status": more["status"], "before": more["before"] });
    let requests = [
        ("stats", json!({})),
        ("list", page(json!({}))),
        ("list", page(json!({ "before": "m500" }))),
        ("list", page(json!({ "where": "channel = web" }))),
        ("list", page(json!({ "where": "authority >= 50 and type = fact" }))),
        ("list", page(json!({ "status": "superseded" }))),
        ("list", page(json!({ "status": "quarantined" }))),
        (
            "list",
            json!({ "reviewer": true, "words": record["text"].as_str().and_then(|it| it.split_whitespace().next()) }),
        ),
        ("list", json!({ "reviewer": true, "ids": [id] })),
        ("review", json!({})),
        ("holds", json!({})),
        ("incidents", json!({ "limit": 50 })),
        ("preview", json!({ "source": source })),
        ("audit", json!({ "limit": 50 })),
        ("alerts", json!({})),
        ("sources", json!({ "since": "7d" })),
        ("sources", json!({ "even": true })),
        ("history", json!({ "id": id, "reviewer": true })),
        ("usage", json!({ "id": id })),
        ("audit", json!({ "kind": "quarantine" })),
        ("audit", json!({ "record": id, "follow": true })),
        ("metrics", json!({})),
    ];
    let events = ask("audit", json!({ "limit": 1 }))?[0]["id"].take();
    table(
        &format!("The console's requests, up to event {events}"),
        &["request", "first, ms", "then, median ms"],
    );
    for (name, mut body) in requests {
        body.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, it| !it.is_null()));
        let timed = |_| {
            let began = Instant::now();
            post(name, &body.to_string()).map(|_| began.elapsed().as_secs_f64() * 1e3)
        };
        let mut times = (0..=REPEATS).map(timed).collect::<Result<Vec<_>>>()?;
        times[1..].sort_by(f64::total_cmp);
        let [first, median] = [0, 1 + REPEATS / 2].map(|it| format!("{:.1}", times[it]));
        row(&[&format!("`{name} {body}`"), &first, &median]);
    }
    Ok(())
}

/// The first words of the latest records.
fn stored_words(store: &Lazaretto) -> Result<Vec<Recall>> {
    let page = store.list(&Caller::default(), &List { limit: 1000, ..List::default() })?;
    ensure!(!page.records.is_empty(), "the default caller has no records in this store");
    let start = |text: &str| text.split_whitespace().take(12).collect::<Vec<_>>().join(" ");
    let query = |text| Recall { mode: Mode::Text, ..Recall::new(start(text)) };
    Ok(page.records.iter().map(|it| query(&it.record.text)).collect())
}

fn main() -> Result<()> {
    let (arguments, caller) = (Arguments::parse(), Caller::default());
    let store = Options { create: false, ..Options::default() }.open(&arguments.store)?;
    let queries = match &arguments.corpus {
        Some(folder) => Corpus::open(folder)?.queries,
        None => stored_words(&store)?,
    };
    let bodies = queries.iter().map(serde_json::to_string).collect::<Result<Vec<_>, _>>()?;
    let direct = |number: usize| {
        Ok(store.recall(&caller, queries[number % queries.len()].clone()).map(drop)?)
    };
    let server = Server::start(&arguments.binary, &arguments.store)?;
    let connect = || {
        let (post, bodies) = (server.client(), &bodies);
        move |number: usize| post("recall", &bodies[number % bodies.len()]).map(drop)
    };
    // Each process verifies a block when it first reads it.
    let remote = connect();
    (0..queries.len().min(arguments.recalls))
        .try_for_each(|it| direct(it).and_then(|()| remote(it)))?;

    let title =
        format!("Governed {} recalls on {} records", queries[0].mode, store.stats(None)?.records);
    table(&title, &["path", "clients", "recalls", "a second", "p50, µs", "p99, µs", "errors"]);
    for clients in [1, 64] {
        run(&arguments, ("in process", clients), || direct)?;
        store.settle()?;
        run(&arguments, ("HTTP", clients), connect)?;
        store.settle()?;
    }

    let words = queries.iter().flat_map(|it| it.query.split_whitespace()).filter(|it| it.len() > 6);
    for word in words.cycle().take(arguments.journal) {
        store.recall(&caller, Recall { mode: Mode::Text, raw: true, ..Recall::new(word) })?;
    }
    store.settle()?;
    console(&server)
}
