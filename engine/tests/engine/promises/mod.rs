//! Promises 1, 2, 3, 5, 7 and 8: random operations on a store and on a plain model must agree,
//! through merges, reopening and power loss. `LAZARETTO_SEEDS` runs more seeds.

mod crashes;
mod doctor;
mod faults;
mod model;
mod volume;

use std::collections::BTreeSet;
use std::sync::Arc;

use fastrand::Rng;
use lazaretto::disk::{Disk, SimDisk};
use lazaretto::{
    Caller, Channel, Error, Lazaretto, List, Mode, Recall, RecordId, Remember, Scope, Selector,
    Status,
};
use serde_json::json;

use self::faults::Faults;
use self::model::{Memory, Model};
use crate::support::{import, options, raw, scale};

const ORIGINS: [(Channel, &str, u8); 8] = [
    (Channel::User, "user", 90),
    (Channel::Operator, "ops", 100),
    (Channel::Agent, "agent", 50),
    (Channel::Document, "manual", 60),
    (Channel::Web, "https://a.example/1", 20),
    (Channel::Web, "https://www.a.example/2", 20),
    (Channel::Web, "https://not-a.example/1", 20),
    (Channel::Tool, "manual", 30),
];

struct Run {
    random: Rng,
    policy: String,
    disk: SimDisk,
    /// The second only reads, as another process would.
    stores: [Lazaretto; 2],
    model: Model,
    /// Few values make records collide more.
    variety: usize,
    /// The sizes to choose from.
    imports: &'static [usize],
    documents: tempfile::TempDir,
    /// If set, each call is first tried with a fault at each of its steps.
    faults: Option<Faults>,
}

fn open(disk: &SimDisk, policy: &str) -> [Lazaretto; 2] {
    [(); 2].map(|()| options("external:8", policy).open_on(Arc::new(disk.clone())).unwrap())
}

fn vector(text: &str) -> Vec<f32> {
    let mut random = Rng::with_seed(
        text.bytes().fold(0, |seed: u64, byte| seed.wrapping_mul(31).wrapping_add(byte.into())),
    );
    (0..8).map(|_| random.f32() + 0.1).collect()
}

impl Run {
    fn new(seed: u64) -> Self {
        let policy = format!(
            "screening: {{enabled: {}}}\nwrite: {{shape: false, rate: {{outside: null, inside: null}}}}",
            seed % 4 < 2
        );
        let disk = SimDisk::default();
        Self {
            random: Rng::with_seed(seed),
            stores: open(&disk, &policy),
            policy,
            disk,
            model: Model::default(),
            variety: [1, 3][seed as usize % 2],
            imports: &[3, 20, 260],
            documents: tempfile::tempdir().unwrap(),
            faults: None,
        }
    }

    fn name(&mut self, names: [&str; 2]) -> Option<String> {
        [None, Some(names[0].into()), Some(names[1].into())][self.random.usize(..self.variety)]
            .clone()
    }

    fn caller(&mut self) -> Caller {
        let tenant = self.name(["acme", "acme-corp"]).or(Some("acme".into()));
        Caller {
            tenant,
            user: self.name(["al", "ali"]),
            project: self.name(["p", "al"]),
            session: self.random.choice([None, Some("s".into()), Some("s2".into())]).unwrap(),
            task: None,
        }
    }

    fn pick(&mut self, passes: impl Fn(&Memory) -> bool) -> Option<Memory> {
        self.random.choice(self.model.stored().filter(|it| passes(it)).collect::<Vec<_>>()).cloned()
    }

    fn memory(&mut self, writer: Caller) -> (Memory, Channel) {
        let (channel, source, authority) = self.random.choice(ORIGINS).unwrap();
        let scope = self
            .random
            .choice(Scope::ALL.iter().take(self.variety + 1))
            .copied()
            .filter(|&it| it != Scope::Session || writer.session.is_some());
        let mut slot =
            || self.random.choice([None, None, Some("x".into()), Some("y".into())]).unwrap();
        let (key, reference) = (slot(), slot());
        // Digits keep the stemmer off it.
        let text = format!("memo {:016x}7", self.random.u64(..));
        let (parents, replaces, batch, forgotten) = Default::default();
        let id = "m0".parse().unwrap();
        (
            Memory {
                id,
                text,
                writer,
                scope: scope.unwrap_or(Scope::Project),
                source: source.into(),
                batch,
                authority,
                key,
                reference,
                parents,
                replaces,
                forgotten,
            },
            channel,
        )
    }

    fn selector(&mut self, by: &Caller) -> Option<Selector> {
        let target = self.pick(|it| it.is_reached_by(by))?;
        let none = Selector::default();
        Some(match self.random.u8(..12) {
            0 | 1 => Selector::source(target.source),
            2 => Selector::source("a.example"),
            3 => Selector { batch: Some(target.batch?), ..none },
            4 => Selector { matching: Some(target.text[..7].into()), ..none },
            5 => Selector {
                written_in: Some(target.writer.session?),
                source: Some(target.source),
                ..none
            },
            6 => Selector {
                subject: Some(target.writer.user?),
                matching: Some("memo a".into()),
                ..none
            },
            _ => target.id.into(),
        })
    }

    /// Runs `call`, perhaps cutting the power in it. Says whether it took effect: an acknowledged
    /// call must have, and any other must have wholly or not at all.
    fn attempt<T>(&mut self, call: impl Fn(&Lazaretto) -> lazaretto::Result<T>) -> bool {
        if let Some(faults) = &mut self.faults {
            faults.strike_each_step(&self.disk, &call);
        }
        let generation = |store: &Lazaretto| store.stats(None).unwrap().generation;
        let (before, cuts_power) = (generation(&self.stores[0]), self.random.u8(..5) == 0);
        if cuts_power {
            let steps = self.random.choice([3, 30, 90]).unwrap();
            self.disk.fail_after(self.random.u64(..steps));
        }
        let outcome = call(&self.stores[0]);
        if !cuts_power {
            return outcome.map(|_| true).unwrap();
        }
        assert!(outcome.is_ok() || self.disk.has_failed(), "{:?}", outcome.err());
        self.disk = self.disk.after_power_loss(self.random.u64(..));
        self.stores = open(&self.disk, &self.policy);
        outcome.is_ok() || generation(&self.stores[0]) > before
    }

    /// Tells the model of records that the store has taken, with the ids that it gave them.
    fn written(&mut self, memories: Vec<Memory>) {
        let reviewer = Caller { tenant: memories[0].writer.tenant.clone(), ..Caller::default() };
        let newest = self.stores[0]
            .list(&reviewer, &List { reviewer: true, limit: memories.len(), ..List::default() })
            .unwrap();
        assert_eq!(newest.records.len(), memories.len());
        for (memory, stored) in
            memories.into_iter().zip(newest.records.into_iter().rev().map(|it| it.record))
        {
            assert_eq!(memory.text, stored.text);
            assert!(memory.parents.iter().all(|parent| stored.parents.contains(parent)));
            self.model.write(Memory {
                id: stored.id,
                batch: stored.batch,
                parents: stored.parents,
                ..memory
            });
            assert_eq!(stored.authority, self.model.get(stored.id).authority, "promise 5");
        }
    }

    fn remember(&mut self) {
        let caller = self.caller();
        let (mut memory, channel) = self.memory(caller.clone());
        for _ in 0..self.random.choice([0, 0, 1, 2]).unwrap() {
            memory.parents.extend(self.pick(|it| it.is_in_scope_of(&caller)).map(|it| it.id));
        }
        if self.random.u8(..6) == 0 {
            memory.replaces.extend(self.pick(|it| it.is_in_scope_of(&caller)).map(|it| it.id));
        }
        let request = Remember {
            scope: Some(memory.scope),
            key: memory.key.clone(),
            reference: memory.reference.clone(),
            derived_from: memory.parents.clone(),
            supersedes: memory.replaces.first().copied(),
            vector: Some(vector(&memory.text)),
            ..Remember::new(&memory.text).origin(channel, &memory.source)
        };
        if self.attempt(|store| store.remember(&caller, request.clone())) {
            self.written(vec![memory]);
        }
    }

    fn import(&mut self) {
        let (tenant, count) = (self.caller().tenant, *self.random.choice(self.imports).unwrap());
        let (mut memories, mut lines) = (Vec::new(), Vec::new());
        for number in 0..count {
            let writer = Caller { tenant: tenant.clone(), ..self.caller() };
            let (mut it, channel) = self.memory(writer.clone());
            if number > 20 {
                (it.key, it.reference) = (None, None);
            }
            let Caller { user, project, session, .. } = writer;
            lines.push(json!({
                "text": it.text, "channel": channel, "source": it.source, "scope": it.scope, "key": it.key, "ref": it.reference,
                "tenant": tenant, "user": user, "project": project, "session": session, "vector": vector(&it.text),
            }));
            memories.push(it);
        }
        if self.attempt(|store| import(store, lines.clone())) {
            self.written(memories);
        }
    }

    fn hide(&mut self, for_good: bool) {
        let by = if self.random.bool() {
            self.caller()
        } else {
            Caller { tenant: self.caller().tenant, ..Caller::default() }
        };
        let Some(selector) = self.selector(&by) else { return };
        let counted = self.stores[1].preview(&by, &selector).unwrap();
        assert_eq!(
            (counted.direct, counted.derived),
            self.model.count(&by, &selector),
            "{selector:?}"
        );
        if for_good {
            if self.attempt(|store| store.forget(&by, &selector)) {
                self.model.forget(&by, &selector);
            }
        } else if self.attempt(|store| store.quarantine(&by, &selector, "a test")) {
            self.model.quarantine(
                self.stores[0].holds(&by).unwrap().last().unwrap().id,
                &by,
                &selector,
            );
        }
    }

    fn restore(&mut self) {
        let Some((hold, by)) = self.random.choice(self.model.hold_ids()) else { return };
        if self.attempt(|store| store.restore(&by, hold)) {
            self.model.restore(hold);
        }
    }

    fn step(&mut self) {
        match self.random.u8(..40) {
            0..2 => self.import(),
            2..8 => self.hide(false),
            8..13 => self.restore(),
            13..15 => self.hide(true),
            15 | 16 => _ = self.attempt(Lazaretto::settle),
            17 => _ = self.attempt(Lazaretto::compact),
            18 => self.stores = open(&self.disk, &self.policy),
            _ => self.remember(),
        }
    }

    /// Promises 2 and 3, by every route.
    fn check_visibility(&mut self) {
        let (caller, store) = (self.caller(), self.stores[self.random.usize(..2)].clone());
        let in_use = self.model.in_use();
        let expected: BTreeSet<_> =
            in_use.iter().filter(|it| it.is_in_scope_of(&caller)).map(|it| it.id).collect();
        let listed =
            store.list(&caller, &List { limit: 10_000, ..List::default() }).unwrap().records;
        assert_eq!(listed.iter().map(|it| it.record.id).collect::<BTreeSet<_>>(), expected, "list");
        let hits = |request| {
            store
                .recall(&caller, request)
                .unwrap()
                .hits
                .iter()
                .map(|hit| hit.id)
                .collect::<BTreeSet<RecordId>>()
        };
        let mode = self.random.choice(Mode::ALL).copied().unwrap();
        assert_eq!(
            hits(Recall { k: 10_000, mode, vector: Some(vector("")), ..raw("memo") }),
            expected,
            "{mode}"
        );
        assert!(
            hits(Recall { vector: Some(vector("")), ..Recall::new("memo") }).is_subset(&expected)
        );

        let Some(it) = self.random.choice(&self.model.memories) else { return };
        match store.show(&caller, it.id) {
            Err(Error::NotFound { .. }) => {
                assert!(it.forgotten.is_some() || !it.is_in_scope_of(&caller))
            }
            Ok(shown) if self.model.held().contains(&it.id) => {
                assert!(shown.status == Status::Quarantined && shown.record.text != it.text)
            }
            Ok(shown) => assert_eq!(
                (shown.status == Status::Active, &shown.record.text, it.is_in_scope_of(&caller)),
                (expected.contains(&it.id), &it.text, true)
            ),
            Err(error) => panic!("{error}"),
        }
        let named: Vec<_> = in_use
            .iter()
            .filter(|it| expected.contains(&it.id) && it.reference.as_deref() == Some("x"))
            .map(|it| it.id)
            .collect();
        let found = store.get(&caller, "x").unwrap().map(|it| it.record.id);
        assert!(found.map_or(named.is_empty(), |id| named.contains(&id)), "{found:?} of {named:?}");
    }

    /// Promise 7. A text's rare word is in the term dictionary uncompressed, if it is anywhere.
    fn check_erasure(&self) {
        self.stores[0].compact().unwrap();
        let files: Vec<_> = self
            .disk
            .list()
            .unwrap()
            .iter()
            .map(|name| (*self.disk.map(name).unwrap()).as_ref().to_vec())
            .collect();
        for it in &self.model.memories {
            let stored = files
                .iter()
                .any(|file| memchr::memmem::find(file, &it.text.as_bytes()[5..]).is_some());
            assert_eq!(stored, it.forgotten.is_none(), "{it:?}");
        }
        let verified = self.stores[1].verify().unwrap();
        assert_eq!(
            (verified.problems, verified.records),
            (Vec::new(), self.model.stored().count() as u64)
        );
    }
}

fn seeds(default: u64) -> std::ops::Range<u64> {
    0..scale("LAZARETTO_SEEDS", default)
}

#[test]
fn the_store_agrees_with_the_model() {
    for seed in seeds(12) {
        println!("seed {seed}");
        let mut run = Run::new(seed);
        for _ in 0..150 {
            run.step();
            run.check_visibility();
        }
        run.check_erasure();
    }
}
