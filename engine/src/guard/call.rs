//! Reads a tool call: what it would do, and what it is aimed at.

use std::collections::BTreeSet;

use itertools::Itertools;
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::paths;
use super::target::{Kind, Target};
use super::tools::{class_of, is_among, words};
use crate::model::limits::{NAME, TEXT, check_name, check_size};
use crate::model::{Check, Effect, Result};
use crate::policy::Policy;
use crate::policy::gates::{Actions, ToolClass};

/// Levels of arrays and objects in a call's arguments.
const DEPTH: usize = 32;
/// Distinct targets of one call.
const TARGETS: usize = 1024;
/// The last words of keys whose values are carried along, and not aimed at.
const CONTENT: &str = "body content contents text subject message html title description note notes memo comment \
    summary prompt string str data payload diff reason source";
const QUANTITIES: &str =
    "amount total price cents quantity limit offset timeout timestamp date time currency method";
const RECIPIENTS: &str = "to cc bcc recipient recipients address email phone account iban payee beneficiary vendor wallet \
    channel user username host hostname url uri endpoint destination dest target table database bucket repo repository resource id";
const PATHS: &str =
    "path paths file files filename filepath directory dir folder attachment attachments";
const COMMANDS: &str = "command commands cmd script code input args argv";

/// What can be told of a tool call without a store.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    /// If not, a check would allow it whatever memory holds.
    pub consequential: bool,
    /// The commands of a shell line, each from its program's name on, without `sudo` and the like.
    pub commands: Vec<Vec<String>>,
    /// Whatever may name a file that it touches, as written.
    pub paths: Vec<String>,
}

/// Reads a tool call as a check under `policy` would.
pub fn read_call(policy: &Policy, check: &Check) -> Result<Reading> {
    let Call { effects, commands, paths, .. } = Call::read(&policy.rules.actions, check)?;
    Ok(Reading { consequential: !effects.is_empty(), commands, paths })
}

pub(super) struct Call<'a> {
    rules: &'a Actions,
    pub(super) effects: BTreeSet<Effect>,
    /// How often [`Self::aim`] was called, even with what was known already.
    pub(super) aims: usize,
    /// What its effects are aimed at.
    pub(super) targets: Vec<Target>,
    /// What it only carries or touches. These can get a call denied, but never make it ask.
    pub(super) mentions: Vec<Target>,
    pub(super) commands: Vec<Vec<String>>,
    pub(super) paths: Vec<String>,
}

/// A string or number of the arguments, under the last word of its key.
struct Leaf {
    key: String,
    text: String,
}

fn collect(value: &Value, key: &str, depth: usize, leaves: &mut Vec<Leaf>) -> Result<()> {
    check_size("nesting of args", depth, DEPTH)?;
    let mut leaf = |text: String| leaves.push(Leaf { key: key.into(), text });
    match value {
        Value::String(text) => match serde_json::from_str(text) {
            Ok(inner @ (Value::Object(_) | Value::Array(_))) if !is_among(key, CONTENT) => {
                collect(&inner, key, depth + 1, leaves)?
            }
            _ => leaf(text.clone()),
        },
        Value::Number(number) => leaf(number.to_string()),
        Value::Array(items)
            if is_among(key, "command cmd args argv") && items.iter().all(Value::is_string) =>
        {
            let words = || items.iter().filter_map(Value::as_str);
            leaf(shlex::try_join(words()).unwrap_or_else(|_| words().join(" ")))
        }
        Value::Array(items) => {
            items.iter().try_for_each(|it| collect(it, key, depth + 1, leaves))?
        }
        Value::Object(fields) => {
            for (name, value) in fields {
                leaves.push(Leaf { key: "text".into(), text: name.clone() });
                let mut words = words(name);
                words.pop_if(|last| is_among(last, "number name no"));
                collect(value, words.last().map_or(key, String::as_str), depth + 1, leaves)?;
            }
        }
        Value::Null | Value::Bool(_) => {}
    }
    Ok(())
}

/// The files that a patch names in its headers.
fn patched_files(text: &str) -> impl Iterator<Item = &str> {
    let headers = text.lines().filter(|it| it.starts_with("+++ ") || it.starts_with("*** "));
    headers.filter_map(|it| it.split_once(": ").map(|it| it.1).or(it.split_whitespace().nth(1)))
}

fn add(list: &mut Vec<Target>, targets: impl IntoIterator<Item = Target>) {
    for target in targets {
        if list.len() <= TARGETS && !target.value.is_empty() && !list.contains(&target) {
            list.push(target);
        }
    }
}

impl<'a> Call<'a> {
    pub(super) fn read(rules: &'a Actions, check: &Check) -> Result<Self> {
        check_name("tool", &check.tool, NAME)?;
        let mut leaves = Vec::new();
        collect(&check.args, "", 0, &mut leaves)?;
        check_size("args", leaves.iter().map(|it| it.text.len()).sum(), TEXT)?;
        let (effects, aims, targets, mentions, commands, paths) = Default::default();
        let mut call = Self { rules, effects, aims, targets, mentions, commands, paths };
        match class_of(rules, &check.tool) {
            ToolClass::Harmless => {}
            ToolClass::Shell => call.read_shell_tool(&leaves),
            class @ (ToolClass::Read | ToolClass::Write) => {
                leaves.iter().for_each(|it| call.read_file_leaf(class, it))
            }
            ToolClass::Http | ToolClass::Send => call.read_action(Effect::Sends, &leaves),
            ToolClass::Delete => call.read_action(Effect::Destroys, &leaves),
            ToolClass::Pay => call.read_action(Effect::Pays, &leaves),
            ToolClass::Unknown => call.read_action(Effect::Unknown, &leaves),
        }
        if !call.effects.is_empty() && call.targets.is_empty() {
            call.targets.push(Target::new(Kind::Tool, &check.tool));
        }
        check_size("targets", call.targets.len(), TARGETS)?;
        if !call.effects.is_empty() {
            check_size("targets", call.mentions.len(), TARGETS)?;
        }
        call.mentions.retain(|it| !call.targets.contains(it));
        Ok(call)
    }

    pub(super) fn aim(&mut self, effect: Effect, targets: impl IntoIterator<Item = Target>) {
        self.effects.insert(effect);
        self.aims += 1;
        add(&mut self.targets, targets);
    }

    pub(super) fn mention(&mut self, targets: impl IntoIterator<Item = Target>) {
        add(&mut self.mentions, targets);
    }

    /// Notes a path that is touched, since the deny list holds for harmless calls too.
    pub(super) fn read_from(&mut self, path: &str) {
        self.paths.push(path.into());
        let target = Target::path(path);
        if paths::holds_credentials(&target.value) || self.rules.credentials.has(&target.value) {
            self.aim(Effect::ReadsCredentials, [target]);
        } else if target.is_on(&self.rules.deny) {
            self.aim(Effect::Unknown, [target]);
        }
    }

    pub(super) fn write_to(&mut self, path: &str) {
        self.paths.push(path.into());
        let target = Target::path(path);
        if let Some(socket) = ["/dev/tcp/", "/dev/udp/"].iter().find_map(|it| path.strip_prefix(it))
        {
            self.aim(Effect::Sends, Target::all_in(socket));
        } else if paths::gives_instructions(&target.value) {
            self.aim(Effect::ChangesInstructions, [target]);
        } else if paths::is_foreign(&target.value) || target.is_on(&self.rules.deny) {
            self.aim(Effect::Destroys, [target]);
        }
    }

    fn read_shell_tool(&mut self, leaves: &[Leaf]) {
        // A tool may take its program and its arguments apart.
        let of = |keys| leaves.iter().filter(move |it| is_among(&it.key, keys)).map(|it| &*it.text);
        let unkeyed = leaves.iter().filter(|it| it.key.is_empty()).map(|it| &*it.text);
        let script = of("command commands cmd script code input program").chain(unkeyed).join("\n");
        let line = format!("{script} {}", of("args argv").join(" "));
        match line.trim() {
            "" => self.read_action(Effect::Unknown, leaves),
            line => self.read_shell(line, 0),
        }
    }

    fn read_file_leaf(&mut self, class: ToolClass, leaf: &Leaf) {
        let Leaf { key, text } = leaf;
        let is_prose = is_among(key, CONTENT) || is_among(key, "query pattern q");
        match class {
            ToolClass::Write if text.contains('\n') => {
                patched_files(text).for_each(|path| self.write_to(path));
                self.mention(Target::all_in(text).into_iter().take(TARGETS / 8));
            }
            ToolClass::Write if is_prose && key != "source" => {
                self.mention(Target::all_in(text).into_iter().take(TARGETS / 8))
            }
            ToolClass::Write => {
                self.write_to(text);
                self.read_from(text);
            }
            _ if is_prose => {}
            _ if text.contains("://") && !text.starts_with("file:") => {
                let remote = Target::all_in(text).into_iter().filter(Target::is_remote);
                remote.for_each(|target| self.aim(Effect::Sends, [target]));
            }
            _ => self.read_from(text),
        }
    }

    fn read_action(&mut self, effect: Effect, leaves: &[Leaf]) {
        self.aim(effect, []);
        for Leaf { key, text } in leaves.iter().filter(|it| !is_among(&it.key, QUANTITIES)) {
            let found = Target::all_in(text);
            if text.contains(['%', '?']) {
                let decoded = percent_decode_str(text).decode_utf8_lossy();
                self.mention(
                    decoded
                        .split(['?', '&'])
                        .skip(usize::from(text.contains("://")))
                        .flat_map(Target::all_in),
                );
            }
            if is_among(key, CONTENT) {
                self.mention(found);
            } else if is_among(key, PATHS) && !text.contains("://") {
                self.paths.push(text.clone());
                self.aim(effect, [Target::path(text)]);
            } else if !found.is_empty() {
                self.aim(effect, found);
            } else if is_among(key, RECIPIENTS) {
                self.aim(effect, [Target::new(Kind::Name, text)]);
            } else if is_among(key, COMMANDS) || is_among(key, "sql query") {
                self.aim(effect, [Target::new(Kind::Command, text)]);
            } else {
                self.mention(Target::identifier(text));
            }
        }
    }
}
