//! `doctor`: checks the store and the agents that use it, and repairs the store.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use lazaretto::{Diagnosis, Doctor, Error, Lazaretto};
use serde::Serialize;

use crate::agents;
use crate::context::{Context, Exit};
use crate::show::{inert, list, plural};

/// People are shown this many lost ids. `--json` has all.
const IDS_SHOWN: usize = 20;

#[derive(Args)]
pub struct Arguments {
    /// Only say what is damaged, and what a repair would lose
    #[arg(long)]
    dry_run: bool,
    /// A new or empty folder for the damaged files [default: one beside the store]
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
}

#[derive(Serialize)]
struct Report {
    /// Whether nothing is wrong any longer. A repair may have lost records all the same.
    ok: bool,
    /// Absent if there is no store yet.
    store: Option<Diagnosis>,
    agents: Vec<agents::Diagnosis>,
}

fn describe(it: &Diagnosis) -> Vec<String> {
    let records = plural(it.records, "record");
    if it.problems.is_empty() {
        return vec![format!("store: {records} read, and nothing is damaged")];
    }
    let mut lines = it.problems.clone();
    lines.push(match it.repaired {
        true => format!("The store is repaired, and has {records}."),
        false => format!("Nothing was changed. A repair would save {records}."),
    });
    lines.extend(it.losses.iter().map(|loss| format!("lost: {loss}")));
    if !it.lost_records.is_empty() {
        let count = plural(it.lost_records.len() as u64, "record");
        let more = if it.lost_records.len() > IDS_SHOWN { ", … (--json lists all)" } else { "" };
        lines
            .push(format!("lost: {count}: {}{more}", list(it.lost_records.iter().take(IDS_SHOWN))));
    }
    if it.lost_vectors > 0 {
        lines.push(format!(
            "lost: {}; a model makes its own again",
            plural(it.lost_vectors, "vector")
        ));
    }
    for doubted in &it.in_doubt {
        let (count, tenant) = (plural(doubted.records, "record"), &doubted.tenant);
        let doubt = format!("{count} of tenant {tenant} may have been quarantined or forgotten");
        lines.push(match doubted.hold {
            Some(hold) => format!("held: {doubt}; repeat those changes, then `restore {hold}`"),
            None => format!("to be held: {doubt}"),
        });
    }
    lines.extend(it.originals.iter().map(|folder| {
        format!("The old files are in {}. `forget` does not reach them.", folder.display())
    }));
    lines
}

fn for_people(report: &Report) -> String {
    let mut lines = report
        .store
        .as_ref()
        .map_or(vec!["store: none yet; the first write creates one".into()], describe);
    lines.extend(report.agents.iter().map(|it| {
        format!("{}: {}{}", it.subject, if it.ok { "" } else { "problem: " }, it.message)
    }));
    inert(&lines.join("\n"))
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Exit> {
        // A repair may drop records and place holds, which is not for a model to decide.
        let request = Doctor { dry_run: self.dry_run || context.in_agent_shell, keep: self.keep };
        let store = match Lazaretto::doctor(context.folder()?, &request) {
            Err(Error::NoStore(_)) => None,
            diagnosis => Some(diagnosis?),
        };
        if store.as_ref().is_some_and(|it| it.repaired) {
            context.notes(&context.settle(&context.open()?));
        }
        let agents = agents::diagnose(context);
        let ok = store.as_ref().is_none_or(|it| it.problems.is_empty() || it.repaired)
            && agents.iter().all(|it| it.ok);
        context.conclude(Exit::denied_unless(ok), &Report { ok, store, agents }, for_people)
    }
}
