//! An embedded memory engine for AI agents. It recalls by words and by meaning, knows where each
//! memory came from, and takes a bad one out of use, with all that derives from it, in one step.
//!
//! ```
//! # fn main() -> lazaretto::Result<()> {
//! # let folder = tempfile::tempdir().unwrap();
//! # std::env::set_current_dir(&folder).unwrap();
//! let memory = lazaretto::Lazaretto::open("memory")?;
//! let alice = lazaretto::Caller::user("alice");
//! memory.remember(&alice, "The staging database listens on port 5433.")?;
//! let reply = memory.recall(&alice, "Which port does staging use?")?;
//! println!("{}", reply.context);
//! # assert!(reply.hits[0].text.contains("5433"));
//! # Ok(()) }
//! ```
//!
//! [`Lazaretto`] has every operation. Its requests and replies are serde types.

// Each module imports only those above it.
mod model;
pub mod text;

mod parallel;
mod schema;

mod policy;

mod store;

mod journal;
mod lineage;

mod recall;
mod status;
mod write;

mod guard;

mod baselines;
pub mod documents;
mod monitor;

mod repair;
pub mod transfer;

mod rescue;

mod api;

pub mod operations;
pub mod replay;

pub use api::{Doctor, Lazaretto, Options, Reembed};
pub use api::{Guard, Incidents, InstructionFiles, Journal, Scratch};
pub use baselines::unowned_files;
pub use documents::{Document, Excerpt, Ingest, Ingested, ReadDocument};
pub use guard::{Reading, read_call, scan};
pub use journal::verify_events;
pub use lazaretto_embed::ModelSpec;
pub use lazaretto_storage::disk;
pub use model::*;
pub use policy::Policy;
pub use repair::verify_attestation;
pub use rescue::{Diagnosis, Doubted, Erasures, Recovered};
pub use transfer::{Export, Exported, Import, Imported};
