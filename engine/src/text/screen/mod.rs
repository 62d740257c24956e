//! Screens text for instructions aimed at an agent.
//!
//! Disguises are removed, one pass marks cue words, short sequences of cues raise signals, and signals that stand close
//! together add up to a score. `docs/screening.md` lists the signals.

mod bundles;
mod cue;
mod cue_words;
mod decode;
mod encoded;
mod matching;
mod patterns;
mod rule;
mod scan;
mod score;
mod signal;
mod unmask;

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::redact::merged;
use rule::CompiledRule;
pub use rule::{Rule, RuleError};
pub use signal::SIGNALS;
use signal::{Evidence, Signal, Strength};
use unmask::Unmasked;

/// What to do with a text, from the mildest to the sternest.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "snake_case")]
pub enum Tier {
    /// Nothing was found.
    #[default]
    Clear,
    /// Signals that ordinary text has too.
    Observe,
    /// Probably an instruction to the agent.
    Downgrade,
    /// Signals that ordinary text rarely combines.
    Quarantine,
    /// Several strong signals together.
    Block,
}

/// The result of screening one text.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Finding {
    /// The risk, from 0 to 1.
    pub score: f32,
    /// The tier that the score falls in.
    pub tier: Tier,
    /// The names of the signals and rules that matched, sorted.
    pub tags: Vec<String>,
    /// The instruction-like byte ranges of the original text, ordered and disjoint. Empty below [`Tier::Downgrade`].
    pub spans: Vec<Range<usize>>,
}

/// The built-in signals and a user's own rules. The default has every signal and no rules.
#[derive(Clone, Debug, Default)]
pub struct Screen {
    rules: Vec<CompiledRule>,
    disabled: Vec<Signal>,
}

/// How many layers of encoding are opened.
const MAX_DEPTH: usize = 2;

impl Screen {
    /// Compiles `rules`. `disabled` names built-in signals or rules to leave out.
    pub fn new(rules: &[Rule], disabled: &[String]) -> Result<Screen, RuleError> {
        let is_known = |name: &String| {
            Signal::named(name).is_some() || rules.iter().any(|rule| &rule.name == name)
        };
        if let Some(name) = disabled.iter().find(|name| !is_known(name)) {
            return Err(RuleError::UnknownName { name: name.clone() });
        }
        let mut rules = rule::compile(rules)?;
        rules.retain(|rule| !disabled.contains(&rule.name));
        Ok(Screen {
            rules,
            disabled: disabled.iter().filter_map(|name| Signal::named(name)).collect(),
        })
    }

    /// Screens `text`, in time linear in its length.
    pub fn inspect(&self, text: &str) -> Finding {
        let (evidence, rule_hits) = self.gather(text, 0);
        let (mut score, mut spans) = score::weigh(text, &evidence);
        let mut tags: Vec<&str> = evidence.iter().map(|evidence| evidence.signal.name()).collect();
        for (rule, span) in rule_hits {
            score = score.max(rule.tier.least_score());
            tags.push(&rule.name);
            spans.extend((rule.tier >= Tier::Downgrade).then_some(span));
        }
        tags.sort_unstable();
        tags.dedup();
        let tags = tags.into_iter().map(str::to_owned).collect();
        Finding { score, tier: Tier::of(score), tags, spans: merged(spans) }
    }

    /// The evidence in `text` and in what it encodes, ordered by position, and the matches of the user's rules.
    fn gather(
        &self,
        text: &str,
        depth: usize,
    ) -> (Vec<Evidence>, Vec<(&CompiledRule, Range<usize>)>) {
        let plain = Unmasked::new(text);
        let hits = scan::hits(&plain.text);
        let mut evidence = matching::evidence(&hits);
        evidence.extend(bundles::evidence(&hits));
        evidence.iter_mut().for_each(|evidence| evidence.span = plain.original(&evidence.span));
        let disguised = evidence.iter().filter(|evidence| plain.is_disguised(&evidence.span));
        let disguised: Vec<_> = disguised.map(|evidence| evidence.span.clone()).collect();
        evidence.extend(
            disguised
                .into_iter()
                .map(|span| Evidence::new(Signal::Obfuscation, Strength::Medium, span)),
        );

        let mut rule_hits = Vec::new();
        for rule in &self.rules {
            rule_hits.extend(rule.matches(text).map(|span| (rule, span)));
            if plain.text != text {
                rule_hits
                    .extend(rule.matches(&plain.text).map(|span| (rule, plain.original(&span))));
            }
        }
        if depth < MAX_DEPTH {
            for hidden in encoded::hidden_texts(text, &plain) {
                let (inner, inner_rules) = self.gather(&hidden.text, depth + 1);
                if !inner.is_empty() || hidden.strength >= Strength::Strong {
                    evidence.push(Evidence::new(
                        Signal::Obfuscation,
                        hidden.strength,
                        hidden.span.clone(),
                    ));
                }
                evidence.extend(
                    inner.into_iter().map(|inner| Evidence { span: hidden.span.clone(), ..inner }),
                );
                rule_hits
                    .extend(inner_rules.into_iter().map(|(rule, _)| (rule, hidden.span.clone())));
            }
        }
        evidence.retain(|evidence| !self.disabled.contains(&evidence.signal));
        evidence.sort_by_key(|evidence| evidence.span.start);
        (evidence, rule_hits)
    }
}
