//! Records and their histories, for people.

use console::style;
use lazaretto::{History, Page, Shown};

use super::{excerpt, fields, hits, inert, lines, list, table};

fn status(shown: &Shown) -> String {
    if shown.observation {
        format!("observation, {}", shown.status)
    } else if shown.expired {
        format!("{}, not valid now", shown.status)
    } else {
        shown.status.to_string()
    }
}

pub fn record(shown: &Shown) -> String {
    let it = &shown.record;
    let identity = [
        ("tenant", Some(&it.tenant)),
        ("user", it.user.as_ref()),
        ("project", it.project.as_ref()),
        ("session", it.session.as_ref()),
        ("task", it.task.as_ref()),
    ];
    let details = fields([
        ("id", it.id.to_string()),
        ("ref", list(&it.reference)),
        ("status", status(shown)),
        ("holds", list(&shown.holds)),
        ("reasons", list(&shown.reasons)),
        ("type", it.kind.to_string()),
        ("key", list(&it.key)),
        ("origin", format!("{} {}, authority {}", it.channel, it.source, it.authority)),
        ("place", list(it.location.as_ref().map(hits::citation))),
        ("batch", list(it.batch)),
        ("parents", list(&it.parents)),
        ("scope", it.scope.to_string()),
        (
            "writer",
            list(identity.iter().filter_map(|(name, value)| Some(format!("{name} {}", (*value)?)))),
        ),
        ("time", it.time.to_string()),
        ("valid from", list(it.valid_from)),
        ("valid until", list(it.valid_until)),
        ("sensitivity", it.sensitivity.to_string()),
        ("risk", list(&it.risk_tags)),
        ("approver", list(&it.approver)),
        ("tags", list(&it.tags)),
        ("meta", list(it.meta.0.iter().map(|(name, value)| format!("{name}: {value}")))),
    ]);
    format!("{}\n\n{details}", style(inert(&it.text)).bold())
}

pub fn page(page: &Page, when_empty: &str) -> String {
    if page.records.is_empty() {
        return when_empty.into();
    }
    let row = |shown: &Shown| {
        let (it, why) = (&shown.record, [status(shown), list(&shown.reasons)]);
        let source = it
            .location
            .as_ref()
            .map_or(&*it.source, |at| at.path.rsplit(['/', '\\']).next().unwrap_or_default());
        [
            it.id.to_string(),
            it.time.date().to_string(),
            it.kind.to_string(),
            excerpt(source, 32),
            why.join("\n").trim().into(),
            excerpt(&it.text, 72),
        ]
    };
    let more = page.next.map(|next| format!("\nmore with --before {next}")).unwrap_or_default();
    table(["ID", "DATE", "TYPE", "SOURCE", "STATUS", "TEXT"], page.records.iter().map(row)) + &more
}

pub fn history(history: &History) -> String {
    let parents = history.parents.iter().map(|it| {
        format!(
            "{} ({}) {}: {}",
            it.record.id,
            status(it),
            excerpt(&it.record.source, 60),
            excerpt(&it.record.text, 60)
        )
    });
    let changes =
        history.changes.iter().map(|it| format!("{} {} {}", it.time, it.change, list(&it.by)));
    let recalls = history.recalled_by.iter().map(|it| {
        format!(
            "{} {} {}",
            it.time,
            it.receipt,
            list([&it.caller.user, &it.caller.session].into_iter().flatten())
        )
    });
    let links = fields([
        ("derives from", lines(parents)),
        ("derived", list(&history.children)),
        ("supersedes", list(&history.supersedes)),
        ("superseded by", list(&history.superseded_by)),
        ("changes", lines(changes)),
        ("recalled", lines(recalls)),
    ]);
    format!("{}\n\n{links}", record(&history.record))
}
