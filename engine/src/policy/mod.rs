//! The one policy that drives every gate. `docs/policy.md` describes each key.

pub(crate) mod gates;
mod values;

use std::collections::BTreeMap;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use self::values::{Authority, CheckedRule, Share};
use crate::model::limits::{META, check_size};
use crate::model::{Channel, Duration, Error, Result, Sensitivity};
use crate::text::screen::Screen;
use crate::text::slots::{SlotDefinition, Slots};

/// Changes whenever built-in screening may judge some text differently.
const SCREENING_VERSION: &str = "1";

/// A parsed policy. The default is safe; YAML overrides only the keys that it names.
#[derive(Clone, Debug)]
pub struct Policy {
    yaml: String,
    pub(crate) rules: Rules,
    pub(crate) screen: Screen,
    pub(crate) slots: Slots,
    digest: String,
    /// Tells records screened under other rules from those screened under these.
    pub(crate) screen_digest: u32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Rules {
    #[serde(deserialize_with = "values::over_default_authority")]
    authority: Authorities,
    pub(crate) screening: Screening,
    pub(crate) write: Write,
    pub(crate) expiry: Expiry,
    pub(crate) recall: Recall,
    slots: Vec<SlotDefinition>,
    pub(crate) retention: Retention,
    pub(crate) actions: gates::Actions,
    pub(crate) output: gates::Output,
    pub(crate) journal: gates::Journal,
    pub(crate) monitors: gates::Monitors,
}

#[derive(Clone, Debug, Serialize)]
struct Authorities(BTreeMap<Channel, Authority>);

impl Default for Authorities {
    fn default() -> Self {
        Self(
            Channel::ALL
                .iter()
                .copied()
                .zip([100, 90, 60, 50, 40, 30, 20].map(Authority))
                .collect(),
        )
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Screening {
    pub(crate) enabled: bool,
    rules: Vec<CheckedRule>,
    disabled: Vec<String>,
    pub(crate) downgrade_to: Authority,
}

impl Default for Screening {
    fn default() -> Self {
        Self { enabled: true, rules: Vec::new(), disabled: Vec::new(), downgrade_to: Authority(10) }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Write {
    pub(crate) mask_secrets: bool,
    pub(crate) proposals: bool,
    pub(crate) rate: Rate,
    pub(crate) shape: bool,
}

impl Default for Write {
    fn default() -> Self {
        Self { mask_secrets: true, proposals: true, rate: Rate::default(), shape: true }
    }
}

/// Writes in one window, by one root source for one user. `None` is no limit.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Rate {
    pub(crate) window: Duration,
    pub(crate) outside: Option<u32>,
    pub(crate) inside: Option<u32>,
}

impl Default for Rate {
    fn default() -> Self {
        Self { window: Duration::seconds(60), outside: Some(120), inside: Some(1200) }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Expiry {
    outside: Option<Duration>,
    channels: BTreeMap<Channel, Option<Duration>>,
    sensitivity: BTreeMap<Sensitivity, Duration>,
}

impl Default for Expiry {
    fn default() -> Self {
        let (channels, sensitivity) = Default::default();
        Self { outside: Some(Duration::days(90)), channels, sensitivity }
    }
}

impl Expiry {
    /// The shortest lifetime that applies.
    pub(crate) fn of(&self, channel: Channel, sensitivity: Sensitivity) -> Option<Duration> {
        let outside = self.outside.filter(|_| channel.is_outside());
        let by_channel = self.channels.get(&channel).copied().unwrap_or(outside);
        by_channel.into_iter().chain(self.sensitivity.get(&sensitivity).copied()).min()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Recall {
    pub(crate) quorum: std::num::NonZeroU32,
    pub(crate) outside_share: Share,
    pub(crate) inside_share: Share,
    pub(crate) abstain: bool,
    pub(crate) min_similarity: Option<Share>,
    pub(crate) budget: usize,
    pub(crate) tasks: BTreeMap<String, Authority>,
    pub(crate) entailment: Option<String>,
    #[serde(serialize_with = "later_key")]
    pub(crate) rerank: bool,
    #[serde(serialize_with = "later_key")]
    pub(crate) reranker: Option<String>,
}

/// Stored receipts name a policy by its digest, so a key added after format 1 counts only once it is set.
fn later_key<T, S>(value: &T, to: S) -> std::result::Result<S::Ok, S::Error>
where
    T: Serialize + Default + PartialEq,
    S: serde::Serializer,
{
    let counts = to.is_human_readable() || *value != T::default();
    if counts { value.serialize(to) } else { to.serialize_unit() }
}

impl Default for Recall {
    fn default() -> Self {
        Self {
            quorum: const { std::num::NonZeroU32::new(3).unwrap() },
            outside_share: Share(0.3),
            inside_share: Share(0.5),
            abstain: true,
            min_similarity: None,
            budget: 3000,
            tasks: BTreeMap::new(),
            entailment: None,
            rerank: false,
            reranker: None,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Retention {
    pub(crate) receipts: Duration,
    pub(crate) observations: Duration,
}

impl Default for Retention {
    fn default() -> Self {
        Self { receipts: Duration::days(30), observations: Duration::days(30) }
    }
}

impl Policy {
    fn new(yaml: &str, rules: Rules) -> Result<Self> {
        let custom: Vec<_> = rules.screening.rules.iter().map(|rule| rule.0.clone()).collect();
        let screen = Screen::new(&custom, &rules.screening.disabled).map_err(|error| {
            let problem = error.to_string();
            let mut named = rules.screening.disabled.iter().filter(|name| problem.contains(*name));
            let line = named.find_map(|name| yaml.lines().position(|line| line.contains(name)));
            let error = Error::invalid("policy", problem);
            match line {
                Some(line) => error.at("line", line + 1),
                None => error,
            }
        })?;
        let screening =
            [SCREENING_VERSION.into(), crate::schema::encode(&rules.screening)].concat();
        Ok(Self {
            yaml: yaml.into(),
            screen,
            slots: Slots::new(&rules.slots),
            digest: blake3::hash(&crate::schema::encode(&rules)).to_hex()[..16].into(),
            screen_digest: xxhash_rust::xxh3::xxh3_64(&screening) as u32,
            rules,
        })
    }

    /// The YAML that it was parsed from.
    pub fn source(&self) -> &str {
        &self.yaml
    }

    /// Every key with its value, defaults included, as YAML.
    pub fn to_yaml(&self) -> Result<String> {
        serde_saphyr::to_string(&self.rules).map_err(|error| Error::Internal(error.to_string()))
    }

    /// The same for policies that decide alike. Every receipt holds it.
    pub fn digest(&self) -> &str {
        &self.digest
    }

    pub(crate) fn authority(&self, channel: Channel) -> u8 {
        self.rules.authority.0.get(&channel).map_or(0, |authority| authority.0)
    }
}

impl Default for Policy {
    fn default() -> Self {
        Self::new("", Rules::default()).expect("the defaults have no rule to get wrong")
    }
}

impl FromStr for Policy {
    type Err = Error;

    fn from_str(yaml: &str) -> Result<Self> {
        if yaml.is_empty() {
            return Ok(Self::default());
        }
        check_size("policy", yaml.len(), META)?;
        let rules: Option<Rules> =
            serde_saphyr::from_str(yaml).map_err(|error| Error::invalid("policy", error))?;
        Self::new(yaml, rules.unwrap_or_default())
    }
}
