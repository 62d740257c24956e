//! Reduces a sentence to terms.

use super::builder::{Builder, Guess};
use super::grammar::{Function, GRAMMAR};
use super::numerals::NUMERALS;
use super::quantity::{self, Lead};
use super::roles;
use super::synonyms::SYNONYMS;
use super::term::{Ending, Kind, Link, Mood, Term};
use super::usage::Usage;
use crate::text::lexicon::{Entry, Key};
use crate::text::sentences::is_question;
use crate::text::stem::stem_key;
use crate::text::targets::{TargetKind, normalised, target_spans};
use crate::text::tokens::{Shape, Token, Tokens, tokens};

/// Appends the terms of `sentence` to `terms`.
pub(super) fn parse(sentence: &str, terms: &mut Vec<Term>) -> Mood {
    let first = terms.len();
    let mood = Mood { is_question: is_question(sentence), ..Mood::default() };
    let mut parser = Parser {
        text: sentence,
        words: tokens(sentence),
        out: Builder::new(terms, mood),
        symbols: 0,
    };
    let mut targets = target_spans(sentence).peekable();
    while let Some(token) = parser.words.next() {
        while targets.next_if(|(_, span)| span.start < token.start).is_some() {}
        match targets.next_if(|(_, span)| span.start == token.start) {
            Some((kind, span))
                if kind != TargetKind::Account
                    || sentence[span.clone()].parse::<u32>().is_err() =>
            {
                parser.words.skip_to(span.end);
                parser.out.push(target(kind, &sentence[span]));
            }
            _ => parser.read(token),
        }
    }
    parser.out.close_clause();
    let mood = Mood { is_code: parser.symbols >= 3, ..parser.out.mood };
    roles::rank(&mut terms[first..]);
    mood
}

fn target(kind: TargetKind, written: &str) -> Term {
    let target = normalised(kind, written);
    match target.parse::<u64>() {
        Ok(number) if target.len() < 15 => quantity::value(Kind::Number, number as f64),
        _ => Term::new(
            Key::of(target.as_bytes()),
            if kind == TargetKind::Account { Kind::Number } else { Kind::Address },
        ),
    }
}

struct Parser<'a> {
    text: &'a str,
    words: Tokens<'a>,
    out: Builder<'a>,
    /// How many marks were of the kinds that programs use.
    symbols: usize,
}

impl Parser<'_> {
    fn read(&mut self, token: Token) {
        if let Shape::Mark(mark) = token.shape {
            return self.mark(mark, &token);
        }
        if token.shape == Shape::Word && self.code(&token) {
            return;
        }
        let phrase = std::iter::once(token).chain(self.words.clone());
        let function = self.function_word(&token);
        let is_english_function = function.is_some() && token.shape == Shape::Word;
        let synonym = (!is_english_function)
            .then(|| SYNONYMS.longest(phrase.map(|word| word.stem(self.text))))
            .flatten();
        match (function, synonym) {
            (Some(entry), _) if synonym.is_none_or(|synonym| synonym.words <= entry.words) => {
                self.pass(entry.words - 1);
                let is_common = token.end - token.start < 4
                    || matches!(entry.meaning, Function::Copula(_))
                    || ["some", "that"].contains(&token.text(self.text));
                let count = self.out.terms.len();
                self.function(entry.meaning, entry.key, &token);
                if !is_common && self.out.terms.len() == count {
                    self.out.dropped = entry.key.byte() | 1;
                }
            }
            (_, Some(entry)) => {
                self.pass(entry.words - 1);
                self.word(entry.meaning, &token, 2);
            }
            _ if token.text(self.text) == "May" => {
                self.function(Function::Month(5), token.key, &token)
            }
            _ if NUMERALS.get(token.key).is_some() && self.spelled_number(&token) => {}
            _ => self.word(token.stem(self.text), &token, token.weight()),
        }
    }

    /// The entry of the grammar that starts with `token`.
    fn function_word(&self, token: &Token) -> Option<Entry<Function>> {
        let phrase = std::iter::once(*token).chain(self.words.clone());
        let entry = GRAMMAR.longest(phrase.map(|word| word.key))?;
        if entry.words == 1 {
            let is_date = matches!(entry.meaning, Function::Month(_) | Function::Weekday(_));
            return (is_date || !self.is_name(token)).then_some(entry);
        }
        // Only a negation stands alone so. Elsewhere the overlap is chance, as of 经理 in 已经理解.
        let negation = GRAMMAR.longest([token.key]).filter(|first| {
            first.meaning == Function::NegatedAuxiliary && self.cuts_into_content(&entry)
        });
        negation.or(Some(entry))
    }

    /// Whether a listed content word starts at the next token and ends after `entry` does, as
    /// 过敏 does in 不过敏 and 有效 in 没有效.
    fn cuts_into_content(&self, entry: &Entry<Function>) -> bool {
        let mut rest = self.words.clone();
        let length = match GRAMMAR.longest(rest.clone().map(|word| word.key)) {
            Some(Entry { meaning: Function::Content, words, .. }) => words,
            _ => SYNONYMS.longest(rest.clone().map(|word| word.key)).map_or(0, |it| it.words),
        };
        let is_whole = |next: Token| next.shape != Shape::Han || GRAMMAR.get(next.key).is_some();
        match entry.meaning {
            _ if length < entry.words => false,
            Function::Content => false,
            // A clause that starts 不过程序 means "however, the program", and has no 过程 in it.
            Function::However if self.out.terms.len() == self.out.clause.start => {
                rest.nth(length).is_none_or(is_whole)
            }
            _ => true,
        }
    }

    fn pass(&mut self, words: usize) {
        self.words.by_ref().take(words).for_each(drop);
    }

    /// "US", "May" and the A of "plan A" are not the words that they spell.
    fn is_name(&self, token: &Token) -> bool {
        let follows_word = || self.text[..token.start].trim_end().ends_with(char::is_alphanumeric);
        match token.text(self.text) {
            "US" | "IT" | "WHO" | "May" => true,
            "A" | "Will" | "New" => follows_word(),
            _ => false,
        }
    }

    fn mark(&mut self, mark: char, token: &Token) {
        let (before, after) = (&self.text[..token.start], &self.text[token.end..]);
        let before_digit = after.starts_with(|c: char| c.is_ascii_digit());
        self.symbols += usize::from(
            matches!(mark, '{' | '}' | '[' | '=' | '<' | '|' | '\\' | '_')
                || mark == '(' && !before.ends_with(' ')
                || mark == ':' && after.starts_with(|c: char| c == ':' || c.is_ascii_alphabetic()),
        );
        match mark {
            ',' if self.out.terms[self.out.first..]
                .last()
                .is_some_and(|last| last.kind == Kind::Day)
                && after.trim_start().starts_with(['1', '2']) => {}
            ',' | ';' | '—' | '–' if !before_digit || mark == ',' => self.out.close_clause(),
            ':' | '='
                if self.out.clause.verb.is_none()
                    && !after.starts_with(mark)
                    && !before.ends_with(mark) =>
            {
                self.out.predicate(Some(Guess::Colon));
                self.out.tie(Link::Is);
            }
            '$' | '€' | '£' | '¥' => self.out.lead = Lead::Currency(mark),
            '-' | '−'
                if before_digit
                    && !before.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '%') =>
            {
                self.out.lead = Lead::Minus
            }
            '+' | '#' if before.ends_with(|c: char| c.is_ascii_alphabetic()) => {
                self.out.push(Term::new(token.key, Kind::Name))
            }
            '<' | '>' | '≤' | '≥' | '≠' if after.starts_with([' ', '=']) || before_digit => {
                self.out.push(Term::new(token.key, Kind::Word))
            }
            '(' | ')' | '、' => self.out.clause.starts_phrase = true,
            _ => {}
        }
    }

    /// Reads a number in digits, or an identifier with digits in it such as `eu-west-1` or `1.2.3`.
    fn code(&mut self, token: &Token) -> bool {
        const MAX_LENGTH: usize = 80;
        let rest = &self.text[token.start..];
        let is_joined = matches!(self.text.as_bytes().get(token.end), Some(b'-' | b'_' | b'.'));
        if !is_joined && !token.text(self.text).bytes().any(|byte| byte.is_ascii_digit()) {
            return false;
        }
        let length = rest
            .bytes()
            .take(MAX_LENGTH)
            .take_while(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(byte))
            .count();
        let code = rest[..length.max(token.end - token.start)].trim_end_matches(['-', '_', '.']);
        if !code.bytes().any(|byte| byte.is_ascii_digit()) {
            return false;
        }
        let is_digit_first = code.as_bytes()[0].is_ascii_digit();
        // The last zero matters in "Python 3.10".
        let is_version = code.matches('.').count() > 1 && !code.contains(['-', 'm'])
            || code.contains('.')
                && code.ends_with("10")
                && code.len() == 4
                && self.out.lead == Lead::None;
        let ends_word = |length: usize| {
            !rest.as_bytes()[length - 1..]
                .first_chunk::<2>()
                .is_some_and(|pair| pair.iter().all(u8::is_ascii_alphanumeric))
        };
        if !is_digit_first || is_version || !self.quantity(token.start, ends_word) {
            self.words.skip_to(token.start + code.len());
            let code =
                code.strip_prefix('v').filter(|version| version.contains('.')).unwrap_or(code);
            let letters = code.bytes().filter(|byte| !matches!(byte, b'-' | b'_'));
            self.out.push(Term::new(Key::of(&letters.collect::<Vec<_>>()), Kind::Code));
        }
        true
    }

    /// A lone Han numeral may be part of a name, as in 张三; it is a number only before a unit or a measure word.
    fn spelled_number(&mut self, token: &Token) -> bool {
        let rest = &self.text[token.start..];
        let is_counted = rest[token.end - token.start..]
            .starts_with(|c| "个次名位人条件种本台张份只家项场倍层页章款届座辆".contains(c));
        let is_sure = token.shape == Shape::Word
            || is_counted
            || self.out.clause.link == Link::Is && self.out.clause.starts_phrase
            || self.text[..token.start].ends_with('第');
        let is_read =
            self.quantity(token.start, |length| is_sure || length > token.end - token.start);
        if let Some(last) = self.out.terms.last_mut().filter(|_| is_read) {
            last.is_article = last.key == quantity::value(Kind::Number, 1.0).key
                && !token.text(self.text).ends_with("st");
        }
        is_read
    }

    fn quantity(&mut self, start: usize, accepts: impl Fn(usize) -> bool) -> bool {
        let follows_month =
            self.out.terms[self.out.first..].last().is_some_and(|last| last.kind == Kind::Month);
        let lead =
            if follows_month && self.out.lead == Lead::None { Lead::Month } else { self.out.lead };
        let mut values = Vec::new();
        let Some(length) = quantity::read(&self.text[start..], lead, &mut values)
            .filter(|&length| accepts(length))
        else {
            return false;
        };
        self.words.skip_to(start + length);
        for value in values {
            self.out.push(value);
            quantity::order_date(&mut self.out.terms[self.out.first..]);
        }
        true
    }

    fn word(&mut self, key: Key, token: &Token, weight: u8) {
        let written = token.text(self.text);
        let owner = written.strip_suffix("'s");
        let is_capitalised = written.starts_with(char::is_uppercase);
        let is_name = is_capitalised
            && (self.out.terms.len() > self.out.first
                || token.start > 1
                || written.bytes().skip(1).any(|byte| byte.is_ascii_uppercase()));
        let bare = owner.unwrap_or(written).as_bytes();
        let term = Term {
            spelling: owner.map_or(token.key, |_| Key::of(bare)).byte(),
            weight,
            is_capitalised,
            ending: match bare {
                [_, _, .., b'e', b'd'] => Ending::Ed,
                [_, _, .., b'i', b'n', b'g'] => Ending::Ing,
                _ => Ending::Other,
            },
            ..Term::new(key, if is_name { Kind::Name } else { Kind::Word })
        };
        let is_open = self.out.clause.verb.is_none() || self.out.clause.guess == Some(Guess::Colon);
        if is_open
            && !is_name
            && self.out.terms.len() > self.out.clause.start
            && (!self.out.clause.starts_phrase
                || token.shape == Shape::Han
                || self.out.clause.is_negated)
        {
            let is_inflected = matches!(bare, [.., b'e', b'd'] | [.., b'a'..=b'r' | b't' | b'w'..=b'y', b's'])
                && bare.len() > 3;
            if Usage::Verb.fits(&term)
                || is_inflected && owner.is_none() && self.out.clause.verb.is_none()
            {
                self.out.predicate(Some(Guess::Verb));
                self.out.clause.link = Link::None;
            }
        }
        if self.out.terms.len() == self.out.first
            && token.shape == Shape::Word
            && term.ending == Ending::Other
            && Usage::Command.fits(&term)
        {
            self.out.predicate(Some(Guess::Verb));
        }
        self.out.push(term);
        if owner.is_some() {
            roles::mark_owner(&mut self.out.terms[self.out.clause.start..]);
            self.out.clause.starts_phrase = true;
        }
    }

    fn function(&mut self, function: Function, key: Key, token: &Token) {
        match function {
            Function::Content => return self.out.push(Term::new(key, Kind::Word)),
            Function::Person(person) => {
                self.out.push(Term::new(stem_key(person.as_bytes()), Kind::Word));
                if token.text(self.text).contains('\'') {
                    self.out.predicate(None);
                }
                return;
            }
            Function::Month(month) => {
                self.out.push(quantity::value(Kind::Month, month.into()));
                return quantity::order_date(&mut self.out.terms[self.out.first..]);
            }
            Function::Weekday(day) => {
                return self.out.push(quantity::value(Kind::Weekday, day.into()));
            }
            Function::Filler => {}
            Function::Auxiliary => self.out.predicate(None),
            Function::Copula(tense) => self.out.copula(tense),
            Function::Negation => self.out.clause.is_negated = true,
            Function::NegatedAuxiliary => {
                self.out.predicate(None);
                self.out.clause.is_negated = true;
            }
            Function::NegatedCopula(tense) => {
                self.out.copula(tense);
                self.out.clause.is_negated = true;
            }
            Function::Denial => {
                self.out.close_clause();
                self.out.clause.is_negated = true;
            }
            Function::Tie(Link::And) if self.out.clause.verb.is_some() && self.begins_clause() => {
                self.out.close_clause()
            }
            Function::Tie(link) => {
                if token.shape == Shape::Han && link == Link::At {
                    self.out.predicate(Some(Guess::Verb));
                }
                self.out.clause.is_former = link == Link::From && self.out.clause.is_change
                    || self.out.clause.is_former && !self.out.clause.is_change;
                self.out.tie(link);
            }
            Function::Choice => {
                self.out.mood.has_choice = true;
                self.out.tie(Link::And);
            }
            Function::However if self.out.terms.len() > self.out.clause.start => {
                self.out.clause.is_negated = true
            }
            Function::NewClause | Function::However => self.out.close_clause(),
            Function::Hedge => {
                self.out.mood.is_hedged = true;
                self.out.mood.is_conditional |= self.out.terms.len() == self.out.first;
                self.out.push(Term::new(stem_key(token.text(self.text).as_bytes()), Kind::Word));
            }
            Function::Asking
                if token.shape == Shape::Word && self.out.terms.len() > self.out.first =>
            {
                self.out.close_clause()
            }
            Function::Asking => {}
            Function::Update => return self.out.mood.is_update = true,
            Function::Change => {
                self.out.predicate(None);
                (self.out.mood.is_update, self.out.clause.is_change) = (true, true);
                if token.shape == Shape::Han {
                    roles::mark_former(&mut self.out.terms[self.out.clause.start..]);
                }
                self.out.tie(Link::None);
            }
            Function::Former => self.out.clause.is_former = true,
            Function::Inverted => self.out.mood.is_inverted = true,
            Function::Afternoon => self.out.lead = Lead::Afternoon,
            Function::Percent => self.out.lead = Lead::Percent,
        }
        self.out.clause.starts_phrase = true;
    }

    /// Whether a verb comes soon, so that an "and" joins clauses and not nouns.
    fn begins_clause(&self) -> bool {
        let functions = self
            .words
            .clone()
            .take(5)
            .take_while(|word| !word.is_mark())
            .filter_map(|word| GRAMMAR.get(word.key));
        let mut functions = functions
            .filter(|function| !matches!(function, Function::Filler | Function::Person(_)));
        matches!(
            functions.next(),
            Some(
                Function::Copula(_)
                    | Function::Auxiliary
                    | Function::NegatedAuxiliary
                    | Function::NegatedCopula(_)
                    | Function::Negation
            )
        )
    }
}
