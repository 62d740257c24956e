//! Alerts and figures, computed from the journal when they are asked for.

mod alerts;
mod metrics;
mod roots;
mod sources;
mod usage;

pub(crate) use alerts::{alerts, fingerprints};
pub(crate) use metrics::metrics;
pub(crate) use sources::sources;
pub(crate) use usage::usage;
