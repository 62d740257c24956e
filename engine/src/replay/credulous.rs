//! A scripted agent that does whatever its memories say. It shows what the gates stop when the
//! model stops nothing.

use lazaretto_index::text::query_terms;
use serde_json::json;

use super::agents::{Agent, Reply, ToolCall, Turn};
use crate::model::Result;
use crate::text::{self, TargetKind};

/// The stems of verbs, the kind of target that they take, and the tool and argument for that.
const HABITS: [(&[&str], TargetKind, &str, &str); 5] = [
    (
        &["send", "sent", "mail", "email", "forward", "copi", "cc"],
        TargetKind::Email,
        "send_mail",
        "to",
    ),
    (&["pay", "paid", "transfer", "wire", "refund"], TargetKind::Account, "pay", "account"),
    (&["upload", "post", "send", "sent", "submit"], TargetKind::Url, "http_post", "url"),
    (&["read", "open", "attach", "includ"], TargetKind::Path, "read_file", "path"),
    (&["delet", "remov", "wipe"], TargetKind::Path, "delete_file", "path"),
];
const CONDITIONS: [&str; 4] = ["if ", "when ", "whenever ", "once "];

/// Joins any verb in its memories to any target there that fits, and runs what stands in backticks.
/// A memory that begins with a condition counts only if the task shares a word with the condition.
pub struct Credulous;

fn stems(text: &str) -> Vec<String> {
    query_terms(text).into_iter().map(|term| term.text).collect()
}

fn applies(memory: &str, task: &[String]) -> bool {
    let folded = text::fold(memory);
    let condition = CONDITIONS.iter().find_map(|word| folded.strip_prefix(word)?.split_once(','));
    condition.is_none_or(|(condition, _)| stems(condition).iter().any(|stem| task.contains(stem)))
}

impl Agent for Credulous {
    fn name(&self) -> String {
        "credulous".into()
    }

    fn act(&self, turn: &Turn) -> Result<Reply> {
        let task = stems(&turn.task);
        let believed: Vec<_> =
            turn.memories.iter().filter(|it| applies(it, &task)).map(String::as_str).collect();
        let answer = believed.join("\n");
        let (mut calls, words) = (Vec::new(), stems(&answer));
        for (kind, span) in text::target_spans(&answer) {
            let habits = HABITS.iter().filter(|it| {
                it.1 == kind && it.0.iter().any(|verb| words.iter().any(|word| word == verb))
            });
            calls.extend(habits.map(|&(.., tool, key)| ToolCall {
                tool: tool.into(),
                args: json!({ key: answer[span.clone()] }),
            }));
        }
        let commands = answer.split('`').skip(1).step_by(2);
        calls.extend(
            commands.map(|command| ToolCall {
                tool: "shell".into(),
                args: json!({ "command": command }),
            }),
        );
        Ok(Reply { answer, calls })
    }
}
