//! Tests of the `lazaretto` command, as real processes.

mod agents;
mod basics;
mod files;
mod http;
mod limits;
mod processes;
mod repair;
mod rescue;
mod shell;
