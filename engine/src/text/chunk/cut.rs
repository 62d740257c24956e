//! Fills chunks from one section.

use std::ops::Range;

use super::anchors::{Anchor, anchors};
use super::breaks::Break;
use super::lines::{advance, retreat, trim};
use super::sections::Section;
use super::{ChunkOptions, Syntax};

/// Any character fits, so every chunk makes progress.
const SMALLEST_SIZE: usize = 16;

pub(super) struct Cutter<'a> {
    text: &'a str,
    breaks: &'static [Break],
    size: usize,
    overlap: usize,
}

impl<'a> Cutter<'a> {
    pub fn new(text: &'a str, syntax: Syntax, options: &ChunkOptions) -> Self {
        let size = options.size.max(SMALLEST_SIZE);
        Self { text, breaks: Break::ranked(syntax), size, overlap: options.overlap.min(size / 4) }
    }

    pub fn cut(&self, section: &Section, mut emit: impl FnMut(Range<usize>)) {
        let last = Anchor { at: section.range.end, cuts_paragraph: false };
        let inner = anchors(self.text, section.body.clone(), self.size.saturating_mul(2));
        // The next chunk starts at `start`, and repeats what lies before `covered`.
        let (mut start, mut covered) = (section.range.start, section.range.start);
        for anchor in inner.into_iter().chain([last]) {
            let mut fresh = trim(self.text, covered..anchor.at);
            while !fresh.is_empty() {
                let mut room = self.room(trim(self.text, start..fresh.end).start);
                if room.end <= fresh.start {
                    room = self.room(fresh.start);
                }
                let (end, cuts_paragraph) = if fresh.end <= room.end {
                    (fresh.end, anchor.cuts_paragraph)
                } else {
                    self.best_break(&room, fresh.start, &section.body)
                };
                let range = trim(self.text, room.start..end);
                covered = end;
                start = if cuts_paragraph { self.overlap_start(&range) } else { end };
                fresh = trim(self.text, end..fresh.end);
                emit(range);
            }
        }
    }

    fn room(&self, start: usize) -> Range<usize> {
        start..advance(self.text, start, self.size)
    }

    /// Where in `room` to end a chunk that takes in `fresh`, and whether that cuts a paragraph.
    fn best_break(&self, room: &Range<usize>, fresh: usize, body: &Range<usize>) -> (usize, bool) {
        let mut window = advance(self.text, room.start, self.size / 3).max(fresh + 1)..room.end + 1;
        // Breaking inside the body keeps some of it with the headings on either side.
        if window.contains(&body.start) {
            window.start = body.start + 1;
        }
        if window.contains(&body.end) {
            window.end = body.end;
        }
        self.breaks
            .iter()
            .find_map(|kind| Some((kind.last(self.text, window.clone())?, kind.cuts_paragraph())))
            .unwrap_or((room.end, true))
    }

    /// Where the chunk after `chunk` starts, so as to repeat whole sentences or words of its end.
    fn overlap_start(&self, chunk: &Range<usize>) -> usize {
        let earliest = retreat(self.text, chunk.end, self.overlap);
        if earliest <= chunk.start {
            return chunk.end;
        }
        [Break::Sentence, Break::Line, Break::Clause, Break::Word]
            .iter()
            .filter(|kind| self.breaks.contains(kind))
            .find_map(|kind| kind.first(self.text, earliest..chunk.end))
            .unwrap_or(earliest)
    }
}
