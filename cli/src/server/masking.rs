//! Writes JSON with the credentials in its strings masked. The engine masks texts as it stores or
//! serves them, but not refs, paths, headings or names, and a policy can turn that off.

use std::io::{self, Write};

use lazaretto::text::secrets;
use serde::Serialize;
use serde_json::ser::{CharEscape, Formatter};

/// No credential is shorter.
const SHORTEST: usize = 6;

/// Gathers each string whole, behind the field's name, since that may be what gives it away.
#[derive(Default)]
struct Masking {
    text: String,
    /// Where the string starts in `text`.
    start: usize,
    in_name: bool,
}

impl Formatter for Masking {
    fn begin_object_key<W: ?Sized + Write>(&mut self, to: &mut W, first: bool) -> io::Result<()> {
        (self.start, self.in_name) = (0, true);
        to.write_all(if first { b"" } else { b"," })
    }

    fn begin_string<W: ?Sized + Write>(&mut self, _: &mut W) -> io::Result<()> {
        self.text.truncate(self.start);
        Ok(())
    }

    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        _: &mut W,
        part: &str,
    ) -> io::Result<()> {
        self.text.push_str(part);
        Ok(())
    }

    fn write_char_escape<W: ?Sized + Write>(
        &mut self,
        _: &mut W,
        it: CharEscape,
    ) -> io::Result<()> {
        self.text.push(match it {
            CharEscape::Quote => '"',
            CharEscape::ReverseSolidus => '\\',
            CharEscape::Solidus => '/',
            CharEscape::Backspace => '\x08',
            CharEscape::FormFeed => '\x0C',
            CharEscape::LineFeed => '\n',
            CharEscape::CarriageReturn => '\r',
            CharEscape::Tab => '\t',
            CharEscape::AsciiControl(byte) => byte.into(),
        });
        Ok(())
    }

    fn end_string<W: ?Sized + Write>(&mut self, to: &mut W) -> io::Result<()> {
        let (label, string) = self.text.split_at(self.start);
        if string.len() < SHORTEST {
            serde_json::to_writer(to, string)?;
        } else {
            let masked = secrets::mask(&self.text);
            // The prefix is gone only if the name is itself a credential.
            let alone = || secrets::mask(string);
            serde_json::to_writer(to, &masked.strip_prefix(label).map_or_else(alone, Into::into))?;
        }
        if std::mem::take(&mut self.in_name) {
            self.text.push_str(": ");
            self.start = self.text.len();
        }
        Ok(())
    }
}

pub fn to_json(reply: &impl Serialize) -> serde_json::Result<Vec<u8>> {
    let mut json = serde_json::Serializer::with_formatter(Vec::new(), Masking::default());
    reply.serialize(&mut json).map(|()| json.into_inner())
}
