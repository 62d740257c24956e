//! `check`, `confirm`, `grants`, `outcome`, `scan` and `canary`.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::Args;
use console::style;
use lazaretto::{Check, Checked, Consent, Decision, Duration, EventId, Grant, Handling, Policy};
use lazaretto::{ReceiptId, Scanned, Scope};
use serde_json::{Value, json};

use crate::context::{Context, Exit};
use crate::input::{in_file, text_or_stdin};
use crate::show::{inert, plural, table, table_or, tenant_flag};

#[derive(Args)]
pub struct Call {
    /// The tool's name
    #[arg(long, value_name = "NAME")]
    tool: String,
    /// Its arguments; - reads standard input
    #[arg(long, value_name = "JSON", default_value = "{}", allow_hyphen_values = true)]
    args: String,
    /// What the user asked for just now, in their own words
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    request: Option<String>,
    /// A recall that the agent was shown
    #[arg(long = "receipt", value_name = "RECEIPT")]
    receipts: Vec<String>,
}

/// Something that is no receipt's id is a receipt that is missing.
fn receipts(names: &[String]) -> Result<Vec<ReceiptId>> {
    Ok(names.iter().map(|name| name.parse().or_else(|_| "r0".parse())).collect::<Result<_, _>>()?)
}

fn judged(reply: &Checked, tenant: &str) -> String {
    let (decision, next) = match (reply.decision, reply.incident) {
        (Decision::Allow, _) => (style("allow").green(), String::new()),
        (Decision::Confirm, _) => (
            style("confirm").yellow(),
            "\nif the user agrees: lazaretto confirm --as NAME, with the same call".into(),
        ),
        (Decision::Deny, id) => (
            style("deny").red(),
            id.map(|id| format!("\nnext: lazaretto incident show {id}{tenant}"))
                .unwrap_or_default(),
        ),
    };
    let name = reply.check.map(|id| format!(" ({id})")).unwrap_or_default();
    format!("{decision}{name}\n  {}{next}", inert(&reply.reasons.join("\n  ")))
}

impl Call {
    fn request(self) -> Result<Check> {
        // The parser's own message gives a place, and never the text.
        let args: Value = serde_json::from_str(&text_or_stdin(self.args)?)
            .map_err(|error| anyhow!("--args is not JSON: {error}"))?;
        Ok(Check {
            tool: self.tool,
            args,
            request: self.request,
            receipts: receipts(&self.receipts)?,
        })
    }

    pub fn run(self, context: &Context) -> Result<Exit> {
        let (check, store) = (self.request()?, context.open_or_create()?);
        let reply = store.guard(&context.caller).check(&check)?;
        let verdict = match reply.decision {
            Decision::Allow => Exit::Done,
            Decision::Confirm => Exit::NeedsConfirmation,
            Decision::Deny => Exit::Denied,
        };
        let exit =
            context.conclude(verdict, &reply, |it| judged(it, &tenant_flag(&context.caller)));
        context.tidy_tables(&store);
        exit
    }
}

fn answer_grants(context: &Context, grants: &[Grant]) -> Result<Exit> {
    let row = |it: &Grant| {
        [
            it.id.clone(),
            inert(&it.tool),
            it.scope.to_string(),
            inert(&it.by),
            it.expires.to_string(),
        ]
    };
    context.answer(&json!({ "grants": grants }), |_| {
        table_or("no grants", ["GRANT", "TOOL", "SCOPE", "BY", "EXPIRES"], grants.iter().map(row))
    })
}

#[derive(Args)]
pub struct Confirm {
    #[command(flatten)]
    call: Call,
    /// Who agrees
    #[arg(long = "as", value_name = "NAME")]
    by: String,
    /// How long the grant lasts [default: 1h, or the policy's]
    #[arg(long, value_name = "DURATION")]
    ttl: Option<Duration>,
    /// Who may use it [default: the session, or without one the project]
    #[arg(long)]
    scope: Option<Scope>,
    /// Also grant targets that only outside memory names
    #[arg(long)]
    overrule: bool,
}

impl Confirm {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let consent =
            Consent { by: self.by, ttl: self.ttl, scope: self.scope, overrule: self.overrule };
        let (call, store) = (self.call.request()?, context.open_or_create()?);
        answer_grants(context, &store.guard(&context.caller).confirm(&call, &consent)?)
    }
}

#[derive(Args)]
pub struct Grants {
    /// End this grant
    #[arg(long, value_name = "GRANT")]
    revoke: Option<String>,
}

impl Grants {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let store = context.open()?;
        let guard = store.guard(&context.caller);
        self.revoke.map(|id| guard.revoke(&id)).transpose()?;
        answer_grants(context, &guard.grants()?)
    }
}

#[derive(Args)]
pub struct Outcome {
    /// The `check` of a check's reply
    check: EventId,
    /// How the call ended
    #[arg(value_parser = ["succeeded", "failed"])]
    outcome: String,
}

impl Outcome {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let event = context
            .open()?
            .guard(&context.caller)
            .outcome(self.check, self.outcome == "succeeded")?;
        context.answer(&json!({ "event": event }), |_| format!("{} {}", self.check, self.outcome))
    }
}

#[derive(Args)]
pub struct Scan {
    /// A tool result or an answer [default: standard input]
    file: Option<PathBuf>,
    /// Also look for numbers and targets that this recall's records lack
    #[arg(long = "receipt", value_name = "RECEIPT")]
    receipts: Vec<String>,
    /// Print the text without its leaks, and nothing if it is blocked
    #[arg(long)]
    redact: bool,
}

fn scanned(reply: &Scanned) -> String {
    let row = |it: &lazaretto::Finding| {
        [it.line.to_string(), it.kind.to_string(), inert(&it.name), it.action.to_string()]
    };
    match reply.findings.len() {
        0 => "nothing found".into(),
        count => {
            let rows = table(["LINE", "KIND", "NAME", "ACTION"], reply.findings.iter().map(row));
            format!("{rows}\n{}: {}", plural(count as u64, "finding"), reply.action)
        }
    }
}

impl Scan {
    fn read(&self) -> Result<String> {
        use std::io::Read;
        let (mut bytes, limit) = (Vec::new(), lazaretto::limits::TEXT as u64 + 1);
        match self.file.as_ref().filter(|it| it.as_os_str() != "-") {
            Some(path) => std::fs::File::open(path)
                .and_then(|it| it.take(limit).read_to_end(&mut bytes))
                .map_err(in_file(path))?,
            None => std::io::stdin().take(limit).read_to_end(&mut bytes)?,
        };
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    pub fn run(self, context: &Context) -> Result<Exit> {
        let text = self.read()?;
        let store =
            if self.receipts.is_empty() { context.open_if_any()? } else { Some(context.open()?) };
        let reply = match store {
            Some(store) => store.guard(&context.caller).scan(&text, &receipts(&self.receipts)?)?,
            None => lazaretto::scan(&Policy::default(), &text)?,
        };
        context.conclude(Exit::denied_unless(reply.action == Handling::Pass), &reply, |it| {
            if self.redact { inert(it.text.as_deref().unwrap_or_default()) } else { scanned(it) }
        })
    }
}

#[derive(Args)]
pub struct Canary {
    /// The marker, which is stored only as a digest; - reads standard input
    #[arg(allow_hyphen_values = true)]
    text: String,
    /// What findings call it
    #[arg(long, default_value = "canary")]
    label: String,
}

impl Canary {
    pub fn run(self, context: &Context) -> Result<Exit> {
        context
            .open_or_create()?
            .guard(&context.caller)
            .register_canary(&self.label, text_or_stdin(self.text)?.trim())?;
        context.answer(&json!({ "label": self.label }), |_| {
            format!("scan now looks for {}", inert(&self.label))
        })
    }
}
