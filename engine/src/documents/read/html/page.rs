//! Turns a page's tags and text into calls on the Markdown writer.

use std::ops::Range;

use super::super::markdown::{Gap, WIDEST_SPAN, Writer};
use super::super::{Extracted, Format, ReadError};
use super::css::Sheet;
use super::stack::{self, Element, Name};
use super::tags::{Role, Tag, attribute};
use super::visibility::Visibility;

const DEEPEST_NESTING: usize = 1 << 21;
/// The whole text of the links that documentation tools append to headings.
const PERMALINKS: [&str; 3] = ["¶", "#", "\u{200b}"];

#[derive(Default)]
pub(super) struct Page {
    sheet: Sheet,
    writer: Writer,
    open: Vec<Element>,
    /// The element that ended last, if no text has come since.
    just_closed: Option<Name>,
    /// How many of the open elements are dropped, lists and preformatted.
    dropped: usize,
    lists: usize,
    preformatted: usize,
    code: String,
    hidden_code: Vec<Range<usize>>,
}

impl Page {
    pub fn new(sheet: Sheet) -> Self {
        Self { sheet, ..Self::default() }
    }

    pub fn open(&mut self, tag: &Tag) -> Result<(), ReadError> {
        let role = match Role::of(&tag.name) {
            // Anywhere but at the top, a title is the tooltip of a drawing.
            Role::Title if self.open.iter().take(4).any(|it| it.role != Role::Root) => {
                Role::Dropped
            }
            role => role,
        };
        if let Some(depth) = stack::implied_by(&self.open, role) {
            self.close_to(depth);
        }
        if self.open.len() == DEEPEST_NESTING {
            return Err(ReadError::damaged(Format::Html, "millions of elements are left open"));
        }
        let number = |name| attribute(tag, name).and_then(|it| it.parse().ok()).unwrap_or(1);
        let element = Element {
            name: Name::of(&tag.name),
            role,
            visibility: self.visibility().of_child(tag, &self.sheet),
            next_number: (tag.name.as_slice() == b"ol").then(|| number("start")),
            columns: number("colspan").min(WIDEST_SPAN),
        };
        if self.dropped == 0 {
            self.start(tag, role);
        }
        if let Some(count) = self.count_of(role) {
            *count += 1;
        }
        self.open.push(element);
        // A browser ignores the slash in `<div hidden/>`, and so hides what follows.
        if role.is_void() || tag.self_closing && !role.is_block() {
            self.close_to(self.open.len() - 1);
        }
        Ok(())
    }

    pub fn close(&mut self, name: &[u8]) {
        if let Some(depth) = stack::closed_by(&self.open, Name::of(name), Role::of(name)) {
            self.close_to(depth);
            self.just_closed = Some(Name::of(name));
        }
    }

    pub fn text(&mut self, text: &str) {
        self.just_closed = None;
        if PERMALINKS.contains(&text)
            && self.open.last().is_some_and(|it| it.name == Name::of(b"a"))
        {
            return;
        }
        let hidden = self.visibility().is_hidden();
        match (self.dropped, self.preformatted) {
            (0, 0) => self.writer.words(text, hidden),
            (0, _) => {
                let start = self.code.len();
                self.code.push_str(text);
                self.hidden_code.extend(hidden.then_some(start..self.code.len()));
            }
            _ => {}
        }
    }

    pub fn finish(mut self) -> Extracted {
        self.close_to(0);
        self.writer.finish(Format::Html)
    }

    fn start(&mut self, tag: &Tag, role: Role) {
        match role {
            Role::Block if self.code.ends_with('\n') => {}
            Role::LineBreak | Role::Block if self.preformatted > 0 => self.code.push('\n'),
            Role::LineBreak | Role::Entry => self.writer.gap(Gap::Line),
            Role::Superscript if self.preformatted == 0 => self.writer.start_superscript(),
            Role::Title => self.writer.start_heading(1),
            Role::Heading(level) => self.writer.start_heading(level.into()),
            Role::Item => {
                let list = stack::innermost_list(&self.open).map(|depth| &mut self.open[depth]);
                let number = list.and_then(|list| list.next_number.as_mut());
                let label = number.map_or("-".to_owned(), |number| {
                    format!("{}.", std::mem::replace(number, number.saturating_add(1)))
                });
                self.writer.start_item(self.lists.saturating_sub(1), &label);
            }
            Role::Cell => self.writer.start_cell(),
            Role::Table => {
                self.writer.end_row();
                self.writer.gap(Gap::Paragraph);
            }
            Role::Row | Role::RowGroup => self.writer.end_row(),
            _ if role.is_block() => self.writer.gap(self.block_gap()),
            // Links or buttons side by side are separate words, which only a style sheet spaces.
            _ if self.just_closed == Some(Name::of(&tag.name))
                && matches!(tag.name.as_slice(), b"a" | b"button") =>
            {
                self.writer.gap(Gap::Space);
            }
            _ => {}
        }
    }

    fn close_to(&mut self, depth: usize) {
        while self.open.len() > depth
            && let Some(element) = self.open.pop()
        {
            if let Some(count) = self.count_of(element.role) {
                *count -= 1;
            }
            if self.dropped == 0 {
                self.end(element);
            }
        }
    }

    fn end(&mut self, element: Element) {
        match element.role {
            Role::Title | Role::Heading(_) => self.writer.end_block(Gap::Paragraph),
            Role::Item | Role::Entry => self.writer.end_block(Gap::Line),
            Role::Preformatted if self.preformatted == 0 => {
                self.writer.code(&self.code, &self.hidden_code);
                self.code.clear();
                self.hidden_code.clear();
            }
            Role::Cell => (1..element.columns).for_each(|_| self.writer.start_cell()),
            Role::Row | Role::RowGroup => self.writer.end_row(),
            Role::Table => {
                self.writer.end_row();
                self.writer.gap(Gap::Paragraph);
            }
            role if role.is_block() => self.writer.gap(self.block_gap()),
            _ => {}
        }
    }

    fn count_of(&mut self, role: Role) -> Option<&mut usize> {
        match role {
            Role::Dropped => Some(&mut self.dropped),
            Role::List => Some(&mut self.lists),
            Role::Preformatted => Some(&mut self.preformatted),
            _ => None,
        }
    }

    fn block_gap(&self) -> Gap {
        if self.lists > 0 { Gap::Line } else { Gap::Paragraph }
    }

    fn visibility(&self) -> Visibility {
        self.open.last().map_or_else(Visibility::default, |element| element.visibility)
    }
}
