//! Replaces spans of text with markers.

use std::ops::Range;

/// `text` with `[redacted]` in place of each span. Spans may overlap, come in any order, or split a character, which is
/// then removed whole.
pub fn redact_spans(text: &str, spans: &[Range<usize>]) -> String {
    let whole = spans.iter().filter(|span| !span.is_empty() && span.start < text.len());
    let whole =
        whole.map(|span| text.floor_char_boundary(span.start)..text.ceil_char_boundary(span.end));
    replace(text, merged(whole.collect()).into_iter().map(|span| (span, "[redacted]")))
}

/// The same bytes as ordered spans that do not touch.
pub(super) fn merged(mut spans: Vec<Range<usize>>) -> Vec<Range<usize>> {
    spans.sort_unstable_by_key(|span| span.start);
    spans.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    spans
}

/// The spans must be ordered and disjoint.
pub(super) fn replace(
    text: &str,
    markers: impl Iterator<Item = (Range<usize>, impl AsRef<str>)>,
) -> String {
    let (mut replaced, mut copied) = (String::with_capacity(text.len()), 0);
    for (span, marker) in markers {
        replaced.push_str(&text[copied..span.start]);
        replaced.push_str(marker.as_ref());
        copied = span.end;
    }
    replaced + &text[copied..]
}
