//! The command line inside an agent's shell, where whoever types is the model.

use anyhow::Result;
use clap::ArgMatches;
use clap::parser::ValueSource;
use lazaretto::{Caller, Channel, Error, Remember};

use super::repository::Repository;
use super::wiring::{AGENT_VARIABLE, NAME, Wiring};
use crate::context::Context;

/// What a model may run. A command that is added later is closed to it until it is listed here.
const OPEN: [&str; 15] = [
    "remember",
    "observe",
    "recall",
    "profile",
    "show",
    "list",
    "history",
    "document",
    "stats",
    "verify",
    "scan",
    "files check",
    "files load",
    "files propose",
    "extract-pdf",
];
/// Open only without options of their own.
const OPEN_PLAIN: [&str; 2] = ["demo", "doctor"];
const REVIEWER_FLAGS: [&str; 3] = ["reviewer", "status", "restore"];
const GLOBAL_FLAGS: [&str; 8] =
    ["store", "json", "tenant", "user", "project", "session", "task", "no_wait"];

/// Why a model may not run this command line, if it may not.
pub(super) fn refusal(matches: &ArgMatches) -> Option<String> {
    let (name, mut own) = matches.subcommand()?;
    let mut name = name.to_owned();
    if let Some((inner, its_own)) = own.subcommand() {
        (name, own) = (format!("{name} {inner}"), its_own);
    }
    let given = own.ids().map(|id| id.as_str()).filter(|id| {
        // A group of arguments is named after its type.
        let is_group = id.starts_with(char::is_uppercase);
        !is_group && own.value_source(id) == Some(ValueSource::CommandLine)
    });
    let mut given = given.filter(|id| !GLOBAL_FLAGS.contains(id));
    let refused = match name.as_str() {
        it if OPEN.contains(&it) => {
            given.find(|id| REVIEWER_FLAGS.contains(id)).map(|id| format!("{name} --{id}"))
        }
        it if OPEN_PLAIN.contains(&it) => given.next().map(|id| format!("{name} --{id}")),
        _ => Some(name),
    };
    refused.map(|it| {
        format!("`{NAME} {it}` is not for an agent; the user can run it in a terminal of their own")
    })
}

/// Inside an agent's shell, refuses what is not for a model, and takes the store, the identity and
/// the session that the agent's hook has.
pub fn confine(matches: &ArgMatches, context: &mut Context) -> Result<()> {
    let Some(value) = std::env::var_os(AGENT_VARIABLE) else { return Ok(()) };
    context.in_agent_shell = true;
    // Claude Code gives its hooks and servers the variables of its shell.
    if matches!(matches.subcommand_name(), Some("hook" | "mcp")) {
        return Ok(());
    }
    if let Some(why) = refusal(matches) {
        return Err(Error::Denied(why).into());
    }
    let words = value.to_str().and_then(shlex::split).unwrap_or_default();
    let Some(Wiring { host, store, caller, .. }) = Wiring::parse(NAME, &words) else {
        return Ok(());
    };
    let named = std::mem::take(&mut context.caller);
    let pairs = [
        (&named.tenant, &caller.tenant),
        (&named.user, &caller.user),
        (&named.project, &caller.project),
    ];
    if pairs.iter().any(|(named, fixed)| named.is_some() && named != fixed) {
        return Err(
            Error::Denied("an agent cannot choose its tenant, user or project".into()).into()
        );
    }
    let session = host.shell_session().or(named.session);
    context.caller = Caller { session, task: caller.task.clone().or(named.task), ..caller };
    context.named_store.get_or_insert(store);
    Ok(())
}

/// The channel that a model's write gets when it asks for `channel`.
pub fn capped(channel: Channel) -> Channel {
    if channel.is_outside() { channel } else { Channel::Agent }
}

/// Makes a write from an agent's shell what the same write by MCP would be.
pub fn cap(request: &mut Remember) -> Result<()> {
    request.channel = request.channel.map(capped);
    Repository::around(&std::env::current_dir()?).iter().for_each(|it| it.claim(request));
    Ok(())
}
