//! Tests of the index through its public API.

mod text;
mod vector;
