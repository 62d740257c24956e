//! The console's files, built into the binary.

macro_rules! embed {
    ($($kind:literal: [$($name:literal),* $(,)?],)*) => {
        &[$($(($name, $kind, include_bytes!(concat!("../../console/", $name))),)*)*]
    };
}

/// The name, content type and bytes of each.
pub const FILES: &[(&str, &str, &[u8])] = embed! {
    "text/html; charset=utf-8": ["index.html"],
    "image/svg+xml": ["icon.svg"],
    "text/css; charset=utf-8": [
        "styles/content.css",
        "styles/controls.css",
        "styles/incident.css",
        "styles/lists.css",
        "styles/overlays.css",
        "styles/shell.css",
        "styles/sources.css",
        "styles/states.css",
        "styles/theme.css",
    ],
    "text/javascript; charset=utf-8": [
        "app/address.js",
        "app/api.js",
        "app/preferences.js",
        "app/session.js",
        "app/settings.js",
        "app/shell.js",
        "app/shortcuts.js",
        "app/sign-in.js",
        "incident/findings.js",
        "incident/graph.js",
        "incident/lineage.js",
        "incident/plan.js",
        "incident/progress.js",
        "incident/steps.js",
        "incident/subject.js",
        "main.js",
        "pages/audit.js",
        "pages/incident.js",
        "pages/incidents.js",
        "pages/memories.js",
        "pages/recall.js",
        "pages/review.js",
        "pages/sources.js",
        "records/browse.js",
        "records/correct.js",
        "records/drawer.js",
        "records/removal.js",
        "records/row.js",
        "sources/alerts.js",
        "sources/chart.js",
        "sources/names.js",
        "text/chinese.js",
        "text/format.js",
        "text/language.js",
        "text/words.js",
        "ui/blocks.js",
        "ui/dialog.js",
        "ui/dom.js",
        "ui/forms.js",
        "ui/icons.js",
        "ui/region.js",
        "ui/toast.js",
    ],
};
