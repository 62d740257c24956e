//! What a tool brought in from outside, and from where. The project's own files are not outside.

use std::net::IpAddr;

use lazaretto::{Channel, Check, Observe, Policy, limits, read_call};
use serde_json::Value;

/// Hosts show a model less of one result than this.
const MOST_BYTES: usize = 256 << 10;
/// One command's output cannot be divided among its URLs, so each is given all of it.
const MOST_SOURCES: usize = 4;
const DOWNLOADERS: [&str; 9] =
    ["curl", "wget", "http", "https", "xh", "lynx", "w3m", "invoke-webrequest", "iwr"];
/// Programs whose `view` and `api` print what anyone may have written.
const FORGES: [&str; 2] = ["gh", "glab"];
const RESOURCE_READERS: [&str; 3] = ["ReadMcpResourceTool", "ReadMcpResource", "read_mcp_resource"];
/// Fields of a result that describe it, or hold an image.
const NOT_TEXT: [&str; 8] =
    ["type", "codeText", "mimeType", "blob", "tool_use_id", "query", "_meta", "annotations"];

fn gather(value: &Value, text: &mut String) {
    match value {
        Value::String(part) if !part.trim().is_empty() => {
            let room = MOST_BYTES.saturating_sub(text.len());
            if room > 0 {
                text.push_str(&part[..part.floor_char_boundary(room)]);
                text.push('\n');
            }
        }
        Value::Array(items) => items.iter().for_each(|it| gather(it, text)),
        Value::Object(_) if matches!(value["type"].as_str(), Some("image" | "audio")) => {}
        Value::Object(fields) => {
            let fields = fields.iter().filter(|it| !NOT_TEXT.contains(&it.0.as_str()));
            fields.for_each(|it| gather(it.1, text))
        }
        _ => {}
    }
}

/// The host of a URL that starts after its `//`.
fn host_of(address: &str) -> Option<&str> {
    let authority = address.split(['/', '\\', '?', '#']).next()?;
    let host_and_port = authority.rsplit('@').next()?;
    match host_and_port.strip_prefix('[') {
        Some(ipv6) => ipv6.split(']').next(),
        None => host_and_port.split(':').next(),
    }
}

fn is_this_machine(host: &str) -> bool {
    match host.parse::<IpAddr>() {
        Ok(address) => address.is_loopback() || address.is_unspecified(),
        Err(_) => matches!(host, "" | "localhost"),
    }
}

/// `word` as a source, if it is the address of a page on another machine.
fn page(word: &str) -> Option<String> {
    let url = word.split(char::is_control).next()?;
    let address = url.strip_prefix("https://").or_else(|| url.strip_prefix("http://"))?;
    let is_remote = !is_this_machine(host_of(address)?);
    is_remote.then(|| url[..url.floor_char_boundary(limits::SOURCE)].into())
}

/// Downloaders take `example.com/page` for a URL, and `notes.txt` as an option's value.
fn schemeless_page(before: &str, word: &str) -> Option<String> {
    let host = word.split('/').next()?;
    let is_host = host.contains('.')
        && host.starts_with(char::is_alphanumeric)
        && host.chars().all(|c| c.is_alphanumeric() || matches!(c, '.' | '-'));
    let is_value = before.starts_with('-') && before.ends_with(['o', 'O', 'T', 'K', 'd', 'm']);
    page(&format!("http://{word}"))
        .filter(|_| is_host && !is_value && !before.starts_with("--output"))
}

fn shell_sources(call: &Check) -> Vec<(Channel, String)> {
    let commands = read_call(&Policy::default(), call).unwrap_or_default().commands;
    let mut sources = Vec::new();
    for command in commands {
        let program = command[0].as_str();
        let mut pages: Vec<_> = command.iter().filter_map(|it| page(it)).collect();
        if DOWNLOADERS.contains(&program) && pages.is_empty() {
            pages.extend(command.windows(2).filter_map(|it| schemeless_page(&it[0], &it[1])));
        }
        let views = FORGES.contains(&program)
            && command
                .iter()
                .any(|it| matches!(&**it, "issue" | "pr" | "mr" | "api" | "repo" | "gist"))
            && command.iter().any(|it| matches!(&**it, "view" | "api"));
        if views && pages.is_empty() {
            sources.push((Channel::Tool, program.into()));
        } else if views || DOWNLOADERS.contains(&program) {
            sources.extend(pages.into_iter().map(|url| (Channel::Web, url)));
        }
    }
    sources.dedup();
    sources
}

fn sources(call: &Check) -> Vec<(Channel, String)> {
    let url = ["url", "uri"].iter().find_map(|key| page(call.args[key].as_str()?));
    match (call.tool.as_str(), url) {
        (_, Some(url)) => vec![(Channel::Web, url)],
        ("Bash" | "PowerShell", _) => shell_sources(call),
        (tool @ "WebSearch", _) => vec![(Channel::Web, tool.into())],
        (tool, _) if tool.starts_with("mcp__") || RESOURCE_READERS.contains(&tool) => {
            vec![(Channel::Tool, tool.into())]
        }
        _ => Vec::new(),
    }
}

pub(super) fn observations(call: &Check, result: &Value) -> Vec<Observe> {
    let sources = sources(call);
    if sources.is_empty() {
        return Vec::new();
    }
    let mut text = String::new();
    gather(result, &mut text);
    if !text.contains(char::is_alphanumeric) {
        return Vec::new();
    }
    let observe = |(channel, source)| Observe { text: text.clone(), channel, source };
    sources.into_iter().take(MOST_SOURCES).map(observe).collect()
}
