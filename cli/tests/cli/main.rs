//! Tests of the `lazaretto` command, as real processes.

mod shell;
