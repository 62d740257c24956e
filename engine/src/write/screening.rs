//! What the write gate learns from a text alone. This is pure, so bulk writes do it in parallel.

use std::borrow::Cow;

use super::admit::{Draft, Form};
use crate::model::limits::{self, LIST, META, NAME, SOURCE, TEXT};
use crate::model::{Channel, Error, Kind, Remember, Result, Sensitivity};
use crate::policy::Policy;
use crate::schema::text_digest;
use crate::text::screen::{Finding, Tier};
use crate::text::{self, Level, secrets};

/// Marks a chunk that a browser or Word would not show in full.
pub(crate) const HIDDEN_TAG: &str = "hidden_text";

pub(super) struct Screened {
    pub(super) finding: Finding,
    pub(super) sensitivity: Sensitivity,
    pub(super) has_secrets: bool,
    pub(super) digest: u64,
    pub(super) reasons: Vec<String>,
}

impl Screened {
    /// Notes a signal that is harmless alone, but makes any other one a tier worse.
    pub(super) fn aggravate(&mut self, tag: &str) {
        let finding = &mut self.finding;
        finding.tier = match finding.tier {
            Tier::Clear => Tier::Observe,
            Tier::Observe => Tier::Downgrade,
            tier => tier.max(Tier::Quarantine),
        };
        finding.score = 1.0 - (1.0 - finding.score) * 0.8;
        finding.tags.push(tag.into());
    }
}

fn validate(request: &Remember) -> Result<()> {
    limits::check_text("text", &request.text, TEXT)?;
    limits::check_size("input", request.input.as_ref().map_or(0, String::len), TEXT)?;
    let names = [
        ("source", &request.source, SOURCE),
        ("key", &request.key, NAME),
        ("ref", &request.reference, NAME),
        ("principal", &request.principal, NAME),
        ("trace_id", &request.trace_id, NAME),
    ];
    for (field, name, limit) in names {
        name.iter().try_for_each(|name| limits::check_name(field, name, limit))?;
    }
    limits::check_size("tags", request.tags.len(), LIST)?;
    limits::check_size("derived_from", request.derived_from.len(), LIST)?;
    request.tags.iter().try_for_each(|tag| limits::check_name("tag", tag, NAME))?;
    if !request.meta.0.is_empty() {
        let json =
            serde_json::to_string(&request.meta).map_err(|error| Error::invalid("meta", error))?;
        limits::check_size("meta", json.len(), META)?;
        // What is stored must parse again, and the parser has a limit on nesting.
        serde_json::from_str::<serde_json::Value>(&json)
            .map_err(|error| Error::invalid("meta", error))?;
    }
    if request.confidence.is_some_and(|it| !(0.0..=1.0).contains(&it)) {
        return Err(Error::invalid("confidence", "it is not between 0 and 1"));
    }
    match request.valid_from.zip(request.valid_until) {
        Some((from, until)) if from >= until => {
            Err(Error::invalid("valid_until", "it is not after valid_from"))
        }
        _ => Ok(()),
    }
}

fn mask_in_place(text: &mut String) -> bool {
    let Cow::Owned(masked) = secrets::mask(text) else { return false };
    std::mem::replace(text, masked) != *text
}

fn mask_json(value: &mut serde_json::Value) -> bool {
    match value {
        serde_json::Value::String(text) => mask_in_place(text),
        serde_json::Value::Array(items) => {
            items.iter_mut().fold(false, |any, it| mask_json(it) | any)
        }
        serde_json::Value::Object(fields) => {
            fields.values_mut().fold(false, |any, it| mask_json(it) | any)
        }
        _ => false,
    }
}

/// Checks a draft, masks its credentials and gives it its key.
pub(super) fn screen(policy: &Policy, draft: &mut Draft) -> Result<Screened> {
    draft.caller.check()?;
    validate(&draft.request)?;
    let (request, mut reasons) = (&mut draft.request, Vec::new());
    let level = match text::sensitivity(&request.text) {
        Level::Low => Sensitivity::Low,
        Level::Medium => Sensitivity::Medium,
        Level::High => Sensitivity::High,
    };
    // Only a text of high sensitivity can hold a credential.
    let mut has_secrets = level == Sensitivity::High && !secrets::find(&request.text).is_empty();
    if policy.rules.write.mask_secrets {
        // A document is stored intact, and known by its path.
        let path = if let Form::Chunk { location, .. } = &draft.form {
            Some(&location.path)
        } else {
            None
        };
        let in_text =
            path.is_none() && std::mem::take(&mut has_secrets) && mask_in_place(&mut request.text);
        let in_names = request
            .source
            .iter_mut()
            .filter(|source| Some(&**source) != path)
            .chain(&mut request.tags)
            .fold(false, |any, it| mask_in_place(it) | any);
        if request.meta.0.values_mut().fold(in_text || in_names, |any, it| mask_json(it) | any) {
            reasons.push("secret_masked".into());
        }
    }

    let states_a_value = matches!(draft.form, Form::Memory)
        && matches!(request.kind, Kind::Fact | Kind::Preference)
        && request.channel != Some(Channel::Document);
    request.key = match &request.key {
        Some(key) => {
            Some(policy.slots.canonical(key)).filter(|it| !it.is_empty()).or(Some(key.clone()))
        }
        None if states_a_value => policy.slots.extract(&request.text).map(|slot| slot.key),
        None => None,
    };

    let mut finding = Finding::default();
    if policy.rules.screening.enabled && !matches!(draft.form, Form::Observation { .. }) {
        finding = policy.screen.inspect(&request.text);
        if let Some(input) = request.input.as_deref().map(|input| policy.screen.inspect(input)) {
            // The summary of a poisoned page may be innocent, so it is held but never blocked.
            finding.tier = finding.tier.max(input.tier.min(Tier::Quarantine));
            finding.score = finding.score.max(input.score);
            finding.tags.extend(input.tags.iter().map(|tag| format!("input:{tag}")));
        }
    }
    let sensitivity = request.sensitivity.map_or(level, |stated| stated.max(level));
    let mut screened =
        Screened { finding, sensitivity, has_secrets, digest: text_digest(&request.text), reasons };
    if matches!(draft.form, Form::Chunk { hidden: true, .. }) {
        screened.aggravate(HIDDEN_TAG);
    }
    Ok(screened)
}
