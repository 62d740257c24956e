//! Writers, importers, mergers and readers on one store, each killed with SIGKILL: at a random
//! moment, or just after a sync. `LAZARETTO_KILLS` asks for more kills.
#![cfg(unix)]

mod worker;

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use fastrand::Rng;
use lazaretto::{Lazaretto, Recall};
use parking_lot::Mutex;

use self::worker::{ORDERS, Orders, Report, Role};
use crate::support::{anyone, options, raw, scale};

const ROLES: [Role; 5] = [Role::Writer, Role::Writer, Role::Importer, Role::Merger, Role::Reader];
const ROUNDS_PER_STORE: u64 = 10;

/// For each word, how many records may be in use: two counts if a call on it was cut off.
type Expected = BTreeMap<String, [usize; 2]>;

fn served(store: &Lazaretto, word: &str) -> usize {
    store.recall(&anyone(), Recall { k: 1000, ..raw(word) }).unwrap().hits.len()
}

#[derive(Debug, Default)]
struct Tally {
    kills: u64,
    just_after_a_sync_or_rename: u64,
    within_a_change: u64,
    acknowledged_changes: u64,
}

fn run_and_kill(orders: &Orders, scratch: &Path, tally: &Mutex<Tally>) -> Expected {
    let mut child = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "kills::worker::work", "--ignored", "--nocapture"])
        .env(ORDERS, serde_json::to_string(orders).unwrap())
        .env("TMPDIR", scratch)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut random = Rng::with_seed(!orders.seed);
    let most_reports = if matches!(orders.role, Role::Writer) { 60 } else { 6 };
    let (last, mut expected) = (random.usize(..most_reports), Expected::new());
    let (mut trying, mut stopped) = (None, false);
    let lines = BufReader::new(child.stdout.take().unwrap()).lines();
    // What it says between the signal and its death counts too.
    let reports = lines.filter_map(|line| serde_json::from_str(&line.unwrap()).ok());
    for (number, report) in reports.enumerate() {
        match report {
            Report::Trying(word, count) => {
                expected.entry(word.clone()).or_default()[1] = count;
                trying = Some((word, count));
            }
            Report::Done => {
                expected.extend(trying.take().map(|(word, count)| (word, [count; 2])));
                tally.lock().acknowledged_changes += 1;
            }
            Report::Working => {}
            Report::Stopped => stopped = true,
        }
        if stopped || number == last {
            std::thread::sleep(Duration::from_micros(random.u64(..5000)));
            child.kill().unwrap();
        }
    }
    assert_eq!(child.wait().unwrap().signal(), Some(9), "a {:?} failed", orders.role);
    let mut tally = tally.lock();
    tally.kills += 1;
    tally.just_after_a_sync_or_rename += u64::from(stopped);
    tally.within_a_change += u64::from(trying.is_some());
    expected
}

/// A change that was cut off may go either way, but only once.
fn check(store: &Lazaretto, expected: &mut Expected) {
    for (word, allowed) in expected {
        let count = served(store, word);
        assert!(allowed.contains(&count), "{word}: {count} is not one of {allowed:?}");
        *allowed = [count; 2];
    }
}

fn kill_on_one_store(first_round: u64, tally: &Mutex<Tally>) {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().join("store");
    let open = || options("external:2", "").open(&folder).unwrap();
    let (bystander, mut expected) = (open(), Expected::new());
    for round in first_round..first_round + ROUNDS_PER_STORE {
        let mut random = Rng::with_seed(round);
        let hidden = expected.iter().filter(|it| it.1[0] == 0).map(|it| it.0.clone());
        let orders = ROLES.map(|role| Orders {
            folder: folder.clone(),
            role,
            seed: random.u32(..).into(),
            stops_after: if random.bool() { random.i64(0..16) } else { i64::MAX },
            hidden: hidden.clone().collect(),
        });
        let mut changed: Expected = std::thread::scope(|scope| {
            let threads =
                orders.each_ref().map(|it| scope.spawn(|| run_and_kill(it, scratch.path(), tally)));
            threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
        });
        // The bystander goes first, without the help of a process that opens the store.
        let mut acknowledged = changed.clone();
        acknowledged.retain(|_, allowed| allowed[0] == allowed[1]);
        check(&bystander, &mut acknowledged);
        check(&open(), &mut changed);
        expected.extend(changed);
    }
    check(&bystander, &mut expected);
    let store = open();
    store.compact().unwrap();
    check(&store, &mut expected);
    let in_use: usize = expected.values().map(|allowed| allowed[0]).sum();
    assert_eq!(store.stats(None).unwrap().active, in_use as u64);
    assert_eq!(store.verify().unwrap().problems, [""; 0]);
    assert!(store.journal(&anyone()).verify(None).unwrap().ok);
    assert!(folder.read_dir().unwrap().count() <= 10, "compaction left orphans");
}

#[test]
fn no_kill_loses_an_acknowledged_change_or_serves_a_hidden_record() {
    let (wanted, tally) = (scale("LAZARETTO_KILLS", 200), Mutex::new(Tally::default()));
    for first_round in (0..wanted.div_ceil(ROLES.len() as u64)).step_by(ROUNDS_PER_STORE as usize) {
        kill_on_one_store(first_round, &tally);
        println!("{:?}", tally.lock());
    }
}
