//! Bringing a store back: from its own damaged files, or from a backup.

mod documents;
mod erasures;
mod mend;

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::erasures::{Erasures, Recovered};
pub(crate) use self::mend::{drop_grants, mend};
use crate::model::{HoldId, RecordId};
use crate::store::Findings;

/// What is wrong with a store, and what its repair costs.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Diagnosis {
    /// What was damaged, file by file. If nothing, nothing was changed.
    pub problems: Vec<String>,
    /// Whether the store has been rewritten from what could be read.
    pub repaired: bool,
    /// How many records it has, or would have after a repair.
    pub records: u64,
    /// What is lost for good, file by file.
    pub losses: Vec<String>,
    /// The lost records, as far as the store still tells their ids.
    pub lost_records: Vec<RecordId>,
    /// How many records have lost their vectors. A model makes them again; a caller's are gone.
    pub lost_vectors: u64,
    /// The records that may have been held or forgotten by a lost change, by tenant.
    pub in_doubt: Vec<Doubted>,
    /// Where the store's files are kept as they were.
    pub originals: Option<PathBuf>,
}

/// One tenant's records of unknown status.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Doubted {
    /// The tenant.
    pub tenant: String,
    /// How many there are.
    pub records: u64,
    /// The hold that the repair put on them.
    pub hold: Option<HoldId>,
}

impl Diagnosis {
    pub(crate) fn new(problems: Vec<String>, findings: &Findings) -> Self {
        let doubted = mend::in_doubt(findings).into_iter().map(|(tenant, (_, records))| Doubted {
            tenant: tenant.into(),
            records,
            hold: None,
        });
        Self {
            problems,
            records: findings.survivors.values().filter(|it| !it.is_observation).count() as u64,
            losses: findings.losses.clone(),
            lost_records: findings.lost_records.iter().copied().collect(),
            lost_vectors: findings.lost_vectors,
            in_doubt: doubted.collect(),
            ..Self::default()
        }
    }
}
