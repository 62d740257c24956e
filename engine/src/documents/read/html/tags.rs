//! Tokens, and what each tag means for the text.

use html5gum::{DefaultEmitter, State, Token, Tokenizer};

pub(super) type Tag = html5gum::StartTag<()>;

pub(super) fn tokens(html: &str) -> impl Iterator<Item = Token> {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let mut tokenizer = Tokenizer::new_with_emitter(html, emitter);
    std::iter::from_fn(move || {
        let Ok(token) = tokenizer.next()?;
        // XHTML's `<script/>` and SVG's `<title/>` have no content to swallow.
        if matches!(&token, Token::StartTag(tag) if tag.self_closing) {
            tokenizer.set_state(State::Data);
        }
        Some(token)
    })
}

pub(super) fn attribute<'a>(tag: &'a Tag, name: &str) -> Option<&'a str> {
    str::from_utf8(tag.attributes.get(name.as_bytes())?).ok()
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Inline,
    Superscript,
    /// Has no content and no end tag.
    Void,
    LineBreak,
    Rule,
    /// Holds code or markup, not prose.
    Dropped,
    Title,
    /// `html` and `body`, whose end tags close nothing.
    Root,
    Block,
    Paragraph,
    Heading(u8),
    Preformatted,
    List,
    Item,
    /// A term or its definition, or a menu option.
    Entry,
    Table,
    RowGroup,
    Row,
    Cell,
}

impl Role {
    pub fn of(name: &[u8]) -> Self {
        match name {
            b"area" | b"base" | b"col" | b"embed" | b"frame" | b"head" | b"img" | b"input"
            | b"link" | b"meta" | b"param" | b"source" | b"track" | b"wbr" => Self::Void,
            b"sup" => Self::Superscript,
            b"br" => Self::LineBreak,
            b"hr" => Self::Rule,
            b"annotation" | b"iframe" | b"noembed" | b"noscript" | b"script" | b"style"
            | b"template" => Self::Dropped,
            b"title" => Self::Title,
            b"html" | b"body" => Self::Root,
            b"address" | b"article" | b"aside" | b"blockquote" | b"caption" | b"center"
            | b"details" | b"dialog" | b"div" | b"fieldset" | b"figcaption" | b"figure"
            | b"footer" | b"form" | b"header" | b"legend" | b"main" | b"nav" | b"section"
            | b"summary" => Self::Block,
            b"p" => Self::Paragraph,
            [b'h', level @ b'1'..=b'6'] => Self::Heading(level - b'0'),
            b"pre" | b"xmp" => Self::Preformatted,
            b"dl" | b"menu" | b"ol" | b"select" | b"ul" => Self::List,
            b"li" => Self::Item,
            b"dd" | b"dt" | b"option" => Self::Entry,
            b"table" => Self::Table,
            b"tbody" | b"tfoot" | b"thead" => Self::RowGroup,
            b"tr" => Self::Row,
            b"td" | b"th" => Self::Cell,
            _ => Self::Inline,
        }
    }

    pub fn is_void(self) -> bool {
        matches!(self, Self::Void | Self::LineBreak | Self::Rule)
    }

    pub fn is_block(self) -> bool {
        use Role::*;
        !matches!(self, Inline | Superscript | Void | LineBreak | Dropped | Title)
    }

    /// Whether an open element of this role keeps a tag of another from closing what lies outside.
    pub fn shields_from(self, tag: Role) -> bool {
        match tag {
            Self::Table | Self::Dropped => false,
            Self::RowGroup | Self::Row | Self::Cell => self == Self::Table,
            Self::Item | Self::Entry => matches!(self, Self::List | Self::Table),
            _ => self == Self::Table,
        }
    }
}
