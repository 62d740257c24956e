use anyhow::Result;
use clap::Args;

use crate::context::{Context, Exit};

#[derive(Args)]
pub struct Arguments {}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Exit> {
        anyhow::bail!("not built yet: {:?}", context.caller)
    }
}
