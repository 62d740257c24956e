//! Our entries in Codex's `config.toml`. Everything else keeps its place and its comments.

use anyhow::{Context as _, Result, anyhow};
use toml_edit::{Array, DocumentMut, Item, Table, TableLike, Value};

use crate::agents::wiring::{AGENT_VARIABLE, NAME, NESTED_VARIABLE, Wiring, quoted};

const POLICY: &str = "shell_environment_policy";
/// Codex applies its list of allowed variables to those that it sets, too.
const OUR_VARIABLES: &str = "LAZARETTO_*";

pub(super) fn parse(text: &str) -> Result<DocumentMut> {
    // The parser's own message quotes the line, which may hold a key.
    text.parse().map_err(|error: toml_edit::TomlError| {
        let before = text.get(..error.span().map_or(0, |it| it.start)).unwrap_or_default();
        anyhow!(
            "it is not TOML: {} at line {}",
            error.message().trim(),
            before.matches('\n').count() + 1
        )
    })
}

pub(super) fn edit(text: &str, change: impl FnOnce(&mut Table) -> Result<()>) -> Result<String> {
    let mut document = parse(text)?;
    let before = document.to_string();
    change(&mut document)?;
    Ok(match document.to_string() {
        after if after == before => text.into(),
        after if text.contains("\r\n") => after.replace("\r\n", "\n").replace('\n', "\r\n"),
        after => after,
    })
}

fn table<'a>(parent: &'a mut dyn TableLike, name: &str) -> Result<&'a mut dyn TableLike> {
    if !parent.contains_key(name) {
        let mut new = Table::new();
        new.set_implicit(true);
        parent.insert(name, Item::Table(new));
    }
    existing(parent, name).with_context(|| format!("{name} must be a table"))
}

fn existing<'a>(parent: &'a mut dyn TableLike, name: &str) -> Option<&'a mut dyn TableLike> {
    parent.get_mut(name)?.as_table_like_mut()
}

fn strings(value: &Value) -> Vec<Option<&str>> {
    value.as_array().map_or(vec![value.as_str()], |it| it.iter().map(Value::as_str).collect())
}

fn set(parent: &mut dyn TableLike, name: &str, new: impl Into<Value>) {
    let new = new.into();
    if parent.get(name).and_then(Item::as_value).is_none_or(|old| strings(old) != strings(&new)) {
        parent.insert(name, Item::Value(new));
    }
}

fn remove_variables(policy: &mut dyn TableLike) {
    if let Some(allowed) = policy.get_mut("include_only").and_then(Item::as_array_mut) {
        allowed.retain(|it| it.as_str() != Some(OUR_VARIABLES));
    }
    existing(policy, "filters").map(|it| it.remove(OUR_VARIABLES));
    let Some(set) = existing(policy, "set") else { return };
    set.remove(NESTED_VARIABLE);
    if set.remove(AGENT_VARIABLE).is_some() && set.is_empty() {
        let header = policy.get("set").and_then(Item::as_table).and_then(|it| it.decor().prefix());
        if !header.and_then(|it| it.as_str()).is_some_and(|it| it.contains('#')) {
            policy.remove("set");
        }
    }
}

pub(super) fn variables(root: &mut Table, wiring: Option<&Wiring>) -> Result<()> {
    let Some(wiring) = wiring else {
        existing(root, POLICY).into_iter().for_each(remove_variables);
        return Ok(());
    };
    let policy = table(root, POLICY)?;
    if let Some(allowed) = policy.get_mut("include_only").and_then(Item::as_array_mut)
        && !allowed.is_empty()
        && allowed.iter().all(|it| it.as_str() != Some(OUR_VARIABLES))
    {
        allowed.push(OUR_VARIABLES);
    }
    if let Some(filters) = existing(policy, "filters")
        && filters.iter().any(|it| it.1.as_str() == Some("include"))
    {
        set(filters, OUR_VARIABLES, "include");
    }
    let variables = table(policy, "set")?;
    set(variables, AGENT_VARIABLE, quoted(&wiring.hook_arguments()?)?);
    set(variables, NESTED_VARIABLE, "1");
    Ok(())
}

pub(super) fn server(root: &mut Table, wiring: Option<&Wiring>) -> Result<()> {
    let Some(wiring) = wiring else {
        existing(root, "mcp_servers").map(|it| it.remove(NAME));
        return Ok(());
    };
    let entry = table(table(root, "mcp_servers")?, NAME)?;
    let mut words = wiring.command("mcp", wiring.flags()?)?;
    set(entry, "command", words.remove(0));
    set(entry, "args", Array::from_iter(words));
    Ok(())
}
