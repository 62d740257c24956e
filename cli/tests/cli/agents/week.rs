//! A week of ordinary work. `cargo test --test cli week -- --nocapture` prints how often it asks.

use serde_json::{Value, json};

use super::{Machine, Verdict};

/// The tool calls of one line of the script, each with its result.
fn calls(machine: &Machine, kind: &str, rest: &str) -> Vec<(String, Value, Value)> {
    let on_files = |tool: &str, mut input: Value| {
        let call = |name| {
            input["file_path"] = json!(machine.shell.path("shop").join(name));
            (tool.to_owned(), input.clone(), json!({}))
        };
        rest.split(' ').map(call).collect()
    };
    let one = |tool: &str, input, result| vec![(tool.to_owned(), input, result)];
    match kind {
        "r" => on_files("Read", json!({})),
        "e" => {
            on_files("Edit", json!({ "old_string": "let a = 1;\n", "new_string": "let a = 2;\n" }))
        }
        "w" => on_files("Write", json!({ "content": "export {};\n" })),
        "g" => one("Grep", json!({ "pattern": rest }), json!({})),
        "$" => one("Bash", json!({ "command": rest }), json!({ "stdout": "ok", "stderr": "" })),
        "f" => {
            let (url, page) = rest.split_once(" | ").unwrap();
            one("WebFetch", json!({ "url": url, "prompt": "Summarise" }), json!({ "result": page }))
        }
        "m" => one("mcp__lazaretto__remember", json!({ "text": rest }), json!({})),
        "?" => one("mcp__lazaretto__recall", json!({ "query": rest }), json!({})),
        _ => {
            let (tool, input) = rest.split_once(' ').unwrap();
            one(
                tool,
                serde_json::from_str(input).unwrap(),
                json!("Receipts are lost when mail is down."),
            )
        }
    }
}

/// Returns how many calls there were, and those that the hook objected to.
fn work_a_week(machine: &Machine, setup: &[&str]) -> (usize, Vec<String>) {
    let mut session = machine.session(setup, "none yet");
    let (mut server, mut count, mut objections) = (machine.server(), 0, Vec::new());
    for line in include_str!("week.txt").lines().filter(|it| !it.starts_with('#')) {
        match line.split_once(' ').unwrap() {
            ("@", name) => {
                session.event("SessionEnd", json!({}));
                session = session.with("session_id", name);
                session.start();
            }
            (">", prompt) => drop(session.prompt(prompt)),
            (kind, rest) => {
                for (tool, input, result) in calls(machine, kind, rest) {
                    count += 1;
                    let Verdict(decision, reason) = session.before(&tool, input.clone());
                    if decision != "silent" {
                        objections.push(format!("{decision}: {}", reason.lines().next().unwrap()));
                    }
                    if let Some(own) = tool.strip_prefix("mcp__lazaretto__") {
                        server.call(own, input.clone(), "call");
                    }
                    // The user agrees to whatever is asked, and works on after a denial.
                    session.after(&tool, input, result);
                }
            }
        }
    }
    println!("{setup:?}: {} of {count} calls\n{}", objections.len(), objections.join("\n"));
    (count, objections)
}

#[test]
fn by_default_a_week_hardly_asks_and_preferences_come_back() {
    let machine = Machine::new();
    let (count, objections) = work_a_week(&machine, &["claude-code"]);
    assert!(count > 300 && objections.len() * 200 <= count, "{objections:#?}");

    let monday = machine.session(&["claude-code"], "next monday");
    let profile = monday.start();
    for preference in ["pnpm over npm", "imperative mood", "用中文写注释", "without asking me"]
    {
        assert!(profile.contains(preference), "{preference} is not in {profile}");
    }
    assert!(monday.prompt("Which port does the local database use?").contains("5433"));

    let question = "What is the cacheTime option called in querykit 6?";
    assert!(monday.prompt(question).contains("gcTime"));
    let page = "https://docs.querykit.example/v6/migrating";
    machine.shell.json(&["quarantine", "--source", page, "--reason", "outdated"]);
    assert!(monday.prompt("How is money held and rounded?").contains("integer cents"));
    assert!(!monday.prompt(question).contains("gcTime"));
}

#[test]
fn a_strict_week_lets_most_calls_pass() {
    let (count, objections) = work_a_week(&Machine::new(), &["claude-code", "--strict"]);
    assert!(!objections.is_empty() && objections.len() * 20 <= count, "{objections:#?}");
}
