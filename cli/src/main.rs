//! The `lazaretto` command: a thin shell over the engine's requests and replies.

mod agents;
mod commands;
mod console;
mod context;
mod input;
mod progress;
mod server;
mod show;

use std::process::ExitCode;

use clap::Parser;
use lazaretto::Error;

use crate::commands::Command;
use crate::context::{Context, Exit, Global};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Memory for AI agents that knows where each memory came from, and can take a bad one back.
#[derive(Parser)]
#[command(name = "lazaretto", version, after_help = "Start with `lazaretto demo`.")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: Global,
}

fn main() -> ExitCode {
    let Arguments { command, global } = Arguments::parse();
    let context = Context::new(global);
    let exit = command.run(&context).unwrap_or_else(|error| {
        // Whoever was reading has all they wanted.
        if error
            .downcast_ref::<std::io::Error>()
            .is_some_and(|it| it.kind() == std::io::ErrorKind::BrokenPipe)
        {
            return Exit::Done;
        }
        context.report(&error);
        match error.downcast_ref() {
            Some(Error::Denied(_) | Error::Blocked { .. }) => Exit::Denied,
            _ => Exit::Error,
        }
    });
    ExitCode::from(exit as u8)
}
