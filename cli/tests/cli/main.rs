//! Tests of the `lazaretto` command, as real processes.

mod basics;
mod files;
mod processes;
mod repair;
mod shell;
