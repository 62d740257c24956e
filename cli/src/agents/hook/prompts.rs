//! The start of a session, which gets the profile, and each prompt, which gets a recall.

use std::borrow::Cow;
use std::io::Write;

use anyhow::Result;
use lazaretto::text::secrets;
use lazaretto::{Lazaretto, Recall, Recalled};

use super::event::{MOST_OUTPUT_BYTES, Reply};
use super::{Hook, files};
use crate::agents::notes::{Mark, Topic};
use crate::agents::typed;
use crate::agents::wiring::{Host, NESTED_VARIABLE};

const PROFILE_TOKENS: usize = 1500;
const PROMPT_TOKENS: usize = 800;
const HITS: usize = 5;
/// Of each end of a long prompt, where the human's own words are.
const QUERY_BYTES: usize = 400;
const REQUEST_BYTES: usize = 64 << 10;

/// Adds the largest evidence pack that the host shows whole, since one cut short would lose its end.
fn with_pack(
    mut reply: Reply,
    tokens: usize,
    pack: impl Fn(usize) -> lazaretto::Result<Recalled>,
) -> Result<Reply> {
    for halvings in 0..3 {
        let Recalled { hits, context, .. } = pack(tokens >> halvings)?;
        if hits.is_empty() {
            break;
        }
        if reply.context.len() + context.len() <= MOST_OUTPUT_BYTES {
            reply.context += &context;
            break;
        }
    }
    Ok(reply)
}

fn open(hook: &Hook) -> Result<Lazaretto> {
    let store = hook.context.open_or_create()?;
    hook.speaker().announce(&hook.notes);
    Ok(store)
}

pub(super) fn session_start(hook: &Hook) -> Result<Reply> {
    // Claude Code runs this file before each command of its shell, and before no hook.
    let script =
        std::env::var_os("CLAUDE_ENV_FILE").filter(|_| hook.wiring.host == Host::ClaudeCode);
    if let Some(path) = script.filter(|it| !it.is_empty()) {
        let mut file = std::fs::File::options().append(true).create(true).open(path)?;
        file.write_all(format!("\nexport {NESTED_VARIABLE}=1\n").as_bytes())?;
    }
    let store = open(hook)?;
    let reply = with_pack(files::at_start(hook, &store)?, PROFILE_TOKENS, |budget| {
        store.profile(&hook.wiring.caller, Some(budget))
    });
    hook.start_upkeep_if_due();
    reply
}

/// Subagents, timers and notifications submit prompts too.
fn note_if_human(hook: &Hook) {
    let (event, session) = (hook.event, hook.session());
    let marks = hook.notes.marks(session);
    let is_human = event.agent_id.is_none()
        && matches!(event.source.as_deref(), None | Some("user" | "sdk"))
        && std::env::var_os(NESTED_VARIABLE).is_none()
        && !event.prompt.trim_start().starts_with('<')
        && !marks.has(Mark::Foreign, event.prompt.trim());
    if !is_human {
        return;
    }
    let request = &event.prompt[..event.prompt.floor_char_boundary(REQUEST_BYTES)];
    hook.notes.put(Topic::Request(session), &secrets::mask(request));
    // A script's prompt is a request, but nobody typed it.
    if event.source.as_deref() != Some("sdk") {
        let mut sentences = typed::by_hand(request);
        sentences.retain(|it| !marks.has(Mark::Foreign, it));
        hook.notes.mark(session, Mark::Typed, &sentences);
    }
}

fn query(prompt: &str) -> Cow<'_, str> {
    if prompt.len() <= 2 * QUERY_BYTES {
        return prompt.into();
    }
    let start = &prompt[..prompt.floor_char_boundary(QUERY_BYTES)];
    format!("{start}\n{}", &prompt[prompt.ceil_char_boundary(prompt.len() - QUERY_BYTES)..]).into()
}

pub(super) fn prompt(hook: &Hook) -> Result<Reply> {
    let store = open(hook)?;
    note_if_human(hook);
    let mut reply = files::at_prompt(hook, &store)?;
    let query = query(hook.event.prompt.trim());
    if query.contains(char::is_alphanumeric) {
        let filter = hook.speaker().repository.map(|it| it.filter()).transpose()?;
        let request = Recall { k: HITS, filter, ..Recall::new(query) };
        reply = with_pack(reply, PROMPT_TOKENS, |budget| {
            store.recall(&hook.wiring.caller, Recall { budget: Some(budget), ..request.clone() })
        })?;
    }
    hook.start_upkeep_if_due();
    Ok(reply)
}
