//! A small XML tree. Names lose their prefixes, so strict and transitional files read alike.

use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::super::{Format, ReadError};

/// Bounds the recursion of everything that walks a tree.
const DEEPEST_NESTING: usize = 160;
/// Bounds the memory of one tree.
const MOST_ELEMENTS: usize = 5_000_000;

#[derive(Default)]
pub(super) struct Element {
    pub name: String,
    attributes: Vec<(String, String)>,
    pub children: Vec<Element>,
    pub text: String,
}

impl Element {
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// The descendant at a path such as `pPr/numPr`.
    pub fn find(&self, path: &str) -> Option<&Element> {
        path.split('/').try_fold(self, |at, name| at.children.iter().find(|it| it.name == name))
    }

    pub fn value(&self, path: &str) -> Option<&str> {
        self.find(path)?.attribute("val")
    }

    pub fn number(&self, path: &str) -> Option<u32> {
        self.value(path)?.parse().ok()
    }

    /// The state of an on-or-off property, if it is set.
    pub fn switch(&self, path: &str) -> Option<bool> {
        Some(!matches!(self.find(path)?.attribute("val"), Some("0" | "false" | "off")))
    }

    fn new(tag: &BytesStart) -> Result<Self, quick_xml::Error> {
        let mut element = Self { name: tag.local_name().into_inner().into(), ..Self::default() };
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0)?.into_owned();
            element.attributes.push((attribute.key.local_name().into_inner().into(), value));
        }
        Ok(element)
    }
}

/// Visits each element that has `depth` ancestors, holding only one in memory at a time.
pub(super) fn each_element(
    xml: &str,
    depth: usize,
    mut visit: impl FnMut(&Element),
) -> Result<(), ReadError> {
    let damaged = |error: quick_xml::Error| ReadError::damaged(Format::Docx, error);
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    let mut open: Vec<Element> = Vec::new();
    let mut held = 0;
    loop {
        match (reader.read_event().map_err(damaged)?, open.last_mut()) {
            (Event::Start(tag), _) => {
                open.push(Element::new(&tag).map_err(damaged)?);
                held += 1;
                if open.len() > DEEPEST_NESTING || held > MOST_ELEMENTS {
                    let cause = "one paragraph or table is nested too deeply, or too large";
                    return Err(ReadError::damaged(Format::Docx, cause));
                }
            }
            (Event::End(_), _) => {
                let element = open.pop().unwrap_or_default();
                if open.len() == depth {
                    visit(&element);
                    held = 0;
                } else if let Some(parent) = open.last_mut() {
                    parent.children.push(element);
                }
            }
            (Event::Text(text), Some(element)) => element.text.push_str(&text),
            (Event::CData(text), Some(element)) => element.text.push_str(&text),
            (Event::GeneralRef(entity), Some(element)) => {
                element.text.extend(entity.resolve_char_ref().map_err(damaged)?);
                element.text.extend(resolve_predefined_entity(&entity));
            }
            (Event::Eof, None) => return Ok(()),
            (Event::Eof, Some(_)) => {
                return Err(ReadError::damaged(Format::Docx, "it is cut short"));
            }
            _ => {}
        }
    }
}
