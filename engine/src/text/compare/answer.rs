//! A short answer to a question, set against a longer sentence that answers it too.

use super::statement::Statement;
use super::term::{Kind, Sentence, Term};

/// A shorter rival is left to the rules that compare subjects, which are stricter.
const LEAST_RIVAL_TERMS: usize = 7;

/// Whether `reply` is a question's words and a value, where `rival` has most of those words and another value of that
/// kind, and `source`, which `rival` is from, never mentions the value.
pub(super) fn gives_another_answer(reply: &Sentence, rival: &Sentence, source: &Statement) -> bool {
    if reply.answer == 0 || rival.terms.len() < LEAST_RIVAL_TERMS {
        return false;
    }
    let is_in =
        |term: &Term, sentence: &Sentence| sentence.terms.iter().any(|other| other.key == term.key);
    let question = reply.select(|_| true) & !reply.answer;
    let echoed = question & reply.select(|term| is_in(term, rival));
    // A question about another order, year or person has another answer.
    let is_about_another = reply
        .members(question & !echoed)
        .any(|term| term.kind != Kind::Word && !source.mentions(term));
    let mut values = reply
        .members(reply.answer)
        .filter(|term| term.kind != Kind::Word && !term.is_negated && !term.is_article);
    let has_rival = |value: &Term| {
        let is_amount = |kind| matches!(kind, Kind::Number | Kind::Measure(_));
        let is_alike = |other: &&Term| {
            other.kind == value.kind || is_amount(other.kind) && is_amount(value.kind)
        };
        rival.terms.iter().filter(is_alike).any(|other| !is_in(other, reply))
    };
    reply.weight(echoed) >= 4
        && reply.weight(echoed) * 2 >= reply.weight(question)
        && !is_about_another
        && values.any(|value| !source.mentions(value) && has_rival(value))
}
