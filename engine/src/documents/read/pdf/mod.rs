//! PDF to text.
//!
//! hayro interprets each page and `canvas` collects what it draws. From there: glyphs join into
//! `fragments`, ruled `tables` claim theirs, `order` makes lines of the rest, and `prose` joins
//! lines into paragraphs. Distances are in points, with y growing down the page.

mod canvas;
mod fragments;
mod order;
mod prose;
mod tables;

use hayro_interpret::InterpreterCache;
use hayro_interpret::hayro_syntax::{DecryptionError, LoadPdfError, Pdf};

use super::{Extracted, Format, ReadError};
use canvas::Canvas;

pub(super) fn extract(bytes: Vec<u8>, password: Option<&str>) -> Result<Extracted, ReadError> {
    let pdf = open(bytes, password)?;
    let cache = InterpreterCache::new();
    let (mut pages, mut legible, mut illegible, mut has_pictures) = (Vec::new(), 0, 0, false);
    for page in pdf.pages().iter() {
        let canvas = Canvas::of(page, &cache);
        legible += canvas.legible;
        illegible += canvas.illegible;
        has_pictures |= canvas.has_pictures;
        let layers = canvas.into_layers();
        pages.push(layers.flat_map(|it| order::lines(tables::gather(it))).collect());
    }
    if illegible * 2 > legible {
        return Err(ReadError::Garbled);
    }
    if legible == 0 && has_pictures {
        return Err(ReadError::Scanned);
    }
    let (text, page_starts) = prose::write(&pages);
    let mut extracted = Extracted::new(Format::Pdf, text);
    extracted.layout.page_starts = page_starts;
    Ok(extracted)
}

/// One password covers a whole folder, where other files may be encrypted with the empty one.
fn open(bytes: Vec<u8>, password: Option<&str>) -> Result<Pdf, ReadError> {
    const LOCKED: LoadPdfError = LoadPdfError::Decryption(DecryptionError::PasswordProtected);
    let bytes = std::sync::Arc::new(bytes);
    let opened = match (Pdf::new(bytes.clone()), password) {
        (Err(LOCKED), Some(password)) => Pdf::new_with_password(bytes, password),
        (opened, _) => opened,
    };
    opened.map_err(|error| match error {
        LOCKED if password.is_some() => ReadError::WrongPassword,
        LOCKED => ReadError::Locked,
        LoadPdfError::Decryption(cause) => ReadError::damaged(Format::Pdf, cause),
        LoadPdfError::Invalid => ReadError::damaged(Format::Pdf, "its pages cannot be found"),
    })
}
