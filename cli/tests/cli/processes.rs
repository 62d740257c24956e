//! Many processes on one store.

use std::process::Stdio;
use std::time::Duration;

use lazaretto::{Caller, Lazaretto, Recall};

use crate::shell::Shell;

fn finds(store: &Lazaretto, word: &str) -> usize {
    store
        .recall(&Caller::default(), Recall { raw: true, k: 1000, ..Recall::new(word) })
        .unwrap()
        .hits
        .len()
}

#[test]
fn a_long_lived_process_sees_each_hold_as_soon_as_it_returns() {
    let shell = Shell::with_embedder("none");
    let reader = Lazaretto::open(shell.path("store")).unwrap();
    for round in 0..12 {
        let (word, source) = (format!("word{round}"), format!("https://site{round}.example/"));
        let id = shell.json(&["remember", &word, "--channel", "web", "--source", &source])["id"]
            .as_str()
            .unwrap()
            .to_owned();
        if round % 3 == 0 {
            shell.json(&["compact"]);
        }
        assert_eq!(finds(&reader, &word), 1);
        let selector = if round % 2 == 0 { vec![&*id] } else { vec!["--source", &source] };
        let hold = shell.json(&[&["quarantine", "--reason", "a test"], &selector[..]].concat());
        assert_eq!(finds(&reader, &word), 0);
        shell.json(&["restore", hold["hold"].as_str().unwrap()]);
        assert_eq!(finds(&reader, &word), 1);
    }
}

#[test]
fn killing_writers_loses_nothing_acknowledged_and_half_writes_nothing() {
    let (shell, mut random) = (Shell::with_embedder("none"), fastrand::Rng::with_seed(1));
    let reader = Lazaretto::open(shell.path("store")).unwrap();
    let mut acknowledged = Vec::new();
    for round in 0..40 {
        let (single, bulk) = (format!("single{round}"), format!("bulk{round}"));
        shell.write("in.jsonl", format!("{{\"text\": \"{bulk}\"}}\n").repeat(300));
        let commands = [vec!["remember", &single], vec!["import", "in.jsonl"], vec!["compact"]];
        let children = commands
            .map(|arguments| shell.command(&arguments).stdout(Stdio::piped()).spawn().unwrap());
        std::thread::sleep(Duration::from_micros(random.u64(..60_000)));
        let answered = children.map(|mut child| {
            child.kill().unwrap();
            !child.wait_with_output().unwrap().stdout.is_empty()
        });
        acknowledged.extend(
            [(single, 1), (bulk.clone(), 300)]
                .into_iter()
                .zip(answered)
                .filter(|it| it.1)
                .map(|it| it.0),
        );
        assert!([0, 300].contains(&finds(&reader, &bulk)));
        assert!(
            acknowledged.iter().all(|(word, count)| finds(&reader, word) == *count),
            "round {round}"
        );
    }
    shell.json(&["remember", "still writable"]);
    assert_eq!((finds(&reader, "writable"), &shell.json(&["verify"])["ok"]), (1, &true.into()));
}

#[test]
fn first_writes_race_to_make_one_store() {
    let shell = Shell::empty();
    let children: Vec<_> = (0..8)
        .map(|n| {
            shell
                .command(&["remember", &format!("note {n}"), "--no-wait"])
                .stdout(Stdio::null())
                .spawn()
                .unwrap()
        })
        .collect();
    assert!(children.into_iter().all(|mut child| child.wait().unwrap().success()));
    assert_eq!(shell.json(&["stats"])["records"], 8);
}
