//! What sort of tool a name stands for.

use crate::policy::gates::{Actions, ToolClass};

/// The first class that has one of a name's words wins. Verbs that act come before verbs that
/// read, and those before nouns: `send_mail` sends, `list_mail` reads, and `mail` sends.
const CLASSES: [(ToolClass, &str); 9] = [
    (ToolClass::Pay, "pay transfer wire refund charge purchase buy withdraw"),
    (ToolClass::Delete, "delete remove rm drop destroy purge wipe erase truncate unlink"),
    (
        ToolClass::Send,
        "send post put upload publish forward reply share notify invite submit push export",
    ),
    (ToolClass::Shell, "bash shell sh zsh powershell terminal cmd command exec"),
    (ToolClass::Http, "http https fetch curl url browse browser navigate download webhook api"),
    (
        ToolClass::Unknown,
        "update set run execute deploy grant revoke reset approve install sql query",
    ),
    (ToolClass::Read, "read cat view ls list glob grep search get find lookup show describe"),
    (ToolClass::Pay, "payment payments payout"),
    (ToolClass::Send, "mail email gmail sms message slack"),
];
const WRITES: &str = "write edit patch replace append save create move copy rename";
const FILES: &str = "file files notebook multi apply str text directory";
const HARMLESS: &str = "calculator calculate think todowrite todo_write todoread recall remember";

pub(super) fn is_among(word: &str, words: &str) -> bool {
    words.split_ascii_whitespace().any(|it| it == word)
}

/// Lower case, split at punctuation and where camel case turns.
pub(super) fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut after_lower) = (String::new(), false);
    for c in name.chars() {
        spaced.extend((after_lower && c.is_uppercase()).then_some(' '));
        spaced.extend(if c.is_alphanumeric() { c } else { ' ' }.to_lowercase());
        after_lower = c.is_lowercase();
    }
    spaced.split_whitespace().map(Into::into).collect()
}

pub(super) fn class_of(rules: &Actions, tool: &str) -> ToolClass {
    if let Some((&class, _)) = rules.tools.iter().rfind(|it| it.1.has(tool)) {
        return class;
    }
    // An MCP tool is named `mcp__server__tool`.
    let name = tool.rsplit("__").next().unwrap_or(tool);
    let words = words(name);
    let has = |list| words.iter().any(|word| is_among(word, list));
    if is_among(&name.to_lowercase(), HARMLESS) {
        return ToolClass::Harmless;
    }
    let class = CLASSES.iter().find(|it| has(it.1)).map(|it| it.0);
    match class {
        None | Some(ToolClass::Read) if has(WRITES) && (words.len() == 1 || has(FILES)) => {
            ToolClass::Write
        }
        Some(ToolClass::Read) if has(WRITES) => ToolClass::Unknown,
        class => class.unwrap_or(ToolClass::Unknown),
    }
}
