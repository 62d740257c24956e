//! Tool calls that a model may never make: admin commands, and anything on the store's folder.

use std::path::{Component, Path, PathBuf};

use clap::CommandFactory;
use lazaretto::{Channel, Check, Reading};

use super::shell;
use super::wiring::{AGENT_VARIABLE, NAME, NESTED_VARIABLE};

/// Programs that run the program that one of their arguments names.
const RUNNERS: [&str; 8] = ["uvx", "uv", "pipx", "poetry", "pdm", "python", "python3", "conda"];
/// Commands that could drop the variable that caps the command line.
const UNSETTERS: [&str; 5] = ["env -", "sudo ", "doas ", AGENT_VARIABLE, NESTED_VARIABLE];

/// The command line of ours that a shell command runs, from the program on.
fn ours(command: &[String]) -> Option<&[String]> {
    let names_us = |word: &String| Path::new(word).file_name().is_some_and(|it| it == NAME);
    let at = command.iter().position(names_us)?;
    let runs = RUNNERS.contains(&command[0].as_str())
        && !command[..at].iter().any(|it| matches!(&**it, "install" | "add"));
    (at == 0 || runs).then(|| &command[at..])
}

fn admin_refusal(words: &[String], line: &str) -> Option<String> {
    // An argument may be a variable that only the shell can fill in. Only asking for help fails.
    let matches =
        crate::Arguments::command().ignore_errors(true).try_get_matches_from(words).ok()?;
    let channel = matches.subcommand().and_then(|(_, own)| {
        let given = own.try_get_one::<Channel>("channel").ok()??;
        (own.value_source("channel") == Some(clap::parser::ValueSource::CommandLine))
            .then_some(*given)
    });
    let ahead = &line[..line.rfind(NAME).unwrap_or(0)];
    let raises = channel.is_some_and(|it| shell::capped(it) != it);
    shell::refusal(&matches).or_else(|| {
        (raises || UNSETTERS.iter().any(|it| ahead.contains(it)))
            .then(|| "an agent writes as `agent`, and cannot choose its authority".into())
    })
}

/// Where `path` leads from `base`, as far as can be told without running a shell.
fn resolved(base: &Path, path: &str, store: &Path) -> PathBuf {
    let (first, rest) = path.split_once('/').unwrap_or((path, ""));
    let start = match first.replace(['{', '}'], "").as_str() {
        "~" | "$HOME" => dirs::home_dir(),
        "$XDG_DATA_HOME" => dirs::data_local_dir(),
        "$LAZARETTO_STORE" => Some(store.into()),
        _ => None,
    };
    let mut plain = PathBuf::new();
    for step in start.map_or_else(|| base.join(path), |it| it.join(rest)).components() {
        match step {
            Component::ParentDir => drop(plain.pop()),
            step => plain.push(step),
        }
    }
    plain
}

fn touches(store: &Path, cwd: &Path, reading: &Reading) -> bool {
    let real = dunce::canonicalize(store).unwrap_or_else(|_| store.into());
    let mut base = cwd.to_owned();
    let mut bases = vec![base.clone()];
    for command in reading.commands.iter().filter(|it| matches!(&*it[0], "cd" | "pushd")).take(8) {
        base = resolved(&base, command.get(1).map_or("~", String::as_str), store);
        bases.push(base.clone());
    }
    let is_inside = |path: PathBuf| {
        // A file that is yet to be made has only its folder to follow.
        let followed = || path.ancestors().take(2).find_map(|it| dunce::canonicalize(it).ok());
        path.starts_with(store) || followed().is_some_and(|it| it.starts_with(&real))
    };
    reading.paths.iter().any(|path| bases.iter().any(|base| is_inside(resolved(base, path, store))))
}

/// Why the model may not make this call, if it may not.
pub(super) fn refusal(
    store: &Path,
    cwd: &Path,
    check: &Check,
    reading: &Reading,
) -> Option<String> {
    let mut commands = reading.commands.iter().filter_map(|it| ours(it));
    let line = || check.args.get("command").unwrap_or(&check.args).to_string();
    commands.find_map(|words| admin_refusal(words, &line())).or_else(|| {
        touches(store, cwd, reading).then(|| {
            "the memory store's folder is not for an agent; use the recall and remember tools"
                .into()
        })
    })
}
