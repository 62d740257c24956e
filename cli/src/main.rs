//! The `lazaretto` command: a thin shell over the engine's requests and replies.

mod agents;
mod commands;
mod console;
mod context;
mod input;
mod progress;
mod server;
mod show;

use std::io::Write;
use std::process::ExitCode;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser};
use lazaretto::Error;
use lazaretto::text::secrets;
use serde_json::json;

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

fn parse() -> Result<(Arguments, ArgMatches), clap::Error> {
    let matches = Arguments::command().try_get_matches()?;
    Ok((Arguments::from_arg_matches(&matches)?, matches))
}

fn wrong_usage(error: &clap::Error) -> ExitCode {
    if !error.use_stderr() {
        error.exit();
    }
    // The message may quote any argument. Only one that needs no mask keeps its colours.
    let message = error.render().to_string();
    let masked = secrets::mask(&message);
    let _ = if masked == message { error.print() } else { write!(std::io::stderr(), "{masked}") };
    let guess = Arguments::command().ignore_errors(true).try_get_matches();
    // To a host, a hook's status of 2 means that the prompt or the call is blocked.
    if guess.is_ok_and(|it| it.subcommand_name() == Some("hook")) {
        return ExitCode::from(Exit::Error as u8);
    }
    if std::env::args_os().any(|it| it == "--json") {
        let cause = masked.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        let _ = writeln!(std::io::stdout(), "{}", json!({ "error": cause }));
    }
    ExitCode::from(error.exit_code() as u8)
}

fn main() -> ExitCode {
    let (Arguments { command, global }, matches) = match parse() {
        Ok(parsed) => parsed,
        Err(error) => return wrong_usage(&error),
    };
    let mut context = Context::new(global);
    let confined = agents::shell::confine(&matches, &mut context);
    let exit = confined.and_then(|()| command.run(&context)).unwrap_or_else(|error| {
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
