//! Web pages to text. Tokens are handled as they come, so nesting costs no call stack.

mod css;
mod page;
mod stack;
mod tags;
mod visibility;

use encoding_rs::Encoding;
use html5gum::{Token, Tokenizer};

use super::{Extracted, ReadError, decode};
use css::Sheet;
use page::Page;
use tags::{attribute, tokens};

/// How far into a page its `meta` tags are looked for.
const HEAD: usize = 64 << 10;

pub(super) fn extract(
    bytes: &[u8],
    stated: Option<&'static Encoding>,
) -> Result<Extracted, ReadError> {
    let html = decode::text(bytes, stated.or_else(|| declared_encoding(bytes)))?;
    let html = html.trim_start_matches('\u{feff}');
    let mut page = Page::new(style_sheet(html));
    for token in tokens(html) {
        match token {
            Token::StartTag(tag) => page.open(&tag)?,
            Token::EndTag(tag) => page.close(&tag.name),
            Token::String(text) => page.text(&String::from_utf8_lossy(&text)),
            _ => {}
        }
    }
    Ok(page.finish())
}

fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    Tokenizer::new(&bytes[..bytes.len().min(HEAD)]).flatten().find_map(|token| {
        let label = match token {
            Token::StartTag(tag) if tag.name.as_slice() == b"meta" => {
                attribute(&tag, "charset").map(str::to_owned).or_else(|| {
                    let content = attribute(&tag, "content")?.to_ascii_lowercase();
                    Some(content.split_once("charset=")?.1.to_owned())
                })?
            }
            _ => return None,
        };
        // A page whose tags could be read as ASCII is not UTF-16, whatever it declares.
        Some(Encoding::for_label(label.as_bytes())?.output_encoding())
    })
}

/// A rule applies to the elements before it too, so all are gathered first.
fn style_sheet(html: &str) -> Sheet {
    let mut sheet = Sheet::default();
    let mut in_style = false;
    for token in tokens(html) {
        match token {
            Token::StartTag(tag) if tag.name.as_slice() == b"style" => {
                in_style = attribute(&tag, "media").is_none_or(css::is_for_every_screen);
            }
            Token::String(rules) if in_style => sheet.add(&String::from_utf8_lossy(&rules)),
            Token::EndTag(_) => in_style = false,
            _ => {}
        }
    }
    sheet
}
