//! `show`, `list` and `history`.

use anyhow::{Context as _, Result};
use clap::Args;
use lazaretto::{Filter, List, RecordId, Status};

use crate::context::{Context, Exit};
use crate::show::records;

#[derive(Args)]
pub struct Show {
    /// The record
    #[arg(required_unless_present = "reference")]
    id: Option<RecordId>,
    /// Or your own name for it
    #[arg(long = "ref", value_name = "REF", conflicts_with_all = ["id", "reviewer"])]
    reference: Option<String>,
    /// Reach the whole tenant, and read held records
    #[arg(long)]
    reviewer: bool,
}

impl Show {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let (store, caller) = (context.open()?, &context.caller);
        let shown = match (self.id, self.reference.unwrap_or_default()) {
            (Some(id), _) if self.reviewer => store.inspect(caller, id)?,
            (Some(id), _) => store.show(caller, id)?,
            (None, name) => store
                .get(caller, &name)?
                .with_context(|| format!("no record in use has the ref {name:?} in this scope"))?,
        };
        context.answer(&shown, records::record)
    }
}

#[derive(Args)]
pub struct Paging {
    /// The most records to list
    #[arg(long, default_value_t = 50, value_name = "N")]
    limit: usize,
    /// Start below this id
    #[arg(long, value_name = "ID")]
    before: Option<RecordId>,
}

impl Paging {
    pub fn request(&self) -> List {
        List { limit: self.limit, before: self.before, ..List::default() }
    }
}

#[derive(Args)]
pub struct ListArguments {
    #[command(flatten)]
    paging: Paging,
    /// Only records that pass, such as 'channel = web'
    #[arg(long = "where", value_name = "EXPR")]
    filter: Option<Filter>,
    /// Reach the whole tenant, and list records of any status
    #[arg(long)]
    reviewer: bool,
    /// Only active, candidate, quarantined or superseded records; any but active implies --reviewer
    #[arg(long)]
    status: Option<Status>,
}

impl ListArguments {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let request = List {
            filter: self.filter,
            reviewer: self.reviewer,
            status: self.status,
            ..self.paging.request()
        };
        context.answer(&context.open()?.list(&context.caller, &request)?, |page| {
            records::page(page, "no records")
        })
    }
}

#[derive(Args)]
pub struct History {
    /// The record
    id: RecordId,
    /// Reach the whole tenant, and read held records
    #[arg(long)]
    reviewer: bool,
}

impl History {
    pub fn run(self, context: &Context) -> Result<Exit> {
        context.answer(
            &context.open()?.history(&context.caller, self.id, self.reviewer)?,
            records::history,
        )
    }
}
