//! An embedded memory engine for AI agents.

pub mod text;
