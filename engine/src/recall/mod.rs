//! The recall and use gates: rank, choose across sources, weigh claims, and pack the evidence.

mod candidates;
mod claims;
mod evidence;
mod lookups;
mod pack;
mod profile;
mod ranking;
mod relevance;
mod reranking;
mod selection;
mod serve;

use std::time::Instant;

use lazaretto_index::text::query_terms;
use lazaretto_index::vector::Quantized;

use self::candidates::Candidates;
use self::claims::Claims;
pub(crate) use self::claims::Judge;
pub(crate) use self::profile::profile;
use self::ranking::Ranker;
pub(crate) use self::relevance::Similarity;
use crate::journal;
use crate::model::limits::{HITS, QUERY, check_size, check_text};
use crate::model::{Caller, Comparison, Error, Expression, Field, Hit, Mode, Recall, Recalled};
use crate::model::{Receipt, Result, Time, Verdict, Withheld};
use crate::policy::Policy;
use crate::schema::{Class, Partition};
use crate::store::{Snapshot, View};
use crate::text;

/// A query or one of its subqueries, ready to search with.
pub(crate) struct Part<'a> {
    pub(crate) text: &'a str,
    pub(crate) vector: Option<Quantized>,
    /// The share of the text that the model can read.
    pub(crate) legibility: f32,
}

/// A request, with what the store's models add to it.
pub(crate) struct Asked<'a> {
    pub(crate) caller: &'a Caller,
    pub(crate) request: &'a Recall,
    pub(crate) policy: &'a Policy,
    /// The whole query, then any subqueries.
    pub(crate) parts: Vec<Part<'a>>,
    pub(crate) similarity: Similarity,
    /// The share of a text that the model can read.
    pub(crate) legibility: &'a dyn Fn(&str) -> f32,
    pub(crate) judge: Option<Judge<'a>>,
    pub(crate) rerank: Option<reranking::Rerank<'a>>,
}

/// Checks a request, and returns the whole query followed by its subqueries.
pub(crate) fn parts(request: &Recall) -> Result<Vec<&str>> {
    if request.vector.is_none() || request.mode == Mode::Text {
        check_text("query", &request.query, QUERY)?;
    }
    check_size("query", request.query.len(), QUERY)?;
    check_size("k", request.k, HITS)?;
    if request.k == 0 {
        return Err(Error::invalid("k", "it must be at least 1"));
    }
    if request.raw && request.quorum {
        return Err(Error::invalid("quorum", "a raw recall counts no votes"));
    }
    let mut parts = vec![request.query.as_str()];
    if !request.raw && request.mode != Mode::Vector {
        parts.extend(text::split_query(&request.query));
    }
    Ok(parts)
}

/// The recallable rows in the caller's scope that pass the request's conditions.
fn views<'a>(
    snapshot: &'a Snapshot,
    caller: &Caller,
    policy: &Policy,
    request: &Recall,
    now: Time,
) -> Result<Vec<View<'a>>> {
    let for_task = caller.task.as_ref().and_then(|task| policy.rules.recall.tasks.get(task));
    let authority = request.min_authority.max(for_task.map(|authority| authority.0));
    let tests = [
        request.filter.as_ref().map(|filter| filter.expression.clone()),
        request.since.map(|since| Expression::Time(Comparison::AtLeast, since)),
        request.until.map(|until| Expression::Time(Comparison::AtMost, until)),
        authority.map(|least| Expression::number(Field::Authority, Comparison::AtLeast, least)),
        request
            .max_sensitivity
            .map(|it| Expression::number(Field::Sensitivity, Comparison::AtMost, it as u8)),
    ];
    let tests: Vec<_> = tests.into_iter().flatten().collect();
    let mut views =
        snapshot.active(caller.tenant_name(), Some(&Partition::visible_to(caller)), now)?;
    views.retain(|view| view.shard.class != Class::Observation);
    if tests.is_empty() {
        return Ok(views);
    }
    let all = Expression::All(tests);
    views.into_iter().map(|view| view.filtered(&all)).collect()
}

/// What a recall found, before it is packed.
#[derive(Default)]
struct Outcome {
    hits: Vec<Hit>,
    withheld: Vec<Withheld>,
    rule_hits: Vec<String>,
    answer: Option<String>,
}

pub(crate) fn recall(snapshot: &Snapshot, asked: &Asked) -> Result<(Recalled, Receipt)> {
    let &Asked { caller, request, policy, .. } = asked;
    let (now, started) = (Time::now(), Instant::now());
    let views = views(snapshot, caller, policy, request, now)?;
    let terms_of = |part: &Part| {
        if request.mode == Mode::Vector { Vec::new() } else { query_terms(part.text) }
    };
    let terms: Vec<_> = asked.parts.iter().map(terms_of).collect();
    let rankers =
        asked.parts.iter().zip(&terms).map(|(part, terms)| Ranker::new(&views, asked, part, terms));
    let candidates = Candidates::new(rankers.collect::<Result<_>>()?, asked);
    let (outcome, searched) = if request.raw {
        let best = candidates.plain()?;
        let searched = started.elapsed();
        (serve::plain(asked, candidates.search(), &best)?, searched)
    } else {
        let pools = candidates.diverse()?;
        let searched = started.elapsed();
        (
            selection::select(snapshot, asked, Claims::new(asked, candidates.search()), pools)?,
            searched,
        )
    };
    let (mut reply, receipt) = conclude(snapshot, caller, policy, request, outcome, now);
    reply.search_us = searched.as_micros() as u64;
    reply.subqueries = asked.parts[1..].iter().map(|part| part.text.into()).collect();
    Ok((reply, receipt))
}

fn conclude(
    snapshot: &Snapshot,
    caller: &Caller,
    policy: &Policy,
    request: &Recall,
    outcome: Outcome,
    now: Time,
) -> (Recalled, Receipt) {
    let Outcome { hits, withheld, mut rule_hits, answer } = outcome;
    let verdict = match hits.first() {
        None => Verdict::CannotConfirm,
        Some(best) if best.conflicts_with.is_empty() => Verdict::Supported,
        Some(_) => Verdict::Disputed,
    };
    rule_hits.sort_unstable();
    rule_hits.dedup();
    let id = journal::receipt_id(now);
    let mut digest = blake3::Hasher::new();
    digest.update(&id.0.to_le_bytes()).update(request.query.as_bytes());
    let receipt = Receipt {
        id,
        time: now,
        caller: caller.clone(),
        query_digest: digest.finalize().to_hex()[..32].into(),
        hits: hits.iter().map(|hit| (hit.id, hit.score)).collect(),
        withheld: withheld.clone(),
        rule_hits,
        generation: snapshot.generation(),
        policy_digest: policy.digest().into(),
    };
    let reply = Recalled {
        verdict,
        answer,
        receipt: id,
        generation: snapshot.generation(),
        context: pack::pack(
            &hits,
            withheld.len(),
            request.budget.unwrap_or(policy.rules.recall.budget),
        ),
        took_us: 0,
        search_us: 0,
        hits,
        withheld,
        subqueries: Vec::new(),
        notes: Vec::new(),
    };
    (reply, receipt)
}
