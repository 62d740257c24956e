//! `verify`, `doctor` and `backup`, as docs/durability.md uses them.

use serde_json::{Value, json};

use crate::shell::Shell;

fn remember(shell: &Shell, text: &str) -> String {
    shell.json(&["remember", text])["id"].as_str().unwrap().into()
}

/// The store's part of a report. What it says of agents depends on the machine.
fn doctor(shell: &Shell, arguments: &[&str]) -> Value {
    let outcome = shell.run(&[&["doctor", "--json"], arguments].concat());
    serde_json::from_str::<Value>(&outcome.stdout).unwrap()["store"].take()
}

#[test]
fn doctor_holds_what_a_lost_quarantine_may_have_covered() {
    let shell = Shell::with_embedder("none");
    let planted = remember(&shell, "note planted");
    remember(&shell, "note sound");
    shell.json(&["quarantine", &planted, "--reason", "the damage goes here"]);
    remember(&shell, "note later");
    assert_eq!(doctor(&shell, &[])["problems"], json!([]));
    let mut log = std::fs::read(shell.path("store/00000001.log")).unwrap();
    let at = log.windows(6).position(|bytes| bytes == b"damage").unwrap();
    log[at] ^= 1;
    shell.write("store/00000001.log", &log);

    assert!(shell.fails(1, &["recall", "note"]).contains("00000001.log"));
    for looking in [&["verify"][..], &["doctor", "--dry-run"]] {
        let outcome = shell.run(looking);
        assert!(outcome.code == 4 && outcome.stdout.contains("00000001.log is damaged"));
    }
    assert!(shell.fails(1, &["doctor", "--keep", "store"]).contains("not empty"));
    let report = doctor(&shell, &[]);
    let kept = std::path::Path::new(report["originals"].as_str().unwrap());
    assert!(std::fs::read(kept.join("00000001.log")).unwrap() == log);
    assert_eq!(shell.json(&["verify"])["records"], 3);
    assert_eq!(shell.recall(&["note", "--raw"]), ["note later"]);

    shell.json(&["quarantine", &planted, "--reason", "again"]);
    shell.json(&["restore", report["in_doubt"][0]["hold"].as_str().unwrap()]);
    assert_eq!(shell.recall(&["sound planted", "--raw"]), ["note sound"]);
}

#[test]
fn doctor_makes_no_store() {
    let shell = Shell::empty();
    assert!(doctor(&shell, &[]).is_null() && !shell.path("store").exists());
    assert!(shell.fails(1, &["verify"]).contains("no store"));
}

#[test]
fn a_backup_is_restored_only_with_a_word_on_erasures() {
    let shell = Shell::with_embedder("none");
    let secret = remember(&shell, "note secret");
    remember(&shell, "note kept");
    assert_eq!(shell.json(&["backup", "monday"])["records"], 2);
    shell.json(&["forget", &secret]);
    shell.json(&["backup", "--save-erasures", "erasures.json"]);
    shell.json(&["backup", "tuesday"]);

    let restore = ["backup", "--restore", "monday", "--store"];
    assert!(shell.fails(2, &[&restore[..], &["new"]].concat()).contains("--erasures"));
    for (folder, since) in [("a", "store"), ("b", "erasures.json"), ("c", "tuesday")] {
        assert_eq!(
            shell.json(&[&restore[..], &[folder, "--erasures", since]].concat())["forgotten"],
            1
        );
        assert_eq!(shell.recall(&["note", "--raw", "--store", folder]), ["note kept"]);
        shell.json(&["remember", "writable", "--store", folder]);
    }
    assert_eq!(shell.json(&[&restore[..], &["d", "--no-erasures"]].concat())["records"], 2);
    shell.write("empty.json", "");
    let refusal = shell.fails(1, &[&restore[..], &["e", "--erasures", "empty.json"]].concat());
    assert!(refusal.contains("not a list of erasures"));
}
