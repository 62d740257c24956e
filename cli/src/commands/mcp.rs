//! `mcp`.

use anyhow::Result;
use clap::Args;
use lazaretto::Channel;

use crate::agents::{mcp, shell};
use crate::context::{Context, Exit};

#[derive(Args)]
pub struct Arguments {
    /// The channel of what the model writes
    #[arg(long, default_value = "agent")]
    channel: Channel,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let channel =
            if context.in_agent_shell { shell::capped(self.channel) } else { self.channel };
        mcp::serve(context, channel).map(|()| Exit::Done)
    }
}
