//! Many processes on one store.

use std::io::Write;
use std::process::Stdio;
use std::time::{Duration, Instant};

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

/// `LAZARETTO_COMMITS` asks for more.
#[test]
fn one_record_commits_from_short_lived_processes_leave_a_small_store() {
    let commits: u64 = std::env::var("LAZARETTO_COMMITS").map_or(520, |it| it.parse().unwrap());
    let (shell, mut since) = (Shell::with_embedder("none"), Instant::now());
    for number in 1..=commits {
        shell.json(&["remember", &format!("Ferry f{number} leaves from the north pier.")]);
        if number % (commits / 10).max(1) != 0 {
            continue;
        }
        let each =
            std::mem::replace(&mut since, Instant::now()).elapsed() / (commits as u32 / 10).max(1);
        let files = shell.path("store").read_dir().unwrap();
        let sizes: Vec<_> = files.map(|file| file.unwrap().metadata().unwrap().len()).collect();
        let (bytes, stats) = (sizes.iter().sum::<u64>(), shell.json(&["stats"]));
        let segments = stats["segments"].as_u64().unwrap();
        println!(
            "{number}: {each:?} each; {bytes} bytes in {} files, {segments} segments",
            sizes.len()
        );
        assert_eq!(stats["records"], number);
        assert!(segments <= 12 && sizes.len() <= 36 && bytes < (1 << 20) + 8192 + 700 * number);
        assert_eq!(shell.recall(&[&format!("f{}", number.div_ceil(2)), "--raw"]).len(), 1);
    }
    assert_eq!(shell.json(&["verify"])["records"], commits);
}

/// `LAZARETTO_SMALL_DISK` names an empty file system of a few megabytes, which this fills.
#[test]
#[ignore = "needs a small file system; .ci/durability mounts one"]
fn on_a_really_full_disk_writes_fail_and_holds_and_recalls_work() {
    let disk = tempfile::tempdir_in(std::env::var("LAZARETTO_SMALL_DISK").unwrap()).unwrap();
    let (shell, ballast) = (Shell { folder: disk }, "ballast");
    shell.json(&["init", "--embedder", "none"]);
    let planted = shell.json(&["remember", "the planted note"])["id"].as_str().unwrap().to_owned();
    shell.json(&["remember", "the web's note", "--channel", "web", "--source", "bad.example"]);
    shell.json(&["remember", "the private note", "--user", "al"]);
    let mut file = std::fs::File::create(shell.path(ballast)).unwrap();
    for size in [65_536, 1] {
        let filled = (0..4096).any(|_| file.write_all(&vec![1; size]).is_err());
        assert!(filled || size == 1, "the file system is not small");
    }
    drop(file);

    // Ordinary writes go on until their half of the log is used.
    let filler = "filler ".repeat(9000);
    let written = (0..20).take_while(|_| shell.run(&["remember", &filler]).code == 0).count();
    for refused in [&["remember", &filler][..], &["compact"], &["backup", "copy"]] {
        assert!(shell.fails(1, refused).contains("No space left"));
    }
    let reader = Lazaretto::open(shell.path("store")).unwrap();
    (0..400).for_each(|_| assert_eq!(finds(&reader, "note"), 2));
    shell.json(&["quarantine", &planted, "--reason", "a test"]);
    shell.json(&["quarantine", "--source", "bad.example", "--reason", "a test"]);
    shell.json(&["forget", "--subject", "al"]);
    assert!(finds(&reader, "note") == 0 && shell.recall(&["note", "--raw"]).is_empty());

    std::fs::remove_file(shell.path(ballast)).unwrap();
    shell.json(&["compact"]);
    assert_eq!(shell.json(&["verify"])["records"], written + 2);
    assert_eq!(finds(&reader, "note"), 0);
}
