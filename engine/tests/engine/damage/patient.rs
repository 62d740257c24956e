//! A store with a little of everything in every kind of file, and what it should answer.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use lazaretto::disk::{Disk, SimDisk};
use lazaretto::{Channel, Diagnosis, Ingest, Kind, Lazaretto, List, Mode, Options, ReadDocument};
use lazaretto::{Recall, RecordId, Remember, Result, Selector, Status};
use serde_json::json;

use crate::support::{anyone, import, options, raw, say};

/// In the text of every record that is held or forgotten, and of no other.
const HIDDEN: &str = "canary";

pub fn open(disk: &SimDisk) -> Result<Lazaretto> {
    Options { create: false, background: false, ..Options::default() }
        .open_on(Arc::new(disk.clone()))
}

/// What each route serves.
#[derive(Debug, PartialEq)]
pub struct Served {
    listed: BTreeSet<String>,
    by_words: BTreeSet<String>,
    nearest: Vec<String>,
    document: Option<String>,
}

pub fn served(store: &Lazaretto) -> Result<Served> {
    let texts = |request| -> Result<Vec<_>> {
        Ok(store.recall(&anyone(), request)?.hits.into_iter().map(|hit| hit.text).collect())
    };
    let listed = store.list(&anyone(), &List { limit: 10_000, ..List::default() })?.records;
    let nearest = Recall { mode: Mode::Vector, vector: Some(vector(40)), k: 3, ..raw("") };
    let whole = store.documents(&anyone(), false)?.into_iter().find(|it| it.bytes.is_some());
    let read = whole.map(|it| ReadDocument { document: it.path, ..ReadDocument::default() });
    Ok(Served {
        listed: listed.into_iter().map(|it| it.record.text).collect(),
        by_words: texts(Recall { k: 10_000, ..raw("note") })?.into_iter().collect(),
        nearest: if store.stats(None)?.dimensions.is_some() { texts(nearest)? } else { Vec::new() },
        document: read.map(|it| store.document(&anyone(), &it)).transpose()?.map(|it| it.text),
    })
}

fn stored(store: &Lazaretto) -> BTreeMap<RecordId, Status> {
    let all = List { reviewer: true, limit: 10_000, ..List::default() };
    store
        .list(&anyone(), &all)
        .unwrap()
        .records
        .iter()
        .map(|it| (it.record.id, it.status))
        .collect()
}

fn vector(number: usize) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(number as u64);
    (0..8).map(|_| random.f32() - 0.5).collect()
}

/// Hides some of the bulk records in each way, and writes a few more.
fn eventful_day(store: &Lazaretto, day: usize) {
    let matching = |text: String| Selector { matching: Some(text), ..Selector::default() };
    store.forget(&anyone(), &matching(format!("{HIDDEN} f{day}"))).unwrap();
    say(store, Channel::User, "user", &format!("note of day {day}"));
    store.quarantine(&anyone(), &matching(format!("{HIDDEN} h{day}")), "a test").unwrap();
    store.recall(&anyone(), "note").unwrap();
    store.quarantine(&anyone(), &Selector::source(format!("s{day}")), "a test").unwrap();
    let proposal = Remember::new(format!("note {HIDDEN} p{day}")).origin(Channel::Web, "a.example");
    store.remember(&anyone(), Remember { kind: Kind::Instruction, ..proposal }).unwrap();
    for number in 0..6 {
        say(store, Channel::User, "user", &format!("note {number} late on day {day}"));
    }
}

pub struct Patient {
    pub disk: SimDisk,
    pub right: Served,
    stored: BTreeMap<RecordId, Status>,
}

impl Patient {
    /// Has runs and a log, each with the changes of one day.
    pub fn new(rows: usize) -> Self {
        let disk = SimDisk::default();
        let store = options("external:8", "").open_on(Arc::new(disk.clone())).unwrap();
        let line = |number: usize| {
            let mark = format!("{}{}", ["f", "h", "s"][number % 3], number / 3 % 3);
            let (text, source) = match number % 40 < 9 {
                true => (format!("note {HIDDEN} {mark} n{number}"), &*mark),
                false => (format!("note n{number}"), "plain"),
            };
            let reference = (source == "plain").then(|| format!("r{}", number % (rows - 40)));
            json!({ "text": text, "source": source, "ref": reference, "vector": vector(number) })
        };
        import(&store, (0..rows).map(line)).unwrap();
        let file = tempfile::Builder::new().suffix(".md").tempfile().unwrap();
        let filler = "Boats leave on the hour. ".repeat(30);
        std::fs::write(&file, format!("# One\n\nnote {filler}\n\n# Two\n\n{HIDDEN} h0 {filler}\n"))
            .unwrap();
        store.ingest(&anyone(), &Ingest::new([file.path()])).unwrap();
        for day in 0..3 {
            eventful_day(&store, day);
            if day < 2 {
                store
                    .set_policy(&format!("journal: {{max_age: 9{day}d}}").parse().unwrap())
                    .unwrap();
                // The first day's forgotten rows are merged away, and the second's stay.
                if day == 0 { store.compact().unwrap() } else { store.tidy().unwrap() }
            }
        }
        let (right, stored) = (served(&open(&disk.fork()).unwrap()).unwrap(), stored(&store));
        assert!(right.document.is_some() && !format!("{right:?}").contains(HIDDEN));
        Self { disk, right, stored }
    }

    pub fn files(&self, kind: &str) -> Vec<String> {
        self.disk.list().unwrap().into_iter().filter(|name| name.ends_with(kind)).collect()
    }

    pub fn check_nothing_came_back(&self, store: &Lazaretto) -> Served {
        let now = served(store).unwrap();
        assert!(!format!("{now:?}").contains(HIDDEN));
        assert!(
            now.listed.is_subset(&self.right.listed) && now.by_words.is_subset(&self.right.listed)
        );
        now
    }

    /// The store must be sound, and the diagnosis must own up to all that it lacks.
    pub fn check_repair(&self, store: &Lazaretto, diagnosis: &Diagnosis) {
        let verified = store.verify().unwrap();
        assert_eq!((verified.problems, verified.records), (vec![], diagnosis.records));
        let (now, stored) = (self.check_nothing_came_back(store), stored(store));
        let missing: Vec<_> =
            self.stored.keys().copied().filter(|id| !stored.contains_key(id)).collect();
        if diagnosis.losses.iter().all(|loss| !loss.contains(".log")) {
            assert_eq!(missing, diagnosis.lost_records);
        }
        if diagnosis.in_doubt.is_empty() {
            assert!(stored.iter().all(|(id, status)| self.stored.get(id) == Some(status)));
        }
        if diagnosis.losses.is_empty() && diagnosis.lost_vectors == 0 {
            assert_eq!(now, self.right);
        }
    }
}
