//! Cuts that an edit elsewhere cannot move.
//!
//! Filling chunks from the top would let one added word shift every later boundary. So each line
//! gets a priority from its own content, and a line that outranks all others within `reach` of it
//! always starts a chunk. An edit disturbs chunks only as far as the next such line.

use std::collections::VecDeque;
use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64;

use super::breaks::ends_sentence;
use super::lines::lines;

#[derive(Clone, Copy)]
pub(super) struct Anchor {
    pub at: usize,
    pub cuts_paragraph: bool,
}

/// The anchors in a range of `text`, in order, more than `reach` from each other and from its ends.
pub(super) fn anchors(text: &str, range: Range<usize>, reach: usize) -> Vec<Anchor> {
    let mut found = Vec::new();
    if range.len() / 2 <= reach {
        return found;
    }
    // The distance and priority of lines within reach that no later line outranks.
    let mut rivals: VecDeque<(usize, u64)> = VecDeque::new();
    let mut leader: Option<(usize, Anchor)> = None;
    let mut previous = "";
    for line in lines(text, range) {
        let above = std::mem::replace(&mut previous, line.text);
        if line.text.is_empty() {
            continue;
        }
        let out_of_reach = |distance: usize| line.distance - distance > reach;
        found.extend(leader.take_if(|(distance, _)| out_of_reach(*distance)).map(|won| won.1));

        let priority = u64::from(above.is_empty()) << 63
            | u64::from(above.is_empty() || ends_sentence(above)) << 62
            | xxh3_64(line.text.as_bytes()) >> 2;
        while rivals.pop_front_if(|rival| out_of_reach(rival.0)).is_some() {}
        while rivals.pop_back_if(|rival| rival.1 < priority).is_some() {}
        if rivals.is_empty() && out_of_reach(0) {
            let anchor = Anchor { at: line.start, cuts_paragraph: !above.is_empty() };
            leader = Some((line.distance, anchor));
        }
        rivals.push_back((line.distance, priority));
    }
    found
}
