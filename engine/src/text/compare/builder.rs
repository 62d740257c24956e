//! Collects terms into clauses, and tells each clause's subject from its predicate.

use super::grammar::Tense;
use super::quantity::Lead;
use super::roles;
use super::term::{Link, Mood, Term};

pub(super) struct Clause {
    pub number: u8,
    /// Where its terms begin.
    pub start: usize,
    /// Where its predicate begins, once that is known.
    pub verb: Option<usize>,
    /// The predicate was taken to begin at a colon or a likely verb, and a surer sign may yet come.
    pub guess: Option<Guess>,
    pub link: Link,
    pub starts_phrase: bool,
    pub is_negated: bool,
    pub is_former: bool,
    pub is_change: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Guess {
    Colon,
    Verb,
}

impl Clause {
    fn new(number: u8, start: usize) -> Clause {
        Clause {
            number,
            start,
            verb: None,
            guess: None,
            link: Link::None,
            starts_phrase: true,
            is_negated: false,
            is_former: false,
            is_change: false,
        }
    }
}

/// A sentence in the making.
pub(super) struct Builder<'a> {
    pub terms: &'a mut Vec<Term>,
    /// Where this sentence's terms begin.
    pub first: usize,
    pub mood: Mood,
    pub clause: Clause,
    /// These two apply to the next term.
    pub lead: Lead,
    pub dropped: u8,
}

impl<'a> Builder<'a> {
    pub fn new(terms: &'a mut Vec<Term>, mood: Mood) -> Self {
        let first = terms.len();
        Builder { terms, first, mood, clause: Clause::new(0, first), lead: Lead::None, dropped: 0 }
    }

    pub fn copula(&mut self, tense: Tense) {
        self.predicate(None);
        self.tie(Link::Is);
        self.mood.is_past |= tense == Tense::Past;
        self.mood.is_present |= tense == Tense::Present;
    }

    pub fn tie(&mut self, link: Link) {
        self.mood.has_copula |= link == Link::Is;
        (self.clause.link, self.clause.starts_phrase) = (link, true);
    }

    /// Ends the subject here, unless it has surely ended already.
    pub fn predicate(&mut self, guess: Option<Guess>) {
        match (self.clause.verb, self.clause.guess) {
            // What came before the colon was a heading or a speaker.
            (Some(colon), Some(Guess::Colon)) => self.restart_at(colon),
            (Some(verb), Some(Guess::Verb)) if guess.is_none() => {
                // In "everyone agrees the port is", a clause began after the first verb.
                if self
                    .terms
                    .get(verb + 1)
                    .is_some_and(|next| next.starts_phrase && next.link == Link::None)
                {
                    self.restart_at(verb + 1);
                }
            }
            (Some(_), _) => return,
            (None, _) => {}
        }
        (self.clause.verb, self.clause.guess) = (Some(self.terms.len()), guess);
    }

    /// Makes the terms from `start` on a clause of their own.
    fn restart_at(&mut self, start: usize) {
        self.clause.number = self.clause.number.saturating_add(1);
        self.clause.start = start;
        for term in &mut self.terms[start..] {
            term.clause = self.clause.number;
            term.link = if term.link == Link::Is { Link::None } else { term.link };
        }
    }

    pub fn push(&mut self, term: Term) {
        let Clause { number, link, starts_phrase, is_former, .. } = self.clause;
        self.terms.push(Term {
            after: std::mem::take(&mut self.dropped),
            clause: number,
            link,
            starts_phrase,
            is_former,
            ..term
        });
        (self.clause.starts_phrase, self.lead) = (false, Lead::None);
    }

    pub fn close_clause(&mut self) {
        let Clause { number, start, verb, is_negated, .. } = self.clause;
        for (at, term) in self.terms.iter_mut().enumerate().skip(start) {
            term.is_negated = is_negated;
            term.in_subject = verb.is_some_and(|verb| at < verb);
        }
        roles::mark_labels(&mut self.terms[start..]);
        let is_empty = self.terms.len() == start;
        self.clause = Clause::new(number.saturating_add(u8::from(!is_empty)), self.terms.len());
    }
}
