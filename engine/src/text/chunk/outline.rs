//! Finds the headings of a text.

use std::ops::Range;

use super::lines::{Line, is_blank, lines, trim};
use super::statute::Provisions;
use super::{Statute, Syntax};

/// A heading, or the label of an article.
pub(super) struct Mark {
    /// All of it, from the start of a line, with any hashes and underline.
    pub range: Range<usize>,
    pub title: Range<usize>,
    /// Ends every open heading whose level is not lower.
    pub level: u8,
    pub article: Option<u32>,
}

/// The marks of `text`, in order.
pub(super) fn marks(text: &str, syntax: Syntax, statute: Statute) -> Vec<Mark> {
    if syntax == Syntax::Code {
        return Vec::new();
    }
    let start = text.len() - text.trim_start_matches('\u{feff}').len();
    let start = front_matter_end(text, start).unwrap_or(start);
    let mut scanner = Scanner { text, syntax, headings: Vec::new(), styles: Vec::new() };
    let mut provisions = Provisions::new(text);
    let mut fence: Option<&str> = None;
    // The two lines above. A line that is spent on a heading or a fence counts as blank.
    let mut above = [Line::default(); 2];
    for line in lines(text, start..text.len()) {
        let spent = if let Some(opening) = fence {
            fence.take_if(|_| {
                fence_of(line.text) == Some(line.text.trim_start()) && line.text.contains(opening)
            });
            true
        } else if scanner.underline(line, above) {
            true
        } else if let Some(opening) = scanner.opening_fence(line) {
            fence = Some(opening);
            true
        } else {
            if statute != Statute::Off {
                provisions.observe(line, above[1]);
            }
            scanner.hashes(line, above[1])
        };
        above = [above[1], if spent { Line::default() } else { line }];
    }
    merge(scanner.headings, provisions.into_marks(statute))
}

/// A provision that is also a heading keeps the heading's level and extent.
fn merge(headings: Vec<Mark>, provisions: Vec<Mark>) -> Vec<Mark> {
    let mut marks = Vec::with_capacity(headings.len() + provisions.len());
    let mut provisions = provisions.into_iter().peekable();
    for mut heading in headings {
        while let Some(provision) = provisions.next_if(|it| it.range.start < heading.range.end) {
            if provision.range.start < heading.range.start {
                marks.push(provision);
            } else {
                heading.article = provision.article;
            }
        }
        marks.push(heading);
    }
    marks.extend(provisions);
    marks
}

struct Scanner<'a> {
    text: &'a str,
    syntax: Syntax,
    headings: Vec<Mark>,
    /// Underline characters, and whether they also overline. Order of first use gives the level.
    styles: Vec<(u8, bool)>,
}

impl Scanner<'_> {
    /// Records `line` if it is a heading such as `## Title`.
    fn hashes(&mut self, line: Line, above: Line) -> bool {
        let indent = line.text.bytes().take(4).take_while(|&byte| byte == b' ').count();
        let level = line.text[indent..].bytes().take_while(|&byte| byte == b'#').count();
        let rest = &line.text[indent + level..];
        let is_heading = (1..=6).contains(&level)
            && (rest.is_empty() || rest.starts_with(is_blank))
            && match self.syntax {
                Syntax::Markdown => indent < 4,
                // In plain text a hash also starts the comments of a quoted script.
                _ => indent == 0 && above.text.is_empty() && self.is_last_of_paragraph(line),
            };
        if is_heading {
            let unclosed = Some(rest.trim_end_matches('#')).filter(|it| it.ends_with(is_blank));
            let start = line.start + indent + level;
            let title = trim(self.text, start..start + unclosed.unwrap_or(rest).len());
            let range = line.start..line.end();
            self.headings.push(Mark { range, title, level: level as u8, article: None });
        }
        is_heading
    }

    fn is_last_of_paragraph(&self, line: Line) -> bool {
        lines(self.text, line.start..self.text.len()).nth(1).is_none_or(|it| it.text.is_empty())
    }

    /// Records the line above if `line` underlines it.
    fn underline(&mut self, line: Line, [over, title]: [Line; 2]) -> bool {
        let Some(character) = rule_of(line.text) else { return false };
        let overlined = over.text == line.text;
        if !(over.text.is_empty() || overlined) || !title.text.contains(char::is_alphanumeric) {
            return false;
        }
        let level = match (self.syntax, character) {
            (Syntax::Markdown, _) if title.text.starts_with("- ") => return false,
            (Syntax::Markdown, b'=') => 1,
            (Syntax::Markdown, b'-') => 2,
            (Syntax::Markdown, _) => return false,
            _ if line.text == "```" || line.text.len() * 2 < title.text.chars().count() => {
                return false;
            }
            _ => self.level_of_style((character, overlined)),
        };
        let range = if overlined { over.start } else { title.start }..line.end();
        self.headings.push(Mark { range, title: title.start..title.end(), level, article: None });
        true
    }

    fn level_of_style(&mut self, style: (u8, bool)) -> u8 {
        let known = self.styles.iter().position(|&used| used == style);
        let index = known.unwrap_or_else(|| {
            self.styles.push(style);
            self.styles.len() - 1
        });
        index as u8 + 1
    }

    fn opening_fence<'a>(&self, line: Line<'a>) -> Option<&'a str> {
        // In plain text, longer runs and tildes are overlines and rules.
        fence_of(line.text).filter(|&fence| self.syntax == Syntax::Markdown || fence == "```")
    }
}

/// The character of a line that only repeats one underline character.
fn rule_of(line: &str) -> Option<u8> {
    let (&first, rest) = line.as_bytes().split_first()?;
    let repeats = rest.first() == Some(&first) && rest.iter().all(|&byte| byte == first);
    (repeats && b"=-~^\"'`#*+_".contains(&first)).then_some(first)
}

/// The backticks or tildes of a line that is a code fence.
fn fence_of(line: &str) -> Option<&str> {
    let line = line.trim_ascii_start();
    let first = line.bytes().next().filter(|byte| matches!(byte, b'`' | b'~'))?;
    let (fence, language) = line.split_at(line.bytes().take_while(|&byte| byte == first).count());
    (fence.len() >= 3 && !language.contains('`')).then_some(fence)
}

/// YAML front matter has comments and a closing rule, which look like headings.
fn front_matter_end(text: &str, start: usize) -> Option<usize> {
    let mut lines = lines(text, start..text.len()).take(200);
    let opens = lines.next()?.text == "---" && lines.next()?.text.contains([':', '#']);
    lines.find(|line| opens && line.text == "---").map(|line| line.end())
}
