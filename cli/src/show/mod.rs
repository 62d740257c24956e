//! Replies, for people.

pub mod hits;
pub mod incidents;
pub mod records;

use comfy_table::{ContentArrangement, Table, presets};
use lazaretto::Caller;

/// Stored text may hold escape sequences and direction marks, which a terminal would obey.
pub fn inert(text: &str) -> String {
    let obeyed = |c: char| {
        (c.is_control() && c != '\n' && c != '\t')
            || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
    };
    text.replace("\r\n", "\n").replace(obeyed, "\u{FFFD}")
}

/// The start of a text, on one line.
pub fn excerpt(text: &str, width: usize) -> String {
    let start = &text[..text.floor_char_boundary(width * 16)];
    let line = inert(&start.split_whitespace().collect::<Vec<_>>().join(" "));
    console::truncate_str(&line, width, "…").into_owned()
}

/// Ends a suggested command, which would otherwise look in the default tenant.
pub fn tenant_flag(caller: &Caller) -> String {
    match &caller.tenant {
        Some(name) => format!(" --tenant '{}'", name.replace('\'', r"'\''")),
        None => String::new(),
    }
}

pub fn plural(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn list(items: impl IntoIterator<Item: ToString>) -> String {
    items.into_iter().map(|item| inert(&item.to_string())).collect::<Vec<_>>().join(", ")
}

pub fn lines(items: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(items).join("\n")
}

fn aligned<const N: usize>(
    header: Option<[&str; N]>,
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).add_rows(rows);
    if let Some(header) = header {
        table.set_header(header);
    }
    if let Some((_, columns)) = console::Term::stdout().size_checked() {
        table.set_content_arrangement(ContentArrangement::Dynamic).set_width(columns);
    }
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    table.trim_fmt()
}

pub fn table<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    aligned(Some(header), rows)
}

/// A table, or `when_empty` if it has no rows.
pub fn table_or<const N: usize>(
    when_empty: &str,
    header: [&str; N],
    rows: impl ExactSizeIterator<Item = [String; N]>,
) -> String {
    if rows.len() == 0 { when_empty.into() } else { table(header, rows) }
}

/// Names and values, leaving out those that are empty.
pub fn fields<'a>(fields: impl IntoIterator<Item = (&'a str, String)>) -> String {
    let filled = fields.into_iter().filter(|(_, value)| !value.is_empty());
    aligned(None, filled.map(|(name, value)| [name.into(), inert(&value)]))
}
