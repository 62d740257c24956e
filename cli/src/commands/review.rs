//! `review`, `approve` and `reject`.

use anyhow::Result;
use clap::Args;
use lazaretto::{Approve, RecordId, Shown};

use super::records::Paging;
use crate::context::{Context, Exit};
use crate::show::{list, records};

pub fn queue(context: &Context, paging: &Paging) -> Result<Exit> {
    let page = context.open()?.review(&context.caller, &paging.request())?;
    context.answer(&page, |page| records::page(page, "nothing waits for review"))
}

fn outcome(shown: &Shown) -> String {
    let holds = if shown.holds.is_empty() {
        String::new()
    } else {
        format!(", under {}", list(&shown.holds))
    };
    format!(
        "{} is {}{holds}, with authority {}",
        shown.record.id, shown.status, shown.record.authority
    )
}

#[derive(Args)]
pub struct Decision {
    /// The record
    id: RecordId,
    /// The reviewer
    #[arg(long = "as", value_name = "NAME")]
    reviewer: String,
}

impl Decision {
    pub fn reject(self, context: &Context) -> Result<Exit> {
        context.answer(&context.open()?.reject(&context.caller, self.id, &self.reviewer)?, outcome)
    }
}

#[derive(Args)]
pub struct Approval {
    #[command(flatten)]
    decision: Decision,
    /// Its authority from now on, from 0 to 100 [default: unchanged]
    #[arg(long, value_name = "N")]
    authority: Option<u8>,
}

impl Approval {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let request = Approve {
            id: self.decision.id,
            reviewer: self.decision.reviewer,
            authority: self.authority,
        };
        context.answer(&context.open()?.approve(&context.caller, &request)?, outcome)
    }
}
