//! Splits a long, multi-part query.

use std::ops::Range;

use super::lexicon::{Forms, Lexicon};
use super::sentences::{is_question, sentences};
use super::tokens::{Shape, Token, tokens};

const MAX_SUBQUERIES: usize = 6;
/// Lengths count two for a word and one for a Han character.
const MIN_PART: usize = 4;
const MIN_QUERY: usize = 14;
/// Below this length, the statements around a single request are its context rather than parts of their own.
const LONG_QUERY: usize = 80;

#[derive(Clone, Copy, PartialEq)]
enum Cue {
    Asks,
    AsksAnywhere,
    Joins,
}

static CUES: Lexicon<Cue, 512> = Lexicon::new(
    Forms::Exact,
    &[
        (
            Cue::Asks,
            "what what's when where where's who who's which why how please tell_me remind_me show_me give_me find list \
             explain describe summarise summarize compare recall look_up can_you could_you i_need i_want 请 帮我 告诉我 列出",
        ),
        (Cue::AsksAnywhere, "什么 哪 谁 多少 怎么 如何 为何 是否 吗 几点 几号 何时"),
        (Cue::Joins, "and also then plus finally 另外 还有 以及 并且 然后 最后"),
    ],
);

/// At most six subqueries, in order, or none if the query is short or asks one thing.
///
/// Every question and request is inside one of them: when there are too many, the closest neighbours are joined.
/// Statements take what room is left.
pub fn split_query(query: &str) -> Vec<&str> {
    let total = length(query);
    if total < MIN_QUERY || (total < LONG_QUERY && most_requests(query) < 2) {
        return Vec::new();
    }
    let parts = sentences(query).flat_map(|sentence| requests_in(query, sentence));
    let (requests, mut statements): (Vec<_>, Vec<_>) =
        parts.partition(|part| asks(&query[part.clone()]));
    if requests.len() < 2 && total < LONG_QUERY {
        return Vec::new();
    }
    let mut parts = join_closest(requests, MAX_SUBQUERIES);
    statements.retain(|statement| {
        length(&query[statement.clone()]) >= MIN_PART
            && !parts.iter().any(|part| part.contains(&statement.start))
    });
    if parts.is_empty() {
        parts = join_closest(statements, MAX_SUBQUERIES);
    } else if total >= LONG_QUERY {
        // Context usually comes just before what is asked, or just after.
        statements.sort_by_key(|statement| {
            parts.iter().map(|part| part.start.abs_diff(statement.start)).min()
        });
        statements.truncate(MAX_SUBQUERIES - parts.len());
        parts.append(&mut statements);
        parts.sort_by_key(|part| part.start);
    }
    if parts.len() < 2 { Vec::new() } else { parts.into_iter().map(|part| &query[part]).collect() }
}

/// Each request has a question mark or a cue of its own, which most queries have one of at most.
fn most_requests(query: &str) -> usize {
    let is_sign = |token: &Token| match token.shape {
        Shape::Mark(mark) => matches!(mark, '?' | '？'),
        _ => CUES.may_hold(token.key),
    };
    tokens(query).filter(is_sign).count()
}

fn length(text: &str) -> usize {
    tokens(text).filter(|token| !token.is_mark()).map(|token| usize::from(token.weight())).sum()
}

fn cue_at_start(text: &str) -> Option<Cue> {
    CUES.longest(tokens(text).map(|token| token.key)).map(|entry| entry.meaning)
}

fn asks(part: &str) -> bool {
    let mut words = tokens(part)
        .filter(|token| !token.is_mark())
        .map(|token| cue_at_start(&part[token.start..]));
    is_question(part)
        || words.clone().find(|&cue| cue != Some(Cue::Joins)) == Some(Some(Cue::Asks))
        || words.any(|cue| cue == Some(Cue::AsksAnywhere))
}

/// Cuts a sentence at each comma or conjunction that has a request on both sides.
fn requests_in(query: &str, sentence: Range<usize>) -> Vec<Range<usize>> {
    let text = &query[sentence.clone()];
    let is_comma = |shape| matches!(shape, Shape::Mark(',' | '，'));
    let cuts = tokens(text).filter(|token| {
        is_comma(token.shape) || cue_at_start(&text[token.start..]) == Some(Cue::Joins)
    });
    let cuts = cuts.map(|token| if is_comma(token.shape) { token.end } else { token.start });
    let (mut parts, mut start, mut previous, mut has_asked) = (Vec::new(), 0, 0, false);
    for cut in cuts.chain([text.len()]) {
        let clause = text[previous..cut].trim_end_matches(['?', '？']);
        let is_request = length(clause) >= MIN_PART && asks(clause);
        if is_request && has_asked {
            parts.push(start..text[..previous].trim_end_matches([' ', ',', '，']).len());
            start = text.len() - text[previous..].trim_start().len();
        }
        has_asked |= is_request;
        previous = cut;
    }
    parts.push(start..text.len());
    parts.into_iter().map(|part| sentence.start + part.start..sentence.start + part.end).collect()
}

/// Joins ordered parts into at most `limit`, cutting at the widest gaps and otherwise evenly.
fn join_closest(parts: Vec<Range<usize>>, limit: usize) -> Vec<Range<usize>> {
    if parts.len() <= limit {
        return parts;
    }
    let stride = parts.len().div_ceil(limit);
    let mut cuts: Vec<usize> = (1..parts.len()).collect();
    cuts.sort_by_key(|&cut| {
        std::cmp::Reverse(((parts[cut].start - parts[cut - 1].end) / 16, cut % stride == 0))
    });
    cuts.truncate(limit - 1);
    cuts.extend([0, parts.len()]);
    cuts.sort_unstable();
    cuts.windows(2).map(|pair| parts[pair[0]].start..parts[pair[1] - 1].end).collect()
}
