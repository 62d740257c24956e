//! An embedded memory engine for AI agents.

pub mod documents;
pub mod text;
