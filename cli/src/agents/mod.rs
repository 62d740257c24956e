//! Coding agents: their hooks, their settings and the MCP server.

use serde::Serialize;

use crate::context::Context;

/// One thing that `doctor` looked at.
#[derive(Serialize)]
pub struct Diagnosis {
    pub subject: String,
    pub ok: bool,
    pub message: String,
}

pub fn diagnose(_: &Context) -> Vec<Diagnosis> {
    Vec::new()
}
