//! Pure functions over text.

pub mod chunk;
