//! Backups of a live store, and what a restored one does not bring back.

use std::path::Path;

use lazaretto::{
    Audit, Caller, Channel, Doctor, Erasures, Error, Lazaretto, Recall, Remember, Selector,
};

use crate::support::{anyone, options, raw, say, texts};

fn any_file_has(folder: &Path, text: &str) -> bool {
    let mut files =
        folder.read_dir().unwrap().map(|file| std::fs::read(file.unwrap().path()).unwrap());
    files.any(|bytes| memchr::memmem::find(&bytes, text.as_bytes()).is_some())
}

#[test]
fn a_backup_taken_among_writes_and_merges_is_one_moment_of_the_store() {
    let root = tempfile::tempdir().unwrap();
    let open = || options("none", "").open(root.path().join("store")).unwrap();
    let (writer, copier) = (open(), open());
    std::thread::scope(|scope| {
        let writing = scope.spawn(|| {
            for number in 0..400 {
                writer.remember(&anyone(), format!("note {number}")).unwrap();
                (number % 50 == 0).then(|| writer.compact().unwrap());
            }
        });
        for round in 0.. {
            let (before, folder) =
                (copier.stats(None).unwrap().records, root.path().join(format!("b{round}")));
            copier.archive(&folder).unwrap();
            let mut found = texts(
                &Lazaretto::open(&folder).unwrap(),
                &anyone(),
                Recall { k: 1000, ..raw("note") },
            );
            found.sort_by_key(|text| text[5..].parse::<usize>().unwrap());
            assert!(found.len() as u64 >= before);
            assert!(
                found.iter().enumerate().all(|(number, text)| *text == format!("note {number}"))
            );
            if writing.is_finished() {
                break;
            }
        }
    });
}

#[test]
fn a_restored_store_forgets_and_holds_what_the_live_one_has_since() {
    let root = tempfile::tempdir().unwrap();
    let [live, backup, restored, unerased] =
        ["live", "backup", "restored", "unerased"].map(|it| root.path().join(it));
    let (store, leaver) = (options("none", "").open(&live).unwrap(), Caller::user("leaver77"));
    let [_, secret, wrong] = ["note kept", "note secret77", "note wrong"]
        .map(|it| say(&store, Channel::User, "user", it).id);
    store
        .remember(
            &anyone(),
            Remember { derived_from: vec![secret], ..Remember::new("note derived77") },
        )
        .unwrap();
    say(&store, Channel::Web, "https://bad.example/1", "note planted");
    store.remember(&leaver, "note personal77").unwrap();
    store.recall(&leaver, "note").unwrap();
    store.archive(&backup).unwrap();

    let later = say(&store, Channel::User, "user", "note later").id;
    store.forget(&anyone(), &secret.into()).unwrap();
    store
        .forget(&anyone(), &Selector { subject: leaver.user.clone(), ..Selector::default() })
        .unwrap();
    let holds = [wrong.into(), Selector::source("bad.example")]
        .map(|it| store.quarantine(&anyone(), &it, "a test").unwrap().hold);
    store.compact().unwrap();
    let listed = serde_json::to_string(&store.erasures().unwrap()).unwrap();
    let erasures: Erasures = serde_json::from_str(&listed).unwrap();

    let recovered = Lazaretto::restore_backup(&backup, &restored, Some(&erasures)).unwrap();
    assert_eq!((recovered.records, recovered.forgotten, &recovered.holds[..]), (3, 3, &holds[..]));
    for erased in ["secret77", "derived77", "personal77", "leaver77"] {
        assert!(
            any_file_has(&backup, erased)
                && !any_file_has(&restored, erased)
                && !listed.contains(erased),
            "{erased}"
        );
    }
    let store = Lazaretto::open(&restored).unwrap();
    assert_eq!(texts(&store, &anyone(), raw("note")), ["note kept"]);
    assert!(store.journal(&anyone()).verify(None).unwrap().ok);
    assert!(store.journal(&leaver).events(&Audit::default()).unwrap().is_empty());
    let next = say(&store, Channel::Web, "https://bad.example/2", "note planted again");
    assert!(next.id > later && next.holds == [holds[1]]);
    store.restore(&anyone(), holds[0]).unwrap();
    assert_eq!(texts(&store, &anyone(), raw("wrong")).len(), 1);

    assert_eq!(Lazaretto::restore_backup(&backup, &unerased, None).unwrap().records, 6);
}

#[test]
fn what_a_held_and_forgotten_record_displaced_is_in_use_in_a_restored_store() {
    let root = tempfile::tempdir().unwrap();
    let [live, backup, restored] = ["live", "backup", "restored"].map(|it| root.path().join(it));
    let store = options("none", "").open(&live).unwrap();
    let tenants = ["a", "b", "c"].map(|it| Caller { tenant: Some(it.into()), ..anyone() });
    let planted = tenants.each_ref().map(|caller| {
        let write = |text: &str, source: &str| {
            let request = Remember { key: Some("berth".into()), ..Remember::new(text) };
            store.remember(caller, request.origin(Channel::User, source)).unwrap().id
        };
        write("Berth one.", "dana");
        write("Berth two.", "mallory")
    });
    store.archive(&backup).unwrap();
    let holds = [Selector::source("mallory"), Selector::source("mallory"), planted[2].into()];
    for ((caller, id), selector) in tenants.iter().zip(planted).zip(holds) {
        store.quarantine(caller, &selector, "a test").unwrap();
        store.forget(caller, &id.into()).unwrap();
    }
    store.compact().unwrap();

    Lazaretto::restore_backup(&backup, &restored, Some(&store.erasures().unwrap())).unwrap();
    for store in [store, Lazaretto::open(&restored).unwrap()] {
        for caller in &tenants {
            assert_eq!(texts(&store, caller, raw("berth")), ["Berth one."], "{caller:?}");
        }
    }
}

#[test]
fn erased_versions_of_instruction_files_stay_erased_in_a_restored_store() {
    let root = tempfile::tempdir().unwrap();
    let [live, backup, restored, rules] =
        ["live", "backup", "restored", "AGENTS.md"].map(|it| root.path().join(it));
    let (store, all) = (options("none", "").open(&live).unwrap(), anyone());
    let files = store.instruction_files(&all);
    let approve = |text| {
        std::fs::write(&rules, text).unwrap();
        files.approve(&rules, None, "dana").unwrap();
    };
    approve("Ask Zorblax about wyverns.");
    for proposed in ["Zorblax has gryphons.", "Zorblax has selkies.", "Keep the kelpies."] {
        files.propose(&rules, proposed).unwrap();
    }
    store.archive(&backup).unwrap();
    approve("Ask the office.");
    let selector = Selector { matching: Some("zorblax".into()), ..Selector::default() };
    store.forget(&all, &selector).unwrap();
    files.propose(&rules, "Zorblax has selkies.").unwrap();

    Lazaretto::restore_backup(&backup, &restored, Some(&store.erasures().unwrap())).unwrap();
    let kept = ["wyverns", "gryphons", "selkies", "kelpies"].map(|it| any_file_has(&restored, it));
    assert_eq!(kept, [false, false, true, true]);
    assert!(Lazaretto::open(&restored).unwrap().instruction_files(&all).load(&rules).is_err());
}

#[test]
fn a_store_that_lost_its_manifest_still_gives_its_erasures_to_a_backup() {
    let root = tempfile::tempdir().unwrap();
    let [live, backup, restored] = ["live", "backup", "restored"].map(|it| root.path().join(it));
    let store = options("none", "").open(&live).unwrap();
    let id = store.remember(&anyone(), "a note").unwrap().id;
    store.archive(&backup).unwrap();
    store.forget(&anyone(), &id.into()).unwrap();
    std::fs::remove_file(live.join("manifest")).unwrap();
    assert!(Lazaretto::doctor(&live, &Doctor::default()).unwrap().repaired);
    let erasures = store.erasures().unwrap();
    assert_eq!(Lazaretto::restore_backup(&backup, &restored, Some(&erasures)).unwrap().records, 0);
}

#[test]
fn a_restore_refuses_what_could_harm_and_leaves_nothing() {
    let root = tempfile::tempdir().unwrap();
    let [live, other, backup, target] =
        ["live", "other", "backup", "target"].map(|it| root.path().join(it));
    let store = options("none", "").open(&live).unwrap();
    let early = store.erasures().unwrap();
    store.remember(&anyone(), "a note").unwrap();
    store.archive(&backup).unwrap();
    let foreign = options("none", "").open(&other).unwrap().erasures().unwrap();
    let refusal = |folder, erasures| {
        Lazaretto::restore_backup(&backup, folder, erasures).unwrap_err().to_string()
    };
    assert!(refusal(&target, Some(&foreign)).contains("another store"));
    assert!(refusal(&target, Some(&early)).contains("before the backup"));
    assert!(refusal(&live, None).contains("not empty"));

    let files = backup.read_dir().unwrap().map(|file| file.unwrap().path());
    let rows =
        files.into_iter().find(|path| path.extension().is_some_and(|it| it == "rows")).unwrap();
    let mut bytes = std::fs::read(&rows).unwrap();
    bytes[9] ^= 1;
    std::fs::write(&rows, bytes).unwrap();
    assert!(refusal(&target, None).contains(".rows is damaged") && !target.exists());

    let log = live.join("00000001.log");
    let mut bytes = std::fs::read(&log).unwrap();
    bytes[40] ^= 1;
    std::fs::write(&log, bytes).unwrap();
    assert!(matches!(store.archive(&target), Err(Error::Damaged(_))));
}
