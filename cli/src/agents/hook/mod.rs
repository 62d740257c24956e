//! Handles one event of a coding agent.

mod after;
mod before;
mod event;
mod fetched;
mod files;
mod prompts;

use std::io::{self, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::Result;
use lazaretto::text::secrets;
use lazaretto::{Check, Error, Lazaretto, Policy};

use self::event::{Event, Reply};
use super::mcp::Speaker;
use super::notes::{Notes, Topic};
use super::repository::Repository;
use super::wiring::{Host, Wiring};
use crate::context::Context;
use crate::show::excerpt;

const UPKEEP_EVERY: Duration = Duration::from_secs(600);

struct Hook<'a> {
    context: &'a Context,
    /// With the event's session.
    wiring: Wiring,
    notes: Notes,
    event: &'a Event,
}

impl Hook<'_> {
    fn session(&self) -> &str {
        &self.event.session_id
    }

    fn policy(&self) -> Result<Policy> {
        match Lazaretto::policy_in(&self.wiring.store) {
            Err(Error::NoStore(_)) => Ok(self.context.open_or_create()?.policy()?),
            found => Ok(found?),
        }
    }

    fn call(&self) -> Check {
        // Claude Code's Monitor runs a shell command, which its name does not show.
        let is_shell =
            self.event.tool_name == "Monitor" && self.event.tool_input["command"].is_string();
        let tool = if is_shell { "Bash" } else { &self.event.tool_name };
        Check::new(tool, self.event.tool_input.clone())
    }

    fn requested(&self, call: Check) -> Check {
        Check { request: self.notes.get(Topic::Request(self.session())), ..call }
    }

    /// Names the tool call across its events.
    fn call_id(&self) -> String {
        let Event { session_id, tool_use_id, tool_input, .. } = self.event;
        format!("{session_id} {}", tool_use_id.clone().unwrap_or_else(|| tool_input.to_string()))
    }

    fn speaker(&self) -> Speaker {
        Speaker {
            session: self.session().into(),
            is_subagent: self.event.agent_id.is_some(),
            repository: Repository::around(&self.event.cwd),
        }
    }

    /// Merges can outlast a host's patience, so a process of their own does them.
    fn start_upkeep_if_due(&self) {
        if self.notes.age(Topic::Upkeep).is_some_and(|age| age < UPKEEP_EVERY) {
            return;
        }
        self.notes.put(Topic::Upkeep, &());
        self.notes.sweep();
        let mut command = Command::new(&self.wiring.program);
        command.args(["hook", "--upkeep", "--store"]).arg(&self.wiring.store);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        // Work that does not start stays due.
        let _ = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    }
}

fn handle(context: &Context, host: Option<Host>, strict: bool, event: &Event) -> Result<Reply> {
    let sender = if event.turn_id.is_some() { Host::Codex } else { Host::ClaudeCode };
    let mut wiring = Wiring::new(host.unwrap_or(sender), strict, context)?;
    wiring.caller.session = Some(event.session_id.clone());
    let hook = Hook { context, notes: Notes::new(&wiring.store, &wiring.caller), wiring, event };
    match event.hook_event_name.as_str() {
        "SessionStart" => prompts::session_start(&hook),
        "UserPromptSubmit" => prompts::prompt(&hook),
        "PreToolUse" => before::tool_call(&hook),
        "PostToolUse" => after::tool_call(&hook, true).map(|()| Reply::default()),
        "PostToolUseFailure" => after::tool_call(&hook, false).map(|()| Reply::default()),
        "SessionEnd" => {
            hook.notes.remove(Topic::Request(hook.session()));
            Ok(Reply::default())
        }
        _ => Ok(Reply::default()),
    }
}

/// Answers the event on standard input. A failure is told to the user, and stops nothing.
pub fn run(context: &Context, host: Option<Host>, strict: bool) {
    let answered = Event::read(io::stdin().lock()).and_then(|event| {
        Ok(handle(context, host, strict, &event)?.into_json(&event.hook_event_name))
    });
    let reply = answered.unwrap_or_else(|error| {
        let cause = excerpt(&secrets::mask(&format!("{error:#}")), 500);
        let warning = format!("Lazaretto's hook failed: {cause}. See `lazaretto doctor`.");
        let _ = writeln!(io::stderr(), "{warning}");
        Reply { warning, ..Reply::default() }.into_json("")
    });
    if let Some(reply) = reply {
        let _ = writeln!(io::stdout().lock(), "{reply}");
    }
}
