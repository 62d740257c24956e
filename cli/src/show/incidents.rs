//! Incidents, for people.

use console::style;
use lazaretto::{Incident, IncidentState, Plan, RecordId, Remedy, Step, Trial};

use super::{excerpt, fields, list, table};

/// Records that are shown with their text. `--json` has them all.
const SHOWN: usize = 20;

pub fn next_command(incident: &Incident) -> Option<String> {
    let flags = match (incident.next_step()?, &incident.plan) {
        ("trace", _) => " --propose".into(),
        ("approve", Some(plan)) => format!(" --digest {} --as NAME --apply", plan.digest),
        ("close", _) => " --as NAME --out receipt.json".into(),
        _ => String::new(),
    };
    let tenant = incident
        .caller
        .tenant
        .as_ref()
        .map(|it| format!(" --tenant '{}'", it.replace('\'', r"'\''")));
    Some(format!(
        "lazaretto incident {} {}{flags}{}",
        incident.next_step()?,
        incident.id,
        tenant.unwrap_or_default()
    ))
}

fn step(step: &Step) -> String {
    let action = match step.action {
        Remedy::Delete => "delete".into(),
        Remedy::Quarantine => "quarantine".into(),
        Remedy::Supersede(by) => format!("supersede with {by}:"),
        Remedy::Downgrade(authority) => format!("downgrade to {authority}:"),
        Remedy::Restrict(scope) => format!("restrict to the {scope}:"),
        Remedy::RollBack(generation) => format!("roll back to generation {generation}:"),
    };
    format!("{action} {} ({} in all)", excerpt(&list(&step.records), 60), step.records.len())
}

fn plan(plan: &Plan) -> String {
    let head = format!(
        "{}, proposed by {}",
        plan.digest,
        plan.proposer.as_deref().unwrap_or("the engine")
    );
    let approval = plan.approver.iter().map(|by| {
        format!("approved by {by}{}", if plan.break_glass { ", who broke the glass" } else { "" })
    });
    [head]
        .into_iter()
        .chain(plan.steps.iter().map(step))
        .chain(approval)
        .collect::<Vec<_>>()
        .join("\n")
}

pub fn incident(it: &Incident, text_of: &dyn Fn(RecordId) -> String) -> String {
    let lines = |items: Vec<String>| items.join("\n");
    let quoted = |id: RecordId, how: &str| format!("{id} {how}{}", excerpt(&text_of(id), 64));
    let trace = it.trace.clone().unwrap_or_default();
    let more =
        (trace.records.len() > SHOWN).then(|| format!("and {} more", trace.records.len() - SHOWN));
    let reached = trace
        .records
        .iter()
        .take(SHOWN)
        .map(|it| quoted(it.id, &format!("({}) ", it.via)))
        .chain(more);
    let trial = |it: &Trial| {
        format!(
            "{} {} {}",
            if it.passed { "passed:" } else { "FAILED:" },
            it.name,
            list(&it.records)
        )
    };
    let details = fields([
        (
            "denied call",
            list(it.evidence.action.iter().map(|it| format!("{} ({})", it.tool, it.check))),
        ),
        (
            "suspects",
            lines(
                it.suspects
                    .iter()
                    .take(SHOWN)
                    .filter(|_| it.trace.is_none())
                    .map(|&id| quoted(id, ""))
                    .collect(),
            ),
        ),
        ("hold", list(it.hold)),
        ("reached", lines(reached.collect())),
        (
            "displaced",
            lines(trace.displaced.iter().take(SHOWN).map(|&id| quoted(id, "")).collect()),
        ),
        ("calls since", excerpt(&list(&trace.calls), 80)),
        ("rotate", excerpt(&list(&trace.rotate), 80)),
        ("unresolved", lines(trace.unresolved)),
        ("plan", it.plan.as_ref().map(plan).unwrap_or_default()),
        ("trials", lines(it.trials.iter().map(trial).collect())),
        ("signed with", list(it.receipt.iter().map(|it| &it.public_key))),
    ]);
    let undo = match it.state {
        IncidentState::Quarantined | IncidentState::Traced => Some("false-positive"),
        IncidentState::Repaired | IncidentState::Attested if it.plan.is_some() => Some("rollback"),
        _ => None,
    };
    let undo = undo.map(|step| format!("to undo: lazaretto incident {step} {}", it.id));
    let title = style(format!("{} is {}", it.id, it.state)).bold().to_string();
    lines(
        [title, details]
            .into_iter()
            .chain(undo)
            .chain(next_command(it).map(|it| format!("next: {it}")))
            .collect(),
    )
}

pub fn listing(incidents: &[Incident]) -> String {
    let row = |it: &Incident| {
        [
            it.id.to_string(),
            list(it.timeline.first().map(|it| it.1.date())),
            it.state.to_string(),
            list(it.hold),
            list(it.next_step()),
        ]
    };
    match incidents.is_empty() {
        true => "no incidents".into(),
        false => {
            table(Some(["INCIDENT", "OPENED", "STATE", "HOLD", "NEXT"]), incidents.iter().map(row))
        }
    }
}
