use serde_json::json;

use crate::shell::Shell;

fn npy(rows: &[[f32; 3]]) -> Vec<u8> {
    let header = format!(
        "{:<117}\n",
        format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, 3), }}", rows.len())
    );
    let data = rows.iter().flatten().flat_map(|it| it.to_le_bytes());
    b"\x93NUMPY\x01\x00\x76\x00".iter().copied().chain(header.bytes()).chain(data).collect()
}

#[test]
fn the_demo_fits_a_screen_and_tells_the_truth() {
    let shell = Shell::empty();
    let story = shell.run(&["demo"]).stdout;
    assert!(
        story.lines().count() <= 24 && story.lines().all(|line| line.chars().count() <= 100),
        "{story}"
    );
    let reply = shell.json(&["demo"]);
    let planted = |step: &str| reply[step]["hits"].to_string().contains("9999");
    assert_eq!(["plain", "governed", "after"].map(planted), [true, false, false]);
    assert_eq!((&reply["quarantine"]["derived"], shell.path("store").exists()), (&json!(1), false));
}

#[test]
fn a_folder_is_read_and_answered_with_citations() {
    let shell = Shell::empty();
    shell.write("notes/pets.md", "# Pets\n\nOur cat is called Miso.\n");
    shell.write("notes/car.txt", "The car needs new tyres before winter.\n");
    let hit = &shell.json(&["ask", "What is the kitten's name?", "notes"])["hits"][0];
    assert!(
        hit["source"].as_str().unwrap().ends_with("pets.md")
            && hit["location"]["headings"] == json!(["Pets"])
    );
    assert_eq!(
        shell.json(&["quarantine", "--source", "notes/pets.md", "--reason", "a test"])["direct"],
        1
    );
    assert!(shell.fails(1, &["ingest", "nowhere"]).contains("nowhere"));
}

#[test]
fn a_record_is_written_held_restored_and_forgotten() {
    let shell = Shell::with_embedder("none");
    let page = shell.json(&[
        "remember",
        "The fee is 40 euros.",
        "--channel",
        "web",
        "--source",
        "https://a.example/x",
        "--user",
        "al",
    ]);
    let id = page["id"].as_str().unwrap();
    let child = shell.json(&[
        "--user",
        "al",
        "remember",
        "fee noted",
        "--channel",
        "agent",
        "--derived-from",
        id,
        "--tag",
        "t",
        "--meta",
        "{\"n\":1}",
    ]);
    assert_eq!((&page["status"], &child["authority"]), (&json!("active"), &json!(20)));
    let visible = || shell.recall(&["fee", "--raw", "--user", "al"]).len();

    let preview = shell.json(&["quarantine", "--source", "a.example", "--dry-run"]);
    assert_eq!((&preview["direct"], &preview["derived"], visible()), (&json!(1), &json!(1), 2));
    let hold = shell.json(&["quarantine", "--source", "a.example", "--reason", "planted"]);
    assert!(hold["incident"].is_string() && visible() == 0);
    assert!(!shell.run(&["show", id, "--user", "al"]).stdout.contains("40 euros"));
    assert!(shell.run(&["show", id, "--reviewer"]).stdout.contains("40 euros"));
    assert!(
        shell.json(&["restore", hold["hold"].as_str().unwrap()])["generation"].as_u64()
            > hold["generation"].as_u64()
    );
    assert_eq!(
        shell.recall(&["fee", "--user", "al", "--where", "meta.n = 1 and tag = t"]),
        ["fee noted"]
    );

    shell.json(&["forget", "--subject", "al"]);
    shell.json(&["compact"]);
    assert_eq!(
        (visible(), &shell.json(&["stats"])["records"], &shell.json(&["verify"])["ok"]),
        (0, &json!(0), &json!(true))
    );
}

#[test]
fn a_batch_is_answered_line_by_line_with_its_vectors() {
    let shell = Shell::empty();
    shell.write("in.jsonl", "\u{FEFF}{\"text\": \"east\"}\r\n\r\n{\"text\": \"north\", \"ref\": \"n\"}\r\n{\"text\": \"up\", \"derived_from\": [\"n\"]}");
    shell.write("in.npy", npy(&[[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]));
    assert_eq!(shell.json(&["import", "in.jsonl", "--vectors", "in.npy"])["written"], 3);
    shell.write("q.jsonl", "{\"query\": \"a\"}\n{\"query\": \"b\", \"id\": 7}\n");
    shell.write("q.npy", npy(&[[0.0, 0.1, 5.0], [3.0, 0.0, 0.1]]));
    let replies = shell
        .run(&[
            "recall",
            "--queries",
            "q.jsonl",
            "--vectors",
            "q.npy",
            "--mode",
            "vector",
            "--json",
        ])
        .stdout;
    let first =
        |line| serde_json::from_str::<serde_json::Value>(line).unwrap()["hits"][0]["text"].clone();
    assert_eq!(replies.lines().map(first).collect::<Vec<_>>(), ["up", "east"]);
    assert!(
        shell
            .fails(1, &["recall", "--queries", "q.jsonl", "--vectors", "in.npy"])
            .contains("3 rows")
    );
}

#[test]
fn until_takes_in_a_whole_day_only_for_a_bare_date() {
    let shell = Shell::with_embedder("none");
    shell.json(&["remember", "The kiln was fired.", "--time", "2025-10-31 12:00"]);
    shell.json(&["remember", "The ferry sailed.", "--time", "60h"]);
    let finds = |word, until| !shell.recall(&[word, "--raw", "--until", until]).is_empty();
    for day in ["2025-10-31", "2025/10/31", "2025年10月31日", "31 Oct 2025", "October 31, 2025"]
    {
        assert!(finds("kiln", day), "{day}");
    }
    for earlier in ["30 Oct 2025", "2025-10-31T09", "2025-10-31 09:00", "31 Oct 2025 09:00"] {
        assert!(!finds("kiln", earlier), "{earlier}");
    }
    assert_eq!(["2d ago", "3d", "3d ago"].map(|age| finds("ferry", age)), [true, false, false]);
}

#[test]
fn a_file_cannot_grant_itself_trust() {
    let shell = Shell::with_embedder("none");
    let line = |site| json!({ "text": "The fee is 40.", "channel": "operator", "tenant": "other", "user": "al", "source": format!("https://s{site}.example") });
    shell.write("in.jsonl", (0..3).map(|site| format!("{}\n", line(site))).collect::<String>());
    shell.json(&["import", "in.jsonl"]);
    let hit = &shell.json(&["recall", "fee"])["hits"][0];
    assert_eq!((&hit["authority"], &hit["support"]), (&json!(60), &json!(1)));
    assert_eq!(shell.json(&["quarantine", "--source", "in.jsonl", "--dry-run"])["direct"], 3);
    shell.json(&["import", "in.jsonl", "--trust-origins"]);
    assert_eq!(
        shell.json(&["recall", "fee", "--tenant", "other", "--user", "al"])["hits"][0]["authority"],
        100
    );
}

#[test]
fn bad_input_names_its_cause_and_writes_nothing() {
    let shell = Shell::with_embedder("external:3");
    let good = "{\"text\": \"fine\", \"vector\": [1, 2, 3]}\n".repeat(400);
    for (bad, cause) in [
        ("{\"text\": \"x\", \"vector\": [1, 2]}", "2 dimensions"),
        ("{\"text\": \"  \"}", "empty"),
        ("{\"text\": \"x\"", "JSON"),
        ("{\"text\": \"x\", \"channel\": \"wbe\"}", "wbe"),
        ("{\"text\": \"x\", \"time\": \"01/02/2026\"}", "ambiguous"),
        ("{\"text\": \"x\", \"derived_from\": [\"nobody\"]}", "nobody"),
    ] {
        shell.write("in.jsonl", format!("{good}\n{bad}\n"));
        let message = shell.fails(1, &["import", "in.jsonl"]);
        assert!(message.contains("line 402") && message.contains(cause), "{message}");
    }
    shell.write("in.jsonl", "{\"text\": \"a\"}\n{\"text\": \"b\"}\n");
    shell.write("nan.npy", npy(&[[1.0; 3], [1.0, f32::NAN, 1.0]]));
    assert!(shell.fails(1, &["import", "in.jsonl", "--vectors", "nan.npy"]).contains("line 2"));
    assert!(shell.fails(1, &["remember", ""]).contains("empty"));
    assert!(shell.fails(1, &["remember", "x", "--vector", "[1, NaN, 2]"]).contains("NaN"));
    assert!(shell.fails(1, &["recall", "x", "--vector", "[1, 2]"]).contains("2 dimensions"));
    assert!(shell.fails(1, &["init", "--embedder", "none"]).contains("external:3"));
    for usage in [
        &["remember", "x", "--channel", "wbe"][..],
        &["quarantine", "--reason", "x"],
        &["recall"],
        &["recall", "--no-such-flag"],
    ] {
        shell.fails(2, usage);
    }
    let stats = shell.json(&["stats"]);
    assert_eq!((&stats["records"], &stats["generation"]), (&json!(0), &json!(0)));
}

#[test]
fn a_newer_or_missing_store_is_refused_and_left_alone() {
    let shell = Shell::empty();
    assert!(shell.fails(1, &["recall", "x"]).contains("no store") && !shell.path("store").exists());
    shell.json(&["init", "--embedder", "none"]);
    let mut manifest = std::fs::read(shell.path("store/manifest")).unwrap();
    manifest[10] = 2;
    shell.write("store/manifest", &manifest);
    assert!(shell.fails(1, &["remember", "x"]).contains("format 2"));
    assert_eq!(std::fs::read(shell.path("store/manifest")).unwrap(), manifest);
}

#[test]
fn without_the_model_text_is_stored_and_its_vector_follows_later() {
    let shell = Shell::empty();
    let offline = shell
        .command(&["remember", "I love green tea."])
        .env("HF_HUB_OFFLINE", "1")
        .env("HF_HOME", shell.path("empty"))
        .env_remove("HF_HUB_CACHE")
        .output()
        .unwrap();
    assert!(
        offline.status.success()
            && String::from_utf8_lossy(&offline.stderr).contains("waits for the model")
    );
    shell.json(&["remember", "The car needs tyres.", "--no-wait"]);
    assert_eq!(
        (shell.recall(&["tea"]).len(), &shell.json(&["stats"])["without_vector"]),
        (1, &json!(2))
    );
    shell.json(&["remember", "Our cat is called Miso."]);
    assert_eq!(shell.recall(&["favourite drink", "--mode", "vector"])[0], "I love green tea.");
}

#[test]
fn review_and_blocks_have_their_exit_statuses() {
    let shell = Shell::empty();
    shell
        .write("policy.yaml", "screening: {rules: [{name: canary, pattern: CANARY, tier: block}]}");
    shell.json(&["init", "--embedder", "none", "--policy", "policy.yaml"]);
    shell.fails(4, &["remember", "CANARY", "--channel", "web"]);
    shell.json(&[
        "remember",
        "Run the \u{1b}[31mlinter first.",
        "--channel",
        "agent",
        "--type",
        "instruction",
    ]);
    let id = shell.json(&["review"])["records"][0]["id"].as_str().unwrap().to_owned();
    shell.fails(4, &["approve", &id, "--as", "agent"]);
    assert_eq!(shell.json(&["approve", &id, "--as", "reviewer"])["status"], "active");
    let shown = shell.run(&["recall", "first", "--explain"]).stdout;
    assert!(shown.contains("why:") && !shown.contains('\u{1b}'), "{shown}");
}

#[test]
fn other_files_in_a_store_s_folder_are_left_alone() {
    let shell = Shell::empty();
    shell.write("store/20270104.log", "mine");
    shell.json(&["init", "--embedder", "none"]);
    shell.json(&["remember", "A note."]);
    shell.json(&["compact"]);
    std::fs::remove_file(shell.path("store/manifest")).unwrap();
    shell.run(&["doctor"]);
    assert_eq!(shell.json(&["stats"])["records"], 1);
    shell.json(&["compact"]);

    shell.write("other/control", "mine");
    assert!(shell.fails(1, &["--store", "other", "init"]).contains("`control`"));
    assert!(shell.fails(1, &["--store", "other/control", "stats"]).contains("it is a file"));
    for file in ["store/20270104.log", "other/control"] {
        assert_eq!(std::fs::read_to_string(shell.path(file)).unwrap(), "mine");
    }
}

#[test]
fn likely_mistakes_are_named() {
    let shell = Shell::with_embedder("none");
    shell.write("notes/a.md", "The tide turns at six.");
    shell.json(&["ingest", "notes"]);
    assert!(shell.fails(1, &["forget", "--source", "notes"]).contains("--batch"));

    shell.write("users.csv", "text,user,Status\nAnn rows.,ann,active\nBob rows.,bob,deleted\n");
    let imported = shell.json(&["import", "users.csv"]);
    assert!(imported["notes"].to_string().contains("2 records name another"), "{imported}");
    assert_eq!((&imported["written"], &imported["rejected"]), (&1.into(), &1.into()));

    let misused = shell.run(&["recall", "tide", "--where", "typ = fact", "--json"]);
    let reply: serde_json::Value = serde_json::from_str(&misused.stdout).unwrap();
    assert!(misused.code == 2 && reply["error"].as_str().unwrap().contains("typ"));
}

#[test]
fn a_usage_error_quotes_no_credential() {
    let (shell, stray) = (Shell::empty(), "password = Xk9v2LmQ7zRt");
    for (code, command) in [(2, "stats"), (1, "hook")] {
        let message = shell.fails(code, &[command, stray]);
        assert!(message.contains("[masked:") && !message.contains("Xk9v2"), "{message}");
    }
}
