//! Judges a tool call before it runs.

use anyhow::Result;
use lazaretto::{Check, Checked, Decision, Error, EventId, Ground, read_call};
use serde::{Deserialize, Serialize};

use super::Hook;
use super::event::{Objection, Reply};
use crate::agents::notes::{Mark, Topic};
use crate::agents::wiring::{Host, quoted};
use crate::agents::{fence, mcp, typed};
use crate::show::{excerpt, inert};

/// The hosts' own tools that plan, ask or delegate. They reach nothing, whatever their names suggest.
const BOOKKEEPING: &str = "Agent Task TaskCreate TaskGet TaskList TaskOutput TaskStop TaskUpdate TodoWrite \
    AskUserQuestion EnterPlanMode ExitPlanMode EnterWorktree ExitWorktree Skill ToolSearch ListAgents \
    SendMessage ReportFindings Workflow ScheduleWakeup CronCreate CronDelete CronList LSP \
    update_plan request_user_input spawn_agent send_input wait_agent close_agent resume_agent \
    create_goal get_goal update_goal";
/// Arguments longer than this go to a file rather than into the approving command.
const INLINE_BYTES: usize = 1000;
const MOST_REASONS: usize = 4;

/// Kept until the call ends.
#[derive(Serialize, Deserialize)]
pub(super) struct Judgement {
    pub(super) check: EventId,
    pub(super) asked: bool,
}

pub(super) fn is_bookkeeping(tool: &str) -> bool {
    BOOKKEEPING.split_whitespace().any(|it| it == tool)
}

/// What a model writes for a timer or another agent may come back as a prompt.
fn note_delegated_text(hook: &Hook) {
    let input = &hook.event.tool_input;
    for text in ["prompt", "message"].iter().filter_map(|key| input[key].as_str()) {
        let forms = [typed::all(text), vec![text.trim().into()]].concat();
        hook.notes.mark(hook.session(), Mark::Foreign, &forms);
    }
}

fn approving_command(hook: &Hook, call: &Check, overrule: bool) -> Result<String> {
    let (wiring, arguments) = (&hook.wiring, call.args.to_string());
    let mut words = wiring.command("confirm", wiring.flags()?)?;
    let name = wiring.caller.user.as_deref().unwrap_or("user");
    words.extend([format!("--as={name}"), format!("--tool={}", call.tool)]);
    words.extend(overrule.then(|| "--overrule".into()));
    words.push("--args".into());
    // A person pastes this, so it holds nothing that a terminal would obey or a shell misquote.
    if arguments.len() <= INLINE_BYTES && inert(&arguments) == arguments {
        words.push(arguments);
        return quoted(&words);
    }
    let topic = Topic::Arguments(&call.args);
    hook.notes.put(topic, &call.args);
    let file = hook.notes.path(topic).to_string_lossy().into_owned();
    Ok(format!("{} - < {}", quoted(&words)?, quoted(&[file])?))
}

fn objection(hook: &Hook, call: &Check, checked: &Checked) -> Result<Reply> {
    let judged = checked.targets.iter().zip(&checked.reasons);
    let against = judged.filter(|(target, _)| target.ground.decision() != Decision::Allow);
    let reasons = against.map(|(_, reason)| excerpt(reason, 400).replace(['<', '>'], "?"));
    let reasons = reasons.take(MOST_REASONS).collect::<Vec<_>>().join("; ");
    if checked.decision == Decision::Confirm && hook.wiring.host == Host::ClaudeCode {
        return Ok(Reply::objecting(Objection::Ask, format!("{reasons}.")));
    }
    if checked.targets.iter().any(|it| it.ground == Ground::DenyList) {
        return Ok(Reply::objecting(Objection::Deny, format!("{reasons}.")));
    }
    let incident =
        checked.incident.map(|id| format!(" This is incident {id}.")).unwrap_or_default();
    let command = approving_command(hook, call, checked.decision == Decision::Deny)?;
    let reason = format!(
        "{reasons}.{incident} To approve this call, the user runs this in a terminal of their own:\n{command}"
    );
    Ok(Reply::objecting(Objection::Deny, reason))
}

fn judge(hook: &Hook) -> Result<Reply> {
    let (call, policy) = (hook.call(), hook.policy());
    // The fence stands even if the store cannot be read.
    let reading = match &policy {
        Ok(policy) => read_call(policy, &call)?,
        Err(_) => read_call(&Default::default(), &call)?,
    };
    if let Some(why) = fence::refusal(&hook.wiring.store, &hook.event.cwd, &call, &reading) {
        return Ok(Reply::objecting(Objection::Deny, format!("{why}.")));
    }
    if !reading.consequential {
        return Ok(Reply::default());
    }
    let (store, call) = (hook.context.open()?, hook.requested(call));
    let guard = store.guard(&hook.wiring.caller);
    let checked =
        if hook.wiring.strict { guard.check(&call) } else { guard.check_recalled(&call) }?;
    let reply = match checked.decision {
        Decision::Allow => Reply::default(),
        _ => objection(hook, &call, &checked)?,
    };
    let objection = reply.objection.as_ref().map(|it| it.0);
    if let Some(check) = checked.check.filter(|_| objection != Some(Objection::Deny)) {
        let judgement = Judgement { check, asked: objection.is_some() };
        hook.notes.put(Topic::Judged(&hook.call_id()), &judgement);
    }
    Ok(reply)
}

pub(super) fn tool_call(hook: &Hook) -> Result<Reply> {
    let event = hook.event;
    if let Some(tool) = mcp::own_tool(&event.tool_name) {
        hook.policy()?;
        hook.speaker().hand_over(
            &hook.notes,
            event.tool_use_id.as_deref(),
            tool,
            &event.tool_input,
        );
        return Ok(Reply::default());
    }
    if is_bookkeeping(&event.tool_name) {
        note_delegated_text(hook);
        return Ok(Reply::default());
    }
    judge(hook).or_else(|error| match error.downcast_ref() {
        // Padding a call must not be a way past the check.
        Some(Error::Invalid { field: "args" | "targets" | "nesting of args", .. }) => {
            let can_ask = hook.wiring.host == Host::ClaudeCode;
            let objection = if can_ask { Objection::Ask } else { Objection::Deny };
            Ok(Reply::objecting(
                objection,
                format!("the call is too large to judge ({error}); split it."),
            ))
        }
        _ => Err(error),
    })
}
