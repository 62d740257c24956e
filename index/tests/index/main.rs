//! Tests of the index through its public API.

mod vector;
