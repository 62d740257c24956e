//! Damage, full disks, failed syncs and concurrent writers.

use std::path::Path;
use std::sync::Arc;

use lazaretto::disk::{Disk, Fault, SimDisk};
use lazaretto::{Error, Lazaretto, List, Options, Recall, Remember, Selector};
use lazaretto_storage::{Batch, Edit, Storage};
use serde_json::json;

use crate::damage::harm::read;
use crate::support::{anyone, import, options, raw, texts};

fn open(disk: &SimDisk) -> Lazaretto {
    options("none", "").open_on(Arc::new(disk.clone())).unwrap()
}

fn copy(from: &Path, to: &Path) {
    for file in std::fs::read_dir(from).unwrap().map(Result::unwrap) {
        std::fs::copy(file.path(), to.join(file.file_name())).unwrap();
    }
}

/// Everything that a few calls serve.
fn served(folder: &Path) -> lazaretto::Result<Vec<String>> {
    let store = Options { create: false, ..options("external:4", "") }.open(folder)?;
    let hits = store
        .recall(
            &anyone(),
            Recall { k: 1000, vector: Some(vec![1.0, 2.0, 3.0, 4.0]), ..raw("note 7") },
        )?
        .hits;
    let listed = store.list(&anyone(), &List { limit: 1000, ..List::default() })?.records;
    Ok(hits
        .into_iter()
        .map(|hit| format!("{} {}", hit.text, hit.score))
        .chain(listed.into_iter().map(|it| it.record.text))
        .collect())
}

#[test]
fn damage_is_reported_and_never_served() {
    let original = tempfile::tempdir().unwrap();
    let store = options("external:4", "").open(&original).unwrap();
    import(&store, (0..300).map(|n| json!({ "text": format!("note {n}"), "ref": format!("{}", n % 280), "vector": [1, n, 2, 3] }))).unwrap();
    for number in 0..5 {
        let id = store.remember(&anyone(), format!("late note {number}")).unwrap().id;
        store.quarantine(&anyone(), &id.into(), "a test").unwrap();
    }
    drop(store);
    let (clean, mut random, mut reported) =
        (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(1), 0);
    copy(original.path(), clean.path());
    let right = served(clean.path()).unwrap();

    for file in std::fs::read_dir(&original).unwrap().map(Result::unwrap) {
        let bytes = std::fs::read(file.path()).unwrap();
        let Some(used) = bytes.iter().rposition(|&byte| byte != 0) else { continue };
        for round in 0..25 {
            let (damaged, mut bytes) = (tempfile::tempdir().unwrap(), bytes.clone());
            copy(original.path(), damaged.path());
            match random.usize(..=used) {
                at if round % 5 == 0 => bytes.truncate(at),
                at => bytes[at] ^= 1 << random.u8(..8),
            }
            std::fs::write(damaged.path().join(file.file_name()), bytes).unwrap();
            match served(damaged.path()) {
                Ok(found) => assert_eq!(found, right, "{:?}", file.file_name()),
                Err(Error::Damaged(_) | Error::Storage(_)) => reported += 1,
                Err(error) => panic!("{:?}: {error}", file.file_name()),
            }
            let name = file.file_name().into_string().unwrap();
            let verified = Lazaretto::open(&damaged).and_then(|store| store.verify());
            assert!(name == "control" || !verified.is_ok_and(|it| it.ok), "{name}, round {round}");
        }
    }
    assert!(reported > 50);
}

#[test]
fn damage_in_the_log_is_not_taken_for_a_torn_tail_after_power_loss() {
    let folder = tempfile::tempdir().unwrap();
    let store = options("none", "").open(&folder).unwrap();
    (0..3).for_each(|number| _ = store.remember(&anyone(), format!("note {number}")).unwrap());
    drop(store);
    std::fs::remove_file(folder.path().join("control")).unwrap();
    let log = folder.path().join("00000001.log");
    let mut bytes = std::fs::read(&log).unwrap();
    bytes[..64].fill(0);
    std::fs::write(&log, bytes).unwrap();
    assert!(
        matches!(Lazaretto::open(&folder), Err(Error::Damaged(message)) if message.contains("00000001.log"))
    );
}

#[test]
fn a_control_file_of_garbage_changes_no_answer_and_no_id() {
    for garbage in [vec![0xFF; 4096], vec![0x55; 4096], vec![0xFF; 20]] {
        let folder = tempfile::tempdir().unwrap();
        let write = |text| options("none", "").open(&folder).unwrap().remember(&anyone(), text);
        write("first note").unwrap();
        std::fs::write(folder.path().join("control"), garbage).unwrap();
        assert_eq!(write("second note").unwrap().id.to_string(), "m2");
        let store = Lazaretto::open(&folder).unwrap();
        store.compact().unwrap();
        assert_eq!(texts(&store, &anyone(), raw("note")).len(), 2);
    }
}

#[test]
fn a_store_that_lost_its_manifest_is_not_started_afresh() {
    let folder = tempfile::tempdir().unwrap();
    options("none", "").open(&folder).unwrap().remember(&anyone(), "a note").unwrap();
    std::fs::remove_file(folder.path().join("manifest")).unwrap();
    for create in [false, true] {
        let opened = Options { create, ..Options::default() }.open(&folder);
        assert!(matches!(opened, Err(Error::Damaged(_))));
    }
}

#[test]
fn quarantine_and_recall_work_on_a_full_disk() {
    let disk = SimDisk::default();
    let store = open(&disk);
    let first = store.remember(&anyone(), "the planted note").unwrap().id;
    disk.set_full(true);
    let written =
        (0..1000).take_while(|_| store.remember(&anyone(), "filler ".repeat(500)).is_ok()).count();
    assert!(written < 1000);
    (0..2000).for_each(|_| assert_eq!(texts(&store, &anyone(), "planted"), ["the planted note"]));

    store.quarantine(&anyone(), &first.into(), "a test").unwrap();
    let after = open(&disk.after_power_loss(0));
    assert_eq!(
        (texts(&after, &anyone(), "planted").len(), after.stats(None).unwrap().records),
        (0, written as u64 + 1)
    );
}

#[test]
fn after_a_failed_sync_writes_are_refused() {
    let disk = SimDisk::default();
    let store = open(&disk);
    store.remember(&anyone(), "zero").unwrap();
    disk.inject(Fault::Error, 1, 0);
    assert!(store.remember(&anyone(), "one").is_err());
    assert!(store.remember(&anyone(), "two").unwrap_err().to_string().contains("reopened"));
    open(&disk).remember(&anyone(), "three").unwrap();
}

#[test]
fn what_a_failed_sync_dropped_does_not_take_later_writes_with_it() {
    for (step, seed) in (0..4).flat_map(|step| (0..8).map(move |seed| (step, seed))) {
        let disk = SimDisk::default();
        let failing = open(&disk);
        disk.inject(Fault::Error, step, seed);
        let _ = failing.remember(&anyone(), "long ".repeat(1000));
        disk.fail_after(u64::MAX);
        open(&disk).remember(&anyone(), "acknowledged").unwrap();
        let after = open(&disk.after_power_loss(seed));
        assert_eq!(texts(&after, &anyone(), raw("acknowledged")).len(), 1);
    }
}

#[test]
fn a_store_whose_creator_died_keeps_the_next_write() {
    for step in 0.. {
        let disk = SimDisk::default();
        let creator = disk.for_another_process();
        creator.fail_after(step);
        let created = options("none", "").open_on(Arc::new(creator)).is_ok();
        let unfinished = (0..4).map(|seed| disk.after_power_loss(seed));
        for disk in unfinished.chain([disk.fork()]) {
            open(&disk).remember(&anyone(), "acknowledged").unwrap();
            for seed in 0..8 {
                assert_eq!(open(&disk.after_power_loss(seed)).stats(None).unwrap().records, 1);
            }
        }
        if created {
            break;
        }
    }
}

#[test]
fn a_record_that_forget_reports_as_gone_stays_gone() {
    let disk = SimDisk::default();
    let store = open(&disk);
    let id = store.remember(&anyone(), "a note").unwrap().id;
    let killed = disk.for_another_process();
    killed.inject(Fault::DeathAfter, 0, 0);
    assert!(open(&killed).forget(&anyone(), &id.into()).is_err());
    assert!(matches!(store.forget(&anyone(), &id.into()), Err(Error::NotFound { .. })));
    for seed in 0..8 {
        assert_eq!(open(&disk.after_power_loss(seed)).stats(None).unwrap().records, 0);
    }
}

#[test]
fn a_commit_is_durable_although_a_dying_process_replaces_its_log_before_the_sync() {
    for step in 0.. {
        let disk = SimDisk::default();
        let (sealer, batch) = (
            disk.for_another_process(),
            Batch { rows: vec![], writes: [(vec![1], Some(vec![]))].into() },
        );
        let open = |disk: &SimDisk| Storage::open(Arc::new(disk.clone())).unwrap();
        Storage::create(&disk, Vec::new()).unwrap();
        let storage = open(&disk);
        let mut writer = storage.writer().unwrap();
        writer.append(&batch).unwrap();
        let unsynced = writer.unlock();

        sealer.fail_after(step);
        let seal = Edit { segments: vec![], settings: vec![], seal: Some(Default::default()) };
        let _ = open(&sealer).writer().unwrap().install(seal);
        open(&disk);
        storage.version().unwrap();
        unsynced.sync().unwrap();
        for seed in 0..8 {
            assert!(
                open(&disk.after_power_loss(seed)).version().unwrap().get(&[1]).unwrap().is_some()
            );
        }
        if !sealer.has_failed() {
            break;
        }
    }
}

#[test]
fn a_frame_that_outlived_a_lost_one_is_cleared_before_doctor_could_take_it_for_a_commit() {
    let disk = SimDisk::default();
    open(&disk).remember(&anyone(), "a note").unwrap();
    for text in ["long ".repeat(500), format!("{} straggler", "long ".repeat(500))] {
        let killed = disk.for_another_process();
        killed.inject(Fault::DeathAfter, 0, 0);
        assert!(open(&killed).remember(&anyone(), text).is_err());
    }
    let name = "00000001.log";
    let second = memchr::memmem::find_iter(&read(&disk, name), b"LZ\xF1\x01").nth(1).unwrap();
    disk.open(name).unwrap().write_at(second as u64, &[0; 512]).unwrap();
    open(&disk).remember(&anyone(), "the next note").unwrap();
    assert!(memchr::memmem::find(&read(&disk, name), b"straggler").is_none());
}

#[test]
fn threads_on_two_handles_write_hide_and_merge_together() {
    let folder = tempfile::tempdir().unwrap();
    let open = || Options { background: true, ..options("none", "") }.open(&folder).unwrap();
    let stores = [open(), open()];
    std::thread::scope(|scope| {
        for thread in 0..4 {
            let (mine, other) = (&stores[thread % 2], &stores[1 - thread % 2]);
            scope.spawn(move || {
                for number in 0..400 {
                    let word = format!("t{thread}n{number}");
                    let id = mine.remember(&anyone(), Remember::new(&word)).unwrap().id;
                    assert_eq!(texts(other, &anyone(), raw(&word)), [&*word]);
                    match number % 8 {
                        0 => _ = mine.quarantine(&anyone(), &id.into(), "a test").unwrap(),
                        1 => _ = mine.forget(&anyone(), &Selector::from(id)).unwrap(),
                        _ => continue,
                    }
                    assert!(texts(other, &anyone(), raw(&word)).is_empty());
                }
            });
        }
    });
    stores[0].settle().unwrap();
    let stats = stores[1].stats(None).unwrap();
    assert_eq!((stats.records, stats.active), (1400, 1200));
    assert!(stats.segments <= 4 && stores[0].verify().unwrap().ok);
}
