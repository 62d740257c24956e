//! `audit` and `alerts`.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, Subcommand};
use lazaretto::transfer::json_lines;
use lazaretto::{Alert, Audit, Error, Event, EventKind, IncidentId, RecordId, Time};
use serde::Serialize;
use serde_json::{Value, json};

use crate::context::{Context, Exit};
use crate::show::{excerpt, fields, list, plural, table_or};

#[derive(Args)]
pub struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// Events that name this record, and what each session did after recalling it
    #[arg(long, value_name = "ID")]
    record: Option<RecordId>,
    /// write, recall, check, scan, quarantine, incident and so on
    #[arg(long)]
    kind: Option<EventKind>,
    /// Events of this incident
    #[arg(long, value_name = "ID")]
    incident: Option<IncidentId>,
    /// Events at or after this, such as 2027-01-31 or 3d
    #[arg(long, value_name = "TIME")]
    since: Option<Time>,
    /// Events at or before this
    #[arg(long, value_name = "TIME", value_parser = Time::parse_end)]
    until: Option<Time>,
    /// Events before this one
    #[arg(long, value_name = "EVENT")]
    before: Option<lazaretto::EventId>,
    /// The latest so many
    #[arg(long, default_value_t = 50, value_name = "N")]
    limit: usize,
}

#[derive(Subcommand)]
enum Command {
    /// Follow the hash chain, in the store or in an export
    Verify {
        /// An export
        file: Option<PathBuf>,
        /// A hash noted earlier, which the chain must pass through
        #[arg(long, value_name = "HASH")]
        head: Option<String>,
    },
    /// Write the tenant's whole chain as JSON Lines
    Export { file: PathBuf },
    /// Count a record's recalls, and the calls that followed them
    Usage { id: RecordId },
    /// Print the time to quarantine and to attest, the review load and the false quarantines
    Metrics,
}

fn row(event: &Event) -> [String; 6] {
    let it = &event.entry;
    let named = [
        list(&it.tool),
        list(it.hold),
        list(it.incident),
        list(it.batch),
        list(&it.records),
        list(&it.rules),
        list(&it.by),
    ];
    let about = named.into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join("; ");
    let who = list([&it.caller.user, &it.caller.session].into_iter().flatten());
    [
        event.id.to_string(),
        event.time.to_string(),
        it.kind.to_string(),
        list(&it.outcome),
        who,
        excerpt(&about, 80),
    ]
}

/// A flat reply, one field a line.
fn figures(reply: &impl Serialize) -> String {
    let value = json!(reply);
    let shown = |it: &Value| match it {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        number => number.to_string(),
    };
    fields(value.as_object().into_iter().flatten().map(|(name, it)| (name.as_str(), shown(it))))
}

fn verify(context: &Context, file: Option<&Path>, head: Option<&str>) -> Result<Exit> {
    let report = match file {
        Some(file) => lazaretto::verify_events(json_lines(file)?.map(|line| Ok(line?.1)), head)
            .map_err(Into::into),
        None => context.open().and_then(|store| Ok(store.journal(&context.caller).verify(head)?)),
    };
    let report = match report {
        Err(error) if matches!(error.downcast_ref(), Some(Error::Damaged(_))) => {
            lazaretto::ChainReport { problem: Some(error.to_string()), ..Default::default() }
        }
        other => other?,
    };
    context.conclude(Exit::denied_unless(report.ok), &report, |it| match &it.problem {
        Some(problem) => problem.clone(),
        None => format!(
            "the chain of {} is whole\nhead: {}",
            plural(it.events, "event"),
            list(&it.head)
        ),
    })
}

fn export(context: &Context, path: &Path) -> Result<Exit> {
    let store = context.open()?;
    let in_file = |cause: std::io::Error| Error::File { path: path.into(), cause: cause.into() };
    let mut file = BufWriter::new(std::fs::File::create(path).map_err(in_file)?);
    let mut count = 0;
    store.journal(&context.caller).export(|event| {
        count += 1;
        serde_json::to_writer(&mut file, &event)
            .map_err(Into::into)
            .and_then(|()| writeln!(file))
            .map_err(in_file)
    })?;
    file.flush().map_err(in_file)?;
    context.answer(&json!({ "events": count }), |_| format!("exported {}", plural(count, "event")))
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let Self { command, record, kind, incident, since, until, before, limit } = self;
        let caller = &context.caller;
        match command {
            Some(Command::Verify { file, head }) => {
                verify(context, file.as_deref(), head.as_deref())
            }
            Some(Command::Export { file }) => export(context, &file),
            Some(Command::Usage { id }) => {
                context.answer(&context.open()?.journal(caller).usage(id)?, figures)
            }
            Some(Command::Metrics) => {
                context.answer(&context.open()?.journal(caller).metrics()?, figures)
            }
            None => {
                let audit = Audit {
                    before,
                    record,
                    follow: true,
                    kind,
                    session: caller.session.clone(),
                    incident,
                    since,
                    until,
                    limit,
                };
                let events = context.open()?.journal(caller).events(&audit)?;
                let header = ["EVENT", "TIME", "KIND", "OUTCOME", "WHO", "ABOUT"];
                context.answer(&json!({ "events": events }), |_| {
                    table_or("no events", header, events.iter().map(row))
                })
            }
        }
    }
}

#[derive(Args)]
pub struct Alerts {
    /// Also look for the texts that another store has quarantined
    #[arg(long, value_name = "FILE")]
    fingerprints: Option<PathBuf>,
    /// Only print the fingerprints of this store's quarantined texts, one a line
    #[arg(long, conflicts_with = "fingerprints")]
    share: bool,
}

impl Alerts {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let store = context.open()?;
        let journal = store.journal(&context.caller);
        if self.share {
            let own = journal.fingerprints()?;
            return context.answer(&json!({ "fingerprints": own }), |_| own.join("\n"));
        }
        let read = |path: PathBuf| crate::input::file(&path, lazaretto::limits::LINE);
        let foreign = self.fingerprints.map(read).transpose()?.unwrap_or_default();
        let alerts =
            journal.alerts(&foreign.split_whitespace().map(Into::into).collect::<Vec<_>>())?;
        let row = |it: &Alert| {
            [
                it.monitor.to_string(),
                excerpt(&list(&it.source), 40),
                it.message.clone(),
                excerpt(&list(&it.records), 40),
            ]
        };
        let verdict = Exit::denied_unless(alerts.is_empty());
        context.conclude(verdict, &json!({ "alerts": alerts }), |_| {
            table_or("no alerts", ["MONITOR", "SOURCE", "WHAT", "RECORDS"], alerts.iter().map(row))
        })
    }
}
