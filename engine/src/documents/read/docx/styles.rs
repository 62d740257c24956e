//! The properties of paragraphs and runs that matter to their text.

use std::collections::HashMap;

use super::xml::Element;

/// Styles can be based on each other in a circle.
const LONGEST_CHAIN: usize = 16;

/// Properties as one paragraph, run or style states them.
#[derive(Clone, Copy, Default)]
pub(super) struct Properties {
    /// 0 to 8 for a heading, 9 for body text.
    pub outline_level: Option<u32>,
    pub list: Option<u32>,
    pub list_level: Option<u32>,
    vanished: Option<bool>,
    tiny: Option<bool>,
    white: Option<bool>,
    shaded: Option<bool>,
}

impl Properties {
    fn of(element: &Element) -> Self {
        let fill = ["rPr/shd", "pPr/shd"].iter().find_map(|it| element.find(it)?.attribute("fill"));
        let is_white = |colour: &str| colour.eq_ignore_ascii_case("ffffff") || colour == "white";
        Self {
            outline_level: element.number("pPr/outlineLvl"),
            list: element.number("pPr/numPr/numId"),
            list_level: element.number("pPr/numPr/ilvl"),
            vanished: element.switch("rPr/vanish"),
            // Sizes are in half points.
            tiny: element.number("rPr/sz").map(|size| size <= 4),
            white: element.value("rPr/color").map(is_white),
            shaded: element
                .value("rPr/highlight")
                .or(fill)
                .map(|fill| !is_white(fill) && !matches!(fill, "auto" | "none")),
        }
    }

    /// These properties, and `weaker` ones where these are silent.
    pub fn or(self, weaker: Self) -> Self {
        Self {
            outline_level: self.outline_level.or(weaker.outline_level),
            list: self.list.or(weaker.list),
            list_level: self.list_level.or(weaker.list_level),
            vanished: self.vanished.or(weaker.vanished),
            tiny: self.tiny.or(weaker.tiny),
            white: self.white.or(weaker.white),
            shaded: self.shaded.or(weaker.shaded),
        }
    }

    /// White text is hidden only `on_paper`: a cell or a box may have a colour of its own.
    pub fn is_hidden(self, on_paper: bool) -> bool {
        let blends = on_paper && self.white == Some(true) && self.shaded != Some(true);
        blends || self.vanished == Some(true) || self.tiny == Some(true)
    }
}

/// Each style's own properties and the style it is based on, by id.
#[derive(Default)]
pub(super) struct Styles(HashMap<String, (Properties, Option<String>)>);

impl Styles {
    pub fn define(&mut self, style: &Element) {
        let Some(id) = style.attribute("styleId") else { return };
        // Word translates the ids of built-in styles, but not their names.
        let name = style.value("name").unwrap_or_default().to_lowercase();
        let outline_level = if name == "title" { Some(0) } else { heading_level(&name) };
        let properties =
            Properties::of(style).or(Properties { outline_level, ..Properties::default() });
        self.0.insert(id.to_owned(), (properties, style.value("basedOn").map(str::to_owned)));
    }

    /// The properties of a paragraph or run, with those of its style.
    pub fn resolve(&self, element: &Element) -> Properties {
        let id = element.value("pPr/pStyle").or(element.value("rPr/rStyle"));
        let style = id.and_then(|id| self.0.get(id));
        let chain = std::iter::successors(style, |(_, base)| self.0.get(base.as_deref()?));
        // Some programs use a built-in heading style without defining it.
        let outline_level =
            id.filter(|_| style.is_none()).and_then(|id| heading_level(&id.to_lowercase()));
        let own = Properties::of(element).or(Properties { outline_level, ..Properties::default() });
        chain.take(LONGEST_CHAIN).fold(own, |stronger, style| stronger.or(style.0))
    }
}

fn heading_level(name: &str) -> Option<u32> {
    name.strip_prefix("heading")?.trim().parse::<u32>().ok()?.checked_sub(1)
}
