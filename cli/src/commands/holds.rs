//! `quarantine`, `restore`, `holds` and `forget`.

use anyhow::{Result, ensure};
use clap::{ArgGroup, Args};
use lazaretto::{Affected, BatchId, Hold, HoldId, Lazaretto, RecordId, Selector};
use serde_json::json;

use crate::context::{Context, Exit};
use crate::show::{excerpt, list, plural, table_or, tenant_flag};

/// Ids are added to the records that pass all the other selectors.
#[derive(Args)]
#[command(group = ArgGroup::new("selector").required(true).multiple(true))]
struct Selectors {
    /// These records
    #[arg(value_name = "ID", group = "selector")]
    ids: Vec<RecordId>,
    /// An exact source, or a domain for all its pages
    #[arg(long, group = "selector")]
    source: Option<String>,
    /// One import or ingest
    #[arg(long, group = "selector")]
    batch: Option<BatchId>,
    /// Everything written in this session
    #[arg(long, value_name = "SESSION", group = "selector")]
    written_in: Option<String>,
    /// Texts that contain this
    #[arg(long, value_name = "TEXT", group = "selector")]
    matching: Option<String>,
    /// Records with this risk tag
    #[arg(long, value_name = "TAG", group = "selector")]
    risk: Option<String>,
    /// Everything written by or for this user
    #[arg(long, value_name = "USER", group = "selector")]
    subject: Option<String>,
    /// Only count what it would reach
    #[arg(long)]
    dry_run: bool,
}

fn counts(affected: Affected) -> String {
    format!("{} directly and {} derived", plural(affected.direct, "record"), affected.derived)
}

/// A file's source is its full path, but people name it from where they stand.
fn stored_source(context: &Context, store: &Lazaretto, source: String) -> Result<String> {
    if source.contains("://") {
        return Ok(source);
    }
    let Ok(path) = dunce::canonicalize(&source).or_else(|_| std::path::absolute(&source)) else {
        return Ok(source);
    };
    let is_known = |source: &str| -> Result<bool> {
        Ok(store.preview(&context.caller, &Selector::source(source))? != Affected::default())
    };
    let full = path.to_string_lossy();
    let full_is_known = is_known(&full)?;
    let may_be_meant = full_is_known || path.is_dir();
    if !may_be_meant || is_known(&source)? {
        return Ok(source);
    }
    ensure!(
        full_is_known,
        "{source} is a folder, and each file in it is a source of its own; \
         name a file, or the --batch of the ingest, which `show ID` gives"
    );
    Ok(full.into())
}

impl Selectors {
    fn resolve(self, context: &Context, store: &Lazaretto) -> Result<Selector> {
        let Self { ids, source, batch, written_in, matching, risk, subject, .. } = self;
        let source = source.map(|it| stored_source(context, store, it)).transpose()?;
        Ok(Selector { ids, source, batch, written_in, matching, risk, subject })
    }
}

fn dry_run(context: &Context, store: &Lazaretto, selector: &Selector, verb: &str) -> Result<Exit> {
    let affected = store.preview(&context.caller, selector)?;
    let reply = json!({ "dry_run": true, "direct": affected.direct, "derived": affected.derived });
    context.answer(&reply, |_| format!("would {verb} {}", counts(affected)))
}

#[derive(Args)]
pub struct Quarantine {
    #[command(flatten)]
    selectors: Selectors,
    /// Why
    #[arg(long, value_name = "TEXT", required_unless_present = "dry_run")]
    reason: Option<String>,
}

impl Quarantine {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let (store, only_count) = (context.open()?, self.selectors.dry_run);
        let selector = self.selectors.resolve(context, &store)?;
        if only_count {
            return dry_run(context, &store, &selector, "quarantine");
        }
        let reply =
            store.quarantine(&context.caller, &selector, &self.reason.unwrap_or_default())?;
        context.answer(&reply, |it| {
            let tenant = tenant_flag(&context.caller);
            let mut lines = vec![format!("hold {} hides {}", it.hold, counts(it.affected))];
            if !it.reinstated.is_empty() {
                lines.push(format!("back in use: {}", list(&it.reinstated)));
            }
            lines.push(format!("to undo: lazaretto restore {}{tenant}", it.hold));
            lines.push(format!("next: lazaretto incident trace {} --propose{tenant}", it.incident));
            lines.join("\n")
        })?;
        context.tidy_tables(&store);
        Ok(Exit::Done)
    }
}

#[derive(Args)]
pub struct Restore {
    /// The hold to lift
    hold: HoldId,
}

impl Restore {
    pub fn run(self, context: &Context) -> Result<Exit> {
        context.answer(&context.open()?.restore(&context.caller, self.hold)?, |it| {
            match it.remaining.is_empty() {
                true => format!("{} is lifted", self.hold),
                false => format!(
                    "{} is lifted, but some of its records stay under {}",
                    self.hold,
                    list(&it.remaining)
                ),
            }
        })
    }
}

pub fn list_holds(context: &Context) -> Result<Exit> {
    let holds = context.open()?.holds(&context.caller)?;
    let row = |it: &Hold| {
        let covers =
            it.source.clone().or(it.batch.map(|batch| batch.to_string())).unwrap_or("ids".into());
        [
            it.id.to_string(),
            it.time.date().to_string(),
            excerpt(&covers, 48),
            counts(it.affected),
            excerpt(&it.reason, 60),
        ]
    };
    context.answer(&json!({ "holds": holds }), |_| {
        table_or("no holds", ["HOLD", "DATE", "COVERS", "HID", "REASON"], holds.iter().map(row))
    })
}

#[derive(Args)]
pub struct Forget {
    #[command(flatten)]
    selectors: Selectors,
    /// Do not ask, even on a terminal
    #[arg(long, short)]
    yes: bool,
    /// Accepted as for quarantine, but not stored: nothing of a forgotten record is
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
}

impl Forget {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let (store, only_count) = (context.open()?, self.selectors.dry_run);
        let selector = self.selectors.resolve(context, &store)?;
        if only_count {
            return dry_run(context, &store, &selector, "forget");
        }
        let question = || {
            Ok(format!("Forget {}, for good?", counts(store.preview(&context.caller, &selector)?)))
        };
        if !self.yes && !context.confirm(question)? {
            context.notes(&["nothing was forgotten".into()]);
            return Ok(Exit::NeedsConfirmation);
        }
        let reply = store.forget(&context.caller, &selector)?;
        context.answer(&reply, |it| {
            format!("forgot {}\nto erase their bytes: lazaretto compact", counts(it.affected))
        })?;
        context.tidy_tables(&store);
        Ok(Exit::Done)
    }
}
