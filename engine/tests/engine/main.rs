//! Tests of the engine through its public API.

mod chunk;
mod durability;
mod promises;
mod read;
mod recall_gate;
mod search;
mod support;
mod text;
mod write_gate;
