//! `hook`.

use anyhow::Result;
use clap::Args;

use crate::agents::hook;
use crate::agents::wiring::Host;
use crate::context::{Context, Exit};

#[derive(Args)]
pub struct Arguments {
    /// The agent that sends the event on standard input [default: as the event shows]
    host: Option<Host>,
    /// Apply the whole decision table, and not only its rows on recalled outside memory
    #[arg(long)]
    strict: bool,
    /// Do the merges and late vectors that are due, for a hook that cannot wait for them
    #[arg(long, hide = true)]
    upkeep: bool,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Exit> {
        match self.upkeep {
            true => drop(context.open()?.try_settle()?),
            false => hook::run(context, self.host, self.strict),
        }
        Ok(Exit::Done)
    }
}
