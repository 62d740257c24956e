//! Our entries in JSON settings. Everything else keeps its place and its spelling.

use std::path::Path;

use anyhow::{Context as _, Result, anyhow};
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use jsonc_parser::json;
use serde_json::Value;

use crate::agents::wiring::{AGENT_VARIABLE, Host, NAME, Wiring, quoted};

/// Each with the seconds that a host waits for it. Codex allows the end of a session only three.
const EVENTS: [(&str, u32); 6] = [
    ("SessionStart", 30),
    ("UserPromptSubmit", 30),
    ("PreToolUse", 30),
    ("PostToolUse", 30),
    ("PostToolUseFailure", 30),
    ("SessionEnd", 3),
];

/// JavaScript may save half a surrogate pair, which the parser refuses. So while a text is edited,
/// the start of any such escape is spelled with a noncharacter.
const SURROGATE: (&str, &str) = ("\\ud", "\\/\u{FDD0}");

pub(super) fn parse(text: &str) -> Result<CstRootNode> {
    let text = if text.trim().is_empty() { "{}\n" } else { text };
    serde_json::from_str::<serde::de::IgnoredAny>(text).map_err(|error| {
        anyhow!("it is not plain JSON, which has no comments or trailing commas: {error}")
    })?;
    Ok(CstRootNode::parse(&text.replace(SURROGATE.0, SURROGATE.1), &Default::default())?)
}

pub(super) fn edit(text: &str, change: impl FnOnce(&CstObject) -> Result<()>) -> Result<String> {
    let root = parse(text)?;
    let before = root.to_string();
    change(&root.object_value().context("it must hold a JSON object")?)?;
    let after = root.to_string();
    Ok(if after == before { text.into() } else { after.replace(SURROGATE.1, SURROGATE.0) })
}

fn object(parent: &CstObject, name: &str) -> Result<CstObject> {
    parent.object_value_or_create(name).with_context(|| format!("{name:?} must be an object"))
}

fn value(parent: &CstObject, name: &str) -> Option<Value> {
    parent.get(name)?.value()?.to_serde_value()
}

fn set<T: Clone + Into<Value> + Into<CstInputValue>>(parent: &CstObject, name: &str, new: T) {
    match parent.get(name) {
        Some(_) if value(parent, name) == Some(new.clone().into()) => {}
        Some(field) => field.set_value(new.into()),
        None => drop(parent.append(name, new.into())),
    }
}

/// Removes a field of `section`, and the section too if nothing else is in it.
fn unset(root: &CstObject, section: &str, name: &str) {
    let Some(parent) = root.object_value(section) else { return };
    let Some(field) = parent.get(name) else { return };
    field.remove();
    if parent.properties().is_empty() {
        root.get(section).into_iter().for_each(|it| it.remove());
    }
}

/// The words of a handler's command, if that runs our hook.
fn our_command(handler: &CstNode) -> Option<Vec<String>> {
    let words = shlex::split(value(&handler.as_object()?, "command")?.as_str()?)?;
    let program = Path::new(words.first()?);
    let is_ours =
        program.file_stem()? == NAME || std::env::current_exe().is_ok_and(|it| it == program);
    (is_ours && words.get(1)? == "hook").then_some(words)
}

/// Our handlers of an event, each with the group that holds it.
fn our_handlers(root: &CstObject, event: &str) -> Vec<(CstObject, CstNode)> {
    let groups = root.object_value("hooks").and_then(|it| it.array_value(event));
    let groups = groups.iter().flat_map(|it| it.elements()).filter_map(|it| it.as_object());
    let handlers = groups.flat_map(|group| {
        let handlers = group.array_value("hooks").map(|it| it.elements()).unwrap_or_default();
        handlers.into_iter().map(move |handler| (group.clone(), handler))
    });
    handlers.filter(|it| our_command(&it.1).is_some()).collect()
}

/// The wiring that the hooks were installed with.
pub(super) fn installed(root: &CstObject) -> Option<Wiring> {
    let (_, handler) = EVENTS.iter().find_map(|it| our_handlers(root, it.0).pop())?;
    let words = our_command(&handler)?;
    Wiring::parse(&words[0], &words[2..])
}

fn remove_handler(root: &CstObject, event: &str, (group, handler): (CstObject, CstNode)) {
    let is_empty = |parent: &CstObject, name| {
        parent.array_value(name).is_some_and(|it| it.elements().is_empty())
    };
    handler.remove();
    if is_empty(&group, "hooks") {
        group.remove();
    }
    if root.object_value("hooks").is_some_and(|it| is_empty(&it, event)) {
        unset(root, "hooks", event);
    }
}

pub(super) fn hooks(root: &CstObject, wiring: Option<&Wiring>) -> Result<()> {
    for (event, timeout) in EVENTS {
        let mut handlers = our_handlers(root, event).into_iter();
        let wiring = wiring.filter(|it| it.host != Host::Codex || event != "PostToolUseFailure");
        if let Some(wiring) = wiring {
            let command = quoted(&wiring.command("hook", wiring.hook_arguments()?)?)?;
            // Codex trusts a hook by its position, so one that is there already stays where it is.
            match handlers.next().and_then(|it| it.1.as_object()) {
                Some(handler) => set(&handler, "command", command),
                None => {
                    let groups = object(root, "hooks")?.array_value_or_create(event);
                    let group = json!({ "hooks": [{ "type": "command", "command": command, "timeout": timeout }] });
                    groups.with_context(|| format!("{event:?} must be an array"))?.append(group);
                }
            }
        }
        handlers.for_each(|it| remove_handler(root, event, it));
    }
    Ok(())
}

pub(super) fn variable(root: &CstObject, wiring: Option<&Wiring>) -> Result<()> {
    match wiring {
        Some(it) => set(&object(root, "env")?, AGENT_VARIABLE, quoted(&it.hook_arguments()?)?),
        None => unset(root, "env", AGENT_VARIABLE),
    }
    Ok(())
}

pub(super) fn server(root: &CstObject, wiring: Option<&Wiring>) -> Result<()> {
    let Some(wiring) = wiring else {
        unset(root, "mcpServers", NAME);
        return Ok(());
    };
    let entry = object(&object(root, "mcpServers")?, NAME)?;
    let mut words = wiring.command("mcp", wiring.flags()?)?;
    set(&entry, "type", "stdio");
    set(&entry, "command", words.remove(0));
    set(&entry, "args", words);
    Ok(())
}
