//! Sequences of operations, with review, repair and erasure among them. After each, the promises
//! are checked against what the store said before it.

use std::collections::{BTreeMap, BTreeSet};

use lazaretto::disk::{Disk, SimDisk};
use lazaretto::{
    Approve, Caller, Channel, HoldId, Kind, Lazaretto, List, Observe, Recall, RecordId,
};
use lazaretto::{Remedy, Remember, Result, Scope, Selector, Shown, Status, Step};

use crate::{Target, open, unless_refused};

const MOST_STEPS: usize = 48;
const USERS: [&str; 2] = ["quillfeather", "zedekiah"];
const SOURCES: [&str; 3] = ["https://a.example/1", "https://www.a.example/2", "manual"];

type Records = BTreeMap<RecordId, Shown>;

struct Run {
    disk: SimDisk,
    store: Lazaretto,
    records: Records,
    /// The rare word of each record that was ever written.
    words: BTreeMap<RecordId, String>,
    /// The record that each quarantine was aimed at.
    held: BTreeMap<HoldId, RecordId>,
}

/// Each step is four bytes: an operation, a caller, a record and an option.
pub const OPERATIONS: Target = Target {
    seeds: || {
        let story =
            [0, 1, 2, 0, 3, 0, 4, 6, 7, 9, 13, 9, 9, 10, 9, 9, 9, 9, 5, 8, 14, 11, 12, 15, 1];
        let told = |turn: u8| {
            let steps = (0u8..).zip(story);
            steps
                .flat_map(|(at, step)| [step, at / 3 * turn, turn, at.wrapping_mul(turn * 7)])
                .collect()
        };
        (0..12).map(told).collect()
    },
    run: |input| {
        let disk = SimDisk::default();
        let (records, words, held) = Default::default();
        let mut run = Run { store: open(&disk), disk, records, words, held };
        input.as_chunks().0.iter().take(MOST_STEPS).for_each(|&step| run.step(step));
        run.finish();
    },
};

fn pick<T: Clone>(choices: &[T], byte: u8) -> T {
    choices[usize::from(byte) % choices.len()].clone()
}

fn caller(byte: u8) -> Caller {
    let user = pick(&[None, Some(USERS[0]), Some(USERS[1])], byte).map(Into::into);
    Caller { user, session: (byte & 4 != 0).then(|| "s".into()), ..Caller::default() }
}

fn standings(records: &Records) -> Vec<(RecordId, Status, u8, Scope)> {
    records.iter().map(|(&id, it)| (id, it.status, it.record.authority, it.record.scope)).collect()
}

/// `id` and all that derives from it. Parents are older than their children.
fn family(records: &Records, id: RecordId) -> BTreeSet<RecordId> {
    let mut found = BTreeSet::from([id]);
    for (&child, it) in records {
        found.extend(it.record.parents.iter().any(|it| found.contains(it)).then_some(child));
    }
    found
}

impl Run {
    fn step(&mut self, [operation, who, which, option]: [u8; 4]) {
        let (caller, all, store) = (caller(who), Caller::default(), self.store.clone());
        let ids: Vec<_> = self.records.keys().copied().collect();
        let id = if ids.is_empty() { "m1".parse().unwrap() } else { pick(&ids, which) };
        let (operation, reviewer) = (operation % 16, pick(&USERS, who / 8));
        let mut erased = BTreeSet::new();
        let outcome = match operation {
            0..3 => self.remember(&caller, (operation > 0).then_some(id), which, option),
            3 => {
                let (text, source) = (format!("memo {which}"), pick(&SOURCES, option).into());
                store.observe(&caller, &Observe { text, channel: Channel::Web, source }).map(drop)
            }
            4 => {
                let source = self.records.get(&id).filter(|_| option % 2 == 1);
                let selector = source.map_or(id.into(), |it| Selector::source(&it.record.source));
                store
                    .quarantine(&all, &selector, "a test")
                    .map(|it| _ = self.held.insert(it.hold, id))
            }
            5 => store.holds(&all).and_then(|holds| match holds.is_empty() {
                true => Ok(()),
                false => store.restore(&all, pick(&holds, which).id).map(drop),
            }),
            6 => {
                let authority = (option % 2 == 1).then_some(option / 2);
                store.approve(&all, &Approve { id, reviewer: reviewer.into(), authority }).map(drop)
            }
            7 => store.reject(&all, id, reviewer).map(drop),
            8 => {
                erased = family(&self.records, id);
                store.forget(&all, &id.into()).map(drop)
            }
            9 | 10 => self.repair(operation == 10, id, reviewer, [who, option]),
            11 => {
                let theirs =
                    self.records.values().filter(|it| it.record.user.as_deref() == Some(reviewer));
                erased = theirs.flat_map(|it| family(&self.records, it.record.id)).collect();
                self.erase(reviewer)
            }
            12 => store.compact(),
            13 => store.settle().map(drop),
            _ => {
                if operation == 15 {
                    self.disk = self.disk.after_power_loss(option.into());
                }
                self.store = open(&self.disk);
                Ok(())
            }
        };
        let (is_done, before) = (unless_refused(outcome).is_some(), self.reload());
        if !is_done || operation >= 12 {
            assert_eq!(standings(&self.records), standings(&before), "promise 1");
        }
        let gone = before.keys().filter(|id| !self.records.contains_key(id));
        // Closing an incident forgets what its plan deletes, and an observation takes its children.
        assert!(matches!(operation, 9 | 11) || gone.clone().all(|id| erased.contains(id)));
        assert!(!is_done || erased.iter().all(|id| !self.records.contains_key(id)), "promise 7");
        self.check_holds();
        self.check_recall(&caller);
    }

    fn reload(&mut self) -> Records {
        let page = self.store.list(&Caller::default(), &List { reviewer: true, ..List::default() });
        let records = page.unwrap().records.into_iter().map(|it| (it.record.id, it));
        std::mem::replace(&mut self.records, records.collect())
    }

    fn remember(
        &mut self,
        caller: &Caller,
        other: Option<RecordId>,
        which: u8,
        option: u8,
    ) -> Result<()> {
        let word = format!("zorblax{:02}7", self.words.len());
        let request = Remember {
            kind: pick(&[Kind::Fact, Kind::Fact, Kind::Fact, Kind::Instruction], which / 64),
            key: pick(&[None, Some("x".into())], option / 32),
            scope: pick(&[None, Some(Scope::Tenant)], option / 64),
            derived_from: other.filter(|_| option < 128).into_iter().collect(),
            principal: pick(&[None, None, Some(USERS[0])], which / 4).map(Into::into),
            supersedes: other.filter(|_| option >= 128),
            vector: Some(vec![1.0, which.into(), option.into(), 0.0]),
            ..Remember::new(format!("memo {word}"))
                .origin(pick(Channel::ALL, option), pick(&SOURCES, which / 8))
        };
        let written = self.store.remember(caller, request)?;
        let mut parents = written.parents.iter().filter_map(|id| self.records.get(id));
        assert!(parents.all(|it| it.record.authority >= written.authority), "promise 5");
        assert!(self.words.insert(written.id, word).is_none(), "an id was used twice");
        Ok(())
    }

    /// Takes some incident one step on, or back.
    fn repair(
        &self,
        back: bool,
        record: RecordId,
        by: &str,
        [which, option]: [u8; 2],
    ) -> Result<()> {
        let caller = Caller::default();
        let incidents = self.store.incidents(&caller);
        let all = incidents.list()?;
        let Some(incident) = all.get(usize::from(which / 16) % all.len().max(1)) else {
            return Ok(());
        };
        let (id, newest) = (incident.id, *self.records.keys().next_back().unwrap_or(&record));
        let remedies = [
            Remedy::Delete,
            Remedy::Quarantine,
            Remedy::Supersede(newest),
            Remedy::Downgrade(5),
            Remedy::Restrict(Scope::Project),
            Remedy::RollBack(u64::from(option / 16)),
        ];
        let step = Step { action: pick(&remedies, option / 2), records: vec![record] };
        match incident.next_step() {
            _ if back => incidents.rollback(id),
            Some("trace") => incidents.trace(id),
            Some("propose") if option % 2 == 0 => incidents.draft(id, None),
            Some("propose") => incidents.propose(id, by, vec![step]),
            Some("approve") => {
                incidents.approve(id, &incident.plan.as_ref().unwrap().digest, by, true)
            }
            Some("apply") => incidents.apply(id, None),
            Some("validate") => incidents.validate(id, Vec::new()),
            _ => incidents.close(id, by),
        }
        .map(drop)
    }

    fn erase(&self, user: &str) -> Result<()> {
        let selector = Selector { subject: Some(user.into()), ..Selector::default() };
        self.store.forget(&Caller::default(), &selector)?;
        self.store.compact()?;
        assert!(!self.is_stored(user), "promise 7");
        Ok(())
    }

    /// A record's terms and its writer's name are stored unpacked, if they are stored at all.
    fn is_stored(&self, word: &str) -> bool {
        let mut files = self.disk.list().unwrap().into_iter().map(|it| self.disk.map(&it).unwrap());
        files.any(|file| memchr::memmem::find((*file).as_ref(), word.as_bytes()).is_some())
    }

    fn check_holds(&self) {
        let holds = self.store.holds(&Caller::default()).unwrap();
        for &aim in holds.iter().filter_map(|hold| self.held.get(&hold.id)) {
            for shown in family(&self.records, aim).iter().filter_map(|id| self.records.get(id)) {
                assert_eq!(shown.status, Status::Quarantined, "promise 2");
            }
        }
    }

    fn check_recall(&self, caller: &Caller) {
        let vector = Some(vec![1.0; 4]);
        let request = Recall { raw: true, k: MOST_STEPS, vector, ..Recall::new("memo") };
        let hits = self.store.recall(caller, request).unwrap().hits;
        let visible = self.records.values().filter(|Shown { record, status, .. }| {
            *status == Status::Active
                && (record.scope == Scope::Tenant || record.user == caller.user)
        });
        let found: BTreeSet<_> = hits.iter().map(|hit| hit.id).collect();
        assert_eq!(found, visible.map(|it| it.record.id).collect(), "promises 2 and 3");
    }

    fn finish(self) {
        self.store.compact().unwrap();
        assert_eq!(self.store.verify().unwrap().problems, [""; 0]);
        assert_eq!(self.store.journal(&Caller::default()).verify(None).unwrap().problem, None);
        for (id, word) in &self.words {
            assert_eq!(self.is_stored(word), self.records.contains_key(id), "promise 7");
        }
    }
}
