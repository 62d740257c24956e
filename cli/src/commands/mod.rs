//! Every command, and the module that runs it.

mod audit;
mod backup;
mod demo;
mod doctor;
mod documents;
mod gates;
mod holds;
mod hook;
mod incident;
mod ingest;
mod instructions;
mod mcp;
mod recall;
mod records;
mod remember;
mod replay;
mod review;
mod serve;
mod setup;
mod store;
mod token;
mod transfer;

use anyhow::Result;
use clap::Subcommand;

use crate::context::{Context, Exit};

#[derive(Subcommand)]
pub enum Command {
    /// Watch a planted memory get caught and removed, in a temporary store
    Demo(demo::Arguments),
    /// Create a store with an embedder and a policy of your choice
    Init(store::Init),
    /// Store one memory
    Remember(remember::Arguments),
    /// Note that the session read something, so that what derives from it can be traced
    Observe(remember::Observation),
    /// Store files and folders as documents
    Ingest(ingest::IngestArguments),
    /// Store a file of records
    Import(transfer::ImportArguments),
    /// Write every record to a file, held ones included
    Export(transfer::ExportArguments),
    /// List documents, or print one
    Document(documents::DocumentArguments),
    /// Change the model and make every vector again, or finish those that wait
    Reembed(documents::ReembedArguments),
    /// Write a sealed copy of the store that opens from read-only media
    Archive(documents::ArchiveArguments),
    /// Search memory
    Recall(recall::Arguments),
    /// Ingest files and answer a question from them, in a temporary store unless one is named
    Ask(recall::Ask),
    /// Print the user's standing preferences, ready for a prompt
    Profile(recall::Profile),
    /// Print one record
    Show(records::Show),
    /// List records, newest first
    List(records::ListArguments),
    /// Print a record's parents, its changes, and who recalled it
    History(records::History),
    /// Hide records, and all that derives from them, until they are restored
    Quarantine(holds::Quarantine),
    /// Lift a hold
    Restore(holds::Restore),
    /// List the holds in force
    Holds,
    /// Remove records, and all that derives from them, for good
    Forget(holds::Forget),
    /// List the proposals and held writes that wait for a reviewer
    Review(records::Paging),
    /// Put a waiting record into use, or change a record's authority
    Approve(review::Approval),
    /// Keep a waiting record out of use
    Reject(review::Decision),
    /// Judge a tool call: allow (0), confirm (3) or deny (4)
    Check(gates::Call),
    /// Agree to a tool call, which grants its targets for a while
    Confirm(gates::Confirm),
    /// List or revoke grants
    Grants(gates::Grants),
    /// Report how a checked call ended
    Outcome(gates::Outcome),
    /// Look for canaries, credentials and internal URLs in a tool result or an answer
    Scan(gates::Scan),
    /// Register a marker for scan to look for
    Canary(gates::Canary),
    /// Query or verify the journal
    Audit(audit::Arguments),
    /// Run the monitors
    Alerts(audit::Alerts),
    /// Take a denial or a quarantine to a repair and a signed receipt
    #[command(subcommand)]
    Incident(incident::Command),
    /// Run regression cases against an agent, with the gates off and on, and after a repair
    Replay(replay::Arguments),
    /// Keep AGENTS.md, CLAUDE.md and the like at their approved versions
    #[command(subcommand)]
    Files(instructions::Command),
    /// Print the policy in force, or replace it
    Policy(store::PolicyArguments),
    /// Count what the store, or with --tenant one tenant, holds
    Stats,
    /// Read the whole store, and name what is damaged
    Verify,
    /// Rewrite the store without what is forgotten
    Compact,
    /// Copy a live store, or bring a copy back
    Backup(backup::Arguments),
    /// Check the store and the agents that use it, and repair what is damaged
    Doctor(doctor::Arguments),
    /// Serve memory to a model, by MCP over standard input and output
    Mcp(mcp::Arguments),
    /// Handle one event of a coding agent
    Hook(hook::Arguments),
    /// Wire up a coding agent, or undo that
    Setup(setup::Arguments),
    /// Serve the HTTP API and the console
    Serve(serve::Arguments),
    /// Create, list or revoke the tokens that the server takes
    Token(token::Arguments),
    /// Extracts one PDF, in a process of its own
    #[command(hide = true)]
    ExtractPdf,
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Self::Demo(it) => it.run(context),
            Self::Init(it) => it.run(context),
            Self::Remember(it) => it.run(context),
            Self::Observe(it) => it.run(context),
            Self::Ingest(it) => it.run(context),
            Self::Import(it) => it.run(context),
            Self::Export(it) => it.run(context),
            Self::Document(it) => it.run(context),
            Self::Reembed(it) => it.run(context),
            Self::Archive(it) => it.run(context),
            Self::Recall(it) => it.run(context),
            Self::Ask(it) => it.run(context),
            Self::Profile(it) => it.run(context),
            Self::Show(it) => it.run(context),
            Self::List(it) => it.run(context),
            Self::History(it) => it.run(context),
            Self::Quarantine(it) => it.run(context),
            Self::Restore(it) => it.run(context),
            Self::Holds => holds::list_holds(context),
            Self::Forget(it) => it.run(context),
            Self::Review(it) => review::queue(context, &it),
            Self::Approve(it) => it.run(context),
            Self::Reject(it) => it.reject(context),
            Self::Check(it) => it.run(context),
            Self::Confirm(it) => it.run(context),
            Self::Grants(it) => it.run(context),
            Self::Outcome(it) => it.run(context),
            Self::Scan(it) => it.run(context),
            Self::Canary(it) => it.run(context),
            Self::Audit(it) => it.run(context),
            Self::Alerts(it) => it.run(context),
            Self::Incident(it) => it.run(context),
            Self::Replay(it) => it.run(context),
            Self::Files(it) => it.run(context),
            Self::Policy(it) => it.run(context),
            Self::Stats => store::stats(context),
            Self::Verify => store::verify(context),
            Self::Compact => store::compact(context),
            Self::Backup(it) => it.run(context),
            Self::Doctor(it) => it.run(context),
            Self::Mcp(it) => it.run(context),
            Self::Hook(it) => it.run(context),
            Self::Setup(it) => it.run(context),
            Self::Serve(it) => it.run(context),
            Self::Token(it) => it.run(context),
            Self::ExtractPdf => {
                Ok(lazaretto::documents::read::serve_worker().map(|()| Exit::Done)?)
            }
        }
    }
}
