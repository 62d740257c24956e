//! Coding agents: their hooks, their settings and the MCP server.

mod fence;
pub mod hook;
pub mod mcp;
pub mod notes;
mod repository;
pub mod settings;
pub mod shell;
mod typed;
pub mod wiring;

pub use settings::diagnose::*;
