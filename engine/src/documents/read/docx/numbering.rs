//! The labels of numbered paragraphs, which Word computes and does not store.

use std::collections::HashMap;

use super::xml::Element;

const LEVELS: usize = 9;
const LONGEST_PATTERN: usize = 64;

#[derive(Default)]
pub(super) struct Numbering {
    /// Lists that share a definition share its counters.
    definitions: HashMap<u32, [Level; LEVELS]>,
    lists: HashMap<u32, List>,
}

#[derive(Default)]
struct Level {
    format: String,
    /// Such as `%1.%2` or `第%1条`.
    pattern: String,
    start: u32,
    current: Option<u32>,
}

struct List {
    definition: u32,
    /// The number at which each level starts again, on its first use in this list.
    restarts: [Option<u32>; LEVELS],
}

impl Numbering {
    pub fn define(&mut self, element: &Element) {
        let number = |element: &Element, name| element.attribute(name)?.parse::<u32>().ok();
        let level = |index: usize| {
            element.children.iter().find(|level| number(level, "ilvl") == Some(index as u32))
        };
        if let Some(id) = number(element, "abstractNumId") {
            let levels =
                std::array::from_fn(|index| level(index).map(Level::new).unwrap_or_default());
            self.definitions.insert(id, levels);
        } else if let Some(id) = number(element, "numId")
            && let Some(definition) = element.number("abstractNumId")
        {
            let restarts = std::array::from_fn(|index| level(index)?.number("startOverride"));
            self.lists.insert(id, List { definition, restarts });
        }
    }

    /// Counts one more item at `depth` in a list, and returns its label.
    pub fn next_label(&mut self, list: u32, depth: usize) -> Option<String> {
        let list = self.lists.get_mut(&list)?;
        let levels = self.definitions.get_mut(&list.definition)?;
        let (level, deeper) = levels.get_mut(depth..)?.split_first_mut()?;
        let next = level.current.map_or(level.start, |current| current.saturating_add(1));
        level.current = Some(list.restarts[depth].take().unwrap_or(next));
        deeper.iter_mut().for_each(|level| level.current = None);
        if level.format == "bullet" {
            return Some("-".to_owned());
        }
        let mut label = level.pattern.clone();
        for (place, level) in (1..).zip(&levels[..=depth]) {
            label = label.replace(&format!("%{place}"), &level.numeral());
        }
        Some(label).filter(|label| !label.trim().is_empty())
    }
}

impl Level {
    fn new(level: &Element) -> Self {
        Self {
            format: level.value("numFmt").unwrap_or_default().to_owned(),
            pattern: level
                .value("lvlText")
                .unwrap_or_default()
                .chars()
                .take(LONGEST_PATTERN)
                .collect(),
            start: level.number("start").unwrap_or(1),
            current: None,
        }
    }

    fn numeral(&self) -> String {
        let number = self.current.unwrap_or(self.start);
        match (self.format.as_str(), number) {
            ("none", _) => String::new(),
            ("lowerLetter", 1..=260) => letters(number),
            ("upperLetter", 1..=260) => letters(number).to_uppercase(),
            ("lowerRoman", 1..400) => roman(number),
            ("upperRoman", 1..400) => roman(number).to_uppercase(),
            (format, 1..10_000) if format.contains("Counting") => chinese(number),
            _ => number.to_string(),
        }
    }
}

/// After z comes aa, then bb.
fn letters(number: u32) -> String {
    char::from(b'a' + ((number - 1) % 26) as u8).to_string().repeat(number.div_ceil(26) as usize)
}

fn roman(number: u32) -> String {
    const ONES: [&str; 10] = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];
    let number = number as usize;
    let tens = ONES[number / 10 % 10].replace('x', "c").replace('v', "l").replace('i', "x");
    "c".repeat(number / 100) + &tens + ONES[number % 10]
}

fn chinese(number: u32) -> String {
    const DIGITS: [&str; 10] = ["零", "一", "二", "三", "四", "五", "六", "七", "八", "九"];
    let mut numeral = String::new();
    for (power, unit) in [(1000, "千"), (100, "百"), (10, "十"), (1, "")] {
        match number / power % 10 {
            0 if numeral.is_empty() || numeral.ends_with('零') => {}
            0 => numeral.push('零'),
            1 if power == 10 && numeral.is_empty() => numeral.push_str(unit),
            digit => numeral.extend([DIGITS[digit as usize], unit]),
        }
    }
    numeral.trim_end_matches('零').to_owned()
}
