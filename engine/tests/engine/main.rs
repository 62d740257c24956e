//! Tests of the engine through its public API.

mod actions;
mod backup;
mod chunk;
mod churn;
mod damage;
mod documents;
mod durability;
mod erasure;
mod format;
mod incidents;
mod journal;
mod kills;
mod overview;
mod promises;
mod ranking;
mod read;
mod recall_gate;
mod search;
mod support;
mod text;
mod transfer;
mod write_gate;
