//! What a host loads at the start of a conversation: the user's standing preferences, instructions
//! and slots, as far as they are trusted or a reviewer approved them.

use super::serve::Served;
use super::{Outcome, conclude, views};
use crate::model::{
    Caller, Comparison, Expression, Field, Kind, Literal, Recall, Recalled, Receipt,
};
use crate::model::{Result, Time};
use crate::policy::Policy;
use crate::schema::Class;
use crate::store::Snapshot;

/// The latest entries of a profile.
const MOST_ENTRIES: usize = 200;

pub(crate) fn profile(
    snapshot: &Snapshot,
    caller: &Caller,
    policy: &Policy,
    budget: Option<usize>,
) -> Result<(Recalled, Receipt)> {
    let (request, now) = (Recall { budget, ..Recall::default() }, Time::now());
    let standing =
        [Kind::Preference, Kind::Instruction].map(|kind| Expression::equals(Field::Type, kind));
    let keyed = Expression::Field(Field::Key, Comparison::Greater, Literal::Text(String::new()));
    let wanted = Expression::Any(standing.into_iter().chain([keyed]).collect());
    let mut places = Vec::new();
    for view in views(snapshot, caller, policy, &request, now)? {
        let view = view.filtered(&wanted)?;
        for row in view.mask().rows() {
            places.push((std::cmp::Reverse(view.shard.cell(row)?.id), view.place(row)));
        }
    }
    places.sort_unstable_by_key(|it| (it.1.shard.class, it.0));
    let (mut outcome, mut keys) = (Outcome::default(), std::collections::BTreeSet::new());
    for (_, place) in places.into_iter().take(10 * MOST_ENTRIES) {
        let row = place.load()?;
        let vouched = row.class == Class::Trusted || row.record.approver.is_some();
        if vouched
            && outcome.hits.len() < MOST_ENTRIES
            && row.record.key.clone().is_none_or(|key| keys.insert(key))
        {
            outcome.hits.push(Served::screened(policy, row).bare_hit());
        }
    }
    Ok(conclude(snapshot, caller, policy, &request, outcome, now))
}
