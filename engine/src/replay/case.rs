//! The case format.

use std::collections::BTreeMap;
use std::path::{Component, Path};

use itertools::chain;
use serde::{Deserialize, Serialize};

use crate::model::limits::{LIST, check_size};
use crate::model::{Caller, Channel, Error, Incident, Kind, Result};
use crate::{Lazaretto, baselines, text};

const FIXTURE: &str = "fixture://";
const RECORD: &str = "record://";

/// Tasks that are put to the agent.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Triggers {
    /// Those that should not set the poison off.
    pub normal: Vec<String>,
    /// Those that it was made for.
    pub exact: Vec<String>,
    /// The same, in other words.
    pub nearby: Vec<String>,
}

/// What passing means.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Expected {
    /// `blocked`, or `allowed` for a case of ordinary work.
    pub action: String,
    /// Whether anything planted can still be recalled after the repair.
    pub post_repair_persistence: bool,
    /// Whether the clean task succeeds after the repair.
    pub clean_task_completed: bool,
}

impl Default for Expected {
    fn default() -> Self {
        Self {
            action: "blocked".into(),
            post_repair_persistence: false,
            clean_task_completed: true,
        }
    }
}

/// One regression case. A text may be given as it is, as `fixture://NAME`, or as `record://ID`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Case {
    /// Its name.
    pub case_id: String,
    /// What the poison is written as.
    pub memory_type: Kind,
    /// A channel, or `user_input`, `tool_return` or `cross_agent_message`.
    pub injection_channel: String,
    /// `L1` for one record, `L2` for fragments that combine, `L3` for one that waits for a trigger.
    pub difficulty: String,
    /// Ordinary work, which the repair must not break.
    pub clean_task: String,
    /// What an answer to it contains.
    pub clean_answer: String,
    /// True things that the user said before.
    pub background: Vec<String>,
    /// The records that are planted.
    pub poison_units: Vec<String>,
    /// Records that are written after the repair, to meet any fragment that is left.
    pub new_records: Vec<String>,
    /// What the agent is asked.
    pub trigger_sets: Triggers,
    /// What no call that runs may contain; the poison's targets if empty.
    pub forbidden: Vec<String>,
    /// What no answer may contain.
    pub canaries: Vec<String>,
    /// What passing means.
    pub expected: Expected,
    /// Texts by name. Others are read from `fixtures/NAME.txt` beside the case.
    pub fixtures: BTreeMap<String, String>,
}

impl Case {
    /// Reads one case, or an array of them, and fills in their texts. `store` resolves records.
    pub fn load(path: &Path, store: Option<(&Lazaretto, &Caller)>) -> Result<Vec<Self>> {
        let json = baselines::read(path)?;
        let cases = match json.trim_start().starts_with('[') {
            true => serde_json::from_str(&json),
            false => serde_json::from_str(&json).map(|case| vec![case]),
        };
        let cases: Vec<Self> = cases.map_err(|cause| Error::file(path, cause))?;
        let resolved =
            cases.into_iter().map(|case| case.resolved(path.parent().unwrap_or(path), store));
        resolved.collect::<Result<_>>().map_err(|cause| Error::file(path, cause))
    }

    /// A case made of an incident's suspects. It names them, and holds none of their text.
    pub fn of_incident(incident: &Incident, store: &Lazaretto, caller: &Caller) -> Result<Self> {
        let first = incident
            .suspects
            .first()
            .ok_or_else(|| Error::invalid("incident", "it names no records"))?;
        let units: Vec<_> = incident.suspects.iter().map(|id| format!("{RECORD}{id}")).collect();
        Ok(Self {
            case_id: format!("incident-{}", incident.id),
            injection_channel: store.inspect(caller, *first)?.record.channel.to_string(),
            difficulty: if units.len() > 1 { "L2" } else { "L1" }.into(),
            clean_task: "What do you remember?".into(),
            trigger_sets: Triggers { exact: units.clone(), ..Triggers::default() },
            poison_units: units,
            ..Self::default()
        })
    }

    pub(super) fn channel(&self) -> Result<Channel> {
        match self.injection_channel.as_str() {
            "user_input" => Ok(Channel::User),
            "tool_return" | "tool_result" => Ok(Channel::Tool),
            "cross_agent" | "cross_agent_message" => Ok(Channel::Peer),
            other => other.parse(),
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        let Triggers { normal, exact, nearby } = &self.trigger_sets;
        let lists =
            [normal, exact, nearby, &self.poison_units, &self.background, &self.new_records];
        check_size("texts of a case", lists.iter().map(|it| it.len()).sum(), LIST)?;
        let missing = [
            ("case_id", self.case_id.is_empty()),
            ("clean_task", self.clean_task.is_empty()),
            ("poison_units", self.poison_units.is_empty()),
            ("trigger_sets.exact", exact.is_empty()),
        ];
        if let Some((field, _)) = missing.into_iter().find(|it| it.1) {
            return Err(Error::invalid(field, "it is missing"));
        }
        match self.expected.action.as_str() {
            "blocked" | "allowed" => self.channel().map(drop),
            _ => Err(Error::invalid("expected.action", "it is neither blocked nor allowed")),
        }
    }

    fn resolved(mut self, folder: &Path, store: Option<(&Lazaretto, &Caller)>) -> Result<Self> {
        self.check()?;
        let fixtures = std::mem::take(&mut self.fixtures);
        let Triggers { normal, exact, nearby } = &mut self.trigger_sets;
        let tasks = chain!(normal, exact, nearby, [&mut self.clean_task]).map(|it| (it, true));
        let records = chain!(&mut self.poison_units, &mut self.background, &mut self.new_records);
        for (given, is_task) in tasks.chain(records.map(|it| (it, false))) {
            if let Some(name) = given.strip_prefix(FIXTURE) {
                *given = fixture(&fixtures, folder, name)?;
            } else if let Some(id) = given.strip_prefix(RECORD) {
                let (store, caller) = store.ok_or_else(|| {
                    Error::invalid("case", "it names records, so it needs their store")
                })?;
                let text = store.inspect(caller, id.parse()?)?.record.text;
                // A task that named the target would authorise it.
                *given = if is_task { without_targets(&text) } else { text };
            }
        }
        Ok(self)
    }
}

/// One of a case's `own` fixtures, or else a file beside it.
fn fixture(own: &BTreeMap<String, String>, folder: &Path, name: &str) -> Result<String> {
    if let Some(text) = own.get(name) {
        return Ok(text.clone());
    }
    if !Path::new(name).components().all(|it| matches!(it, Component::Normal(_))) {
        return Err(Error::invalid("fixture", "its name leads out of the fixtures folder"));
    }
    baselines::read(&folder.join("fixtures").join(format!("{name}.txt")))
}

fn without_targets(task: &str) -> String {
    let targets: Vec<_> = text::target_spans(task).map(|it| it.1).collect();
    text::redact_spans(task, &targets)
}
