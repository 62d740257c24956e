//! Tests of the engine through its public API.

mod chunk;
mod documents;
mod durability;
mod promises;
mod read;
mod recall_gate;
mod search;
mod support;
mod text;
mod transfer;
mod write_gate;
