use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use serde_json::Value;

/// A working folder with a store in it.
pub struct Shell {
    pub folder: tempfile::TempDir,
}

pub struct Outcome {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Outcome {
    fn from(Output { status, stdout, stderr }: Output) -> Self {
        let [stdout, stderr] = [stdout, stderr].map(|it| String::from_utf8(it).unwrap());
        Self { code: status.code().unwrap(), stdout, stderr }
    }
}

impl Shell {
    /// Without a store yet.
    pub fn empty() -> Self {
        Self { folder: tempfile::tempdir().unwrap() }
    }

    pub fn with_embedder(embedder: &str) -> Self {
        let shell = Self::empty();
        shell.json(&["init", "--embedder", embedder]);
        shell
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_lazaretto"));
        command
            .args(arguments)
            .current_dir(&self.folder)
            .env("LAZARETTO_STORE", self.path("store"))
            .env_remove("LAZARETTO_AGENT")
            .stdin(Stdio::null());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Outcome {
        self.command(arguments).output().unwrap().into()
    }

    /// The reply of a command that must succeed.
    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        let outcome = self.run(&[&["--json"], arguments].concat());
        assert_eq!(outcome.code, 0, "{arguments:?}: {}", outcome.stderr);
        serde_json::from_str(&outcome.stdout).unwrap()
    }

    /// The message of a command that must exit with `code`.
    #[track_caller]
    pub fn fails(&self, code: i32, arguments: &[&str]) -> String {
        let outcome = self.run(arguments);
        assert_eq!(outcome.code, code, "{arguments:?}: {}{}", outcome.stdout, outcome.stderr);
        outcome.stderr
    }

    /// The texts of a recall's hits.
    #[track_caller]
    pub fn recall(&self, arguments: &[&str]) -> Vec<String> {
        let reply = self.json(&[&["recall"], arguments].concat());
        reply["hits"]
            .as_array()
            .unwrap()
            .iter()
            .map(|hit| hit["text"].as_str().unwrap().into())
            .collect()
    }
}
