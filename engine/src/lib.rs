//! An embedded memory engine for AI agents.
