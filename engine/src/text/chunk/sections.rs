//! Divides a text at its headings, articles and pages.

use std::ops::Range;
use std::sync::Arc;

use super::lines::trim;
use super::outline::Mark;

/// A heading is repeated in the path of everything under it, so its length is bounded.
const LONGEST_TITLE: usize = 200;

/// A stretch of text that no chunk leaves.
pub(super) struct Section {
    pub range: Range<usize>,
    /// The part of `range` that is not headings.
    pub body: Range<usize>,
    pub headings: Arc<[String]>,
    pub page: Option<u32>,
    pub article: Option<u32>,
}

pub(super) fn divide(text: &str, marks: &[Mark], page_starts: &[usize]) -> Vec<Section> {
    let mut divider =
        Divider { text, sections: Vec::new(), path: Vec::new(), page: None, start: 0, body: 0 };
    let mut marks = marks.iter().peekable();
    let page_ends = page_starts.iter().skip(1).copied().chain([text.len()]);
    for (page, end) in (1..).zip(page_ends) {
        let end = text.floor_char_boundary(end).max(divider.start);
        divider.page = (!page_starts.is_empty()).then_some(page);
        while let Some(mark) = marks.next_if(|mark| mark.range.start < end) {
            divider.enter(mark);
        }
        divider.end_page(end);
    }
    divider.sections
}

struct Divider<'a> {
    text: &'a str,
    sections: Vec<Section>,
    /// The open headings with their titles, outermost first.
    path: Vec<(&'a Mark, String)>,
    page: Option<u32>,
    /// Where the open section starts, and where its headings end.
    start: usize,
    body: usize,
}

impl<'a> Divider<'a> {
    /// A heading with nothing under it joins the next section. An article stands even when empty.
    fn enter(&mut self, mark: &'a Mark) {
        let ends = |(open, _): &(&Mark, String)| open.level >= mark.level;
        let ends_article = self.path.iter().any(|open| ends(open) && open.0.article.is_some());
        if ends_article || self.has_body(mark.range.start) {
            self.close(mark.range.start);
        }
        while self.path.pop_if(|open| ends(open)).is_some() {}
        self.path.push((mark, title(&self.text[mark.title.clone()])));
        self.body = mark.range.end;
    }

    /// Headings left at the foot of a page join the section above them.
    fn end_page(&mut self, end: usize) {
        let only_headings = !self.has_body(end) && self.article().is_none();
        match self.sections.last_mut() {
            Some(above) if only_headings && above.page == self.page => {
                above.range.end = end;
                self.start = end;
            }
            _ => self.close(end),
        }
    }

    fn close(&mut self, end: usize) {
        let range = trim(self.text, self.start..end);
        if !range.is_empty() {
            let titles = self.path.iter().map(|(_, title)| title).filter(|title| !title.is_empty());
            self.sections.push(Section {
                range,
                body: self.body_until(end),
                headings: titles.cloned().collect(),
                page: self.page,
                article: self.article(),
            });
        }
        self.start = end;
    }

    fn article(&self) -> Option<u32> {
        self.path.iter().rev().find_map(|(mark, _)| mark.article)
    }

    fn body_until(&self, end: usize) -> Range<usize> {
        trim(self.text, self.body.max(self.start).min(end)..end)
    }

    fn has_body(&self, end: usize) -> bool {
        !self.body_until(end).is_empty()
    }
}

/// The heading's words on one line.
fn title(heading: &str) -> String {
    let mut title = String::with_capacity(heading.len().min(LONGEST_TITLE));
    for word in heading.split_whitespace() {
        if title.len() >= LONGEST_TITLE {
            break;
        }
        if !title.is_empty() {
            title.push(' ');
        }
        title.push_str(&word[..word.floor_char_boundary(LONGEST_TITLE)]);
    }
    title
}
