//! Runs a test in a process of its own, since the crate reads its settings from the environment.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, thread};

const MARK: &str = "LAZARETTO_TEST_CHILD";
const INHERITED: [&str; 7] = [
    "HF_HUB_CACHE",
    "HF_ASSETS_CACHE",
    "HF_HUB_OFFLINE",
    "HF_TOKEN",
    "LAZARETTO_EMBED_API_KEY",
    "OPENAI_API_KEY",
    "LAZARETTO_KERNEL",
];

pub fn is_child() -> bool {
    env::var_os(MARK).is_some()
}

/// Runs the current test again with `settings`, and expects it to pass.
pub fn rerun(settings: &[(&str, &str)]) {
    run(&mut command(), settings);
}

/// As [`rerun`], with `home` as the only cache and none of the user's settings.
pub fn rerun_at(home: &Path, settings: &[(&str, &str)]) {
    let mut command = command();
    for name in INHERITED {
        command.env_remove(name);
    }
    run(command.env("HF_HOME", home).env("NO_PROXY", "127.0.0.1"), settings);
}

/// Runs `test` in a child, and gives it the child's empty cache folder.
pub fn isolated(settings: &[(&str, &str)], test: impl FnOnce(&Path)) {
    if is_child() {
        test(&PathBuf::from(env::var_os("HF_HOME").unwrap()));
    } else {
        rerun_at(tempfile::tempdir().unwrap().path(), settings);
    }
}

fn command() -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--exact", thread::current().name().unwrap()]).env(MARK, "1");
    command
}

fn run(command: &mut Command, settings: &[(&str, &str)]) {
    let output = command.envs(settings.iter().copied()).output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(report.contains("ok. 1 passed"), "with {settings:?}: {report}");
}
