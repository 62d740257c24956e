//! `setup`, and what `doctor` makes of the result.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::{Machine, Session, finish};

const SETTINGS: &str = "home/.claude/settings.json";
const STATE: &str = "home/.claude.json";
const HOOKS: &str = "home/.codex/hooks.json";
const CONFIG: &str = "home/.codex/config.toml";

const THEIR_JSON: &str = r#"{
    "zeta": 1.50,
    "env": {
        "EDITOR": "vi"
    },
    "hooks": {
        "PreToolUse": [
            {"matcher": "Bash", "hooks": [{"type": "command", "command": "audit hook"}]}
        ]
    },
    "mcpServers": {
        "wiki": {"command": "wiki"}
    },
    "alpha": "中文 \ud83d"
}
"#;
const THEIR_TOML: [&str; 3] = [
    "# Mine.\nmodel = 'large'  # for now\n\n[mcp_servers.wiki]\ncommand = \"wiki\"\n\n# Quiet.\n[tui]\nanimations = false\n",
    "[shell_environment_policy]\ninclude_only = [\"PATH\"]\nset = { EDITOR = \"vi\" }\n",
    "[shell_environment_policy.filters]\nPATH = \"include\"\n\n# Later.\n[shell_environment_policy.set]\n",
];

#[track_caller]
fn setup(machine: &Machine, arguments: &[&str]) -> String {
    let outcome = machine.run(&[&["setup"], arguments].concat());
    assert_eq!(outcome.code, 0, "{}", outcome.stderr);
    outcome.stdout
}

#[test]
fn setup_merges_is_idempotent_and_is_undone_to_the_byte() {
    let as_saved: [fn(&str) -> String; 2] =
        [str::to_owned, |it| format!("\u{FEFF}{}", it.replace('\n', "\r\n"))];
    for (toml, saved) in THEIR_TOML.iter().flat_map(|toml| as_saved.map(|saved| (toml, saved))) {
        let machine = Machine::new();
        let theirs =
            [(SETTINGS, THEIR_JSON), (STATE, THEIR_JSON), (HOOKS, THEIR_JSON), (CONFIG, toml)];
        theirs.iter().for_each(|(name, text)| machine.shell.write(name, saved(text)));
        let all = || theirs.map(|it| machine.read(it.0));
        let before = all();
        for host in ["claude-code", "codex"] {
            assert!(setup(&machine, &[host, "--dry-run"]).contains("would change"));
            setup(&machine, &[host, "--strict"]);
            setup(&machine, &[host]);
            assert!(setup(&machine, &[host]).contains("nothing to change"));
        }
        let installed = all();
        assert!(installed.iter().all(|it| it.contains("--store") && !it.contains("--strict")));
        assert_eq!(installed[0].matches(" hook claude-code").count(), 6);
        assert!(installed[0].contains("audit hook") && installed[1].contains("\"wiki\""));
        assert_eq!(installed[3].contains("LAZARETTO_*"), toml.contains("include"));
        setup(&machine, &["claude-code", "--remove"]);
        setup(&machine, &["codex", "--remove"]);
        assert_eq!(all(), before);
    }
}

#[test]
fn removing_from_a_fresh_home_leaves_no_entry_and_makes_no_file() {
    let machine = Machine::new();
    for host in ["claude-code", "codex"] {
        assert!(setup(&machine, &[host, "--remove"]).contains("nothing to change"));
    }
    assert!(!machine.shell.path("home").exists());
    for host in ["claude-code", "codex"] {
        setup(&machine, &[host]);
        setup(&machine, &[host, "--remove"]);
    }
    assert_eq!(
        [SETTINGS, STATE, HOOKS].map(|it| machine.read_json(it)),
        [json!({}), json!({}), json!({})]
    );
    assert_eq!(machine.read(CONFIG), "");
}

#[test]
fn malformed_settings_are_named_and_nothing_is_written() {
    for (host, name, text, cause) in [
        ("claude-code", STATE, "{\n\"a\": }", "line 2"),
        ("claude-code", SETTINGS, "{\n// Mine.\n}", "comments"),
        ("claude-code", SETTINGS, "[]", "JSON object"),
        (
            "claude-code",
            SETTINGS,
            r#"{"hooks": {"PreToolUse": {}}}"#,
            "\"PreToolUse\" must be an array",
        ),
        ("codex", CONFIG, "a = 1\nkey = hunter2", "line 2"),
        ("codex", CONFIG, "mcp_servers = 3", "mcp_servers must be a table"),
    ] {
        let machine = Machine::new();
        machine.shell.write(name, text);
        let outcome = machine.run(&["setup", host]);
        assert_eq!(outcome.code, 1);
        assert!(
            outcome.stderr.contains(name) && outcome.stderr.contains(cause),
            "{}",
            outcome.stderr
        );
        assert!(!outcome.stderr.contains("hunter2"));
        assert_eq!(machine.read(name), text);
        assert_eq!(
            [SETTINGS, STATE, HOOKS, CONFIG]
                .iter()
                .filter(|it| machine.shell.path(it).exists())
                .count(),
            1
        );
    }
}

#[test]
fn linked_files_chosen_folders_and_awkward_paths_work() {
    let machine = Machine::new();
    machine.shell.write("dotfiles/claude.json", "");
    let (real, link) =
        (machine.shell.path("dotfiles/claude.json"), machine.shell.path("work/settings.json"));
    std::fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    std::fs::create_dir(machine.shell.path("work")).unwrap();
    std::os::unix::fs::symlink("../dotfiles/claude.json", &link).unwrap();
    let store = "my 记忆's \"$(store)\"";
    machine.run(&["init", "--embedder", "none", "--store", store]);
    for (host, variable) in [("claude-code", "CLAUDE_CONFIG_DIR"), ("codex", "CODEX_HOME")] {
        let mut command = machine.lazaretto(&["setup", host, "--store", store]);
        assert_eq!(finish(command.env(variable, machine.shell.path("work")), b"").code, 0);
    }
    assert!(link.is_symlink() && real.metadata().unwrap().permissions().mode() & 0o777 == 0o640);
    assert!(
        ["work/.claude.json", "work/config.toml"].iter().all(|it| machine.shell.path(it).exists())
    );
    assert!(!machine.shell.path("home/.claude").exists());

    machine.run(&["remember", "I like tea.", "--type", "preference", "--store", store]);
    let hook =
        machine.read_json("work/settings.json")["hooks"]["SessionStart"][0]["hooks"][0]["command"]
            .take();
    let session = Session {
        machine: &machine,
        hook: hook.as_str().unwrap().into(),
        fields: json!({ "session_id": "one" }),
    };
    assert!(session.start().contains("I like tea."));
}

#[test]
fn doctor_names_what_disagrees_and_setup_mends_it() {
    let program = env!("CARGO_BIN_EXE_lazaretto");
    let machine = Machine::new();
    let report = || machine.run(&["doctor", "--json"]).stdout;
    assert!(report().contains("not set up"));
    for (host, name, old, new, complaint) in [
        ("claude-code", SETTINGS, program, "/gone/lazaretto", "which is gone"),
        ("claude-code", SETTINGS, "LAZARETTO_AGENT", "OTHER", "missing from"),
        ("claude-code", SETTINGS, "\"SessionEnd\"", "\"Stop\"", "incomplete"),
        ("claude-code", STATE, "/store", "/elsewhere", "at odds"),
        ("codex", HOOKS, "/store", "/elsewhere", "there is no store"),
        ("codex", CONFIG, "mcp_servers.lazaretto", "mcp_servers.other", "missing from"),
    ] {
        setup(&machine, &[host]);
        assert!(!report().contains("\"ok\":false"), "{}", report());
        machine.shell.write(name, machine.read(name).replace(old, new));
        let found = report();
        assert!(
            found.contains(complaint) && found.contains(&format!("lazaretto setup {host}")),
            "{found}"
        );
        setup(&machine, &[host]);
    }
    machine.shell.write(CONFIG, machine.read(CONFIG) + "[features]\nhooks = false\n");
    assert!(report().contains("turns hooks off"));
}
