//! Word documents to text.

mod body;
mod math;
mod numbering;
mod package;
mod styles;
mod xml;

use super::{Extracted, Format, ReadError};
use body::Body;
use package::{Package, damaged};

/// The parts that follow the body, by the kind of link to them, with a heading for each.
const APPENDED: [(&str, &str); 5] = [
    ("footnotes", "Footnotes"),
    ("endnotes", "Endnotes"),
    ("comments", "Comments"),
    ("header", "Page headers"),
    ("footer", "Page footers"),
];

pub(super) fn extract(bytes: &[u8]) -> Result<Extracted, ReadError> {
    let mut package = Package::open(bytes)?;
    let main = package.links("")?.into_iter().find(|link| link.kind == "officeDocument");
    let main = main.map_or("word/document.xml".to_owned(), |link| link.part);
    let links = package.links(&main)?;
    let parts = |kind| links.iter().filter(move |it| it.kind == kind).map(|it| it.part.as_str());

    let mut body = Body::default();
    for part in parts("styles") {
        package.each_element(part, 1, |style| body.styles.define(style))?;
    }
    for part in parts("numbering") {
        package.each_element(part, 1, |list| body.numbering.define(list))?;
    }
    let mut has_body = false;
    package.each_element(&main, 2, |block| {
        has_body = true;
        body.block(block);
    })?;
    if !has_body {
        return Err(damaged("the archive holds no Word document"));
    }
    for (kind, heading) in APPENDED {
        let mut heading = Some(heading);
        for part in parts(kind) {
            package.each_element(part, 1, |note| body.note(note, &mut heading))?;
        }
    }
    Ok(body.writer.finish(Format::Docx))
}
