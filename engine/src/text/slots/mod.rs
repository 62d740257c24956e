//! Single-valued facts such as a nickname or a project code.
//!
//! An extracted slot supersedes the older value, so a text is read as one only if it plainly says that and nothing else.

mod aliases;
mod places;
mod question;
mod statement;
mod value;

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::compare::same_terms;
use super::fold::{compatible, fold, readable};

/// A user's own slot, or more names for a built-in one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SlotDefinition {
    /// The key that records carry.
    pub key: String,
    /// Other names for it, in any language.
    #[serde(default)]
    pub aliases: Vec<String>,
}

/// A key and the value that a statement gives it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slot {
    /// The canonical key.
    pub key: String,
    /// The value as it was written.
    pub value: String,
}

/// The built-in slots and a user's own.
#[derive(Clone, Debug, Default)]
pub struct Slots {
    custom: HashMap<String, String>,
}

/// Longer texts say more than one thing.
const MAX_BYTES: usize = 240;

impl Slots {
    /// A custom name takes precedence over a built-in one.
    pub fn new(custom: &[SlotDefinition]) -> Slots {
        let mut slots = Slots::default();
        for definition in custom {
            let key = Slots::default().canonical(&definition.key);
            let names = definition.aliases.iter().chain([&definition.key]);
            slots.custom.extend(names.map(|name| (snake_case(name), key.clone())));
        }
        slots
    }

    /// The slot that `text` sets, if it is one plain statement of a known slot of the speaker or the project.
    pub fn extract(&self, text: &str) -> Option<Slot> {
        if text.len() > MAX_BYTES {
            return None;
        }
        let text = compatible(text);
        statement::readings(&text).into_iter().find_map(|reading| {
            let key = self.known(reading.name)?;
            let is_owned = reading.has_owner || !aliases::is_personal(&key);
            let value = value::plain(&key, reading.value, reading.is_idiom).filter(|_| is_owned)?;
            Some(Slot { key, value: value.to_owned() })
        })
    }

    /// The key that `query` asks for, if it asks for one value and nothing else. The key need not be a known one.
    pub fn asked(&self, query: &str) -> Option<String> {
        if query.len() > MAX_BYTES {
            return None;
        }
        let query = fold(query);
        let question = question::read(&readable(&query))?;
        match self.known(&question.name) {
            Some(key) => (question.has_owner || !aliases::is_personal(&key)).then_some(key),
            None => question.is_explicit.then(|| snake_case(&question.name)),
        }
    }

    /// The one spelling of `key`: lower case, with underscores, and with an alias resolved.
    pub fn canonical(&self, key: &str) -> String {
        self.known(key).unwrap_or_else(|| snake_case(key))
    }

    /// The value in a text that is stored under `key`, or the whole trimmed text if there is no better reading.
    pub fn value(&self, key: &str, text: &str) -> String {
        let key = self.canonical(key);
        let normal = if text.len() <= MAX_BYTES { compatible(text) } else { "".into() };
        let mut readings = statement::readings(&normal)
            .into_iter()
            .filter(|reading| self.canonical(reading.name) == key);
        let value = readings.find_map(|reading| value::plain(&key, reading.value, false));
        value.unwrap_or(text.trim()).to_owned()
    }

    /// Whether two values differ only in case, spacing, quotes, or the way a number, date or address is written.
    pub fn same_value(&self, a: &str, b: &str) -> bool {
        let (folded_a, folded_b) = (fold(a), fold(b));
        value::bare(&readable(&folded_a)) == value::bare(&readable(&folded_b)) || same_terms(a, b)
    }

    fn known(&self, name: &str) -> Option<String> {
        let name = snake_case(name);
        self.custom.get(&name).cloned().or_else(|| aliases::built_in(&name))
    }
}

fn snake_case(name: &str) -> String {
    let name = fold(name);
    readable(&name)
        .split([' ', '_', '-'])
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("_")
}
