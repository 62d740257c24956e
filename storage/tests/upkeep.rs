//! Upkeep after a process that died in the middle of its own.

use std::sync::Arc;

use lazaretto_storage::disk::{Fault, SimDisk};
use lazaretto_storage::{Edit, Storage};

#[test]
fn a_merge_takes_over_from_one_that_died_at_any_step() {
    for step in 0.. {
        let disk = SimDisk::default();
        Storage::create(&disk, Vec::new()).unwrap();
        let survivor = Storage::open(Arc::new(disk.for_another_process())).unwrap();
        for key in 0..4 {
            let seal = Some([(vec![key], Some(vec![key]))].into());
            let edit = Edit { segments: Vec::new(), settings: Vec::new(), seal };
            survivor.writer().unwrap().install(edit).unwrap();
        }
        let doomed = Storage::open(Arc::new(disk.clone())).unwrap();
        survivor.version().unwrap();
        disk.inject(Fault::DeathAfter, step, 0);
        let finished = doomed.merge_runs(true, &|_| true).is_ok();

        let _lock = survivor.upkeep(true).unwrap();
        survivor.merge_runs(true, &|_| true).unwrap();
        let version = survivor.version().unwrap();
        (0..4).for_each(|key| assert_eq!(version.get(&[key]).unwrap(), Some(&[key][..])));
        if finished {
            break;
        }
    }
}
