//! Values that check themselves as they are parsed, so that an error names its line.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize};

use super::Authorities;
use crate::text::screen::{Rule, RuleError, Screen};

#[derive(Debug, thiserror::Error)]
#[error("{0} is not between 0 and {1}")]
pub(crate) struct OutOfRange(f32, u8);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(try_from = "u8")]
pub(crate) struct Authority(pub(crate) u8);

impl TryFrom<u8> for Authority {
    type Error = OutOfRange;

    fn try_from(value: u8) -> Result<Self, OutOfRange> {
        if value <= 100 { Ok(Self(value)) } else { Err(OutOfRange(value.into(), 100)) }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(try_from = "f32")]
pub(crate) struct Share(pub(crate) f32);

impl Share {
    /// This share of `slots`, and at least one.
    pub(crate) fn of(self, slots: usize) -> usize {
        ((self.0 * slots as f32).round() as usize).max(1)
    }
}

impl TryFrom<f32> for Share {
    type Error = OutOfRange;

    fn try_from(value: f32) -> Result<Self, OutOfRange> {
        if (0.0..=1.0).contains(&value) { Ok(Self(value)) } else { Err(OutOfRange(value, 1)) }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Rule")]
pub(super) struct CheckedRule(pub(super) Rule);

impl TryFrom<Rule> for CheckedRule {
    type Error = RuleError;

    fn try_from(rule: Rule) -> Result<Self, RuleError> {
        Screen::new(std::slice::from_ref(&rule), &[]).map(|_| Self(rule))
    }
}

pub(super) fn over_default_authority<'de, D: Deserializer<'de>>(
    from: D,
) -> Result<Authorities, D::Error> {
    let mut authorities = Authorities::default();
    authorities.0.append(&mut BTreeMap::deserialize(from)?);
    Ok(authorities)
}
