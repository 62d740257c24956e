//! Tests of the engine through its public API.

mod actions;
mod chunk;
mod documents;
mod durability;
mod erasure;
mod format;
mod incidents;
mod journal;
mod overview;
mod promises;
mod read;
mod recall_gate;
mod search;
mod support;
mod text;
mod transfer;
mod write_gate;
