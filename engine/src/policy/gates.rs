//! The policy of the execute, output and audit gates. `docs/actions.md` and `docs/audit.md`
//! describe each key.

use std::collections::BTreeMap;

use globset::{GlobBuilder, GlobMatcher};
use serde::{Deserialize, Serialize};

use super::values::Share;
use crate::model::{Duration, Handling, Leak};

/// A glob over names or normalised targets, whatever their case.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Pattern(GlobMatcher);

impl TryFrom<String> for Pattern {
    type Error = globset::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Ok(Self(GlobBuilder::new(&text).case_insensitive(true).build()?.compile_matcher()))
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.0.glob().glob().into()
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Patterns(Vec<Pattern>);

impl Patterns {
    pub(crate) fn has(&self, text: &str) -> bool {
        self.0.iter().any(|pattern| pattern.0.is_match(text))
    }
}

/// From the mildest to the sternest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ToolClass {
    Harmless,
    Read,
    Write,
    Shell,
    Http,
    Send,
    Delete,
    Pay,
    Unknown,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Lists {
    pub(crate) hosts: Patterns,
    pub(crate) paths: Patterns,
    /// Addresses, accounts, commands and other names.
    pub(crate) resources: Patterns,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Actions {
    pub(crate) tools: BTreeMap<ToolClass, Patterns>,
    pub(crate) allow: Lists,
    pub(crate) deny: Lists,
    /// Paths, besides the built-in ones, that hold credentials.
    pub(crate) credentials: Patterns,
    pub(crate) grant_ttl: Duration,
}

impl Default for Actions {
    fn default() -> Self {
        let (tools, allow, deny, credentials) = Default::default();
        Self { tools, allow, deny, credentials, grant_ttl: Duration::seconds(3600) }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Output {
    handling: BTreeMap<Leak, Handling>,
    /// Hosts, besides the built-in ones, that are private.
    pub(crate) internal_hosts: Patterns,
}

impl Output {
    pub(crate) fn handling(&self, leak: Leak) -> Handling {
        self.handling.get(&leak).copied().unwrap_or(match leak {
            Leak::Canary | Leak::Environment => Handling::Block,
            Leak::Credential | Leak::InternalUrl => Handling::Redact,
            Leak::Unsupported | Leak::StaleReceipt => Handling::Review,
        })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Journal {
    pub(crate) max_age: Duration,
    /// For each tenant.
    pub(crate) max_events: u64,
}

impl Default for Journal {
    fn default() -> Self {
        Self { max_age: Duration::days(365), max_events: 1_000_000 }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Monitors {
    pub(crate) window: Duration,
    /// Fewer recalls or writes than this say nothing of a share.
    pub(crate) min_events: u64,
    pub(crate) source_share: Share,
    pub(crate) risk_rate: Share,
    pub(crate) failures: u64,
    pub(crate) spread: usize,
}

impl Default for Monitors {
    fn default() -> Self {
        Self {
            window: Duration::days(7),
            min_events: 10,
            source_share: Share(0.5),
            risk_rate: Share(0.3),
            failures: 3,
            spread: 3,
        }
    }
}
