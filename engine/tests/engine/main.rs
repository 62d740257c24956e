//! Tests of the engine through its public API.

mod text;
mod chunk;
mod read;
