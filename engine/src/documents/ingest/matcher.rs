//! Finds which of a file's chunks are stored already.

use foldhash::HashMap;

use crate::documents::chunks::Stored;
use crate::schema::Row;
use crate::write::HIDDEN_TAG;

/// Hands out each stored chunk once, to a chunk of the file with the same text and visibility.
pub(super) struct Matcher<'a>(HashMap<(&'a str, bool), Vec<usize>>);

impl<'a> Matcher<'a> {
    pub(super) fn new(stored: &'a [Stored], reusable: impl Fn(&Row) -> bool) -> Self {
        let mut by_text: HashMap<_, Vec<_>> = HashMap::default();
        for (index, Stored { row, .. }) in stored.iter().enumerate().rev() {
            let hidden = row.record.risk_tags.iter().any(|tag| tag == HIDDEN_TAG);
            if reusable(row) {
                by_text.entry((row.record.text.as_str(), hidden)).or_default().push(index);
            }
        }
        Self(by_text)
    }

    pub(super) fn take(&mut self, text: &'a str, hidden: bool) -> Option<usize> {
        if self.0.is_empty() { None } else { self.0.get_mut(&(text, hidden))?.pop() }
    }
}
