//! Incidents: from a refusal or a quarantine to a signed receipt.

mod apply;
mod attest;
mod dossier;
mod forget;
mod holds;
mod open;
mod plan;
mod trace;
mod validate;

pub(crate) use apply::{apply, rollback};
pub use attest::verify_attestation;
pub(crate) use attest::{close, public_key};
pub(crate) use dossier::{latest, load};
pub(crate) use forget::forget;
pub(crate) use holds::{clear, hold_suspects, quarantine, restore};
pub(crate) use open::{freeze, suspect};
pub(crate) use plan::{approve, propose};
pub(crate) use trace::{follow, register, trace};
pub(crate) use validate::{Probe, begin_validation, conclude_validation, probes};
