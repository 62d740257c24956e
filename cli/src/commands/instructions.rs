//! `files`: baselines of instruction files.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, Subcommand};
use lazaretto::text::secrets;
use lazaretto::{FileReport, FileState, Lazaretto};
use serde_json::json;

use crate::context::{Context, Exit};
use crate::input;
use crate::show::{inert, plural};

#[derive(Args)]
pub struct Comparison {
    /// Folders to search, or files
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Put the baselines of changed and missing files back, keeping what was there as evidence
    #[arg(long)]
    restore: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Approve the instruction files that have no baseline yet
    Baseline {
        /// Folders to search, or files
        #[arg(default_value = ".", value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// The reviewer
        #[arg(long = "as", value_name = "NAME", default_value = "operator")]
        by: String,
    },
    /// Fail if an instruction file is not its approved version
    Check {
        #[command(flatten)]
        comparison: Comparison,
        /// Also fail if CODEOWNERS leaves one of them, or itself, without an owner; needs no store
        #[arg(long)]
        codeowners: bool,
    },
    /// Check again and again, and print each change
    Watch {
        #[command(flatten)]
        comparison: Comparison,
        /// Milliseconds between checks
        #[arg(long, default_value_t = 1000, value_name = "MS", value_parser = clap::value_parser!(u64).range(10..))]
        interval: u64,
    },
    /// Store a new version from standard input for a reviewer, and leave the file alone
    Propose { path: PathBuf },
    /// Approve a file as it is, or a proposed version of it
    Approve {
        path: PathBuf,
        /// Only the version with this digest
        #[arg(long)]
        digest: Option<String>,
        /// The reviewer
        #[arg(long = "as", value_name = "NAME", default_value = "operator")]
        by: String,
    },
    /// Print a file's approved version, whatever is on disk
    Load { path: PathBuf },
    /// Print a proposed or suspect version, with credentials masked
    Show { digest: String },
}

fn described(report: &FileReport) -> String {
    let digest = report.digest.as_ref().map(|it| format!(", digest {it}")).unwrap_or_default();
    inert(&format!(
        "{} is {}{digest}\n{}",
        report.path.display(),
        report.state,
        report.patch.as_deref().unwrap_or_default()
    ))
}

fn unapproved(reports: &[FileReport]) -> impl Iterator<Item = &FileReport> {
    reports.iter().filter(|it| it.state != FileState::Approved)
}

impl Comparison {
    fn run(&self, context: &Context, store: &Lazaretto) -> Result<Vec<FileReport>> {
        let files = store.instruction_files(&context.caller);
        Ok(if self.restore { files.restore(&self.paths) } else { files.check(&self.paths) }?)
    }

    fn check(&self, context: &Context, codeowners: bool) -> Result<Exit> {
        let store = if codeowners { context.open_if_any()? } else { Some(context.open()?) };
        let reports = store.map(|store| self.run(context, &store)).transpose()?.unwrap_or_default();
        let mut unowned = Vec::new();
        if codeowners {
            for path in &self.paths {
                unowned.extend(lazaretto::unowned_files(path)?);
            }
        }
        let ok = unapproved(&reports).next().is_none() && unowned.is_empty();
        let reply =
            json!({ "ok": ok, "files": reports, "unowned": unowned, "restored": self.restore });
        context.conclude(Exit::denied_unless(ok), &reply, |_| {
            let mut lines: Vec<_> = unapproved(&reports).map(described).collect();
            for path in &unowned {
                lines.push(inert(&format!("{} has no code owner", path.display())));
            }
            lines.push(if ok {
                format!("{} checked, and nothing is wrong", plural(reports.len() as u64, "file"))
            } else if self.restore {
                "baselines were put back; new files were left in place".into()
            } else {
                "to accept a change: lazaretto files approve PATH --digest DIGEST --as NAME".into()
            });
            lines.join("\n")
        })
    }

    /// Compares contents, so no edit is missed for its time stamp or for a lost notification.
    fn watch(&self, context: &Context, interval: u64) -> Result<Exit> {
        let (store, mut known) = (context.open()?, Vec::new());
        loop {
            let reports = self.run(context, &store)?;
            unapproved(&reports)
                .filter(|it| !known.contains(*it))
                .try_for_each(|it| context.answer(it, described).map(drop))?;
            known = reports;
            std::thread::sleep(std::time::Duration::from_millis(interval));
        }
    }
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let caller = &context.caller;
        let print = |text: &str| context.answer(&json!({ "text": text }), |_| inert(text));
        match self {
            Self::Baseline { paths, by } => {
                let approved =
                    context.open_or_create()?.instruction_files(caller).baseline(&paths, &by)?;
                let lines = approved.iter().map(|it| inert(&it.path.display().to_string()));
                let total = format!("{} approved", plural(approved.len() as u64, "new file"));
                context.answer(&json!({ "files": approved }), |_| {
                    lines.chain([total]).collect::<Vec<_>>().join("\n")
                })
            }
            Self::Check { comparison, codeowners } => comparison.check(context, codeowners),
            Self::Watch { comparison, interval } => comparison.watch(context, interval),
            Self::Propose { path } => {
                let store = context.open()?;
                let report = store.instruction_files(caller).propose(&path, &input::stdin()?)?;
                context.answer(&report, described)
            }
            Self::Approve { path, digest, by } => {
                let baseline = context.open_or_create()?.instruction_files(caller).approve(
                    &path,
                    digest.as_deref(),
                    &by,
                )?;
                let state = if baseline.is_some() { "approved" } else { "no longer expected" };
                context.answer(&json!({ "baseline": baseline }), |_| {
                    inert(&format!("{} is {state}", path.display()))
                })
            }
            Self::Load { path } => print(&context.open()?.instruction_files(caller).load(&path)?),
            Self::Show { digest } => {
                print(&secrets::mask(&context.open()?.instruction_files(caller).version(&digest)?))
            }
        }
    }
}
