//! Joins glyphs that are drawn one after another into runs of text.

use std::collections::HashSet;

use hayro_interpret::kurbo::{Point, Rect};

/// Gaps in ems: the least that is a space, and the most within a fragment.
const SPACE: f64 = 0.15;
const WIDEST_GAP: f64 = 0.9;

/// Text on one baseline.
#[derive(Clone)]
pub(super) struct Fragment {
    pub text: String,
    pub left: f64,
    pub right: f64,
    pub baseline: f64,
    /// The font size of most of it.
    pub size: f64,
    /// Whether it is a whole row of a table.
    pub is_row: bool,
}

impl Fragment {
    pub fn width(&self) -> f64 {
        self.right - self.left
    }

    /// Allows for superscripts and subscripts.
    pub fn is_level_with(&self, baseline: f64, size: f64) -> bool {
        (self.baseline - baseline).abs() < 0.55 * self.size.max(size)
    }

    /// The gap before text further right on the line, in ems.
    pub fn gap_to(&self, next: &Fragment) -> f64 {
        (next.left - self.right) / self.size.max(next.size)
    }

    /// Appends text from further right on the line.
    pub fn extend(&mut self, next: &Fragment) {
        self.text.push_str(match self.gap_to(next) {
            ..SPACE => "",
            WIDEST_GAP.. if self.is_row => " | ",
            _ => " ",
        });
        self.text.push_str(&next.text);
        if next.width() > self.width() {
            (self.baseline, self.size) = (next.baseline, next.size);
        }
        self.right = self.right.max(next.right);
    }
}

/// A glyph, upright.
pub(super) struct Letter {
    pub text: String,
    pub origin: Point,
    pub width: f64,
    pub size: f64,
}

/// Joins `letters`, never across one of the `walls`, which are sorted from left to right.
pub(super) fn gather(letters: Vec<Letter>, walls: &[Rect]) -> Vec<Fragment> {
    let mut fragments = Fragments::default();
    letters.into_iter().for_each(|letter| fragments.push(letter, walls));
    fragments.done
}

#[derive(Default)]
struct Fragments {
    done: Vec<Fragment>,
    /// A space glyph came last. It counts only if it leaves a gap.
    spaced: bool,
    /// A superscript came last. Its start is marked after a number, which it would else join.
    raised: bool,
    /// The lead that the last fragment's size has over other sizes in it, in glyphs.
    size_lead: usize,
    drawn: HashSet<(char, i64, i64)>,
}

impl Fragments {
    fn push(&mut self, Letter { text, origin, width, size }: Letter, walls: &[Rect]) {
        let Some(first) = text.trim_start().chars().next() else { return self.spaced = true };
        if self.is_overprint(first, origin, size) {
            return;
        }
        let spaced = std::mem::take(&mut self.spaced);
        let is_walled_off = |from: f64| {
            let walls = &walls[walls.partition_point(|wall| wall.x0 < from - 0.1 * size)..];
            let mut between = walls.iter().take_while(|wall| wall.x0 < origin.x + 0.1 * size);
            between.any(|wall| wall.y0 < origin.y - 0.7 * size && wall.y1 > origin.y)
        };
        let right = origin.x + width;
        if let Some(last) = self.done.last_mut()
            && let gap = (origin.x - last.right) / size.max(last.size)
            && last.is_level_with(origin.y, size)
            && (-WIDEST_GAP..WIDEST_GAP).contains(&gap)
            && !is_walled_off(last.right)
        {
            // Justified Chinese spreads its characters, and sets digits a little apart.
            let is_spread = is_unspaced(first) || last.text.ends_with(is_unspaced);
            let is_raised = last.baseline - origin.y > 0.2 * last.size;
            if spaced && gap > 0.02 || gap > if is_spread { 0.45 } else { SPACE } {
                last.text.push(' ');
            } else if is_raised
                && !self.raised
                && last.text.ends_with(|it: char| it.is_ascii_digit())
            {
                last.text.push('^');
            }
            self.raised = is_raised;
            last.text.push_str(&text);
            last.right = last.right.max(right);
            if (size - last.size).abs() < 0.1 {
                self.size_lead += 1;
            } else if self.size_lead > 0 {
                self.size_lead -= 1;
            } else {
                (last.baseline, last.size) = (origin.y, size);
            }
        } else {
            let Point { x: left, y: baseline } = origin;
            self.done.push(Fragment { text, left, right, baseline, size, is_row: false });
            (self.size_lead, self.raised) = (1, false);
        }
    }

    /// Bold and shadows are often made by drawing a glyph again, in nearly the same place.
    fn is_overprint(&mut self, character: char, origin: Point, size: f64) -> bool {
        let [x, y] = [origin.x, origin.y].map(|at| (at / (0.06 * size)) as i32).map(i64::from);
        let mut around =
            (x - 1..=x + 1).flat_map(|x| (y - 1..=y + 1).map(move |y| (character, x, y)));
        let seen = around.any(|place| self.drawn.contains(&place));
        self.drawn.insert((character, x, y));
        seen
    }
}

/// Whether a character belongs to a script that puts no spaces between words.
pub(super) fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{2e80}'..='\u{9fff}' | '\u{ff00}'..='\u{ffef}' | '\u{20000}'..='\u{3ffff}')
}

/// Appends the next line of a paragraph, mending a word that the break divided.
pub(super) fn continue_with(text: &mut String, line: &str) {
    let stem = text.strip_suffix(['-', '–', '—', '/', '@']).filter(|stem| !stem.ends_with(' '));
    if is_hyphenated(text, line) {
        text.pop();
    } else if stem.is_none()
        && text.ends_with(|last| !is_unspaced(last))
        && !line.starts_with(is_unspaced)
    {
        text.push(' ');
    }
    text.push_str(line);
}

pub(super) fn is_hyphenated(line: &str, next: &str) -> bool {
    line.strip_suffix('-').is_some_and(|stem| stem.ends_with(char::is_lowercase))
        && next.starts_with(char::is_lowercase)
}
