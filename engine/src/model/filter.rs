//! The filter language.
//!
//! ```text
//! any  := all ("or" all)*
//! all  := test ("and" test)*
//! test := "not" test | "(" any ")" | field ("=" | "!=" | "<" | "<=" | ">" | ">=") value
//!       | field "in" "(" value ("," value)* ")"
//! ```

use std::cmp::Ordering;
use std::fmt;
use std::iter::Peekable;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Number, Value};

use super::limits::{FILTER_DEPTH, QUERY, check_size};
use super::{BatchId, Channel, Error, Kind, Result, Scope, Sensitivity, Time, words};

/// A condition on records, such as `type = fact and (tag = work or meta.priority >= 3)`.
#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
#[serde(into = "String")]
#[schemars(try_from = "String")]
pub struct Filter {
    text: String,
    pub(crate) expression: Expression,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Expression {
    Any(Vec<Self>),
    All(Vec<Self>),
    Not(Box<Self>),
    Field(Field, Comparison, Literal),
    Meta(String, Comparison, Literal),
    Time(Comparison, Time),
}

words! {
    /// A part of a record that filters can test. Indexes hold these by number.
    Field, "filter field" {
        /// See [`Kind`].
        Type = "type",
        /// See [`Channel`].
        Channel = "channel",
        /// See [`Scope`].
        Scope = "scope",
        /// See [`Sensitivity`].
        Sensitivity = "sensitivity",
        /// A number.
        Authority = "authority",
        /// An exact source, or a domain.
        Source = "source",
        /// An import or ingest.
        Batch = "batch",
        /// A slot.
        Key = "key",
        /// Any one tag.
        Tag = "tag",
        /// Any one risk tag.
        Risk = "risk",
        /// The writer's user.
        User = "user",
        /// The writer's project.
        Project = "project",
        /// The writer's session.
        Session = "session",
        /// The writer's task.
        Task = "task",
        /// A document's path, file name or id.
        Document = "document",
        /// A page of a document.
        Page = "page",
        /// An article of a statute.
        Article = "article",
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Comparison {
    Less,
    AtMost,
    Equal,
    AtLeast,
    Greater,
}

impl Comparison {
    pub(crate) fn holds(self, ordering: Ordering) -> bool {
        match self {
            Self::Less => ordering.is_lt(),
            Self::AtMost => ordering.is_le(),
            Self::Equal => ordering.is_eq(),
            Self::AtLeast => ordering.is_ge(),
            Self::Greater => ordering.is_gt(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Literal {
    Text(String),
    Number(Number),
    Bool(bool),
}

impl Expression {
    pub(crate) fn equals(field: Field, text: impl ToString) -> Self {
        Self::Field(field, Comparison::Equal, Literal::Text(text.to_string()))
    }

    pub(crate) fn number(field: Field, comparison: Comparison, number: impl Into<Number>) -> Self {
        Self::Field(field, comparison, Literal::Number(number.into()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Token<'a> {
    Symbol(&'a str),
    Word(&'a str),
    /// With its quotes.
    Quoted(&'a str),
}

fn problem(what: impl ToString) -> Error {
    Error::invalid("filter", what)
}

fn tokens(mut rest: &str) -> Result<Vec<Token<'_>>> {
    const SYMBOLS: [&str; 12] = ["==", "!=", "<=", ">=", "=", "<", ">", "(", ")", "[", "]", ","];
    let mut tokens = Vec::new();
    loop {
        rest = rest.trim_start();
        let Some(first) = rest.chars().next() else { return Ok(tokens) };
        let symbol =
            |text: &str| SYMBOLS.iter().find(|it| text.starts_with(**it)).map(|it| it.len());
        let (length, token): (usize, fn(_) -> _) = if let Some(length) = symbol(rest) {
            (length, Token::Symbol)
        } else if first == '"' || first == '\'' {
            let mut escaped = false;
            let closes = |c: char| {
                let was_escaped = std::mem::replace(&mut escaped, false);
                escaped = c == '\\' && first == '"' && !was_escaped;
                c == first && !was_escaped
            };
            let end = rest[1..].find(closes).ok_or_else(|| problem("a quote is not closed"))?;
            (end + 2, Token::Quoted)
        } else {
            let ends =
                |&(at, c): &(usize, char)| c.is_whitespace() || symbol(&rest[at..]).is_some();
            (rest.char_indices().find(ends).map_or(rest.len(), |it| it.0), Token::Word)
        };
        tokens.push(token(&rest[..length]));
        rest = &rest[length..];
    }
}

struct Parser<'a>(Peekable<std::vec::IntoIter<Token<'a>>>);

impl Parser<'_> {
    fn eat(&mut self, text: &str) -> bool {
        let is_it = |token: &Token| matches!(token, Token::Symbol(it) | Token::Word(it) if it.eq_ignore_ascii_case(text));
        self.0.next_if(is_it).is_some()
    }

    fn expected(&mut self, what: &str) -> Error {
        match self.0.peek() {
            Some(Token::Symbol(found) | Token::Word(found) | Token::Quoted(found)) => {
                problem(format!("expected {what}, found {found}"))
            }
            None => problem(format!("expected {what} at the end")),
        }
    }

    fn separated(
        &mut self,
        separator: &str,
        mut item: impl FnMut(&mut Self) -> Result<Expression>,
    ) -> Result<Vec<Expression>> {
        let mut items = vec![item(self)?];
        while self.eat(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn any(&mut self, depth: usize) -> Result<Expression> {
        let all = |it: &mut Self| it.separated("and", |it| it.test(depth)).map(Expression::All);
        self.separated("or", all).map(Expression::Any)
    }

    fn closed(&mut self, inner: Expression, bracket: &str) -> Result<Expression> {
        if self.eat(bracket) { Ok(inner) } else { Err(self.expected(bracket)) }
    }

    fn test(&mut self, depth: usize) -> Result<Expression> {
        if depth > FILTER_DEPTH {
            return Err(problem(format!("it is nested too deeply; the limit is {FILTER_DEPTH}")));
        }
        if self.eat("not") {
            return Ok(Expression::Not(Box::new(self.test(depth + 1)?)));
        }
        if self.eat("(") {
            let inner = self.any(depth + 1)?;
            return self.closed(inner, ")");
        }
        let Some(Token::Word(field)) = self.0.next_if(|it| matches!(it, Token::Word(_))) else {
            return Err(self.expected("a field"));
        };
        if self.eat("in") {
            let brackets = [("(", ")"), ("[", "]")].into_iter().find(|it| self.eat(it.0));
            let (_, close) = brackets.ok_or_else(|| self.expected("("))?;
            let tests = self.separated(",", |it| it.value(field, Comparison::Equal))?;
            return self.closed(Expression::Any(tests), close);
        }
        if self.eat("!=") {
            return Ok(Expression::Not(Box::new(self.value(field, Comparison::Equal)?)));
        }
        use Comparison::{AtLeast, AtMost, Equal, Greater, Less};
        let comparisons = [
            ("=", Equal),
            ("==", Equal),
            ("<", Less),
            ("<=", AtMost),
            (">", Greater),
            (">=", AtLeast),
        ];
        match comparisons.into_iter().find(|it| self.eat(it.0)) {
            Some((_, comparison)) => self.value(field, comparison),
            None => Err(self.expected("=, !=, <, <=, >, >= or in")),
        }
    }

    fn value(&mut self, field: &str, comparison: Comparison) -> Result<Expression> {
        let (text, bare) = match self.0.next_if(|it| !matches!(it, Token::Symbol(_))) {
            Some(Token::Word(word)) => (word.to_owned(), true),
            Some(Token::Quoted(it)) if it.starts_with('"') => {
                (serde_json::from_str(it).map_err(problem)?, false)
            }
            Some(Token::Quoted(it)) => (it[1..it.len() - 1].to_owned(), false),
            _ => return Err(self.expected("a value")),
        };
        if let Some(path) = field.strip_prefix("meta.") {
            let literal = match serde_json::from_str(&text) {
                Ok(Value::Number(number)) if bare => Literal::Number(number),
                Ok(Value::Bool(value)) if bare => Literal::Bool(value),
                _ => Literal::Text(text),
            };
            return Ok(Expression::Meta(path.into(), comparison, literal));
        }
        match field.to_ascii_lowercase().as_str() {
            "time" => time_test(comparison, &text),
            "tags" => field_test(Field::Tag, comparison, text),
            name => match name.parse() {
                Ok(field) => field_test(field, comparison, text),
                Err(_) => {
                    let known: Vec<_> = Field::ALL.iter().map(|it| it.as_str()).collect();
                    let known = known.join(", ");
                    Err(problem(format!(
                        "{field} is not a field: write meta.{field}, or use time, {known}"
                    )))
                }
            },
        }
    }
}

/// A bare date stands for its whole day.
fn time_test(comparison: Comparison, text: &str) -> Result<Expression> {
    let (start, end) = (text.parse()?, Time::parse_end(text)?);
    Ok(match comparison {
        Comparison::Less | Comparison::AtLeast => Expression::Time(comparison, start),
        Comparison::AtMost | Comparison::Greater => Expression::Time(comparison, end),
        Comparison::Equal => Expression::All(vec![
            Expression::Time(Comparison::AtLeast, start),
            Expression::Time(Comparison::AtMost, end),
        ]),
    })
}

fn field_test(field: Field, comparison: Comparison, text: String) -> Result<Expression> {
    let number = |number: Number| Ok(Expression::number(field, comparison, number));
    match field {
        Field::Sensitivity => number((text.parse::<Sensitivity>()? as u8).into()),
        Field::Authority | Field::Page | Field::Article => {
            number(text.parse().map_err(|_| problem(format!("{field} takes a number")))?)
        }
        _ if comparison != Comparison::Equal => Err(problem(format!("{field} takes =, != or in"))),
        Field::Type => Ok(Expression::equals(field, text.parse::<Kind>()?)),
        Field::Channel => Ok(Expression::equals(field, text.parse::<Channel>()?)),
        Field::Scope => Ok(Expression::equals(field, text.parse::<Scope>()?)),
        Field::Batch => Ok(Expression::equals(field, text.parse::<BatchId>()?)),
        _ => Ok(Expression::equals(field, text)),
    }
}

impl FromStr for Filter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        check_size("filter", text.len(), QUERY)?;
        let mut parser = Parser(tokens(text)?.into_iter().peekable());
        let expression = parser.any(0)?;
        if parser.0.peek().is_some() {
            return Err(parser.expected("and, or or the end"));
        }
        Ok(Self { text: text.into(), expression })
    }
}

impl<'de> Deserialize<'de> for Filter {
    fn deserialize<D: Deserializer<'de>>(from: D) -> std::result::Result<Self, D::Error> {
        String::deserialize(from)?.parse().map_err(Error::into_serde)
    }
}

impl TryFrom<String> for Filter {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Filter> for String {
    fn from(filter: Filter) -> Self {
        filter.text
    }
}

impl fmt::Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
