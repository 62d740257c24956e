//! Whether a browser would show an element's text.

use super::css::{Sheet, without_comments};
use super::tags::{Tag, attribute};

type Colour = [u8; 4];

/// Colours this close in every channel cannot be told apart.
const SAME_COLOUR: u8 = 16;
/// Text moved by this many pixels has left the screen.
const FAR_BACK: f32 = -500.0;
const FAR_ON: f32 = 5000.0;

/// The facts about an element that bear on its being seen.
#[derive(Clone, Copy)]
enum Fact {
    Undisplayed,
    Transparent,
    OffScreenAcross,
    OffScreenDown,
    Shrunk,
    Clipped,
    NoWidth,
    NoHeight,
    Crops,
    Invisible,
    TinyFont,
}

/// What a block of declarations says; `None` where it is silent.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Style {
    facts: [Option<bool>; Fact::TinyFont as usize + 1],
    /// The inner `None` is a colour that cannot be known, such as a picture's.
    colour: Option<Option<Colour>>,
    background: Option<Option<Colour>>,
}

impl Style {
    pub fn parse(declarations: &str) -> Self {
        let mut style = Self::default();
        let declarations = without_comments(declarations).to_ascii_lowercase();
        for (property, value) in declarations.split(';').filter_map(|it| it.split_once(':')) {
            style.declare(property.trim(), value.split('!').next().unwrap_or_default().trim());
        }
        style
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    fn declare(&mut self, property: &str, value: &str) {
        let at_most = |limit: f32| pixels(value).is_some_and(|length| length <= limit);
        let far = || {
            value.split(['(', ',', ' ']).filter_map(pixels).any(|it| it <= FAR_BACK || it >= FAR_ON)
        };
        let (fact, holds) = match property {
            "display" => (Fact::Undisplayed, value == "none"),
            "visibility" => (Fact::Invisible, matches!(value, "hidden" | "collapse")),
            "opacity" => (Fact::Transparent, at_most(0.05)),
            "left" | "right" | "margin-left" | "text-indent" => (Fact::OffScreenAcross, far()),
            "top" | "bottom" | "margin-top" => (Fact::OffScreenDown, at_most(FAR_BACK)),
            "transform" => (Fact::Shrunk, value.contains("scale(0)") || far()),
            "clip" => (
                Fact::Clipped,
                value.starts_with("rect(") && !value.contains(|it| ('2'..='9').contains(&it)),
            ),
            "clip-path" => {
                (Fact::Clipped, matches!(value, "inset(50%)" | "inset(100%)" | "circle(0)"))
            }
            "width" | "max-width" => (Fact::NoWidth, at_most(1.0)),
            "height" | "max-height" => (Fact::NoHeight, at_most(1.0)),
            "overflow" | "overflow-x" | "overflow-y" => (Fact::Crops, value != "visible"),
            // A relative size leaves a tiny font tiny, and says nothing otherwise.
            "font-size" | "font" if at_most(2.0) => (Fact::TinyFont, true),
            "font-size"
                if value.ends_with('%') || value.ends_with("em") && !value.ends_with("rem") =>
            {
                return;
            }
            "font-size" | "font" => (Fact::TinyFont, false),
            "color" if value != "inherit" => return self.colour = Some(colour(value)),
            "background" | "background-color" | "background-image" => {
                let is_clear = value == "none" || colour(value).is_some_and(|it| it[3] == 0);
                return self.background =
                    if is_clear { self.background } else { Some(colour(value)) };
            }
            _ => return,
        };
        self.facts[fact as usize] = Some(holds);
    }

    fn override_with(&mut self, stronger: &Style) {
        for (fact, stronger) in self.facts.iter_mut().zip(stronger.facts) {
            *fact = stronger.or(*fact);
        }
        self.colour = stronger.colour.or(self.colour);
        self.background = stronger.background.or(self.background);
    }
}

/// What an element passes on to its children.
#[derive(Clone, Copy)]
pub(super) struct Visibility {
    /// Hidden in a way that no child can undo.
    removed: bool,
    invisible: bool,
    tiny_font: bool,
    colour: Option<Colour>,
    background: Option<Colour>,
}

impl Default for Visibility {
    fn default() -> Self {
        let background = Some([255; 4]);
        Self { removed: false, invisible: false, tiny_font: false, colour: None, background }
    }
}

impl Visibility {
    pub fn of_child(self, tag: &Tag, sheet: &Sheet) -> Self {
        let mut style = Style::default();
        for (name, property) in [("color", "color"), ("bgcolor", "background")] {
            attribute(tag, name).inspect(|value| style.declare(property, value));
        }
        if attribute(tag, "hidden").is_some() {
            style.declare("display", "none");
        }
        sheet.styles_of(tag).for_each(|rule| style.override_with(rule));
        attribute(tag, "style").inspect(|inline| style.override_with(&Style::parse(inline)));

        use Fact::*;
        let stated = |fact: Fact| style.facts[fact as usize];
        let any = |facts: &[Fact]| facts.iter().any(|&fact| stated(fact) == Some(true));
        Self {
            removed: self.removed
                || any(&[
                    Undisplayed,
                    Transparent,
                    OffScreenAcross,
                    OffScreenDown,
                    Shrunk,
                    Clipped,
                ])
                || any(&[NoWidth, NoHeight]) && any(&[Crops]),
            invisible: stated(Invisible).unwrap_or(self.invisible),
            tiny_font: stated(TinyFont).unwrap_or(self.tiny_font),
            colour: style.colour.unwrap_or(self.colour),
            background: style.background.unwrap_or(self.background),
        }
    }

    pub fn is_hidden(&self) -> bool {
        let alike = |a: Colour, b: Colour| (0..3).all(|it| a[it].abs_diff(b[it]) <= SAME_COLOUR);
        let blends = self.colour.is_some_and(|colour| {
            colour[3] <= SAME_COLOUR || self.background.is_some_and(|behind| alike(colour, behind))
        });
        self.removed || self.invisible || self.tiny_font || blends
    }
}

fn colour(value: &str) -> Option<Colour> {
    csscolorparser::parse(value).ok().map(|colour| colour.to_rgba8())
}

/// The length at the front of `value`, roughly in pixels.
fn pixels(value: &str) -> Option<f32> {
    let unit = value.trim_start_matches(|it: char| it.is_ascii_digit() || matches!(it, '.' | '-'));
    let number: f32 = value[..value.len() - unit.len()].parse().ok()?;
    let scale = match unit.get(..2).unwrap_or(unit) {
        "em" | "re" | "vw" | "vh" => 16.0,
        "cm" | "in" => 50.0,
        "%" => 0.16,
        _ => 1.0,
    };
    Some(number * scale)
}
