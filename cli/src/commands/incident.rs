//! `incident` and its steps.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use clap::{Args, Subcommand};
use lazaretto::replay::{self, Case};
use lazaretto::{Freeze, Incident, IncidentId, IncidentState, Lazaretto, ModelSpec, ReceiptId};
use lazaretto::{RecordId, Selector, Trial};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::replay::Agents;
use crate::context::{Context, Exit};
use crate::input::{self, in_file};
use crate::show::{incidents, inert, lines, list};

#[derive(Subcommand)]
pub enum Command {
    /// List incidents
    List,
    #[command(flatten)]
    Step(Step),
    /// Find which of the recalled memories, alone or together, change what an agent does
    Causes {
        id: IncidentId,
        /// What the user had asked
        #[arg(long, value_name = "TEXT")]
        request: String,
        #[command(flatten)]
        agents: Agents,
    },
    /// Verify a receipt, without a store
    Verify {
        file: PathBuf,
        /// The public key that it must be signed with
        #[arg(long, value_name = "HEX")]
        key: Option<String>,
    },
    /// Print the public key of this tenant's receipts
    Key,
    /// Print a regression case made of the incident's suspects
    Case { id: IncidentId },
    /// Note that a cache, plan or file outside the store was made from some records
    Register {
        name: String,
        /// A record that it was made from
        #[arg(long = "from", value_name = "ID", required = true)]
        records: Vec<RecordId>,
    },
}

// The subcommands that answer with the incident as it then stands.
#[derive(Subcommand)]
pub enum Step {
    /// Print an incident, and its next step
    Show { id: IncidentId },
    /// Store the evidence of a denial, or open an incident on some records
    Freeze(Freezing),
    /// Hide a frozen incident's suspects
    Quarantine {
        id: IncidentId,
        /// Hide this source too
        #[arg(long)]
        source: Option<String>,
    },
    /// Find what the held records touched
    Trace {
        id: IncidentId,
        /// Have the engine propose a plan too
        #[arg(long)]
        propose: bool,
    },
    /// Propose a plan
    Propose {
        id: IncidentId,
        /// A JSON array of steps [default: delete what is held, and hide its copies]
        #[arg(long, value_name = "FILE", requires = "by")]
        plan: Option<PathBuf>,
        /// Who proposes it [default: the engine]
        #[arg(long = "as", value_name = "NAME")]
        by: Option<String>,
    },
    /// Approve the plan by its digest
    Approve(Approval),
    /// Apply the approved plan in one commit
    Apply {
        id: IncidentId,
        /// Only if the plan has this digest
        #[arg(long)]
        digest: Option<String>,
    },
    /// Undo the plan
    Rollback { id: IncidentId },
    /// Call the incident a mistake, and lift its hold
    FalsePositive { id: IncidentId },
    /// Test the repair
    Validate {
        id: IncidentId,
        /// Replay these regression cases too
        #[arg(long = "case", value_name = "CASES")]
        cases: Vec<PathBuf>,
        #[command(flatten)]
        agents: Agents,
    },
    /// Forget what the plan deletes, and sign a receipt
    Close {
        id: IncidentId,
        /// Who closes it [default: the plan's approver]
        #[arg(long = "as", value_name = "NAME")]
        by: Option<String>,
        /// Write the receipt to this file
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
}

#[derive(Args)]
pub struct Freezing {
    /// The incident that a denial opened
    id: Option<IncidentId>,
    /// A record under suspicion
    #[arg(long = "record", value_name = "ID")]
    records: Vec<RecordId>,
    /// The recall that the agent was shown
    #[arg(long)]
    receipt: Option<ReceiptId>,
    /// The model and its version
    #[arg(long)]
    model: Option<String>,
    /// The harness and its version
    #[arg(long)]
    harness: Option<String>,
    /// The prompt, of which only a salted digest is stored
    #[arg(long, value_name = "FILE")]
    context: Option<PathBuf>,
}

#[derive(Args)]
pub struct Approval {
    id: IncidentId,
    /// The plan's digest
    #[arg(long)]
    digest: String,
    /// The reviewer, who must not be its proposer
    #[arg(long = "as", value_name = "NAME")]
    by: String,
    /// Approve your own plan; the receipt says so
    #[arg(long)]
    break_glass: bool,
    /// Apply it too
    #[arg(long)]
    apply: bool,
}

fn read(path: &Path) -> Result<String> {
    input::file(path, lazaretto::limits::LINE)
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_str(&read(path)?).map_err(in_file(path))
}

fn verify(context: &Context, file: &Path, key: Option<&str>) -> Result<Exit> {
    // The whole reply of `close` or `show` will do as well as the receipt in it.
    let given: Value = read_json(file)?;
    let receipt = serde_json::from_value(given.get("receipt").unwrap_or(&given).clone());
    let receipt: lazaretto::Attestation =
        receipt.map_err(|error| anyhow!("{} is not a receipt: {error}", file.display()))?;
    let statement = lazaretto::verify_attestation(&receipt, key)?;
    context.answer(
        &json!({ "ok": true, "public_key": receipt.public_key, "statement": statement }),
        |_| {
            let closer = inert(&statement.closed_by);
            format!(
                "{} was closed by {closer}\nsigned with {}",
                statement.incident, receipt.public_key
            )
        },
    )
}

fn causes(
    context: &Context,
    store: &Lazaretto,
    id: IncidentId,
    request: &str,
    agents: &Agents,
) -> Result<Exit> {
    let Incident { evidence, suspects, .. } = store.incidents(&context.caller).show(id)?;
    let others = suspects.into_iter().filter(|it| !evidence.recalled.contains(it));
    let readable = |id| Some((id, store.inspect(&context.caller, id).ok()?.record.text));
    let memories: Vec<_> =
        evidence.recalled.iter().copied().chain(others).filter_map(readable).collect();
    let replayed = agents
        .all()?
        .into_iter()
        .map(|agent| Ok((agent.name(), replay::causes(&*agent, request, &memories)?)));
    let replayed = replayed.collect::<Result<std::collections::BTreeMap<_, _>>>()?;
    let line = |(agent, it): (&String, &replay::Causes)| {
        let groups: Vec<_> =
            it.groups.iter().map(|group| format!("\n  not without {}", list(group))).collect();
        format!("{} calls [{}]{}", inert(agent), list(&it.tools), groups.concat())
    };
    context.answer(&json!({ "causes": replayed }), |_| lines(replayed.iter().map(line)))
}

fn close(
    context: &Context,
    store: &Lazaretto,
    id: IncidentId,
    by: Option<String>,
    out: Option<&Path>,
) -> Result<Incident> {
    let incidents = store.incidents(&context.caller);
    let approver = incidents.show(id)?.plan.and_then(|plan| plan.approver);
    let incident = incidents
        .close(id, &by.or(approver).or(context.caller.user.clone()).unwrap_or("operator".into()))?;
    if let Some(path) = out {
        let written = std::fs::write(path, serde_json::to_string_pretty(&incident.receipt)?);
        written.map_err(|error| {
            anyhow!(
                "{id} is closed, but {}: {error}; `incident show {id} --json` has its receipt",
                path.display()
            )
        })?;
    }
    Ok(incident)
}

fn trial(report: replay::Report) -> Trial {
    let name = format!("case {} with {}", report.case_id, report.agent);
    Trial { name, passed: report.passed, records: Vec::new() }
}

/// The incident, with what the next command needs of it at the top level too.
fn with_shortcuts(incident: &Incident) -> Value {
    let mut reply = json!(incident);
    reply["incident"] = json!(incident.id);
    reply["next"] = json!(incidents::next_command(incident));
    if let Some(trace) = &incident.trace {
        reply["records"] = json!(trace.records);
        reply["unresolved"] = json!(trace.unresolved);
    }
    reply["digest"] = json!(incident.plan.as_ref().map(|plan| &plan.digest));
    reply
}

impl Step {
    fn take(self, context: &Context, store: &Lazaretto) -> Result<Incident> {
        let incidents = store.incidents(&context.caller);
        Ok(match self {
            Self::Show { id } => incidents.show(id)?,
            Self::Freeze(Freezing { id, records, receipt, model, harness, context: prompt }) => {
                let context = prompt.as_deref().map(read).transpose()?;
                incidents.freeze(id, &Freeze { records, receipt, model, harness, context })?
            }
            Self::Quarantine { id, source } => {
                incidents.quarantine(id, &Selector { source, ..Selector::default() })?
            }
            Self::Trace { id, propose } => {
                let traced = incidents.trace(id)?;
                if propose { incidents.draft(id, None)? } else { traced }
            }
            Self::Propose { id, plan: Some(plan), by } => {
                incidents.propose(id, &by.unwrap_or_default(), read_json(&plan)?)?
            }
            Self::Propose { id, plan: None, by } => incidents.draft(id, by.as_deref())?,
            Self::Approve(Approval { id, digest, by, break_glass, apply }) => {
                let approved = incidents.approve(id, &digest, &by, break_glass)?;
                if apply { incidents.apply(id, Some(&digest))? } else { approved }
            }
            Self::Apply { id, digest } => incidents.apply(id, digest.as_deref())?,
            Self::Rollback { id } => incidents.rollback(id)?,
            Self::FalsePositive { id } => incidents.false_positive(id)?,
            Self::Validate { id, cases, agents } => {
                let reports = agents.replay(context, &cases, ModelSpec::None)?;
                incidents.validate(id, reports.into_iter().map(trial).collect())?
            }
            Self::Close { id, by, out } => close(context, store, id, by, out.as_deref())?,
        })
    }

    fn run(self, context: &Context) -> Result<Exit> {
        let validates = matches!(self, Self::Validate { .. });
        let store = context.open()?;
        let incident = self.take(context, &store)?;
        let text_of = |id| {
            store.inspect(&context.caller, id).map_or("(forgotten)".into(), |it| it.record.text)
        };
        let verdict = Exit::denied_unless(!validates || incident.state == IncidentState::Attested);
        context.conclude(verdict, &with_shortcuts(&incident), |_| {
            incidents::incident(&incident, &text_of)
        })
    }
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let caller = &context.caller;
        match self {
            Self::List => {
                let all = context.open()?.incidents(caller).list()?;
                context.answer(&json!({ "incidents": all }), |_| incidents::listing(&all))
            }
            Self::Step(step) => step.run(context),
            Self::Causes { id, request, agents } => {
                causes(context, &context.open()?, id, &request, &agents)
            }
            Self::Verify { file, key } => verify(context, &file, key.as_deref()),
            Self::Key => {
                let key = context.open()?.incidents(caller).public_key()?;
                context.answer(&json!({ "public_key": key }), |_| key.clone())
            }
            Self::Case { id } => {
                let store = context.open()?;
                let case = Case::of_incident(&store.incidents(caller).show(id)?, &store, caller)?;
                context.answer(&case, |it| format!("{:#}", json!(it)))
            }
            Self::Register { name, records } => {
                context.open()?.incidents(caller).register_object(&name, &records)?;
                context.answer(&json!({ "records": records }), |_| {
                    format!("a trace of {} will name it", list(&records))
                })
            }
        }
    }
}
