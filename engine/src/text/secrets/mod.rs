//! Finds and masks credentials.

mod assignments;
mod formats;
mod values;

use std::borrow::Cow;
use std::ops::Range;

use super::redact::replace;

/// A credential in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secret {
    /// The format, such as `aws_access_key` or `password`.
    pub kind: &'static str,
    /// The bytes of the secret itself, without any label.
    pub span: Range<usize>,
}

/// The credentials in `text`, in order and without overlaps.
pub fn find(text: &str) -> Vec<Secret> {
    let mut secrets = Vec::new();
    formats::find_private_keys(text, &mut secrets);
    formats::find_tokens(text, &mut secrets);
    assignments::find_url_passwords(text, &mut secrets);
    assignments::find_labelled(text, &mut secrets);
    // The sort is stable, so a known format names a secret that also has a label.
    secrets.sort_by_key(|secret| secret.span.start);
    secrets.dedup_by(|next, kept| {
        let overlaps = next.span.start < kept.span.end;
        if overlaps {
            kept.span.end = kept.span.end.max(next.span.end);
        }
        overlaps
    });
    secrets
}

/// `text` with `[masked:<kind>]` in place of each credential. Masking it again changes nothing.
pub fn mask(text: &str) -> Cow<'_, str> {
    let secrets = find(text);
    if secrets.is_empty() {
        return Cow::Borrowed(text);
    }
    Cow::Owned(replace(
        text,
        secrets.into_iter().map(|secret| (secret.span, format!("{MARKER}{}]", secret.kind))),
    ))
}

const MARKER: &str = "[masked:";

/// The length of the prefix of `bytes` whose bytes all pass.
fn run_length(bytes: &[u8], passes: impl Fn(u8) -> bool) -> usize {
    bytes.iter().take_while(|&&byte| passes(byte)).count()
}
