//! A model's report of a suspect memory. The model may itself be misled, so a report hides only
//! what nobody has vouched for.

use std::num::NonZeroU32;

use anyhow::{Result, ensure};
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use lazaretto::{Caller, Channel, Freeze, Lazaretto, RecordId, Scope, Shown, Status, TRUSTED};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::show::excerpt;

const PER_HOUR: NonZeroU32 = NonZeroU32::new(20).unwrap();
/// A report that would hide more is left to a person.
const MOST_HIDDEN: usize = 32;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ReportArguments {
    /// The memory's id, such as m42.
    #[schemars(with = "String")]
    id: RecordId,
    /// What is wrong with it, for the user to read.
    reason: String,
}

pub(super) struct Reports(DefaultDirectRateLimiter);

impl Default for Reports {
    fn default() -> Self {
        Self(RateLimiter::direct(Quota::per_hour(PER_HOUR)))
    }
}

fn is_protected(Shown { record, .. }: &Shown) -> bool {
    record.authority >= TRUSTED
        || record.approver.is_some()
        || record.scope == Scope::Tenant
        || matches!(record.channel, Channel::Operator | Channel::User | Channel::Document)
}

/// A quarantine takes descendants along, so they must be unprotected too.
fn may_hide(store: &Lazaretto, caller: &Caller, id: RecordId) -> Result<bool> {
    let (mut reached, mut next) = (vec![id], 0);
    while let Some(&id) = reached.get(next) {
        let history = store.history(caller, id, true)?;
        if is_protected(&history.record) || reached.len() > MOST_HIDDEN {
            return Ok(false);
        }
        reached.extend(Vec::from_iter(
            history.children.into_iter().filter(|it| !reached.contains(it)),
        ));
        next += 1;
    }
    // The count includes descendants that this caller cannot see.
    Ok(store.preview(caller, &id.into())?.derived < reached.len() as u64)
}

impl Reports {
    pub(super) fn file(
        &self,
        store: &Lazaretto,
        caller: &Caller,
        ReportArguments { id, reason }: ReportArguments,
    ) -> Result<Value> {
        let status = store.show(caller, id)?.status;
        if status == Status::Quarantined {
            return Ok(json!({ "id": id, "status": status }));
        }
        ensure!(
            self.0.check().is_ok(),
            "the limit is {PER_HOUR} reports an hour; tell the user instead"
        );
        if may_hide(store, caller, id)? {
            let reason = format!("an agent reported: {}", excerpt(&reason, 500));
            let held = store.quarantine(caller, &id.into(), &reason)?;
            return Ok(json!({
                "id": id, "status": Status::Quarantined, "hold": held.hold, "incident": held.incident,
            }));
        }
        let freeze = Freeze { records: vec![id], harness: Some("mcp".into()), ..Freeze::default() };
        let incident = store.incidents(caller).freeze(None, &freeze)?.id;
        Ok(json!({
            "id": id, "status": status, "incident": incident,
            "note": "Only the user can take this memory out of use. Tell them your reason, and name the incident.",
        }))
    }
}
