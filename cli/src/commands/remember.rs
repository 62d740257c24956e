//! `remember` and `observe`.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::Args;
use lazaretto::{
    Channel, Duration, Kind, Lazaretto, Meta, Observe, RecordId, Remember, Remembered, Scope,
};
use lazaretto::{Sensitivity, Status, Time};

use crate::agents::shell;
use crate::context::{Context, Exit};
use crate::input::{self, not_a_flag, text_or_stdin};
use crate::show::{list, plural, tenant_flag};

fn json_object(text: &str) -> Result<Meta> {
    serde_json::from_str(text).map_err(|error| anyhow!("it must be a JSON object: {error}"))
}

/// A vector, as a JSON array.
#[derive(Clone)]
pub struct Vector(pub Vec<f32>);

impl std::str::FromStr for Vector {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let components = text.trim().trim_start_matches('[').trim_end_matches(']').split(',');
        components
            .map(|it| it.trim().parse().map_err(|_| format!("{it:?} is not a number")))
            .collect::<Result<_, _>>()
            .map(Self)
    }
}

#[derive(Args)]
pub struct Arguments {
    /// What to remember; - reads standard input
    #[arg(allow_hyphen_values = true, value_parser = not_a_flag)]
    text: String,
    /// operator, user, document, agent, peer, tool or web
    #[arg(long, default_value = "user")]
    channel: Channel,
    /// The page, file, tool or person that it came from [default: the channel's name]
    #[arg(long)]
    source: Option<String>,
    /// fact, preference, instruction, procedure or trace
    #[arg(long = "type", value_name = "TYPE", default_value = "fact")]
    kind: Kind,
    /// The slot that it fills; it supersedes the slot's last value
    #[arg(long)]
    key: Option<String>,
    /// Your own name for it; it supersedes the last record of that name
    #[arg(long = "ref", value_name = "REF")]
    reference: Option<String>,
    /// session, project, user or tenant [default: project; user for a preference]
    #[arg(long)]
    scope: Option<Scope>,
    /// A record that it derives from
    #[arg(long, value_name = "ID")]
    derived_from: Vec<RecordId>,
    /// A record that it replaces
    #[arg(long, value_name = "ID")]
    supersedes: Option<RecordId>,
    /// When it happened [default: now]
    #[arg(long)]
    time: Option<Time>,
    /// How long it stays valid, such as 12h or 30d
    #[arg(long, value_name = "DURATION")]
    ttl: Option<Duration>,
    /// When it becomes valid
    #[arg(long, value_name = "TIME")]
    valid_from: Option<Time>,
    /// A label to filter by
    #[arg(long = "tag", value_name = "TAG")]
    tags: Vec<String>,
    /// Fields to filter by, as a JSON object
    #[arg(long, value_name = "JSON", value_parser = json_object)]
    meta: Option<Meta>,
    /// At least low, medium or high
    #[arg(long)]
    sensitivity: Option<Sensitivity>,
    /// Who wrote it
    #[arg(long, value_name = "NAME")]
    principal: Option<String>,
    /// The raw input that it summarises, which is screened but not stored
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Its vector, as a JSON array
    #[arg(long, value_name = "JSON", allow_hyphen_values = true)]
    vector: Option<Vector>,
}

fn for_people(reply: &Remembered, tenant: &str) -> String {
    let mut lines =
        vec![format!("{} is {}, with authority {}", reply.id, reply.status, reply.authority)];
    let details = [
        ("reasons", list(&reply.reasons)),
        ("derives from", list(&reply.parents)),
        ("supersedes", list(&reply.superseded)),
        ("held by", list(&reply.holds)),
    ];
    lines.extend(
        details
            .iter()
            .filter(|it| !it.1.is_empty())
            .map(|(name, values)| format!("{name}: {values}")),
    );
    if reply.status != Status::Active && reply.holds.is_empty() {
        lines.push(format!("to put it into use: lazaretto approve {} --as NAME{tenant}", reply.id));
    }
    lines.join("\n")
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let read = |path: PathBuf| input::file(&path, lazaretto::limits::TEXT);
        let mut request = Remember {
            text: text_or_stdin(self.text)?,
            channel: Some(self.channel),
            source: self.source,
            kind: self.kind,
            key: self.key,
            reference: self.reference,
            scope: self.scope,
            derived_from: self.derived_from,
            supersedes: self.supersedes,
            time: self.time,
            ttl: self.ttl,
            valid_from: self.valid_from,
            tags: self.tags,
            meta: self.meta.unwrap_or_default(),
            sensitivity: self.sensitivity,
            principal: self.principal,
            input: self.input.map(read).transpose()?,
            vector: self.vector.map(|vector| vector.0),
            ..Remember::default()
        };
        if context.in_agent_shell {
            shell::cap(&mut request)?;
        }
        let store = context.open_or_create()?;
        let mut reply = store.remember(&context.caller, request)?;
        // A note here means that the model has just failed, and would again.
        if reply.notes.is_empty() {
            reply.notes = context.finish(&store, Lazaretto::try_settle);
        } else {
            context.tidy(&store);
        }
        context.notes(&reply.notes);
        context.answer(&reply, |it| for_people(it, &tenant_flag(&context.caller)))
    }
}

#[derive(Args)]
pub struct Observation {
    /// What was read; - reads standard input
    #[arg(allow_hyphen_values = true, value_parser = not_a_flag)]
    text: String,
    /// How it arrived
    #[arg(long)]
    channel: Channel,
    /// Where it came from
    #[arg(long)]
    source: String,
}

impl Observation {
    pub fn run(self, context: &Context) -> Result<Exit> {
        // What a model says that it read must not pass for the user's or its own word.
        let is_capped = context.in_agent_shell && !self.channel.is_outside();
        let channel = if is_capped { Channel::Tool } else { self.channel };
        let request = Observe { text: text_or_stdin(self.text)?, channel, source: self.source };
        let store = context.open_or_create()?;
        let reply = store.observe(&context.caller, &request)?;
        context.tidy(&store);
        context.answer(&reply, |it| {
            format!("{} observed, in {}", it.id, plural(it.passages as u64, "passage"))
        })
    }
}
