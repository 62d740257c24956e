//! Numbers the terms of many texts, analysing each distinct span once.

use std::ops::Range;

use foldhash::HashMap;

use super::analyser::{Role, Terms, span_terms};
use super::blocks::{first_of, sixteen_at};
use super::numbering::Numbering;

#[derive(Clone, Copy)]
pub(super) struct Occurrence {
    pub(super) term: u32,
    pub(super) role: Role,
}

/// The terms of one span.
#[derive(Clone, Copy)]
pub(super) struct Analysis {
    /// Most spans have one term, which this saves fetching.
    pub(super) only: Option<Occurrence>,
    start: u32,
    end: u32,
}

#[derive(Default)]
pub(super) struct Vocabulary {
    pub(super) terms: Numbering,
    /// Spans of up to 16 bytes, padded with zeros, which no span contains.
    short_spans: HashMap<[u64; 2], Analysis>,
    long_spans: HashMap<Box<str>, Analysis>,
    occurrences: Vec<Occurrence>,
    /// The terms so far of the spans that are being analysed, innermost last.
    pending: Vec<Occurrence>,
}

impl Vocabulary {
    /// `span` is part of `text`.
    #[inline(always)]
    pub(super) fn analysis(&mut self, text: &str, span: &str) -> Analysis {
        if span.len() > 16 {
            return self.of_long(span);
        }
        let start = span.as_ptr() as usize - text.as_ptr() as usize;
        let key = bytemuck::cast(first_of(sixteen_at(text.as_bytes(), start), span.len()));
        self.short_spans.get(&key).copied().unwrap_or_else(|| self.add_short(key, span))
    }

    pub(super) fn occurrences(&self, analysis: Analysis) -> &[Occurrence] {
        &self.occurrences[analysis.range()]
    }

    #[inline(never)]
    fn add_short(&mut self, key: [u64; 2], span: &str) -> Analysis {
        let analysis = self.analyse(span);
        self.short_spans.insert(key, analysis);
        analysis
    }

    #[inline(never)]
    fn of_long(&mut self, span: &str) -> Analysis {
        self.long_spans.get(span).copied().unwrap_or_else(|| {
            let analysis = self.analyse(span);
            self.long_spans.insert(span.into(), analysis);
            analysis
        })
    }

    fn analyse(&mut self, span: &str) -> Analysis {
        let outer = self.pending.len();
        span_terms(span, self);
        let only = if let [only] = self.pending[outer..] { Some(only) } else { None };
        let start = self.occurrences.len() as u32;
        self.occurrences.extend(self.pending.drain(outer..));
        Analysis { only, start, end: self.occurrences.len() as u32 }
    }
}

impl Analysis {
    fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl Terms for Vocabulary {
    fn term(&mut self, text: &str, role: Role) {
        self.pending.push(Occurrence { term: self.terms.number(text), role });
    }

    fn word(&mut self, word: &str) {
        let analysis = self.analysis(word, word);
        self.pending.extend_from_slice(&self.occurrences[analysis.range()]);
    }
}
