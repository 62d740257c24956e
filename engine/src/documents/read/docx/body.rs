//! Turns paragraphs, tables and notes into calls on the Markdown writer.

use super::super::markdown::{Gap, WIDEST_SPAN, Writer};
use super::math;
use super::numbering::Numbering;
use super::styles::{Properties, Styles};
use super::xml::Element;

#[derive(Default)]
pub(super) struct Body {
    pub styles: Styles,
    pub numbering: Numbering,
    pub writer: Writer,
    /// How many tables and text boxes are open.
    frames: usize,
}

impl Body {
    pub fn block(&mut self, element: &Element) {
        match element.name.as_str() {
            "p" => self.paragraph(element),
            "tbl" | "txbxContent" => {
                self.writer.gap(Gap::Paragraph);
                self.frames += 1;
                self.blocks(element);
                self.frames -= 1;
                self.writer.gap(Gap::Paragraph);
            }
            "tr" if element.find("trPr/del").is_some() => {}
            "tr" => {
                self.writer.end_row();
                self.blocks(element);
                self.writer.end_row();
            }
            "tc" => {
                self.writer.start_cell();
                self.blocks(element);
                let columns = element.number("tcPr/gridSpan").unwrap_or(1).min(WIDEST_SPAN);
                (1..columns).for_each(|_| self.writer.start_cell());
            }
            _ => self.blocks(element),
        }
    }

    /// Writes a note, a comment or a block of a page's margin. The first with text takes `heading`.
    pub fn note(&mut self, note: &Element, heading: &mut Option<&str>) {
        if !has_text(note) {
            return;
        }
        if let Some(heading) = heading.take() {
            self.writer.start_heading(1);
            self.writer.words(heading, false);
            self.writer.end_block(Gap::Paragraph);
        }
        if let Some(label) = note_label(&note.name, note) {
            let author = note.attribute("author").map(|name| format!(" ({name})"));
            self.writer.start_item(0, &format!("{label}{}:", author.unwrap_or_default()));
        }
        self.block(note);
    }

    fn blocks(&mut self, parent: &Element) {
        current_children(parent).for_each(|child| self.block(child));
    }

    fn paragraph(&mut self, paragraph: &Element) {
        if paragraph.find("pPr/rPr/del").is_some() && !has_text(paragraph) {
            return;
        }
        let properties = self.styles.resolve(paragraph);
        let depth = properties.list_level.unwrap_or(0) as usize;
        let label = properties.list.and_then(|list| self.numbering.next_label(list, depth));
        match (properties.outline_level, &label) {
            (Some(level @ 0..9), _) => {
                self.writer.start_heading(level as usize + 1);
                label.iter().for_each(|label| self.writer.words(&format!("{label} "), false));
            }
            (_, Some(label)) => self.writer.start_item(depth, label),
            _ => self.writer.gap(Gap::Paragraph),
        }
        let mut boxes = Vec::new();
        self.inline(paragraph, properties, &mut boxes);
        let is_item = label.is_some() && !matches!(properties.outline_level, Some(0..9));
        self.writer.end_block(if is_item { Gap::Line } else { Gap::Paragraph });
        boxes.into_iter().for_each(|text_box| self.block(text_box));
    }

    /// Text boxes are set aside in `boxes`, so that they do not interrupt a sentence.
    fn inline<'a>(&mut self, parent: &'a Element, style: Properties, boxes: &mut Vec<&'a Element>) {
        let hidden = style.is_hidden(self.frames == 0);
        for element in current_children(parent) {
            match element.name.as_str() {
                "t" => self.writer.words(&element.text, hidden),
                "r" => {
                    if element.value("rPr/vertAlign") == Some("superscript") && has_text(element) {
                        self.writer.start_superscript();
                    }
                    self.inline(element, self.styles.resolve(element).or(style), boxes);
                }
                "tab" | "ptab" => self.writer.gap(Gap::Space),
                "br" | "cr" => self.writer.gap(Gap::Line),
                "noBreakHyphen" => self.writer.words("-", hidden),
                "oMath" => self.writer.words(&format!(" {} ", math::linear(element)), hidden),
                "txbxContent" => boxes.push(element),
                "pPr" | "rPr" | "rt" => {}
                name => match name.strip_suffix("Reference").and_then(|it| note_label(it, element))
                {
                    Some(label) => self.writer.words(&label, hidden),
                    None => self.inline(element, style, boxes),
                },
            }
        }
    }
}

/// The children but for tracked deletions, and the copies that are kept for older programs.
fn current_children(parent: &Element) -> impl Iterator<Item = &Element> {
    let count = if parent.name == "AlternateContent" { 1 } else { usize::MAX };
    let children = parent.children.iter().take(count);
    children.filter(|child| !matches!(child.name.as_str(), "del" | "moveFrom"))
}

fn has_text(element: &Element) -> bool {
    element.name == "t" && !element.text.trim().is_empty()
        || current_children(element).any(has_text)
}

fn note_label(kind: &str, element: &Element) -> Option<String> {
    let prefix = match kind {
        "footnote" => "",
        "endnote" => "e",
        "comment" => "c",
        _ => return None,
    };
    Some(format!("[^{prefix}{}]", element.attribute("id")?))
}
