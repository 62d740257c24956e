//! Promise 1: the model's operations, and those that it leaves out, with a fault at every step.
//! `LAZARETTO_CRASHES` asks for more crashes, and `LAZARETTO_FIRST_SEED` for others.

use std::collections::BTreeMap;
use std::panic::catch_unwind;

use lazaretto::disk::Disk;
use lazaretto::{Approve, Caller, Channel, Ingest, Kind, Lazaretto, List, Observe, Remember};
use serde_json::json;

use super::faults::{Faults, in_tenant};
use super::{Run, vector};
use crate::support::{import, options, scale};

/// The model knows nothing of this tenant.
const UNMODELLED: &str = "side";
const STEPS: usize = 30;

impl Run {
    fn with_faults(seed: u64) -> Self {
        let mut run = Self::new(seed);
        let readers = ["acme", "acme-corp", UNMODELLED].map(in_tenant).into();
        run.faults = Some(Faults::new(seed, options("external:8", ""), readers));
        // A large store makes each crash slow to check.
        run.imports = if seed % 8 == 7 { &[3, 260] } else { &[3, 8] };
        run
    }

    fn unmodelled_step(&mut self) {
        let caller = Caller { session: Some("s".into()), ..in_tenant(UNMODELLED) };
        let text = format!("memo {:x}", self.random.u32(..));
        let waiting = self.stores[0].review(&caller, &List::default()).unwrap().records.pop();
        match (self.random.u8(..8), waiting.map(|it| it.record.id)) {
            (0 | 1, Some(id)) => {
                let request = Approve { id, reviewer: "rae".into(), authority: Some(85) };
                self.attempt(|store| store.approve(&caller, &request))
            }
            (2, Some(id)) => self.attempt(|store| store.reject(&caller, id, "rae")),
            (0..3, None) => {
                let proposal = Remember::new(&text).origin(Channel::Web, "https://b.example/");
                let proposal =
                    Remember { kind: Kind::Instruction, vector: Some(vector(&text)), ..proposal };
                self.attempt(|store| store.remember(&caller, proposal.clone()))
            }
            (3, _) => {
                let request = Observe { text, channel: Channel::Tool, source: "grep".into() };
                self.attempt(|store| store.observe(&caller, &request))
            }
            (4, _) => {
                let file = self.documents.path().join("notes.md");
                std::fs::write(&file, format!("# Kept\n\nmemo kept\n\n# New\n\n{text}\n")).unwrap();
                self.attempt(|store| store.ingest(&caller, &Ingest::new([&file])))
            }
            // A change of policy seals the log, which gives merges their work.
            _ => {
                let days = self.random.u32(30..1000);
                let policy = format!("{}\njournal: {{max_age: {days}d}}", self.policy);
                let policy = policy.parse().unwrap();
                self.attempt(|store| store.set_policy(&policy));
                self.attempt(Lazaretto::settle)
            }
        };
    }

    fn crash(mut self) -> BTreeMap<&'static str, u64> {
        for _ in 0..STEPS {
            if self.random.u8(..4) == 0 {
                self.unmodelled_step();
            } else {
                self.step();
            }
            self.check_visibility();
        }
        self.faults.unwrap().crashes
    }
}

#[test]
fn no_crash_loses_an_acknowledged_change_or_serves_a_hidden_record() {
    let (wanted, mut crashes) = (scale("LAZARETTO_CRASHES", 20_000), BTreeMap::<_, u64>::new());
    for seed in scale("LAZARETTO_FIRST_SEED", 0).. {
        for (kind, count) in Run::with_faults(seed).crash() {
            *crashes.entry(kind).or_default() += count;
        }
        let total: u64 = crashes.values().sum();
        println!("through seed {seed}: {total} crashes, {crashes:?}");
        if total >= wanted {
            break;
        }
    }
}

#[test]
#[ignore = "builds a graph for each fault at each step, which takes a minute"]
fn no_crash_while_a_graph_is_built_changes_an_answer() {
    let run = Run::with_faults(0);
    let line = |n| json!({ "text": format!("memo {n}"), "tenant": "acme", "vector": vector(&format!("{n}")) });
    import(&run.stores[0], (0..5000).map(line)).unwrap();
    let mut faults = run.faults.unwrap();
    faults.strike_each_step(&run.disk, Lazaretto::settle);
    run.stores[0].settle().unwrap();
    assert!(run.disk.list().unwrap().iter().any(|name| name.ends_with(".graph")));
    println!("{:?}", faults.crashes);
}

#[test]
fn a_disk_that_ignores_any_one_kind_of_sync_is_caught() {
    let passes = |ignored: &'static str| {
        let run = Run::with_faults(0);
        run.disk.ignore_syncs(ignored);
        let (mut faults, caller) = (run.faults.unwrap(), in_tenant("acme"));
        let note = Remember { vector: Some(vector("memo")), ..Remember::new("memo") };
        let policy = "journal: {max_age: 9d}".parse().unwrap();
        catch_unwind(std::panic::AssertUnwindSafe(|| {
            faults.strike_each_step(&run.disk, |store| store.remember(&caller, note.clone()));
            run.stores[0].remember(&caller, note.clone()).unwrap();
            faults.strike_each_step(&run.disk, |store| store.set_policy(&policy));
        }))
        .is_ok()
    };
    assert!(passes("no such file"));
    for ignored in [".log", ".run", ".rows", ".vectors", "manifest.new", "."] {
        assert!(!passes(ignored), "nobody noticed that {ignored} was not synced");
    }
}
