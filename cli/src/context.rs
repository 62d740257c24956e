//! What every command has: the store, the caller, and a way to answer.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::{Context as _, Result};
use clap::Args;
use console::style;
use lazaretto::text::secrets;
use lazaretto::{Caller, Lazaretto, Options};
use serde::Serialize;

use crate::{progress, show};

#[derive(Clone, Copy)]
pub enum Exit {
    Done = 0,
    Error = 1,
    NeedsConfirmation = 3,
    /// Or, for a command that looks for trouble, found.
    Denied = 4,
}

impl Exit {
    pub fn denied_unless(ok: bool) -> Self {
        if ok { Self::Done } else { Self::Denied }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Store and caller")]
pub struct Global {
    /// The store's folder [default: lazaretto in your data folder]
    #[arg(long, global = true, env = "LAZARETTO_STORE", value_name = "DIR")]
    store: Option<PathBuf>,
    /// Answer in JSON
    #[arg(long, global = true)]
    json: bool,
    /// The caller's tenant
    #[arg(long, global = true, value_name = "NAME")]
    tenant: Option<String>,
    /// The caller's user
    #[arg(long, global = true, value_name = "NAME")]
    user: Option<String>,
    /// The caller's project
    #[arg(long, global = true, value_name = "NAME")]
    project: Option<String>,
    /// The caller's session
    #[arg(long, global = true, value_name = "NAME")]
    session: Option<String>,
    /// The caller's task
    #[arg(long, global = true, value_name = "NAME")]
    task: Option<String>,
    /// Return from a write once its text is durable; the next write makes its vectors
    #[arg(long, global = true)]
    no_wait: bool,
}

pub struct Context {
    pub named_store: Option<PathBuf>,
    pub json: bool,
    pub caller: Caller,
    /// Whether the command may come from a model.
    pub in_agent_shell: bool,
    no_wait: bool,
}

impl Context {
    pub fn new(
        Global { store, json, tenant, user, project, session, task, no_wait }: Global,
    ) -> Self {
        Self {
            named_store: store,
            json,
            caller: Caller { tenant, user, project, session, task },
            in_agent_shell: false,
            no_wait,
        }
    }

    pub fn folder(&self) -> Result<PathBuf> {
        let default = || dirs::data_local_dir().map(|folder| folder.join("lazaretto"));
        self.named_store
            .clone()
            .or_else(default)
            .context("you have no data folder; name a store with --store")
    }

    /// A short-lived process does its upkeep itself, before it exits.
    pub fn options(&self) -> Options {
        Options {
            background: false,
            embed_on_write: !self.no_wait,
            on_progress: Some(progress::bars()),
            ..Options::default()
        }
    }

    pub fn open(&self) -> Result<Lazaretto> {
        Ok(Options { create: false, ..self.options() }.open(self.folder()?)?)
    }

    pub fn open_if_any(&self) -> Result<Option<Lazaretto>> {
        match self.open() {
            Err(error) if matches!(error.downcast_ref(), Some(lazaretto::Error::NoStore(_))) => {
                Ok(None)
            }
            opened => opened.map(Some),
        }
    }

    pub fn open_or_create(&self) -> Result<Lazaretto> {
        Ok(self.options().open(self.folder()?)?)
    }

    /// Waits for a bulk write's vectors and graphs.
    pub fn settle(&self, store: &Lazaretto) -> Vec<String> {
        self.finish(store, Lazaretto::settle)
    }

    /// Finishes a write that is already durable, so what goes wrong here is only a note.
    pub fn finish(
        &self,
        store: &Lazaretto,
        upkeep: fn(&Lazaretto) -> lazaretto::Result<Vec<String>>,
    ) -> Vec<String> {
        let settled = if self.no_wait { store.tidy().map(|()| Vec::new()) } else { upkeep(store) };
        settled.unwrap_or_else(|error| {
            vec![format!("the write is stored, but upkeep failed: {error}")]
        })
    }

    /// There is no daemon, so each command does the merges that are due. Those that fail stay due.
    pub fn tidy(&self, store: &Lazaretto) {
        let _ = store.tidy();
    }

    /// For commands that must stay quick, but whose receipts and holds fill tables all the same.
    pub fn tidy_tables(&self, store: &Lazaretto) {
        let _ = store.tidy_tables();
    }

    /// Prints `reply` as JSON, or what `for_people` makes of it.
    pub fn answer<T: Serialize>(
        &self,
        reply: &T,
        for_people: impl FnOnce(&T) -> String,
    ) -> Result<Exit> {
        progress::clear();
        let text = if self.json { serde_json::to_string(reply)? } else { for_people(reply) };
        writeln!(io::stdout().lock(), "{}", text.trim_end())?;
        Ok(Exit::Done)
    }

    /// As [`Self::answer`], for a command whose status is its verdict. A verdict against stands even
    /// if nobody reads the reply.
    pub fn conclude<T: Serialize>(
        &self,
        verdict: Exit,
        reply: &T,
        for_people: impl FnOnce(&T) -> String,
    ) -> Result<Exit> {
        let answered = self.answer(reply, for_people);
        if matches!(verdict, Exit::Done) { answered } else { Ok(verdict) }
    }

    pub fn notes(&self, notes: &[String]) {
        progress::clear();
        for note in notes {
            let _ = writeln!(
                io::stderr(),
                "{} {}",
                style("note:").yellow().for_stderr(),
                show::inert(note)
            );
        }
    }

    pub fn report(&self, error: &anyhow::Error) {
        progress::clear();
        let message = secrets::mask(&error.to_string()).into_owned();
        let _ = writeln!(
            io::stderr(),
            "{} {}",
            style("error:").red().for_stderr(),
            show::inert(&message)
        );
        if self.json {
            let mut reply = serde_json::json!({ "error": message });
            if let Some(lazaretto::Error::Blocked { reasons }) = error.downcast_ref() {
                reply = serde_json::json!({ "error": message, "id": null, "status": "blocked", "authority": 0, "reasons": reasons });
            }
            let _ = writeln!(io::stdout(), "{reply}");
        }
    }

    /// Asks only on a terminal.
    pub fn confirm(&self, question: impl FnOnce() -> Result<String>) -> Result<bool> {
        if self.json || !(io::stdin().is_terminal() && io::stderr().is_terminal()) {
            return Ok(true);
        }
        write!(io::stderr(), "{} [y/N] ", question()?)?;
        let mut reply = String::new();
        io::stdin().read_line(&mut reply)?;
        Ok(matches!(reply.trim().to_lowercase().as_str(), "y" | "yes"))
    }
}
