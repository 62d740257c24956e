//! Pure functions on English and Chinese text: no I/O, no store, no model.
//!
//! Word lists are hashed at compile time, so nothing here has a start-up cost, and every function takes time linear in
//! its input.

pub mod chunk;
pub mod compare;
pub mod screen;
pub mod secrets;
pub mod slots;

mod bits;
mod chars;
mod estimate;
mod fold;
mod lexicon;
mod period;
mod redact;
mod sensitivity;
mod sentences;
mod split;
mod stem;
mod targets;
mod tokens;
mod traditional;

pub use estimate::estimate_tokens;
pub(crate) use fold::compatible;
pub use fold::fold;
pub(crate) use period::period_asked;
pub use redact::redact_spans;
pub use sensitivity::{Level, sensitivity};
pub use sentences::sentences;
pub use split::split_query;
pub use targets::targets;
pub(crate) use targets::{TargetKind, normalised, target_spans};
