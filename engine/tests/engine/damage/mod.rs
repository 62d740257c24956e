//! Each kind of file, harmed in each way: an error or the right answer, `verify` names the file, and
//! `doctor` saves what it can and brings nothing back. `LAZARETTO_DAMAGES` asks for more rounds.

pub mod harm;
mod patient;

use fastrand::Rng;
use lazaretto::disk::{Disk, SimDisk};
use lazaretto::{Diagnosis, Error, ErrorKind, Remember};

use self::harm::{Harm, doctor, harmed, read, used_place};
pub use self::patient::open;
use self::patient::{Patient, served};
use crate::support::{anyone, raw, scale, texts};

fn examine(patient: &Patient, name: &str, harm: Harm, at: usize) -> Option<Diagnosis> {
    println!("{name}: {harm:?} at {at}");
    let disk = harmed(&patient.disk, name, harm, at);
    match open(&disk.fork()).and_then(|store| served(&store)) {
        Ok(found) => assert_eq!(found, patient.right),
        Err(error) => assert!(matches!(error, Error::Damaged(_) | Error::Storage(_)), "{error}"),
    }
    let (untouched, kept) = (disk.fork(), SimDisk::default());
    let forecast = match doctor(&disk, None) {
        // Nobody can tell a changed format number from a later release's.
        Err(error) if name == "manifest" && (10..14).contains(&at) => {
            assert!(error.kind() != ErrorKind::Internal && error.to_string().contains("format"));
            return None;
        }
        forecast => forecast.unwrap(),
    };
    assert!(matches!(&forecast.problems[..], [only] if only.starts_with(name)), "{forecast:?}");
    assert_eq!(disk.list().unwrap(), untouched.list().unwrap());

    let diagnosis = doctor(&disk, Some(&kept)).unwrap();
    assert_eq!((forecast.records, &forecast.losses), (diagnosis.records, &diagnosis.losses));
    for file in untouched
        .list()
        .unwrap()
        .iter()
        .filter(|it| *it != name || !matches!(harm, Harm::BadSector))
    {
        assert!(read(&kept, file) == read(&untouched, file), "{file} was not kept");
    }
    let store = open(&disk.after_power_loss(0)).unwrap();
    patient.check_repair(&store, &diagnosis);
    store.compact().unwrap();
    patient.check_repair(&store, &diagnosis);
    for hold in store.holds(&anyone()).unwrap() {
        store.restore(&anyone(), hold.id).unwrap();
    }
    store.remember(&anyone(), "afterwards").unwrap();
    assert!(texts(&store, &anyone(), raw("afterwards")).len() == 1 && store.verify().unwrap().ok);
    Some(diagnosis)
}

fn examine_each(patient: &Patient, kind: &str, rounds: u64) -> Vec<Diagnosis> {
    let (mut random, mut found) = (Rng::with_seed(1), Vec::new());
    for name in patient.files(kind) {
        let harms = [Harm::Flip, Harm::ZeroSector, Harm::Flip, Harm::BadSector, Harm::Truncate];
        for harm in harms.repeat(rounds as usize).into_iter().chain([Harm::Remove]) {
            let at = used_place(&patient.disk, &name, &mut random).unwrap();
            found.extend(examine(patient, &name, harm, at));
        }
    }
    assert!(!found.is_empty(), "there is no {kind}");
    found
}

#[test]
fn any_damage_is_named_and_its_repair_brings_nothing_back() {
    let patient = Patient::new(400);
    for kind in ["manifest", ".log", ".run", ".rows", ".vectors"] {
        let found = examine_each(&patient, kind, scale("LAZARETTO_DAMAGES", 4));
        let count = |passes: fn(&Diagnosis) -> bool| found.iter().filter(|it| passes(it)).count();
        let (whole, doubtful) =
            (count(|it| it.losses.is_empty()), count(|it| !it.in_doubt.is_empty()));
        println!(
            "{kind}: {} repairs, {whole} lost no record or entry, {doubtful} held some",
            found.len()
        );
        match kind {
            ".vectors" => assert_eq!(whole, found.len()),
            ".rows" => assert!(whole > 0 && doubtful == 0),
            "manifest" => assert_eq!(doubtful, found.len()),
            _ => assert!(doubtful > 0 && doubtful < found.len()),
        }
    }
}

#[test]
fn a_damaged_graph_is_built_again() {
    let patient = Patient::new(5600);
    let name = patient.files(".graph").pop().unwrap();
    let length = read(&patient.disk, &name).len();
    for harm in [Harm::Flip, Harm::Truncate] {
        let disk = harmed(&patient.disk, &name, harm, length / 2);
        if let Ok(found) = open(&disk.fork()).and_then(|store| served(&store)) {
            assert_eq!(found, patient.right);
        }
        let diagnosis = doctor(&disk, Some(&SimDisk::default())).unwrap();
        assert!(diagnosis.problems[0].starts_with(&name) && diagnosis.losses.is_empty());
        patient.check_repair(&open(&disk).unwrap(), &diagnosis);
        assert!(disk.list().unwrap().iter().any(|it| it.ends_with(".graph") && *it != name));
    }
}

fn place_in_log(patient: &Patient, text: &str) -> (String, usize) {
    let log = patient.files(".log").pop().unwrap();
    let at = memchr::memmem::find(&read(&patient.disk, &log), text.as_bytes()).unwrap();
    (log, at)
}

#[test]
fn a_lost_plain_write_costs_only_its_record_and_a_running_process_moves_on() {
    let patient = Patient::new(400);
    let (log, at) = place_in_log(&patient, "note 2 late");
    let running = open(&patient.disk).unwrap();
    served(&running).unwrap();
    patient.disk.open(&log).unwrap().write_at(at as u64, b"N").unwrap();

    let diagnosis = doctor(&patient.disk, Some(&SimDisk::default())).unwrap();
    assert!(diagnosis.in_doubt.is_empty() && diagnosis.losses.len() == 1);
    patient.check_repair(&running, &diagnosis);
    assert_eq!(texts(&running, &anyone(), lazaretto::Recall { k: 99, ..raw("late") }).len(), 17);
    let newer = Remember { reference: Some("r20".into()), ..Remember::new("newer") };
    assert_eq!(running.remember(&anyone(), newer).unwrap().superseded.len(), 1);
    assert_eq!(
        open(&patient.disk).unwrap().get(&anyone(), "r20").unwrap().unwrap().record.text,
        "newer"
    );
}

#[test]
fn a_crash_at_any_step_of_a_repair_leaves_it_undone_or_done() {
    let patient = Patient::new(300);
    let (log, at) = place_in_log(&patient, "a test");
    let rows = patient.files(".rows").remove(0);
    let damaged = harmed(&harmed(&patient.disk, &log, Harm::Flip, at), &rows, Harm::Flip, 100);
    let forecast = doctor(&damaged, None).unwrap();
    assert_eq!(forecast.problems.len(), 2);
    for step in 0.. {
        let disk = damaged.fork();
        disk.fail_after(step);
        let repaired = doctor(&disk, Some(&SimDisk::default())).is_ok();
        let after = disk.after_power_loss(step);
        let again = doctor(&after, Some(&SimDisk::default())).unwrap();
        assert!(!(repaired && again.repaired));
        patient.check_repair(&open(&after).unwrap(), &forecast);
        if !disk.has_failed() {
            break;
        }
    }
}
