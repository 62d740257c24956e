//! Random histories, damaged in one file or several: a repair serves nothing that the model hides.
//! `LAZARETTO_DAMAGES` asks for more.

use std::collections::BTreeSet;

use lazaretto::disk::{Disk, SimDisk};
use lazaretto::{List, Selector, Status};

use super::Run;
use super::faults::in_tenant;
use crate::damage::harm::{Harm, doctor, harmed, used_place};
use crate::support::scale;

impl Run {
    fn damaged_disk(&mut self) -> SimDisk {
        let (mut disk, mut names) = (self.disk.fork(), self.disk.list().unwrap());
        self.random.shuffle(&mut names);
        for name in names.iter().take(self.random.usize(1..=2)) {
            let harms = [Harm::Flip, Harm::ZeroSector, Harm::Flip, Harm::Truncate, Harm::Remove];
            let harm = self.random.choice(harms).unwrap();
            // A flip could make its format a later release's.
            let harm = if name == "manifest" { Harm::Truncate } else { harm };
            if let Some(at) = used_place(&disk, name, &mut self.random) {
                println!("{name}: {harm:?} at {at}");
                disk = harmed(&disk, name, harm, at);
            }
        }
        disk
    }

    /// Says whether any record is still in use.
    fn check_repair(&mut self) -> bool {
        let disk = self.damaged_disk();
        let diagnosis = doctor(&disk, Some(&SimDisk::default())).unwrap();
        let store = crate::damage::open(&disk).unwrap();
        assert!(store.verify().unwrap().ok);
        let in_use: BTreeSet<_> = self.model.in_use().iter().map(|it| it.id).collect();
        let (all, mut serves) = (List { reviewer: true, limit: 10_000, ..List::default() }, false);
        for tenant in ["acme", "acme-corp"] {
            let doubt =
                diagnosis.in_doubt.iter().find(|it| it.tenant == tenant).and_then(|it| it.hold);
            for it in store.list(&in_tenant(tenant), &all).unwrap().records {
                let (id, is_active) = (it.record.id, it.status == Status::Active);
                let is_doubted = doubt.is_some_and(|hold| it.holds.contains(&hold));
                assert!(
                    is_doubted || is_active == in_use.contains(&id),
                    "{it:?} after {diagnosis:?}"
                );
                serves |= is_active;
            }
        }
        serves
    }
}

#[test]
fn no_repair_serves_what_the_model_hides() {
    let (mut repairs, mut serving) = (0, 0);
    for seed in 0..scale("LAZARETTO_DAMAGES", 4) {
        let mut run = Run::new(seed);
        for step in 0..120 {
            run.step();
            if step % 3 == 2 {
                // After power loss, only a new sync tells damage at the log's end from a torn write.
                run.stores[0].forget(&in_tenant("acme"), &Selector::source("nobody")).unwrap();
                serving += u64::from(run.check_repair());
                repairs += 1;
            }
        }
    }
    println!("{repairs} repairs, of which {serving} left records in use");
    assert!(serving > repairs / 4);
}
