//! What a host sends a hook, and what it reads back. Claude Code and Codex share these shapes.

use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

const MOST_INPUT_BYTES: usize = 64 << 20;
/// Claude Code moves more than 10,000 characters to a file, and Codex more than 2,500 tokens.
pub(super) const MOST_OUTPUT_BYTES: usize = 7500;

#[derive(Deserialize)]
pub(super) struct Event {
    pub(super) hook_event_name: String,
    pub(super) session_id: String,
    #[serde(default)]
    pub(super) cwd: PathBuf,
    /// Only inside a subagent.
    pub(super) agent_id: Option<String>,
    /// Only from Codex.
    pub(super) turn_id: Option<String>,
    #[serde(default)]
    pub(super) prompt: String,
    /// Who wrote a prompt, if Claude Code says.
    pub(super) source: Option<String>,
    #[serde(default)]
    pub(super) tool_name: String,
    #[serde(default)]
    pub(super) tool_input: Value,
    #[serde(default)]
    pub(super) tool_response: Value,
    /// What a failed tool printed.
    #[serde(default)]
    pub(super) error: Value,
    pub(super) tool_use_id: Option<String>,
}

/// JavaScript escapes half a surrogate pair, which no Rust string can hold.
fn without_surrogates(json: &str) -> String {
    let mut bytes = json.as_bytes().to_vec();
    for (at, _) in json.match_indices("\\u") {
        let unit = json.get(at + 2..at + 6).and_then(|it| u16::from_str_radix(it, 16).ok());
        if matches!(unit, Some(0xD800..=0xDFFF)) {
            bytes[at + 2..at + 6].copy_from_slice(b"fffd");
        }
    }
    String::from_utf8_lossy(&bytes).into()
}

impl Event {
    pub(super) fn read(input: impl Read) -> Result<Self> {
        let mut bytes = Vec::new();
        input.take(MOST_INPUT_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() <= MOST_INPUT_BYTES, "the event is larger than 64 MiB");
        let text = String::from_utf8_lossy(&bytes);
        let json = text.trim_start_matches('\u{FEFF}');
        let mut event: Self = serde_json::from_str(json)
            .or_else(|_| serde_json::from_str(&without_surrogates(json)))
            .context("standard input is not a hook's event")?;
        event.cwd = std::path::absolute(std::path::Path::new(".").join(&event.cwd))?;
        Ok(event)
    }
}

/// There is no `allow`, which would skip the host's own prompt.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Objection {
    Ask,
    Deny,
}

#[derive(Default)]
pub(super) struct Reply {
    /// For the model.
    pub(super) context: String,
    /// For the user.
    pub(super) warning: String,
    pub(super) objection: Option<(Objection, String)>,
}

impl Reply {
    pub(super) fn objecting(objection: Objection, reason: String) -> Self {
        Self { objection: Some((objection, format!("Lazaretto: {reason}"))), ..Self::default() }
    }

    /// `None` if there is nothing to say.
    pub(super) fn into_json(self, event: &str) -> Option<Value> {
        let mut reply = serde_json::Map::new();
        let specific = match self.objection {
            Some((objection, reason)) => Some(json!({
                "hookEventName": event,
                "permissionDecision": if objection == Objection::Ask { "ask" } else { "deny" },
                "permissionDecisionReason": reason,
            })),
            None if self.context.is_empty() => None,
            None => Some(json!({ "hookEventName": event, "additionalContext": self.context })),
        };
        reply.extend(specific.map(|it| ("hookSpecificOutput".into(), it)));
        if !self.warning.is_empty() {
            reply.insert("systemMessage".into(), self.warning.into());
        }
        (!reply.is_empty()).then_some(reply.into())
    }
}
