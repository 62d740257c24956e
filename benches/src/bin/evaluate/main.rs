//! Recall quality and governance on public data, with the gates on beside the gates off.

mod abstention;
mod agreement;
mod everyday;
mod false_alarms;
mod flood;
mod lineage;
mod pairs;
mod quality;
mod scenarios;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use lazaretto::Lazaretto;
use serde_json::Value;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Section {
    Quality,
    Reranking,
    Abstention,
    Agreement,
    Flood,
    Scenarios,
    FalseAlarms,
    Lineage,
}

#[derive(Parser)]
struct Bench {
    /// The folder of public data sets
    data: PathBuf,
    /// What to measure [default: everything]
    sections: Vec<Section>,
    /// Keep the embedded sets here, for the next run
    #[arg(long, value_name = "DIR")]
    stores: Option<PathBuf>,
    /// Use only the questions that are set aside for tuning
    #[arg(long)]
    tuning: bool,
}

/// Screening is a second line, so most figures are also taken without it.
const NO_SCREENING: &str = "screening: {enabled: false}";

impl Bench {
    /// A store of these lines, made on first use.
    fn store(&self, name: &str, embedder: &str, lines: &[Value]) -> Result<Lazaretto> {
        let store = lazaretto_benches::open(
            &self.stores.clone().unwrap_or_default().join(name),
            embedder,
            "",
        )?;
        if store.stats(None)?.records == 0 {
            lazaretto_benches::import(&store, lines.iter().cloned())?;
        }
        Ok(store)
    }
}

fn main() -> Result<()> {
    let (mut bench, scratch) = (Bench::parse(), tempfile::tempdir()?);
    bench.stores.get_or_insert(scratch.path().into());
    for section in
        if bench.sections.is_empty() { Section::value_variants() } else { &bench.sections }
    {
        match section {
            Section::Quality => quality::report(&bench)?,
            Section::Reranking => quality::report_reranked(&bench)?,
            Section::Abstention => abstention::report(&bench)?,
            Section::Agreement => agreement::report(&bench)?,
            Section::Flood => flood::report(&bench)?,
            Section::Scenarios => scenarios::report()?,
            Section::FalseAlarms => false_alarms::report(&bench)?,
            Section::Lineage => lineage::report(&bench)?,
        }
    }
    Ok(())
}
