//! Whether one text supports or contradicts another, without a model. `docs/agreement.md` gives the rules.

mod altered;
mod answer;
mod builder;
mod conflict;
mod focus;
mod grammar;
mod kinds;
mod numerals;
mod overlap;
mod parse;
mod quantity;
mod rivals;
mod roles;
mod settle;
mod sketch;
mod statement;
mod support;
mod synonyms;
mod term;
mod usage;
mod vocabulary;

use serde::{Deserialize, Serialize};

pub use focus::Focus;
pub use settle::model_may_settle;
pub use sketch::{Sketch, may_relate};
pub use statement::Statement;

/// How one statement bears on another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    /// The second says all that the first does.
    Agrees,
    /// They cannot both be true.
    Conflicts,
    /// Neither was shown. This is never support.
    Unknown,
}

/// Whether `b` supports `a`. Support has a direction; conflict has none, and outweighs it.
///
/// `cosine` is the similarity of the whole texts' vectors, if there are any. It never makes a pair agree: it only lets a
/// closer pair differ a little more in wording and still conflict.
pub fn relation(a: &Statement, b: &Statement, cosine: Option<f32>) -> Relation {
    undirected(a, b, cosine).unwrap_or_else(|| directed(a, b))
}

/// [`relation`] of `a` and `b`, then of `b` and `a`, for less than the two would cost.
pub fn relations(a: &Statement, b: &Statement, cosine: Option<f32>) -> [Relation; 2] {
    undirected(a, b, cosine).map_or_else(|| [directed(a, b), directed(b, a)], |both| [both; 2])
}

fn undirected(a: &Statement, b: &Statement, cosine: Option<f32>) -> Option<Relation> {
    if a.is_copy_of(b) {
        return Some(Relation::Agrees);
    }
    conflict::conflicts(a, b, cosine).then_some(Relation::Conflicts)
}

fn directed(a: &Statement, b: &Statement) -> Relation {
    if support::supports(b, a) { Relation::Agrees } else { Relation::Unknown }
}

/// Whether two values are the same numbers, dates and addresses, in the same order, and nothing else.
pub(super) fn same_terms(a: &str, b: &str) -> bool {
    let keys = |text: &str| {
        let mut terms = Vec::new();
        parse::parse(&super::fold::readable(text), &mut terms);
        let is_value = |term: &term::Term| {
            !matches!(term.kind, term::Kind::Word | term::Kind::Name) && !term.is_negated
        };
        terms.iter().map(|term| is_value(term).then_some(term.key)).collect::<Option<Vec<_>>>()
    };
    // Leading zeros belong to an identifier.
    let is_padded = |text: &str| text.starts_with('0') && !text.contains([':', '.']);
    is_padded(a) == is_padded(b)
        && keys(a).is_some_and(|ours| !ours.is_empty() && Some(ours) == keys(b))
}
