//! Collects the text and straight lines that a page draws.

use hayro_interpret::font::{Glyph, GlyphRun, PositionedGlyph};
use hayro_interpret::hayro_cmap::{BfString, WritingMode};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{Affine, BezPath, PathEl, PathSeg, Point, Rect, Shape, Vec2};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps,
    InterpreterCache, InterpreterSettings, SoftMask, TransformExt, interpret_page,
};
use unicode_normalization::UnicodeNormalization;

use super::fragments::{self, Fragment, Letter};

/// Glyph space has this many units to the em.
const EM: f64 = 1000.0;
/// The thickest filled shape that is taken for a line.
const THICKEST_RULE: f64 = 3.0;

/// The text that runs in one direction, and the page's lines, turned so that the text is upright.
pub(super) struct Layer {
    pub fragments: Vec<Fragment>,
    pub floors: Vec<Rect>,
    pub walls: Vec<Rect>,
}

#[derive(Default)]
pub(super) struct Canvas {
    /// By quarter turns clockwise.
    text: [Vec<Letter>; 4],
    rules: Vec<Rect>,
    /// How many glyphs stand for a character, and how many do not.
    pub legible: usize,
    pub illegible: usize,
    pub has_pictures: bool,
}

impl Canvas {
    pub fn of<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>) -> Self {
        let (width, height) = page.render_dimensions();
        let bounds = Rect::new(0.0, 0.0, width.into(), height.into());
        let upright = page.initial_transform(true).to_kurbo();
        let settings = InterpreterSettings::default();
        let mut context = Context::new(upright, bounds, cache, page.xref(), settings);
        let mut canvas = Self::default();
        interpret_page(page, &mut context, &mut canvas);
        canvas
    }

    pub fn into_layers(self) -> impl Iterator<Item = Layer> {
        let layers = self.text.into_iter().enumerate().filter(|(_, letters)| !letters.is_empty());
        layers.map(move |(turns, letters)| {
            let rules = self.rules.iter().map(|&rule| unturn(turns).transform_rect_bbox(rule));
            let (floors, mut walls): (_, Vec<_>) = rules.partition(|it| it.width() > it.height());
            walls.sort_by(|a, b| a.x0.total_cmp(&b.x0));
            Layer { fragments: fragments::gather(letters, &walls), floors, walls }
        })
    }

    fn add(&mut self, glyph: &PositionedGlyph, transform: Affine, vertical: bool) {
        let text = characters(glyph);
        match &text {
            Some(text) if text.trim().is_empty() => {}
            Some(_) => self.legible += 1,
            None => self.illegible += 1,
        }
        let advance = match &**glyph {
            _ if vertical => None,
            Glyph::Outline(glyph) => glyph.advance_width(),
            Glyph::Type3(glyph) => glyph.advance_width(),
        };
        let origin = transform * Point::ZERO;
        let across = transform * Point::new(EM, 0.0) - origin;
        let up = transform * Point::new(0.0, EM) - origin;
        let Vec2 { x, y } = if vertical { -up } else { across };
        let turns = if x.abs() >= y.abs() {
            2 * usize::from(x < 0.0)
        } else {
            1 + 2 * usize::from(y < 0.0)
        };
        let origin = unturn(turns) * origin;
        let width = advance.map_or(1.0, |advance| f64::from(advance) / EM) * x.hypot(y);
        let size = up.hypot();
        if size > 0.0 && (origin.x + origin.y + width + size).is_finite() {
            self.text[turns].push(Letter { text: text.unwrap_or_default(), origin, width, size });
        }
    }
}

fn unturn(turns: usize) -> Affine {
    Affine::rotate(-(turns as f64) * std::f64::consts::FRAC_PI_2)
}

/// What a glyph stands for, if its font says.
fn characters(glyph: &Glyph) -> Option<String> {
    let mapped = match glyph.as_unicode()? {
        BfString::Char(character) => character.to_string(),
        BfString::String(characters) => characters,
    };
    let mut text = String::new();
    for character in mapped.chars() {
        match character {
            // Ligatures, and the radicals that some fonts map in place of the same ideographs.
            '\u{fb00}'..='\u{fb06}' | '\u{2e80}'..='\u{2fdf}' | '\u{f900}'..='\u{faff}' => {
                text.extend(character.nfkc());
            }
            // The bullets of Symbol and Wingdings.
            '\u{f0b7}' | '\u{f0a7}' | '\u{f06c}' | '\u{f06e}' | '\u{f0d8}' => text.push('•'),
            '\u{ad}' => text.push('-'),
            _ if character.is_whitespace() => text.push(' '),
            '\u{e000}'..='\u{f8ff}' | '\u{fffd}'..='\u{ffff}' | '\u{f0000}'.. => return None,
            _ if character.is_control() => return None,
            _ => text.push(character),
        }
    }
    Some(text)
}

impl<'a> Device<'a> for Canvas {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, _: &DrawMode) {
        let vertical = run.writing_mode() == WritingMode::Vertical;
        for glyph in run.glyphs() {
            self.add(glyph, props.transform * glyph.transform(), vertical);
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        self.has_pictures = true;
        let path = props.transform * path;
        let is_thin = |shape: &Rect| shape.width().min(shape.height()) <= THICKEST_RULE;
        if matches!(mode, DrawMode::Fill(_)) {
            let shapes = path.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_)));
            self.rules.extend(shapes.map(|shape| shape.bounding_box()).filter(is_thin));
        } else {
            let straight = path.segments().filter(|segment| matches!(segment, PathSeg::Line(_)));
            self.rules.extend(straight.map(|line| Shape::bounding_box(&line)).filter(is_thin));
        }
    }

    fn draw_image(&mut self, _: Image<'a, '_>, _: ImageDrawProps<'a>) {
        self.has_pictures = true;
    }

    fn push_clip_path(&mut self, _: &ClipPath) {}

    fn pop_clip(&mut self) {}

    fn push_transparency_group(
        &mut self,
        _: f32,
        _: Option<SoftMask<'a>>,
        _: BlendMode,
        _: bool,
        _: bool,
    ) {
    }

    fn pop_transparency_group(&mut self) {}
}
