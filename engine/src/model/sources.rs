//! How much each source is recalled.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Channel, Time};

/// Asks which root sources supply what is recalled.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AskSources {
    /// The buckets run from this until now. If absent, they run from the first recall in the
    /// monitors' window to the last.
    pub since: Option<Time>,
    /// How many equal spans of time to count in.
    pub buckets: usize,
    /// Divide the recalls evenly instead of the time, so that idle spells take no bucket. There may
    /// then be fewer buckets, and the last may hold fewer recalls.
    pub even: bool,
    /// The most sources to return.
    pub limit: usize,
}

impl Default for AskSources {
    fn default() -> Self {
        Self { since: None, buckets: 24, even: false, limit: 20 }
    }
}

/// One root source: a domain, a file, or a channel and a principal such as `agent:planner`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Source {
    /// Its name.
    pub source: String,
    /// How its records arrive.
    pub channel: Channel,
    /// Its stored records, with the notes that derive from it if it is an outside one.
    pub records: u64,
    /// The recalls that returned any of them.
    pub recalls: u64,
    /// What part of all recalls that is, from 0 to 1.
    pub share: f64,
    /// Its hits in each bucket.
    pub series: Vec<u64>,
    /// Whether every one of its records is quarantined or waits for review.
    pub held: bool,
}

/// Recalls over time, by root source.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Sources {
    /// When each bucket starts.
    pub buckets: Vec<Time>,
    /// All hits in each bucket, those of unlisted and forgotten sources too.
    pub totals: Vec<u64>,
    /// Most recalled first, then those that wrote lately and were never recalled.
    pub sources: Vec<Source>,
}
