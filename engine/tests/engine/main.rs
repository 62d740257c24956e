//! Tests of the engine through its public API.

mod chunk;
mod read;
mod support;
mod text;
