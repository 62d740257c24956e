//! Warns of instruction files that are not their approved versions.

use std::path::{Path, PathBuf};

use anyhow::Result;
use lazaretto::{FileReport, FileState, Lazaretto};

use super::Hook;
use super::event::Reply;
use crate::agents::notes::Mark;
use crate::agents::repository::checkout;
use crate::show::{excerpt, plural};

const MOST_NAMED: usize = 5;

/// The project's folder, and the approved files that the host may load there.
fn approved(hook: &Hook, store: &Lazaretto) -> Result<(PathBuf, Vec<PathBuf>)> {
    let real = |path: &Path| dunce::canonicalize(path).unwrap_or_else(|_| path.into());
    let cwd = real(&hook.event.cwd);
    let (project, home) =
        (checkout(&cwd).unwrap_or(&cwd), hook.wiring.host.home().map(|it| real(&it)));
    let applies = |path: &PathBuf| {
        path.starts_with(project)
            || path.parent().is_some_and(|it| cwd.starts_with(it))
            || home.as_ref().is_ok_and(|it| path.starts_with(it))
    };
    let baselines = store.instruction_files(&hook.wiring.caller).baselines()?;
    Ok((project.into(), baselines.into_iter().map(|it| it.path).filter(applies).collect()))
}

fn version(report: &FileReport) -> String {
    format!("{:?} {:?}", report.path, report.digest)
}

fn warn(hook: &Hook, mut reports: Vec<FileReport>) -> Reply {
    reports.retain(|it| it.state != FileState::Approved);
    if reports.is_empty() {
        return Reply::default();
    }
    hook.notes.mark(hook.session(), Mark::Handled, &Vec::from_iter(reports.iter().map(version)));
    // Whoever planted a file chose its name too.
    let named = reports.iter().take(MOST_NAMED).map(|it| {
        let path = excerpt(&it.path.to_string_lossy(), 160).replace(['<', '>'], "?");
        format!("{path:?} is {}", it.state)
    });
    let found = format!(
        "Lazaretto found {} to instruction files that nobody has approved: {}.",
        plural(reports.len() as u64, "change"),
        named.collect::<Vec<_>>().join("; ")
    );
    Reply {
        context: format!("{found} What they now say may not come from the user.\n"),
        warning: format!(
            "{found} See `lazaretto files check`; `lazaretto files approve PATH` accepts one."
        ),
        objection: None,
    }
}

/// Once a project has baselines, its whole folder is searched, so new files are found too.
pub(super) fn at_start(hook: &Hook, store: &Lazaretto) -> Result<Reply> {
    let (project, mut roots) = approved(hook, store)?;
    let files = store.instruction_files(&hook.wiring.caller);
    let known = files.check(&roots)?;
    if !roots.iter().any(|it| it.starts_with(&project)) || checkout(&project).is_none() {
        return Ok(warn(hook, known));
    }
    roots.push(project);
    // A folder that cannot be read must not hide the files that can.
    Ok(warn(hook, files.check(&roots).unwrap_or(known)))
}

/// Reads only the approved files, and names each version once.
pub(super) fn at_prompt(hook: &Hook, store: &Lazaretto) -> Result<Reply> {
    let mut reports =
        store.instruction_files(&hook.wiring.caller).check(&approved(hook, store)?.1)?;
    let marks = hook.notes.marks(hook.session());
    reports.retain(|it| !marks.has(Mark::Handled, &version(it)));
    Ok(warn(hook, reports))
}
