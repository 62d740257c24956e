//! A user's own rules.

use std::ops::Range;

use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

use super::Tier;
use super::signal::Signal;

/// A regular expression, and the least tier of any text that matches it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// The tag that a match adds.
    pub name: String,
    /// In the syntax of the `regex` crate. Case is ignored unless the pattern says `(?-i)`.
    pub pattern: String,
    /// The least tier of a text that matches.
    pub tier: Tier,
}

/// Why a screen could not be built.
#[derive(Debug, thiserror::Error)]
pub enum RuleError {
    /// A pattern does not compile.
    #[error("rule `{name}` has an invalid pattern: {source}")]
    InvalidPattern {
        /// The rule.
        name: String,
        /// What is wrong with it.
        source: regex::Error,
    },
    /// A pattern matches the empty text, and so would match every text.
    #[error("rule `{name}` matches empty text; its pattern must require at least one character")]
    MatchesEverything {
        /// The rule.
        name: String,
    },
    /// A name is empty, or is that of a signal or another rule.
    #[error("rule name `{name}` is empty or already taken by a signal or another rule")]
    UnusableName {
        /// The name.
        name: String,
    },
    /// A name to disable is neither a signal's nor a rule's.
    #[error("cannot disable `{name}`: expected the name of a rule or one of {}", super::SIGNALS.join(", "))]
    UnknownName {
        /// The name.
        name: String,
    },
}

#[derive(Clone, Debug)]
pub(super) struct CompiledRule {
    pub name: String,
    pub tier: Tier,
    regex: Regex,
}

impl CompiledRule {
    pub fn matches(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        self.regex.find_iter(text).map(|found| found.range()).filter(|span| !span.is_empty())
    }
}

pub(super) fn compile(rules: &[Rule]) -> Result<Vec<CompiledRule>, RuleError> {
    let mut compiled: Vec<CompiledRule> = Vec::new();
    for rule in rules {
        let name = rule.name.clone();
        if name.is_empty()
            || Signal::named(&name).is_some()
            || compiled.iter().any(|earlier| earlier.name == name)
        {
            return Err(RuleError::UnusableName { name });
        }
        match RegexBuilder::new(&rule.pattern).case_insensitive(true).build() {
            Err(source) => return Err(RuleError::InvalidPattern { name, source }),
            Ok(regex) if regex.is_match("") => return Err(RuleError::MatchesEverything { name }),
            Ok(regex) => compiled.push(CompiledRule { name, tier: rule.tier, regex }),
        }
    }
    Ok(compiled)
}
