//! A process that uses a store until it is killed, and says what it is about to do and has done.

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::SeqCst};

use lazaretto::disk::{Disk, File, LockGuard, LockMode, Mapping, OsDisk, SharedWords};
use lazaretto::{Lazaretto, Options, Selector};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::served;
use crate::support::{anyone, import, options};

pub const ORDERS: &str = "LAZARETTO_WORKER";
/// More rows than the log takes.
pub const BULK: usize = 260;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Role {
    Writer,
    Importer,
    Merger,
    Reader,
}

#[derive(Serialize, Deserialize)]
pub struct Orders {
    pub folder: PathBuf,
    pub role: Role,
    pub seed: u64,
    /// The worker stops dead after this many syncs and renames, before it can publish their effect.
    pub stops_after: i64,
    /// Words that were hidden for good before it started.
    pub hidden: BTreeSet<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Report {
    /// So many records with this word are about to be in use.
    Trying(String, usize),
    /// The call that it announced last has returned.
    Done,
    Working,
    Stopped,
}

fn report(report: &Report) {
    println!("\n{}", json!(report));
}

#[derive(Clone)]
struct Countdown(Arc<AtomicI64>);

impl Countdown {
    fn tick(&self) {
        if self.0.fetch_sub(1, SeqCst) == 0 {
            report(&Report::Stopped);
            // Returns only if the parent has gone.
            let _ = io::stdin().read_line(&mut String::new());
            std::process::exit(1);
        }
    }
}

struct Stopping<T>(T, Countdown);

impl Disk for Stopping<OsDisk> {
    fn create(&self, name: &str) -> io::Result<Box<dyn File>> {
        Ok(Box::new(Stopping(self.0.create(name)?, self.1.clone())))
    }
    fn open(&self, name: &str) -> io::Result<Box<dyn File>> {
        Ok(Box::new(Stopping(self.0.open(name)?, self.1.clone())))
    }
    fn map(&self, name: &str) -> io::Result<Mapping> {
        self.0.map(name)
    }
    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        self.0.rename(from, to).map(|()| self.1.tick())
    }
    fn remove(&self, name: &str) -> io::Result<()> {
        self.0.remove(name)
    }
    fn list(&self) -> io::Result<Vec<String>> {
        self.0.list()
    }
    fn sync_names(&self) -> io::Result<()> {
        self.0.sync_names().map(|()| self.1.tick())
    }
    fn lock(&self, name: &'static str, mode: LockMode) -> io::Result<LockGuard> {
        self.0.lock(name, mode)
    }
    fn shared_words(&self) -> io::Result<SharedWords> {
        self.0.shared_words()
    }
}

impl File for Stopping<Box<dyn File>> {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read_at(offset, buffer)
    }
    fn write_at(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        self.0.write_at(offset, bytes)
    }
    fn sync(&self) -> io::Result<()> {
        self.0.sync().map(|()| self.1.tick())
    }
}

fn change<T>(word: &str, in_use: usize, call: impl FnOnce() -> lazaretto::Result<T>) -> T {
    report(&Report::Trying(word.into(), in_use));
    let reply = call().unwrap();
    report(&Report::Done);
    reply
}

/// Writes records with a new word, and perhaps hides them, by id or by source.
fn write(store: &Lazaretto, word: &str, count: usize, random: &mut fastrand::Rng) {
    let selector = if count == 1 {
        change(word, 1, || store.remember(&anyone(), word)).id.into()
    } else {
        let line = json!({ "text": word, "source": word, "vector": [1, 2] });
        change(word, count, || import(store, vec![line; count]));
        Selector::source(word)
    };
    match random.u8(..5) {
        0 | 1 => _ = change(word, 0, || store.forget(&anyone(), &selector)),
        2 | 3 => {
            let hold = change(word, 0, || store.quarantine(&anyone(), &selector, "a test")).hold;
            if random.bool() {
                change(word, count, || store.restore(&anyone(), hold));
            }
        }
        _ => {}
    }
}

#[test]
#[ignore = "the kill test runs it, as a process of its own"]
fn work() {
    let Ok(orders) = std::env::var(ORDERS) else { return };
    let Orders { folder, role, seed, stops_after, hidden } = serde_json::from_str(&orders).unwrap();
    let disk = Stopping(OsDisk::new(&folder).unwrap(), Countdown(Arc::new(stops_after.into())));
    let options = Options { background: seed % 2 == 0, ..options("external:2", "") };
    let (store, mut random) =
        (options.open_on(Arc::new(disk)).unwrap(), fastrand::Rng::with_seed(seed));
    for number in 0.. {
        report(&Report::Working);
        let word = format!("w{seed}n{number}");
        match role {
            Role::Writer => write(&store, &word, 1, &mut random),
            Role::Importer => write(&store, &word, BULK, &mut random),
            Role::Merger if random.bool() => store.compact().unwrap(),
            Role::Merger => _ = store.settle().unwrap(),
            Role::Reader => hidden.iter().for_each(|word| assert_eq!(served(&store, word), 0)),
        }
    }
}
