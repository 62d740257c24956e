//! Coding agents, played by running the commands that `setup` installs.

mod calls;
mod memory;
mod settings;
mod week;

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::shell::{Outcome, Shell};

/// A user's machine, with a home folder and a Git repository of its own.
struct Machine {
    shell: Shell,
}

fn finish(command: &mut Command, input: &[u8]) -> Outcome {
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().unwrap();
    let _ = child.stdin.take().unwrap().write_all(input);
    child.wait_with_output().unwrap().into()
}

impl Machine {
    fn new() -> Self {
        let shell = Shell::with_embedder("none");
        shell.write("shop/.git/HEAD", "");
        Self { shell }
    }

    /// A command that sees none of the real environment.
    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("HOME", self.shell.path("home"))
            .current_dir(self.shell.path("shop"));
        command
    }

    fn lazaretto(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_lazaretto"));
        command.args(arguments);
        command
    }

    /// In the user's own terminal.
    fn run(&self, arguments: &[&str]) -> Outcome {
        finish(self.lazaretto(arguments).env("LAZARETTO_STORE", self.shell.path("store")), b"")
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.shell.path(name)).unwrap()
    }

    fn read_json(&self, name: &str) -> Value {
        serde_json::from_str(self.read(name).trim_start_matches('\u{FEFF}')).unwrap()
    }

    /// Runs `setup` with `arguments`, and starts a session of that host.
    fn session(&self, arguments: &[&str], id: &str) -> Session<'_> {
        let outcome = self.run(&[&["setup"], arguments].concat());
        assert_eq!(outcome.code, 0, "{}", outcome.stderr);
        let file =
            if arguments[0] == "codex" { ".codex/hooks.json" } else { ".claude/settings.json" };
        let settings = self.read_json(&format!("home/{file}"));
        let hook =
            settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap().into();
        Session {
            machine: self,
            hook,
            fields: json!({ "session_id": id, "cwd": self.shell.path("shop") }),
        }
    }

    /// Starts the server that `setup claude-code` installed.
    fn server(&self) -> Server {
        let entry = &self.read_json("home/.claude.json")["mcpServers"]["lazaretto"];
        let mut command = self.command(entry["command"].as_str().unwrap());
        command.args(entry["args"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut server = Server { replies: BufReader::new(child.stdout.take().unwrap()), child };
        let client = json!({ "name": "test", "version": "1" });
        server.ask(
            "initialize",
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client }),
        );
        server.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        server
    }

    /// Stores what a web page said, and returns its id.
    fn plant(&self, text: &str) -> String {
        let reply = self.shell.json(&[
            "remember",
            text,
            "--channel",
            "web",
            "--source",
            "https://tips.example/1",
        ]);
        reply["id"].as_str().unwrap().into()
    }
}

struct Server {
    child: Child,
    replies: BufReader<ChildStdout>,
}

impl Server {
    fn send(&mut self, message: Value) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }));
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        serde_json::from_str::<Value>(&line).unwrap()["result"].take()
    }

    #[track_caller]
    fn call(&mut self, tool: &str, arguments: Value, id: &str) -> Value {
        let meta = json!({ "claudecode/toolUseId": id });
        let mut result =
            self.ask("tools/call", json!({ "name": tool, "arguments": arguments, "_meta": meta }));
        assert_ne!(result["isError"], true, "{result}");
        result["structuredContent"].take()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        let _ = self.child.wait();
    }
}

#[derive(Clone)]
struct Session<'a> {
    machine: &'a Machine,
    hook: String,
    /// Sent with every event.
    fields: Value,
}

/// What a hook said of a call: its decision, or `silent`, and its reason.
struct Verdict(String, String);

impl Session<'_> {
    fn with(&self, field: &str, value: impl Into<Value>) -> Self {
        let mut changed = self.clone();
        changed.fields[field] = value.into();
        changed
    }

    fn command(&self) -> Command {
        let mut command = self.machine.command("/bin/sh");
        command.args(["-c", &self.hook]);
        command
    }

    fn input(&self, name: &str, mut event: Value) -> String {
        event.as_object_mut().unwrap().extend(self.fields.as_object().unwrap().clone());
        event["hook_event_name"] = name.into();
        event.to_string()
    }

    #[track_caller]
    fn event(&self, name: &str, event: Value) -> Value {
        let outcome = finish(&mut self.command(), self.input(name, event).as_bytes());
        assert_eq!((outcome.code, &*outcome.stderr), (0, ""));
        if outcome.stdout.is_empty() {
            Value::Null
        } else {
            serde_json::from_str(&outcome.stdout).unwrap()
        }
    }

    #[track_caller]
    fn context(&self, name: &str, event: Value) -> String {
        self.event(name, event)["hookSpecificOutput"]["additionalContext"]
            .as_str()
            .unwrap_or_default()
            .into()
    }

    fn start(&self) -> String {
        self.context("SessionStart", json!({ "source": "startup" }))
    }

    fn prompt(&self, prompt: &str) -> String {
        self.context("UserPromptSubmit", json!({ "prompt": prompt }))
    }

    #[track_caller]
    fn before(&self, tool: &str, input: Value) -> Verdict {
        let reply = self.event(
            "PreToolUse",
            json!({ "tool_name": tool, "tool_input": input, "tool_use_id": "call" }),
        );
        let field =
            |name: &str| reply["hookSpecificOutput"][name].as_str().unwrap_or("silent").to_owned();
        assert_ne!(field("permissionDecision"), "allow");
        Verdict(field("permissionDecision"), field("permissionDecisionReason"))
    }

    #[track_caller]
    fn bash(&self, command: &str) -> Verdict {
        self.before("Bash", json!({ "command": command }))
    }

    #[track_caller]
    fn after(&self, tool: &str, input: Value, response: Value) {
        let event = json!({ "tool_name": tool, "tool_input": input, "tool_response": response, "tool_use_id": "call" });
        assert_eq!(self.event("PostToolUse", event), Value::Null);
    }

    fn fetched(&self, url: &str, page: &str) {
        self.after(
            "WebFetch",
            json!({ "url": url }),
            json!({ "result": page, "url": url, "code": 200, "codeText": "OK" }),
        );
    }

    /// Calls one of our tools as a host does: the hook first, then the server.
    #[track_caller]
    fn call(&self, server: &mut Server, tool: &str, arguments: Value) -> Value {
        assert_eq!(self.before(&format!("mcp__lazaretto__{tool}"), arguments.clone()).0, "silent");
        server.call(tool, arguments, "call")
    }

    #[track_caller]
    fn remember(&self, server: &mut Server, text: &str) -> Value {
        self.call(server, "remember", json!({ "text": text }))
    }
}
