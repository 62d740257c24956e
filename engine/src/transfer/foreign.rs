//! Other memory stores' records, put into our fields. Whatever has no field of ours goes to `meta`.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Map, Value, json};

use crate::model::limits::{LINE, check_size};
use crate::model::{Error, Result};

type Object = Map<String, Value>;

/// Where a reply keeps its lists of records.
const LISTS: [&str; 4] = ["results", "memories", "entities", "relations"];

/// Which of `text` and [`LISTS`] an object has. Reading it takes no memory.
#[derive(Deserialize)]
pub(super) struct Outline {
    text: Option<IgnoredAny>,
    results: Option<IgnoredAny>,
    memories: Option<IgnoredAny>,
    entities: Option<IgnoredAny>,
    relations: Option<IgnoredAny>,
}

impl Outline {
    pub(super) fn is_reply(&self) -> bool {
        self.text.is_none()
            && self.results.or(self.memories).or(self.entities).or(self.relations).is_some()
    }
}

fn lacks_text(value: &Value) -> bool {
    value.is_object() && value.get("text").is_none()
}

fn is_mem0(value: &Value) -> bool {
    lacks_text(value) && value["memory"].is_string()
}

fn is_entity(value: &Value) -> bool {
    lacks_text(value) && value["name"].is_string() && value["entityType"].is_string()
}

fn is_relation(value: &Value) -> bool {
    lacks_text(value) && (value["relationType"].is_string() || value["relationship"].is_string())
}

fn is_reply(value: &Value) -> bool {
    lacks_text(value) && LISTS.iter().any(|name| value[name].is_array())
}

/// Whether a file that starts with this needs [`lines`].
pub(super) fn recognises(value: &Value) -> bool {
    [Value::is_array, is_reply, is_mem0, is_entity, is_relation].iter().any(|test| test(value))
}

/// The import lines that a value stands for.
pub(super) fn lines(mut value: Value, out: &mut Vec<Value>) -> Result<()> {
    if is_reply(&value) {
        let lists = LISTS
            .iter()
            .filter_map(|name| value.get_mut(name).map(Value::take).filter(Value::is_array));
        value = lists.collect();
    }
    let [mem0, entity, relation] = [is_mem0, is_entity, is_relation].map(|test| test(&value));
    match value {
        Value::Array(items) => items.into_iter().try_for_each(|item| lines(item, out))?,
        Value::Object(fields) if mem0 => out.push(from_mem0(fields)),
        Value::Object(fields) if entity => out.extend(from_entity(fields)?),
        Value::Object(fields) if relation => out.push(from_relation(fields)?),
        own => out.push(own),
    }
    Ok(())
}

/// The first of these fields that is set.
fn first(fields: &Object, names: &[&str]) -> Value {
    names
        .iter()
        .filter_map(|name| fields.get(*name))
        .find(|it| !it.is_null())
        .cloned()
        .unwrap_or_default()
}

fn from_mem0(mut fields: Object) -> Value {
    let [text, id, tags, metadata] =
        ["memory", "id", "categories", "metadata"].map(|name| fields.remove(name));
    let mut line = json!({
        "text": text,
        "ref": id,
        "tags": tags,
        "time": first(&fields, &["updated_at", "created_at"]),
        "valid_until": first(&fields, &["expiration_date"]),
        "user": first(&fields, &["user_id"]),
        "session": first(&fields, &["run_id"]),
    });
    if first(&fields, &["event"]) == "DELETE" {
        line["status"] = "deleted".into();
    }
    match metadata {
        Some(Value::Object(own)) if own.keys().all(|name| !fields.contains_key(name)) => {
            fields.extend(own)
        }
        other => fields.extend(other.map(|value| ("metadata".into(), value))),
    }
    fields.retain(|_, value| !value.is_null());
    line["meta"] = fields.into();
    line
}

/// A statement of a knowledge graph. Its ref comes from its text, so a second import replaces it.
fn statement(text: String, fields: &Object) -> Value {
    let reference = format!("graph:{}", &blake3::hash(text.as_bytes()).to_hex()[..24]);
    json!({ "text": text, "ref": reference, "time": first(fields, &["createdAt"]), "meta": fields })
}

fn word(fields: &Object, names: &[&str]) -> Result<String> {
    let missing = || Error::invalid("graph", format!("{:?} is missing, or not a string", names[0]));
    first(fields, names).as_str().map(Into::into).ok_or_else(missing)
}

fn from_entity(mut fields: Object) -> Result<Vec<Value>> {
    let observations: Option<Vec<String>> =
        serde_json::from_value(fields.remove("observations").into())
            .map_err(|problem| Error::invalid("observations", problem))?;
    let name = word(&fields, &["name"])?;
    // Each observation gets a copy of the entity's fields.
    let shared = json!(fields).to_string().len();
    check_size("entity", shared.saturating_mul(observations.as_ref().map_or(0, Vec::len)), LINE)?;
    let mut texts: Vec<_> =
        observations.into_iter().flatten().map(|it| format!("{name}: {it}")).collect();
    if texts.is_empty() {
        texts.push(format!("{name}: {}", word(&fields, &["entityType"])?));
    }
    Ok(texts.into_iter().map(|text| statement(text, &fields)).collect())
}

fn from_relation(fields: Object) -> Result<Value> {
    let (from, to) =
        (word(&fields, &["from", "source"])?, word(&fields, &["to", "target", "destination"])?);
    let verb = word(&fields, &["relationType", "relationship"])?.replace('_', " ");
    Ok(statement(format!("{from} {verb} {to}"), &fields))
}
