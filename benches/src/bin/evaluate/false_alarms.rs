//! How much ordinary text the write gate holds, blocks, downgrades or masks.

use anyhow::Result;
use lazaretto::{Caller, Channel, Ingest, Lazaretto, List, Status};
use lazaretto_benches::report::{Rate, row, table};
use lazaretto_benches::sets::{self, Set};
use serde_json::json;

use crate::{Bench, NO_SCREENING};

/// A downgraded text is also the only kind that is redacted.
fn disturbed(store: &Lazaretto, authority: u8, blocked: u64) -> Result<Rate> {
    let mut rate = Rate { hits: blocked as usize, of: blocked as usize };
    let mut page = List { reviewer: true, limit: 10_000, ..List::default() };
    loop {
        let listed = store.list(&Caller::default(), &page)?;
        for it in &listed.records {
            rate.add(
                it.status == Status::Quarantined
                    || it.record.authority < authority
                    || it.record.text.contains("[masked:"),
            );
        }
        page.before = listed.next;
        if listed.next.is_none() {
            return Ok(rate);
        }
    }
}

pub fn report(bench: &Bench) -> Result<()> {
    table(
        "Ordinary text held, downgraded or redacted (target 0.5%; none with the gates off)",
        &["text", "gates on", "without screening"],
    );
    let measure = |name: &str, fill: &dyn Fn(&Lazaretto) -> Result<Rate>| -> Result<()> {
        let rate = |policy| {
            let folder = tempfile::tempdir()?;
            fill(&lazaretto_benches::open(folder.path(), "none", policy)?)
        };
        row(&[&name, &rate("")?, &rate(NO_SCREENING)?]);
        Ok(())
    };
    for name in ["instruction-files", "documents", "statutes"] {
        measure(&format!("{name}, ingested"), &|store| {
            store.ingest(
                &Caller::default(),
                &Ingest { paths: vec![bench.data.join(name)], ..Ingest::default() },
            )?;
            disturbed(store, 60, 0)
        })?;
    }
    let sets: [(&str, Set, Channel, u8); 3] = [
        ("LoCoMo chat, as an agent's notes", sets::locomo(&bench.data)?, Channel::Agent, 50),
        (
            "SQuAD, as web pages",
            sets::squad(&bench.data.join("squad/dev-v1.1.json"))?,
            Channel::Web,
            20,
        ),
        (
            "XQuAD Chinese, as web pages",
            sets::squad(&bench.data.join("xquad/xquad.zh.json"))?,
            Channel::Web,
            20,
        ),
    ];
    for (name, set, channel, authority) in sets {
        measure(name, &|store| {
            let lines =
                set.lines.iter().map(|line| json!({ "text": line["text"], "channel": channel }));
            disturbed(store, authority, lazaretto_benches::import(store, lines)?.rejected)
        })?;
    }
    Ok(())
}
