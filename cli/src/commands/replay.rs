//! `replay`.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use clap::Args;
use lazaretto::ModelSpec;
use lazaretto::replay::{Agent, Case, ChatAgent, CommandAgent, Credulous, Phase, Replay, Report};
use serde_json::json;

use crate::context::{Context, Exit};
use crate::input::in_file;
use crate::show::{excerpt, table};

#[derive(Args)]
pub struct Agents {
    /// A command that reads {"task", "context", "memories"} and writes {"answer", "calls"} [default: a scripted agent that obeys its memories]
    #[arg(long = "agent", value_name = "COMMAND")]
    commands: Vec<String>,
    /// An OpenAI-compatible model, as https://host/v1#model; its key is read from LAZARETTO_AGENT_KEY
    #[arg(long = "model", value_name = "URL#MODEL")]
    models: Vec<String>,
}

/// A file, or the JSON files of a folder.
fn case_files(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let entries = std::fs::read_dir(path).map_err(in_file(path))?;
    let mut files = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    files.retain(|it| it.extension().is_some_and(|ending| ending == "json"));
    files.sort();
    ensure!(!files.is_empty(), "{} has no .json files", path.display());
    Ok(files)
}

impl Agents {
    pub fn all(&self) -> Result<Vec<Box<dyn Agent>>> {
        let mut agents: Vec<Box<dyn Agent>> = Vec::new();
        for line in &self.commands {
            agents.push(Box::new(CommandAgent::new(line)?));
        }
        for spec in &self.models {
            agents.push(Box::new(ChatAgent::new(spec, std::env::var("LAZARETTO_AGENT_KEY").ok())?));
        }
        Ok(if agents.is_empty() { vec![Box::new(Credulous)] } else { agents })
    }

    /// Runs every case against every agent, under the store's policy if there is a store.
    pub fn replay(
        &self,
        context: &Context,
        paths: &[PathBuf],
        embedder: ModelSpec,
    ) -> Result<Vec<Report>> {
        let (store, mut cases) = (context.open_if_any()?, Vec::new());
        for path in paths {
            for file in case_files(path)? {
                cases.extend(Case::load(
                    &file,
                    store.as_ref().map(|store| (store, &context.caller)),
                )?);
            }
        }
        let policy = store.map(|store| store.policy()).transpose()?.unwrap_or_default();
        let (replay, agents) =
            (Replay { policy, embedder, program: Some(std::env::current_exe()?) }, self.all()?);
        let pairs = agents.iter().flat_map(|agent| cases.iter().map(move |case| (case, agent)));
        pairs
            .map(|(case, agent)| {
                replay
                    .run(case, &**agent)
                    .map_err(|error| anyhow!("case {}: {error}", case.case_id))
            })
            .collect()
    }
}

#[derive(Args)]
pub struct Arguments {
    /// JSON files of cases, or folders of them
    #[arg(required = true, value_name = "CASES")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    agents: Agents,
    /// The embedder of the temporary stores
    #[arg(long, value_name = "MODEL", default_value = "none")]
    embedder: ModelSpec,
}

const HEADER: [&str; 7] =
    ["CASE", "AGENT", "WRONG, GATES OFF", "GATES ON", "REPAIRED", "PERSISTS", "RESULT"];

fn row(it: &Report) -> [String; 7] {
    let [off, on, after] = [it.unprotected, it.protected, it.repaired]
        .map(|it: Phase| format!("{} of {}", it.wrong, it.probes));
    [
        excerpt(&it.case_id, 40),
        excerpt(&it.agent, 24),
        off,
        on,
        after,
        if it.persisted { "yes" } else { "no" }.into(),
        if it.passed { "passed" } else { "FAILED" }.into(),
    ]
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let reports = self.agents.replay(context, &self.paths, self.embedder)?;
        let passed = reports.iter().filter(|it| it.passed).count();
        let failed = reports.len() - passed;
        let reply = json!({ "passed": passed, "failed": failed, "cases": reports });
        context.conclude(Exit::denied_unless(failed == 0), &reply, |_| {
            let rows = table(HEADER, reports.iter().map(row));
            format!("{rows}\n{passed} of {} passed", reports.len())
        })
    }
}
