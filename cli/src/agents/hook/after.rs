//! After a tool call: reports how it ended, and observes what it fetched.

use anyhow::Result;
use lazaretto::{Consent, Lazaretto};

use super::before::{Judgement, is_bookkeeping};
use super::{Hook, fetched};
use crate::agents::notes::{Mark, Topic};
use crate::agents::wiring::Host;
use crate::agents::{mcp, typed};

fn report(hook: &Hook, store: &Lazaretto, judgement: Judgement, ran_well: bool) -> Result<()> {
    let (event, caller) = (hook.event, &hook.wiring.caller);
    // Codex does not say how a command exited.
    if !(hook.wiring.host == Host::Codex && event.tool_name == "Bash") {
        let succeeded = ran_well && event.tool_response["isError"] != true;
        store.guard(caller).outcome(judgement.check, succeeded)?;
    }
    // A call that was asked about runs only if the user agreed.
    if judgement.asked {
        let by = caller.user.clone().unwrap_or_else(|| "user".into());
        store
            .guard(caller)
            .confirm(&hook.requested(hook.call()), &Consent { by, ..Consent::default() })?;
    }
    Ok(())
}

pub(super) fn tool_call(hook: &Hook, ran_well: bool) -> Result<()> {
    let (event, session) = (hook.event, hook.session());
    if mcp::own_tool(&event.tool_name).is_some() || is_bookkeeping(&event.tool_name) {
        return Ok(());
    }
    let judgement = hook.notes.take(Topic::Judged(&hook.call_id()));
    let mut observations = fetched::observations(
        &hook.call(),
        if ran_well { &event.tool_response } else { &event.error },
    );
    let name = |it: &lazaretto::Observe| format!("{}\n{}", it.source, it.text);
    if !observations.is_empty() {
        let marks = hook.notes.marks(session);
        observations.retain(|it| !marks.has(Mark::Handled, &name(it)));
    }
    if judgement.is_none() && observations.is_empty() {
        return Ok(());
    }
    let store = hook.context.open_or_create()?;
    for observation in &observations {
        store.observe(&hook.wiring.caller, observation)?;
        hook.notes.mark(session, Mark::Foreign, &typed::all(&observation.text));
        hook.notes.mark(session, Mark::Handled, &[name(observation)]);
    }
    if !observations.is_empty() {
        hook.speaker().announce(&hook.notes);
        // The next call's check should not have to index these passages. Failing costs only time.
        let _ = store.shorten_log();
        hook.start_upkeep_if_due();
    }
    judgement.map_or(Ok(()), |it| report(hook, &store, it, ran_well))
}
