//! Runs one call again and again on copies of a disk, with each fault at each of its steps in turn.
//! Whoever opens the store afterwards must find it as it was before the call or after it, and after
//! it if the call was acknowledged.

use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;
use lazaretto::disk::{Fault, SimDisk};
use lazaretto::{Caller, Error, Lazaretto, List, Mode, Options, Recall, Result};

use crate::support::raw;

/// The tenant of the writes that show a recovered store to be writable.
const WITNESS: &str = "witness";

/// Every record with its standing, and what recalls serve.
type View = Vec<String>;

pub fn in_tenant(tenant: &str) -> Caller {
    Caller { tenant: Some(tenant.into()), ..Caller::default() }
}

pub struct Faults {
    random: Rng,
    options: Options,
    /// One for each tenant.
    readers: Vec<Caller>,
    /// The crashed stores that were opened and checked, by kind of crash.
    pub crashes: BTreeMap<&'static str, u64>,
}

impl Faults {
    pub fn new(seed: u64, options: Options, readers: Vec<Caller>) -> Self {
        Self { random: Rng::with_seed(seed), options, readers, crashes: BTreeMap::new() }
    }

    fn open(&self, disk: &SimDisk) -> Result<Lazaretto> {
        self.options.clone().open_on(Arc::new(disk.clone()))
    }

    fn view(&self, store: &Lazaretto) -> View {
        let mut view = vec![store.policy().unwrap().digest().to_owned()];
        for reader in &self.readers {
            let all = List { reviewer: true, limit: 10_000, ..List::default() };
            view.extend(store.list(reader, &all).unwrap().records.into_iter().map(|it| {
                let lazaretto::Record { id, text, authority, .. } = it.record;
                format!("{id} {text} {authority} {} {:?}", it.status, it.holds)
            }));
            for mode in [Mode::Text, Mode::Vector] {
                let request = Recall { k: 10_000, mode, vector: Some(vec![1.0; 8]), ..raw("memo") };
                let hits = store.recall(reader, request).unwrap().hits;
                let mut ids: Vec<_> = hits.iter().map(|hit| hit.id).collect();
                ids.sort_unstable();
                view.push(format!("{mode} {ids:?}"));
            }
        }
        view
    }

    /// Opens a crashed store, which must show one of `allowed`.
    fn recover(
        &mut self,
        kind: &'static str,
        disk: &SimDisk,
        allowed: &[View],
    ) -> (Lazaretto, View) {
        *self.crashes.entry(kind).or_default() += 1;
        let store = self.open(disk).unwrap();
        let view = self.view(&store);
        assert!(allowed.contains(&view), "after {kind}: {view:#?} is not one of {allowed:#?}");
        (store, view)
    }

    pub fn strike_each_step<T>(&mut self, disk: &SimDisk, call: impl Fn(&Lazaretto) -> Result<T>) {
        let unharmed = self.open(&disk.fork()).unwrap();
        let before = self.view(&self.open(&disk.fork()).unwrap());
        call(&unharmed).unwrap();
        let states = [before, self.view(&unharmed)];
        for step in 0.. {
            let struck =
                [Fault::Death, Fault::DeathAfter, Fault::Error, Fault::Full].map(|fault| {
                    let _context = Context(fault, step);
                    self.strike(&disk.fork(), fault, step, &states, &call)
                });
            if !struck.contains(&true) {
                break;
            }
        }
    }

    /// Says whether the call got as far as `step`.
    fn strike<T>(
        &mut self,
        disk: &SimDisk,
        fault: Fault,
        step: u64,
        states: &[View; 2],
        call: impl Fn(&Lazaretto) -> Result<T>,
    ) -> bool {
        let own = disk.for_another_process();
        let (bystander, victim) = (self.open(disk).unwrap(), self.open(&own).unwrap());
        bystander.stats(None).unwrap();
        own.inject(fault, step, self.random.u64(..));
        let outcome = call(&victim).map(drop);
        let struck = own.has_failed();
        assert!(
            outcome.is_ok() || struck && matches!(outcome, Err(Error::Storage(_))),
            "{outcome:?}"
        );
        let allowed = &states[usize::from(outcome.is_ok())..];
        self.lose_power(disk, allowed);
        if struck {
            disk.set_full(false);
            let survivor = matches!(fault, Fault::Error | Fault::Full).then_some(victim);
            self.carry_on(disk, allowed, bystander, survivor);
        }
        struck
    }

    /// Also cuts the power again, in the first write or compaction after the first cut.
    fn lose_power(&mut self, disk: &SimDisk, allowed: &[View]) {
        let disk = disk.after_power_loss(self.random.u64(..));
        let (_, view) = self.recover("power loss", &disk.fork(), allowed);
        let compacts = self.random.u8(..8) == 0;
        disk.fail_after(self.random.u64(..if compacts { 100 } else { 20 }));
        let _ = self.open(&disk).and_then(|store| match compacts {
            true => store.compact(),
            false => store.remember(&in_tenant(WITNESS), "recovered").map(drop),
        });
        let disk = disk.after_power_loss(self.random.u64(..));
        self.recover("second power loss, in recovery", &disk, &[view]);
    }

    /// The machine stays up. What any process acknowledges next must be durable, with all before it.
    fn carry_on(
        &mut self,
        disk: &SimDisk,
        allowed: &[View],
        bystander: Lazaretto,
        survivor: Option<Lazaretto>,
    ) {
        let write = |store: &Lazaretto| store.remember(&in_tenant(WITNESS), "carried on");
        let old_writer = [None, Some(&bystander), survivor.as_ref()][self.random.usize(..3)];
        // A process that has seen a sync fail may refuse.
        let by_old_writer = old_writer.and_then(|store| write(store).ok());
        let (fresh, view) = self.recover("kill or I/O error", disk, allowed);
        assert_eq!(self.view(&bystander), view, "a running process disagrees with a new one");
        let witness = by_old_writer.unwrap_or_else(|| write(&fresh).unwrap()).id;

        let disk = disk.after_power_loss(self.random.u64(..));
        let (store, view) = self.recover("power loss after carrying on", &disk, &[view]);
        store.inspect(&in_tenant(WITNESS), witness).unwrap();
        if self.random.u8(..8) == 0 {
            store.compact().unwrap();
            assert_eq!(self.view(&store), view, "after compaction");
            assert_eq!(store.verify().unwrap().problems, [""; 0]);
            assert!(self.readers.iter().all(|it| store.journal(it).verify(None).unwrap().ok));
        }
    }
}

/// Names the fault if a check fails.
struct Context(Fault, u64);

impl Drop for Context {
    fn drop(&mut self) {
        if std::thread::panicking() {
            println!("with {:?} at step {}", self.0, self.1);
        }
    }
}
