//! Incidents, for people.

use console::style;
use lazaretto::{Incident, IncidentState, Plan, RecordId, Remedy, Step, Trial};

use super::{excerpt, fields, lines, list, table_or, tenant_flag};

/// Records that are shown with their text. `--json` has them all.
const SHOWN: usize = 20;

fn command(incident: &Incident, step: &str, flags: &str) -> String {
    format!("lazaretto incident {step} {}{flags}{}", incident.id, tenant_flag(&incident.caller))
}

pub fn next_command(incident: &Incident) -> Option<String> {
    let step = incident.next_step()?;
    let flags = match (step, &incident.plan) {
        ("trace", _) => " --propose".into(),
        ("approve", Some(plan)) => format!(" --digest {} --as NAME --apply", plan.digest),
        ("close", _) => " --as NAME --out receipt.json".into(),
        _ => String::new(),
    };
    Some(command(incident, step, &flags))
}

fn undo_command(incident: &Incident) -> Option<String> {
    let step = match incident.state {
        IncidentState::Quarantined | IncidentState::Traced => "false-positive",
        IncidentState::Repaired | IncidentState::Attested if incident.plan.is_some() => "rollback",
        _ => return None,
    };
    Some(command(incident, step, ""))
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
    lines([head].into_iter().chain(plan.steps.iter().map(step)).chain(approval))
}

fn trial(it: &Trial) -> String {
    let outcome = if it.passed { "passed" } else { "FAILED" };
    format!("{outcome}: {} {}", it.name, list(&it.records))
}

fn details(it: &Incident, text_of: &dyn Fn(RecordId) -> String) -> String {
    let start_of = |id| excerpt(&text_of(id), 64);
    let quoted = |ids: &[RecordId]| {
        lines(ids.iter().take(SHOWN).map(|&id| format!("{id} {}", start_of(id))))
    };
    let denied_call = it.evidence.action.iter().map(|it| format!("{} ({})", it.tool, it.check));
    let suspects = if it.trace.is_none() { quoted(&it.suspects) } else { String::new() };
    let trace = it.trace.clone().unwrap_or_default();
    let reached = trace.records.iter().take(SHOWN);
    let reached = reached.map(|it| format!("{} ({}) {}", it.id, it.via, start_of(it.id)));
    let more =
        (trace.records.len() > SHOWN).then(|| format!("and {} more", trace.records.len() - SHOWN));
    fields([
        ("denied call", list(denied_call)),
        ("suspects", suspects),
        ("hold", list(it.hold)),
        ("reached", lines(reached.chain(more))),
        ("displaced", quoted(&trace.displaced)),
        ("calls since", excerpt(&list(&trace.calls), 80)),
        ("rotate", excerpt(&list(&trace.rotate), 80)),
        ("unresolved", lines(trace.unresolved)),
        ("plan", it.plan.as_ref().map(plan).unwrap_or_default()),
        ("trials", lines(it.trials.iter().map(trial))),
        ("signed with", list(it.receipt.iter().map(|it| &it.public_key))),
    ])
}

pub fn incident(it: &Incident, text_of: &dyn Fn(RecordId) -> String) -> String {
    let title = style(format!("{} is {}", it.id, it.state)).bold().to_string();
    let undo = undo_command(it).map(|command| format!("to undo: {command}"));
    let next = next_command(it).map(|command| format!("next: {command}"));
    lines([title, details(it, text_of)].into_iter().chain(undo).chain(next))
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
    let header = ["INCIDENT", "OPENED", "STATE", "HOLD", "NEXT"];
    table_or("no incidents", header, incidents.iter().map(row))
}
