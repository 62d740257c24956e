//! Files as sources of memories.

pub mod read;
