//! Rate and shape limits. What a text means is hard to judge as it arrives; whether its source is
//! behaving as it used to is not.

use crate::model::{Record, Result, TRUSTED};
use crate::policy::Policy;
use crate::schema::tables::{self, Habits};
use crate::store::Txn;

/// Writes after which a source has a shape.
const SETTLED_AFTER: u64 = 20;
/// A text this many times its source's longest is out of shape, unless it is short anyway.
const GROWTH: usize = 8;
const SHORT: usize = 4096;

/// Counts a write against `root`, and says why it must be held, if it must.
pub(super) fn check(
    txn: &mut Txn,
    policy: &Policy,
    record: &Record,
    root: &str,
) -> Result<Option<&'static str>> {
    if policy.authority(record.channel) >= TRUSTED {
        return Ok(None);
    }
    let (rules, outside, now) = (&policy.rules.write, record.channel.is_outside(), txn.now);
    let key = tables::habits(&record.tenant, record.user.as_deref(), root);
    let fresh =
        Habits { window_start: now, in_window: 0, writes: 0, longest: 0, kinds: Vec::new() };
    let mut habits = txn.get(&key)?.unwrap_or(fresh);
    if !(habits.window_start..habits.window_start + rules.rate.window).contains(&now) {
        (habits.window_start, habits.in_window) = (now, 0);
    }
    habits.in_window = habits.in_window.saturating_add(1);
    let limit = if outside { rules.rate.outside } else { rules.rate.inside };
    let new_kind = !habits.kinds.contains(&record.kind);
    let misshapen =
        new_kind || record.text.len() > SHORT.max(habits.longest.saturating_mul(GROWTH));
    let verdict = if limit.is_some_and(|limit| habits.in_window > limit) {
        Some("rate_exceeded")
    } else if rules.shape && outside && habits.writes >= SETTLED_AFTER && misshapen {
        Some("shape_changed")
    } else {
        habits.writes += 1;
        habits.longest = habits.longest.max(record.text.len());
        habits.kinds.extend(new_kind.then_some(record.kind));
        None
    };
    txn.put(key, &habits);
    Ok(verdict)
}
