//! What a line of an export or an import may hold.

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use super::lines::check_values;
use crate::model::{BatchId, Channel, Error, HoldId, Kind, Location, Meta, RecordId, Result};
use crate::model::{Scope, Sensitivity, Status, Time};
use crate::schema::Origin;

/// The field that marks a line of an export.
const OWN_FIELD: &str = "lazaretto";
pub(super) const FORMAT: u32 = 1;
const KNOWN: [&str; 18] = [
    "text",
    "ref",
    "channel",
    "source",
    "type",
    "key",
    "time",
    "tenant",
    "user",
    "project",
    "session",
    "scope",
    "derived_from",
    "tags",
    "meta",
    "vector",
    "valid_from",
    "valid_until",
];
/// One letter from a known field, but words of their own.
const NOT_TYPOS: [&str; 8] = ["score", "next", "test", "beta", "rev", "red", "course", "used"];

/// A record, as anyone may write it.
#[derive(Deserialize)]
pub(super) struct Line {
    pub(super) text: String,
    #[serde(rename = "ref", default, deserialize_with = "name")]
    pub(super) reference: Option<String>,
    pub(super) channel: Option<Channel>,
    pub(super) source: Option<String>,
    #[serde(rename = "type")]
    pub(super) kind: Option<Kind>,
    pub(super) key: Option<String>,
    pub(super) time: Option<Time>,
    pub(super) valid_from: Option<Time>,
    pub(super) valid_until: Option<Time>,
    #[serde(default, deserialize_with = "name")]
    pub(super) tenant: Option<String>,
    #[serde(default, deserialize_with = "name")]
    pub(super) user: Option<String>,
    #[serde(default, deserialize_with = "name")]
    pub(super) project: Option<String>,
    #[serde(default, deserialize_with = "name")]
    pub(super) session: Option<String>,
    pub(super) scope: Option<Scope>,
    pub(super) derived_from: Option<Vec<Name>>,
    pub(super) tags: Option<Vec<String>>,
    #[serde(default, deserialize_with = "object")]
    pub(super) meta: Meta,
    pub(super) vector: Option<Vec<f32>>,
    #[serde(flatten)]
    others: Map<String, Value>,
}

/// The further fields of a line of an export.
#[derive(Deserialize)]
pub(super) struct Past {
    pub(super) id: RecordId,
    pub(super) status: Status,
    pub(super) authority: u8,
    pub(super) principal: Option<String>,
    pub(super) confidence: Option<f32>,
    pub(super) trace_id: Option<String>,
    #[serde(rename = "batch")]
    _batch: Option<BatchId>,
    pub(super) input_hash: Option<String>,
    pub(super) task: Option<String>,
    pub(super) written: Time,
    pub(super) sensitivity: Sensitivity,
    pub(super) risk: f32,
    pub(super) risk_tags: Vec<String>,
    pub(super) approver: Option<String>,
    pub(super) parents: Vec<RecordId>,
    pub(super) location: Option<Location>,
    #[serde(rename = "lazaretto")]
    pub(super) own: Own,
    #[serde(flatten)]
    others: Map<String, Value>,
}

/// What only the engine needs of an exported record. It travels as JSON text, so that programs
/// which infer a schema from the first rows have one plain column to read.
#[derive(Serialize, Deserialize)]
pub(super) struct Own {
    pub(super) format: u32,
    pub(super) embedder: String,
    pub(super) root: String,
    pub(super) outside: bool,
    pub(super) via: Option<String>,
    pub(super) ancestors: Vec<Origin>,
    pub(super) screened: u32,
    pub(super) supersedes: Vec<RecordId>,
    /// Also if its status says only that it is held.
    pub(super) superseded: bool,
    pub(super) review: Option<crate::schema::tables::Review>,
    pub(super) holds: Vec<Held>,
    /// The next part of what its document has beyond its chunks.
    pub(super) document: Option<String>,
}

/// A hold in force.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Held {
    pub(super) id: HoldId,
    pub(super) reason: String,
    /// Set if it covers this source's later writes too, throughout the tenant.
    pub(super) source: Option<String>,
}

/// Tables often number what we name.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string or a whole number")]
pub(super) enum Name {
    Text(String),
    Number(i64),
}

impl From<Name> for String {
    fn from(name: Name) -> Self {
        match name {
            Name::Text(text) => text,
            Name::Number(number) => number.to_string(),
        }
    }
}

fn name<'de, D: Deserializer<'de>>(from: D) -> std::result::Result<Option<String>, D::Error> {
    Ok(Option::<Name>::deserialize(from)?.map(String::from))
}

/// A table holds an object as its JSON text.
fn object<'de, D: Deserializer<'de>>(from: D) -> std::result::Result<Meta, D::Error> {
    let meta = match Value::deserialize(from)? {
        Value::String(json) => {
            check_values(json.as_bytes()).map_err(serde::de::Error::custom)?;
            serde_json::from_str(&json)
        }
        value => serde_json::from_value(value),
    };
    meta.map_err(|_| serde::de::Error::custom("meta is not a JSON object"))
}

pub(super) fn is_known(field: &str) -> bool {
    KNOWN.contains(&field)
}

fn refuse_typo(field: &str) -> Result<()> {
    let plain = field.trim().to_lowercase().replace(['-', ' '], "_");
    let is_near = |known: &&str| strsim::osa_distance(known, &plain) <= 1;
    match KNOWN.into_iter().find(is_near).filter(|_| !NOT_TYPOS.contains(&plain.as_str())) {
        Some(known) => Err(Error::invalid(
            "field",
            format!("{field:?} is unknown: write {known:?}, or move it into \"meta\""),
        )),
        None => Ok(()),
    }
}

impl Line {
    /// The rest of the record, if an export wrote this line.
    pub(super) fn take_past(&mut self) -> Result<Option<Past>> {
        let Some(own) = self.others.get_mut(OWN_FIELD).filter(|own| !own.is_null()) else {
            return Ok(None);
        };
        if let Some(json) = own.as_str() {
            check_values(json.as_bytes())?;
            *own =
                serde_json::from_str(json).map_err(|problem| Error::invalid("export", problem))?;
        }
        if own["format"].as_u64().is_some_and(|format| format > FORMAT.into()) {
            return Err(Error::invalid("export", "a later release wrote it; upgrade Lazaretto"));
        }
        let mut past: Past = serde_json::from_value(std::mem::take(&mut self.others).into())
            .map_err(|problem| Error::invalid("export", problem))?;
        self.others = std::mem::take(&mut past.others);
        Ok(Some(past))
    }

    /// A status of ours, which a line can only use to keep itself out of use.
    pub(super) fn stated_status(&self) -> Option<Status> {
        let field = self.others.iter().find(|it| it.0.trim().eq_ignore_ascii_case("status"))?;
        field.1.as_str()?.parse().ok()
    }

    /// Moves unknown fields into `meta`. `seen` gathers their names.
    pub(super) fn keep_others(
        &mut self,
        seen: &mut std::collections::BTreeSet<String>,
    ) -> Result<()> {
        for (field, value) in std::mem::take(&mut self.others) {
            if !seen.contains(&field) {
                refuse_typo(&field)?;
                seen.insert(field.clone());
            }
            if self.meta.0.get(&field).is_some_and(|own| *own != value) {
                return Err(Error::invalid("field", format!("{field:?} is also in \"meta\"")));
            }
            self.meta.0.extend((!value.is_null()).then_some((field, value)));
        }
        Ok(())
    }
}
