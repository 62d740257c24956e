//! Decides which labelled lines start the articles and divisions of a statute.

use super::Statute;
use super::breaks::{ends_sentence, is_title};
use super::labels::{Label, Unit, label};
use super::lines::{Line, is_blank, lines, trim};
use super::numerals::arabic;
use super::outline::Mark;

/// Provisions nest under every other heading.
const FIRST_LEVEL: u8 = 100;
/// Entries in a table of contents are on average no further apart than this.
const CONTENTS_ENTRY: usize = 160;

/// A Chinese article's text follows its label on the same line, so a longer line is no title.
const CHINESE_TITLE: usize = 66;
/// What follows a Chinese label that is only cited, though an article may begin the same way.
const MENTIONS: [&str; 14] =
    ["第", "的", "规定", "所", "至", "和", "及", "或", "中的", "之规定", "、", "，", "。", "）"];

/// A line that starts with a label.
struct Candidate {
    mark: Mark,
    unit: Unit,
    number: u32,
    distance: usize,
    /// It may be a reference, as after an unfinished line, so it counts only in sequence.
    doubtful: bool,
}

pub(super) struct Provisions<'a> {
    text: &'a str,
    candidates: Vec<Candidate>,
    last_text: Line<'a>,
}

impl<'a> Provisions<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, candidates: Vec::new(), last_text: Line::default() }
    }

    pub fn observe(&mut self, line: Line<'a>, above: Line) {
        let content = line.text.trim_start_matches(|it| matches!(it, '#' | '*') || is_blank(it));
        if content.is_empty() {
            return;
        }
        let last_text = std::mem::replace(&mut self.last_text, line);
        let Some(label) = label(content).filter(|label| starts_provision(content, label)) else {
            return;
        };
        if label.unit == Unit::Section && is_numbered_title(last_text.text) {
            let title = last_text.start..last_text.end();
            self.candidates.push(Candidate::new(last_text, title, Unit::Chapter, 0, false));
        }
        let start = line.end() - content.len();
        let end = if label.rest.trim_matches('*').is_empty() {
            self.title_below(line).unwrap_or(line).end()
        } else if is_title(content) && (!is_chinese(content) || content.len() <= CHINESE_TITLE) {
            line.end()
        } else {
            line.end() - label.rest.len()
        };
        let title = start..start + self.text[start..end].trim_end_matches('*').len();
        let doubtful = !above.text.is_empty() && !ends_sentence(above.text)
            || MENTIONS.iter().any(|word| label.rest.starts_with(word));
        let number = label.number.unwrap_or(0);
        self.candidates.push(Candidate::new(line, title, label.unit, number, doubtful));
    }

    /// The title of a label that stands alone on its line.
    fn title_below(&self, line: Line) -> Option<Line<'a>> {
        let mut below = lines(self.text, line.start..self.text.len()).skip(1).take(2);
        let title = below.find(|line| !line.text.is_empty())?;
        let content = &self.text[trim(self.text, title.start..title.end())];
        let is_words = content.starts_with(char::is_alphabetic) && label(content).is_none();
        (is_words && is_title(content)).then_some(title)
    }

    /// The marks of the statute, in order; none if the text is no statute.
    pub fn into_marks(self, statute: Statute) -> Vec<Mark> {
        let found =
            [(Unit::Article, 1), (Unit::Section, 2)].into_iter().find_map(|(unit, least)| {
                let articles = self.articles(unit);
                let steps =
                    articles.windows(2).filter(|it| follows(it[0].number, it[1].number)).count();
                let in_sequence = steps >= least && steps * 2 >= articles.len();
                let starts: Vec<usize> = articles.iter().map(|it| it.mark.range.start).collect();
                (in_sequence || statute == Statute::On && !starts.is_empty())
                    .then_some((unit, starts))
            });
        let Some((article_unit, starts)) = found else { return Vec::new() };
        let marks = self.candidates.into_iter().filter_map(|candidate| {
            let Candidate { mark, unit, number, doubtful, .. } = candidate;
            if starts.binary_search(&mark.range.start).is_ok() {
                return Some(Mark { article: Some(number), ..mark });
            }
            let is_division = unit < article_unit;
            (is_division && (!doubtful || number == 1)).then_some(mark)
        });
        marks.collect()
    }

    /// The candidates of one unit that are neither references nor in a table of contents.
    fn articles(&self, unit: Unit) -> Vec<&Candidate> {
        let all: Vec<_> =
            self.candidates.iter().filter(|it| it.unit == unit && it.number > 0).collect();
        let mut kept: Vec<&Candidate> = Vec::new();
        for (index, &candidate) in all.iter().enumerate() {
            let number = candidate.number;
            let last = kept.last().map_or(0, |it| it.number);
            // References may stand between this candidate and the next in sequence.
            let fits_here = |next| next == number || follows(number, next) || follows(last, next);
            let mut ahead = all[index + 1..].iter().take(3);
            let next =
                ahead.find(|it| !it.doubtful || fits_here(it.number)).map_or(0, |it| it.number);
            let interrupts = last > 0 && follows(last, next) && number != last && number != next;
            let fits = (follows(last, number) || follows(number, next))
                && number != last
                && number != next;
            if !interrupts && (fits || !candidate.doubtful) {
                kept.push(candidate);
            }
        }
        let runs: Vec<_> = kept.chunk_by(|a, b| a.number <= b.number).collect();
        let is_contents =
            |index: usize| runs.get(index + 1).is_some_and(|next| self.lists(runs[index], next));
        (0..runs.len())
            .filter(|&index| !is_contents(index))
            .flat_map(|it| runs[it])
            .copied()
            .collect()
    }

    /// Whether one ascending run of articles is the table of contents of the next.
    fn lists(&self, run: &[&Candidate], next: &[&Candidate]) -> bool {
        let ([first, .., last], [next_first, .., next_last]) = (run, next) else { return false };
        let spacing = (last.distance - first.distance) / (run.len() - 1);
        let next_spacing = (next_last.distance - next_first.distance) / (next.len() - 1);
        first.number == next_first.number
            && spacing <= CONTENTS_ENTRY.min(next_spacing)
            && !self.text[first.mark.range.start..last.mark.range.start].contains('。')
    }
}

impl Candidate {
    fn new(
        line: Line,
        title: std::ops::Range<usize>,
        unit: Unit,
        number: u32,
        doubtful: bool,
    ) -> Self {
        let level = FIRST_LEVEL + unit as u8;
        let mark = Mark { range: line.start..title.end, title, level, article: None };
        Self { mark, unit, number, distance: line.distance, doubtful }
    }
}

fn is_chinese(label: &str) -> bool {
    label.starts_with(['第', '附'])
}

fn follows(number: u32, next: u32) -> bool {
    number.checked_add(1) == Some(next)
}

/// Some copies print a chapter as "4. Controller and processor", above its first section.
fn is_numbered_title(line: &str) -> bool {
    is_title(line) && arabic(line).is_some_and(|(_, rest)| rest.starts_with(". "))
}

/// Whether a line that starts with a label reads as a provision, not as a mention of one.
fn starts_provision(line: &str, label: &Label) -> bool {
    let has_leaders =
        ["....", ". . .", "……", "···", "\t"].iter().any(|dots| label.rest.contains(dots));
    if line.starts_with(char::is_lowercase)
        || line.ends_with(|it: char| it.is_ascii_digit()) && has_leaders
        || !matches!(label.unit, Unit::Article | Unit::Section) && !is_title(line)
    {
        return false;
    }
    if label.number.is_none() {
        let is_named = label.rest.trim_start().starts_with(['-', '–', '—']) && is_title(line);
        return is_named && label.unit != Unit::Article
            || label.unit == Unit::Annex && label.rest.is_empty();
    }
    // An inserted article, such as 5a, goes by the number before it.
    let rest = label.rest.strip_prefix(|it: char| it.is_ascii_alphabetic()).unwrap_or(label.rest);
    let is_subdivided = matches!(rest.as_bytes(), [b'(', ..] | [b'.' | b'-', b'0'..=b'9', ..]);
    let goes_on = rest.trim_start().starts_with(|it: char| it.is_lowercase() || ",;)".contains(it));
    is_chinese(line) || !is_subdivided && !goes_on
}
