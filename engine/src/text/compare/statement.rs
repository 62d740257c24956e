//! A text analysed once, for comparison with many others.

use std::ops::Range;
use std::sync::OnceLock;

use super::focus::Focus;
use super::grammar::{Function, GRAMMAR};
use super::overlap::is_one_stretch;
use super::parse::parse;
use super::term::{
    Ending, KeyFilter, Kind, Link, MAX_TERMS, Mood, Sentence, Term, TermSet, sorted_keys,
};
use crate::text::fold::readable;
use crate::text::lexicon::Key;
use crate::text::tokens::tokens;

/// The sentences of a text that bear on a query.
#[derive(Clone, Debug)]
pub struct Statement {
    terms: Vec<Term>,
    parts: Vec<Part>,
    digest: Key,
    /// Sorted, and built only if needed.
    keys: OnceLock<Vec<Key>>,
}

#[derive(Clone, Debug)]
pub(super) struct Part {
    terms: Range<usize>,
    mood: Mood,
    pub keys: KeyFilter,
    /// How many of the query's terms it has.
    relevance: usize,
    answers_query: bool,
    answer: TermSet,
    /// It bears on the query enough that support for the text must cover it.
    pub is_claimed: bool,
}

impl Part {
    /// Whether it has at least two of the query's terms.
    pub fn is_asked(&self) -> bool {
        self.relevance >= 2
    }
}

impl Statement {
    /// Analyses the sentences of `text` that bear on `query`: all of them if the query is empty or none does.
    pub fn new(text: &str, query: &str) -> Statement {
        Statement::with_focus(text, &Focus::new(query))
    }

    /// [`Statement::new`] with the query already analysed.
    pub fn with_focus(text: &str, focus: &Focus) -> Statement {
        let text = readable(text);
        let digest = text.trim().as_bytes().chunks(8).fold(Key::EMPTY, |digest, chunk| {
            digest.with(chunk.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)))
        });
        let mut statement = Statement {
            terms: Vec::with_capacity(text.len() / 6 + 4),
            parts: Vec::new(),
            digest,
            keys: OnceLock::new(),
        };
        let mut open_question = None;
        for sentence in focus.candidates(&text) {
            let start = statement.terms.len();
            let mood = parse(&text[sentence.clone()], &mut statement.terms);
            let terms = start..statement.terms.len();
            match open_question.take() {
                Some(question)
                    if !mood.is_question && statement.is_bare_answer(&question, &terms) =>
                {
                    statement.add_answer(question, terms, mood, focus)
                }
                _ if mood.is_question && asks_for_value(&text[sentence]) => {
                    open_question = Some(terms)
                }
                _ if mood.is_question => {}
                _ => statement.add(terms, mood, focus),
            }
        }
        let best = statement.parts.iter().map(|part| part.relevance).max().unwrap_or(0);
        // A sentence stuffed with the query's words must not push the one that makes the claim out of the comparison.
        statement.parts.retain(|part| part.relevance >= best.div_ceil(2).min(2));
        statement
            .parts
            .iter_mut()
            .for_each(|part| part.is_claimed = part.relevance * 2 > best || best == 0);
        statement
    }

    /// Whether this has a number, name, date or address that `other` lacks.
    ///
    /// With this as the claim and `other` as the premise, `true` is a reason to refuse a model's "entails".
    pub fn differs_in_specifics(&self, other: &Statement) -> bool {
        let lacks = |term: &Term| !other.mentions(term);
        // A capital at the start of a sentence shows a name only beside another that has taken its place.
        let is_bare_capital =
            |term: &&Term| term.is_capitalised && term.in_subject && term.ending == Ending::Other;
        let has_rival_subject =
            other.terms.iter().filter(is_bare_capital).any(|rival| !self.mentions(rival));
        let claimed = self
            .parts
            .iter()
            .filter(|part| part.is_claimed)
            .flat_map(|part| &self.terms[part.terms.clone()]);
        claimed
            .filter(|term| {
                term.kind != Kind::Word && !term.is_article
                    || has_rival_subject && is_bare_capital(term)
            })
            .any(lacks)
    }

    pub(super) fn mentions(&self, term: &Term) -> bool {
        let keys = self.keys.get_or_init(|| sorted_keys(&self.terms));
        keys.binary_search(&term.key).is_ok()
    }

    pub(super) fn is_copy_of(&self, other: &Statement) -> bool {
        self.digest == other.digest && !self.terms.is_empty()
    }

    /// Orders statements by length, and arbitrarily but always alike among equals.
    pub(super) fn brevity(&self) -> impl Ord {
        (self.parts.len(), self.digest)
    }

    /// As many parts as one side of a comparison may have, so that the work is linear in the other.
    pub(super) fn leading_parts(&self) -> &[Part] {
        const MAX_COMPARED_TERMS: usize = 512;
        let totals = self.parts.iter().scan(0, |total, part| {
            *total += part.terms.len();
            Some(*total)
        });
        &self.parts[..totals.take_while(|&total| total <= MAX_COMPARED_TERMS).count()]
    }

    pub(super) fn parts(&self) -> &[Part] {
        &self.parts
    }

    pub(super) fn sentence(&self, part: &Part) -> Sentence<'_> {
        Sentence {
            terms: &self.terms[part.terms.clone()],
            mood: part.mood,
            answers_query: part.answers_query,
            keys: part.keys,
            answer: part.answer,
        }
    }

    fn add(&mut self, terms: Range<usize>, mood: Mood, focus: &Focus) {
        for start in terms.clone().step_by(MAX_TERMS) {
            let terms = start..terms.end.min(start + MAX_TERMS);
            let mut keys = KeyFilter::default();
            self.terms[terms.clone()].iter().for_each(|term| keys.insert(term.key));
            let relevance = focus.shared_with(&self.terms[terms.clone()]);
            let answers_query = relevance == focus.size() && relevance >= 2;
            let sentence = Sentence {
                terms: &self.terms[terms.clone()],
                mood,
                answers_query,
                keys,
                answer: 0,
            };
            let unasked = if answers_query { sentence.select(|term| !focus.has(term)) } else { 0 };
            let is_value = sentence
                .members(unasked)
                .next()
                .is_some_and(|term| term.kind != Kind::Word && !term.in_subject);
            let answer = if is_value && is_one_stretch(unasked) { unasked } else { 0 };
            self.parts.push(Part {
                terms,
                mood,
                keys,
                relevance,
                answers_query,
                answer,
                is_claimed: true,
            });
        }
    }

    /// Whether `answer` makes sense only with `question`: it is short, and does not restate the subject.
    fn is_bare_answer(&self, question: &Range<usize>, answer: &Range<usize>) -> bool {
        const MAX_ANSWER: usize = 12;
        (1..=MAX_ANSWER).contains(&answer.len())
            && question.len() + answer.len() <= MAX_TERMS
            && !self.terms[answer.clone()].iter().any(|term| {
                term.in_subject
                    && self.terms[question.clone()].iter().any(|asked| asked.key == term.key)
            })
    }

    /// Reads "What is the port? 8080." as "The port is 8080."
    fn add_answer(
        &mut self,
        question: Range<usize>,
        answer: Range<usize>,
        mood: Mood,
        focus: &Focus,
    ) {
        for (rank, at) in (question.start..answer.end).enumerate() {
            let term = &mut self.terms[at];
            (term.in_subject, term.clause, term.rank) = (question.contains(&at), 0, rank as u8);
            if matches!(term.link, Link::Is | Link::None) {
                term.link = if term.in_subject { Link::None } else { Link::Is };
            }
            if !term.in_subject && term.is_capitalised && term.kind == Kind::Word {
                term.kind = Kind::Name;
            }
        }
        self.add(question.start..answer.end, Mood { has_copula: true, ..mood }, focus);
        if let Some(part) = self.parts.last_mut() {
            part.answer = TermSet::MAX >> (MAX_TERMS - answer.len()) << question.len();
        }
    }
}

/// Whether a question is answered by a value, and not by yes or no.
fn asks_for_value(question: &str) -> bool {
    let asks = |at: usize| {
        GRAMMAR
            .longest(tokens(&question[at..]).map(|word| word.key))
            .is_some_and(|entry| entry.meaning == Function::Asking)
    };
    !question.contains('吗')
        && !question.contains("是否")
        && tokens(question).any(|word| asks(word.start) || word.key == Key::of(b"which"))
}
