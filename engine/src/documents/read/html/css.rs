//! The part of CSS that names one element: `tag`, `.class`, `#id`, and these joined.

use std::collections::HashMap;
use std::rc::Rc;

use super::tags::{Tag, attribute};
use super::visibility::Style;

/// Bounds the work for one element, whatever the sheet holds.
const MOST_RULES: usize = 256;
const MOST_PARTS: usize = 8;

/// Rules, under the last part of their selector.
#[derive(Default)]
pub(super) struct Sheet {
    rules: HashMap<String, Vec<Rule>>,
    count: usize,
}

struct Rule {
    parts: Vec<String>,
    /// Specificity, then order in the page.
    rank: (usize, usize),
    style: Rc<Style>,
}

impl Sheet {
    pub fn add(&mut self, css: &str) {
        let css = without_comments(css);
        // How many enclosing blocks, such as `@media print`, do not always apply.
        let mut conditions = 0usize;
        let mut selectors = "";
        for piece in css.split_inclusive(['{', '}']) {
            if let Some(prelude) = piece.strip_suffix('{') {
                selectors = prelude.rsplit(';').next().unwrap_or_default().trim();
                let applies = match selectors.strip_prefix("@media") {
                    Some(media) => is_for_every_screen(media),
                    None => !selectors.starts_with('@') || selectors.starts_with("@layer"),
                };
                conditions += usize::from(conditions > 0 || !applies);
            } else if conditions > 0 {
                (conditions, selectors) = (conditions - 1, "");
            } else {
                self.add_rule(std::mem::take(&mut selectors), piece.trim_end_matches('}'));
            }
        }
    }

    fn add_rule(&mut self, selectors: &str, declarations: &str) {
        let style = Rc::new(Style::parse(declarations));
        for parts in selectors.split(',').filter_map(parts_of).filter(|_| !style.is_empty()) {
            let weight = |part: &String| match part.chars().next() {
                Some('#') => 100,
                Some('.') => 10,
                _ => 1,
            };
            self.count += 1;
            let rank = (parts.iter().map(weight).sum(), self.count);
            let key = parts.last().cloned().unwrap_or_default();
            self.rules.entry(key).or_default().push(Rule { parts, rank, style: style.clone() });
        }
    }

    /// The styles that apply to `tag`, weakest first.
    pub fn styles_of(&self, tag: &Tag) -> impl Iterator<Item = &Style> {
        let mut matched = Vec::new();
        if !self.rules.is_empty() {
            let classes = attribute(tag, "class").unwrap_or_default().split_ascii_whitespace();
            let mut parts: Vec<_> = classes.map(|class| format!(".{class}")).collect();
            parts.extend(attribute(tag, "id").map(|id| format!("#{id}")));
            parts.push(String::from_utf8_lossy(&tag.name).into_owned());
            parts.sort();
            let keyed = parts.iter().filter_map(|part| self.rules.get(part));
            let rules = keyed.flat_map(|rules| rules.iter().rev()).take(MOST_RULES);
            matched.extend(
                rules.filter(|it| it.parts.iter().all(|it| parts.binary_search(it).is_ok())),
            );
            matched.sort_by_key(|rule| rule.rank);
        }
        matched.into_iter().map(|rule| &*rule.style)
    }
}

pub(super) fn is_for_every_screen(media: &str) -> bool {
    media.split(',').any(|medium| matches!(medium.trim(), "" | "all" | "screen" | "only screen"))
}

/// Splits `p.note#top` into `p`, `.note` and `#top`. Any richer selector has no parts.
fn parts_of(selector: &str) -> Option<Vec<String>> {
    let mut parts: Vec<String> = Vec::new();
    for character in selector.trim().chars() {
        let in_name = character.is_alphanumeric() || matches!(character, '-' | '_');
        match parts.last_mut() {
            Some(part) if in_name && part.starts_with(['.', '#']) => part.push(character),
            Some(tag) if in_name => tag.push(character.to_ascii_lowercase()),
            _ if in_name || matches!(character, '.' | '#') => {
                parts.push(character.to_ascii_lowercase().into());
            }
            _ => return None,
        }
    }
    (1..=MOST_PARTS).contains(&parts.len()).then_some(parts)
}

pub(super) fn without_comments(mut css: &str) -> String {
    let mut kept = String::new();
    while let Some((before, comment)) = css.split_once("/*") {
        kept.push_str(before);
        css = comment.split_once("*/").map_or("", |(_, after)| after);
    }
    (kept + css).replace("<!--", "").replace("-->", "")
}
