//! Commands on a store as a whole.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use indicatif::DecimalBytes;
use lazaretto::{Lazaretto, ModelSpec, Options, Policy, Stats};
use serde_json::json;

use crate::context::{Context, Exit};
use crate::input::{self, in_file};
use crate::show::{fields, inert, list, plural};

fn read_policy(path: &Path) -> Result<Policy> {
    input::file(path, lazaretto::limits::META)?.parse().map_err(in_file(path))
}

#[derive(Args)]
pub struct Init {
    /// default, multilingual, none, external:DIM, a hub name, a folder, or https://host/v1#model
    #[arg(long, value_name = "MODEL")]
    embedder: Option<ModelSpec>,
    /// A YAML policy
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
}

impl Init {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let (policy, folder) =
            (self.policy.as_deref().map(read_policy).transpose()?, context.folder()?);
        let options = Options {
            embedder: self.embedder,
            policy: policy.clone().unwrap_or_default(),
            ..context.options()
        };
        let store = options.open(&folder)?;
        if let Some(policy) = policy
            && policy.source() != store.policy()?.source()
        {
            store.set_policy(&policy)?;
        }
        let stats = store.stats(None)?;
        let reply = json!({ "store": folder, "embedder": stats.embedder, "records": stats.records, "generation": stats.generation });
        context.answer(&reply, |_| {
            format!(
                "{} is ready: embedder {}, {}",
                folder.display(),
                stats.embedder,
                plural(stats.records, "record")
            )
        })
    }
}

#[derive(Args)]
pub struct PolicyArguments {
    /// A YAML policy to put in force
    file: Option<PathBuf>,
}

impl PolicyArguments {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let Some(file) = self.file else {
            let policy = context.open()?.policy()?;
            let yaml = policy.to_yaml()?;
            return context
                .answer(&json!({ "digest": policy.digest(), "yaml": yaml }), |_| yaml.clone());
        };
        let policy = read_policy(&file)?;
        let reply = json!({ "digest": policy.digest(), "generation": context.open_or_create()?.set_policy(&policy)? });
        context.answer(&reply, |_| format!("policy {} is in force", policy.digest()))
    }
}

fn for_people(stats: &Stats) -> String {
    fields([
        ("records", stats.records.to_string()),
        ("active", stats.active.to_string()),
        ("held", stats.held.to_string()),
        ("without a vector", stats.without_vector.to_string()),
        ("observations", stats.observations.to_string()),
        ("generation", stats.generation.to_string()),
        ("embedder", stats.embedder.clone()),
        ("dimensions", list(stats.dimensions)),
        ("segments", stats.segments.to_string()),
        ("size", DecimalBytes(stats.bytes).to_string()),
    ])
}

pub fn stats(context: &Context) -> Result<Exit> {
    context.answer(&context.open()?.stats(context.caller.tenant.as_deref())?, for_people)
}

pub fn verify(context: &Context) -> Result<Exit> {
    let verified = Lazaretto::verify_folder(context.folder()?)?;
    context.conclude(Exit::denied_unless(verified.ok), &verified, |it| match it.ok {
        true => format!("{} read, and nothing is damaged", plural(it.records, "record")),
        false => format!(
            "{}\n`lazaretto doctor --dry-run` says what a repair would save.",
            inert(&it.problems.join("\n"))
        ),
    })
}

pub fn compact(context: &Context) -> Result<Exit> {
    let store = context.open()?;
    let before = store.stats(None)?.bytes;
    store.compact()?;
    context.answer(&store.stats(None)?, |it| {
        format!("compacted from {} to {}", DecimalBytes(before), DecimalBytes(it.bytes))
    })
}
