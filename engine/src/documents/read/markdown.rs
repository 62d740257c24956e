//! Writes the text of a web page or Word file as light Markdown.

use std::ops::Range;

use super::{Extracted, Format};

/// Past this length a cell of several paragraphs is taken for page layout, and keeps its lines.
const LONGEST_CELL: usize = 300;
const DEEPEST_INDENT: usize = 8;
/// A merged cell is padded with empty ones, up to this many columns.
pub(super) const WIDEST_SPAN: u32 = 32;

/// What separates two pieces of text. Where several are asked for, the widest stands.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gap {
    #[default]
    None,
    Space,
    Line,
    Paragraph,
}

/// Gaps and markers wait for the text that follows them, so empty elements leave no trace.
#[derive(Default)]
pub(super) struct Writer {
    text: String,
    hidden: Vec<Range<usize>>,
    /// Whether the last text written was hidden.
    hiding: bool,
    gap: Gap,
    marker: String,
    in_heading: bool,
    row: Option<Row>,
}

#[derive(Default)]
struct Row {
    cell_start: usize,
    /// Cells opened since the row's last text.
    owed_bars: usize,
    has_text: bool,
    /// The spaces in this cell that stand for line breaks, and whether the next space does.
    folds: Vec<usize>,
    folding: bool,
}

impl Writer {
    /// Appends `text`, with each run of white space as one space.
    pub fn words(&mut self, text: &str, hidden: bool) {
        for (index, word) in text.split(char::is_whitespace).enumerate() {
            if index > 0 {
                self.gap(Gap::Space);
            }
            if !word.is_empty() {
                self.push(word, hidden);
            }
        }
    }

    /// Appends `code` as it is, in a fence that it cannot close. `hidden` indexes `code`.
    pub fn code(&mut self, code: &str, hidden: &[Range<usize>]) {
        let code = code.trim_end();
        if code.is_empty() {
            return;
        }
        let ticks = code.split(|it| it != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(ticks.max(2) + 1);
        self.end_row();
        self.gap = Gap::Paragraph;
        self.write_gap();
        self.marker.clear();
        self.text.push_str(&fence);
        self.text.push_str(if code.starts_with('\n') { "" } else { "\n" });
        let at = |offset: usize| self.text.len() + offset.min(code.len());
        let ranges = hidden.iter().map(|range| at(range.start)..at(range.end));
        self.hidden.extend(ranges.filter(|range| !range.is_empty()));
        self.text.extend([code, "\n", &fence]);
        (self.gap, self.hiding) = (Gap::Paragraph, false);
    }

    pub fn gap(&mut self, gap: Gap) {
        if gap > Gap::Space {
            self.unfold_long_cell();
            self.row.iter_mut().for_each(|row| row.folding = true);
        }
        // A heading or a row stays on one line, and a marker with its text.
        let joined = self.in_heading || self.row.is_some() || !self.marker.is_empty();
        self.gap = self.gap.max(if joined { gap.min(Gap::Space) } else { gap });
    }

    /// Keeps an exponent or a note's mark from becoming part of the number before it.
    pub fn start_superscript(&mut self) {
        if self.gap == Gap::None && self.text.ends_with(|it: char| it.is_ascii_digit()) {
            self.text.push('^');
        }
    }

    pub fn start_heading(&mut self, level: usize) {
        self.end_row();
        self.gap = Gap::Paragraph;
        self.marker = "#".repeat(level.clamp(1, 6)) + " ";
        self.in_heading = true;
    }

    /// Starts a list item, `depth` lists in from the outermost.
    pub fn start_item(&mut self, depth: usize, label: &str) {
        self.gap(Gap::Line);
        if !self.in_heading {
            let depth = if self.row.is_some() { 0 } else { depth.min(DEEPEST_INDENT) };
            self.marker = format!("{}{label} ", "  ".repeat(depth));
        }
    }

    /// Ends a heading, item or paragraph.
    pub fn end_block(&mut self, gap: Gap) {
        self.marker.clear();
        self.in_heading = false;
        self.gap(gap);
    }

    pub fn start_cell(&mut self) {
        let cell_start = self.text.len();
        if self.row.is_none() {
            self.end_block(Gap::Line);
        }
        let row = self.row.get_or_insert_default();
        (row.cell_start, row.folding) = (cell_start, true);
        row.folds.clear();
        row.owed_bars += 1;
        self.gap = self.gap.max(Gap::Space);
    }

    pub fn end_row(&mut self) {
        if let Some(row) = self.row.take().filter(|row| row.has_text) {
            self.text.push_str(&" |".repeat(row.owed_bars + 1));
        }
        self.gap(Gap::Line);
    }

    pub fn finish(mut self, format: Format) -> Extracted {
        self.end_row();
        Extracted { hidden: self.hidden, ..Extracted::new(format, self.text) }
    }

    fn push(&mut self, word: &str, hidden: bool) {
        let starts_line = self.gap >= Gap::Line || self.text.is_empty();
        self.write_gap();
        let before = self.text.len();
        if let Some(row) = &mut self.row {
            self.text.push_str(&"| ".repeat(std::mem::take(&mut row.owed_bars)));
            row.has_text = true;
            if std::mem::take(&mut row.folding) && self.text.ends_with(' ') {
                row.folds.push(self.text.len() - 1);
            }
        }
        self.text.push_str(&std::mem::take(&mut self.marker));
        if starts_line && self.text.len() == before && reads_as_markup(word) {
            self.text.push('\\');
        }
        let range = self.text.len()..self.text.len() + word.len();
        self.text.push_str(word);
        match self.hidden.last_mut() {
            Some(last) if hidden && self.hiding => last.end = range.end,
            _ if hidden => self.hidden.push(range),
            _ => {}
        }
        self.hiding = hidden;
    }

    fn unfold_long_cell(&mut self) {
        let is_layout =
            |row: &mut Row| row.folds.len() > 1 && self.text.len() - row.cell_start > LONGEST_CELL;
        for at in self.row.take_if(is_layout).into_iter().flat_map(|row| row.folds) {
            self.text.replace_range(at..=at, "\n");
        }
    }

    fn write_gap(&mut self) {
        let gap = ["", " ", "\n", "\n\n"][std::mem::take(&mut self.gap) as usize];
        if !self.text.is_empty() {
            self.text.push_str(gap);
        }
    }
}

/// Whether a line that starts with `word` would pass for a heading, an underline or a fence.
pub(super) fn reads_as_markup(word: &str) -> bool {
    word.bytes().all(|byte| byte == b'#')
        || ["```", "~~~", "--", "=="].iter().any(|markup| word.starts_with(markup))
            && !word.strip_prefix("--").is_some_and(|flag| flag.starts_with(char::is_alphanumeric))
}
