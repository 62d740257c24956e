//! Replies, for people.

pub mod hits;
pub mod incidents;
pub mod records;

use comfy_table::{ContentArrangement, Table, presets};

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

pub fn plural(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn list(items: impl IntoIterator<Item: ToString>) -> String {
    items.into_iter().map(|item| inert(&item.to_string())).collect::<Vec<_>>().join(", ")
}

pub fn table<const N: usize>(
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

/// Names and values, leaving out those that are empty.
pub fn fields<'a>(fields: impl IntoIterator<Item = (&'a str, String)>) -> String {
    table(
        None,
        fields
            .into_iter()
            .filter(|it| !it.1.is_empty())
            .map(|(name, value)| [name.into(), inert(&value)]),
    )
}
