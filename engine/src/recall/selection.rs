//! Decides which claims stand, which get the slots, and in what order.

use super::candidates::{ClassPool, Pools};
use super::claims::Claims;
use super::ranking::Candidate;
use super::{Asked, Outcome, serve};
use crate::model::{Channel, Hit, Result, Standing, Withheld, WithheldReason};
use crate::schema::Class;
use crate::store::Snapshot;

/// Slots that outside sources leave to relevant documents, however many of them there are.
const KEPT_FOR_INSIDE: usize = 3;

/// A claim's case for a slot.
#[derive(Clone, Copy)]
struct Contender {
    claim: usize,
    within_share: bool,
}

struct Weighed {
    support: u32,
    standing: Standing,
    withheld: Option<(WithheldReason, Option<usize>)>,
}

/// Merges two lists that are each in their own order, taking the better head each time.
fn by_score(a: &[Candidate], b: &[Candidate]) -> Vec<Candidate> {
    itertools::Itertools::merge_by(a.iter().copied(), b.iter().copied(), |a, b| {
        a.best_first(b).is_le()
    })
    .collect()
}

/// Adds candidates until `contenders` has `wanted`.
fn fill(
    claims: &mut Claims,
    contenders: &mut Vec<Contender>,
    candidates: &[Candidate],
    within_share: bool,
    wanted: usize,
) -> Result<()> {
    let missing = wanted.saturating_sub(contenders.len());
    serve::prefetch(claims.search, &candidates[..missing.min(candidates.len())])?;
    for &candidate in candidates {
        if contenders.len() >= wanted {
            break;
        }
        contenders.extend(claims.add(candidate)?.map(|claim| Contender { claim, within_share }));
    }
    Ok(())
}

/// Reads up to `most` outside candidates: those that could still take one of `k` slots from
/// `inner`, and those that could change another claim's standing.
fn outside_contenders(
    claims: &mut Claims,
    candidates: &[Candidate],
    inner: &[Contender],
    k: usize,
    most: usize,
) -> Result<Vec<Contender>> {
    let is_trusted =
        |claims: &Claims, claim: usize| claims.lead(claim).candidate.class == Class::Trusted;
    let (mut outer, mut standing) = (Vec::new(), 0);
    for &candidate in candidates {
        if outer.len() == most {
            break;
        }
        let is_ahead = |it: &&Contender| {
            (standing > 0 && is_trusted(claims, it.claim))
                || claims.candidate(it.claim).best_first(&candidate).is_lt()
        };
        let has_a_chance = inner.is_empty() || inner.iter().filter(is_ahead).count() + standing < k;
        if (has_a_chance || claims.may_weigh_in(&candidate)?)
            && let Some(claim) = claims.add(candidate)?
        {
            standing += usize::from(claims.claims[claim].opponents.is_empty());
            outer.push(Contender { claim, within_share: true });
        }
    }
    Ok(outer)
}

fn weigh(asked: &Asked, claims: &Claims) -> Vec<Weighed> {
    let first = |claim| {
        let support = claims.support(claim, Class::Outside);
        Weighed { support, standing: claims.standing(claim, support), withheld: None }
    };
    let mut weighed: Vec<_> = (0..claims.claims.len()).map(first).collect();
    let stands_without_outside = |claim, standing| {
        claims.lead(claim).candidate.class != Class::Outside
            && claims.standing(claim, claims.support(claim, Class::Inside)) == standing
    };
    // Trusted claims strike first, so that a claim they withhold withholds no other.
    for striking in [Standing::Trusted, Standing::Corroborated] {
        for claim in 0..weighed.len() {
            let is_document = claims.lead(claim).record().channel == Channel::Document
                && claims.lead(claim).candidate.class == Class::Inside;
            let strikes = |&&by: &&usize| {
                weighed[by].standing == striking
                    && weighed[by].withheld.is_none()
                    && striking > weighed[claim].standing
                    && (!is_document || stands_without_outside(by, striking))
            };
            if let Some(&by) = claims.claims[claim].opponents.iter().find(strikes) {
                weighed[claim]
                    .withheld
                    .get_or_insert((WithheldReason::ConflictsWithHigherStanding, Some(by)));
            }
        }
    }
    for claim in 0..weighed.len() {
        let contested =
            claims.claims[claim].opponents.iter().any(|&by| weighed[by].withheld.is_none());
        if contested && weighed[claim].standing != Standing::Trusted {
            weighed[claim].standing = Standing::Disputed;
        }
    }
    for it in
        weighed.iter_mut().filter(|it| asked.request.quorum && it.standing < Standing::Corroborated)
    {
        it.withheld.get_or_insert((WithheldReason::NoQuorum, None));
    }
    weighed
}

pub(super) fn select(
    snapshot: &Snapshot,
    asked: &Asked,
    mut claims: Claims,
    [trusted, inside, outside]: Pools,
) -> Result<Outcome> {
    let k = asked.request.k;
    if !(trusted.answers || inside.answers || outside.answers) {
        return Ok(Outcome::default());
    }
    // First as if no outside record existed.
    let (mut inner, mut outer) = (Vec::new(), Vec::new());
    let mut order = by_score(&trusted.within, &inside.within);
    if let Some(best) = order.iter().position(|it| it.class == Class::Trusted).filter(|&at| at >= k)
    {
        order[k - 1..=best].rotate_right(1);
    }
    // Votes and quorum need a look past the last slot.
    let spare = if asked.request.quorum { k.max(8) } else { 0 };
    fill(&mut claims, &mut inner, &order, true, k + spare)?;
    fill(&mut claims, &mut inner, &inside.beyond, false, k)?;
    let inner_answers = trusted.answers || inside.answers;
    if outside.answers {
        let rivals = if inner_answers && !asked.request.quorum { &inner[..] } else { &[] };
        outer = outside_contenders(&mut claims, &outside.within, rivals, k, (k + spare).max(5))?;
    }
    if !inner_answers && is_lone(&outside) {
        fill(&mut claims, &mut outer, &outside.beyond, false, k)?;
    }
    claims.add_originals(snapshot)?;
    let weighed = weigh(asked, &claims);

    // Weak matches come along only with evidence of their own side, or to answer a claim of the other.
    let concerns = |claim: usize, others: &[Contender]| {
        let it = &claims.claims[claim];
        others.iter().any(|other| {
            it.opponents.contains(&other.claim) || it.supporters.contains(&other.claim)
        }) || it.copies.iter().any(|&copy| {
            (claims.members[copy].candidate.class == Class::Outside)
                != (claims.members[it.first].candidate.class == Class::Outside)
        })
    };
    inner.retain(|it| inner_answers || concerns(it.claim, &outer));

    let id = |claim: usize| claims.lead(claim).record().id;
    let mut outcome = Outcome { withheld: claims.screened.clone(), ..Outcome::default() };
    for contenders in [&mut inner, &mut outer] {
        contenders.retain(|it| {
            let Some((reason, by)) = weighed[it.claim].withheld else { return true };
            let copies =
                claims.claims[it.claim].copies.iter().map(|&copy| claims.members[copy].record().id);
            outcome.withheld.extend(copies.map(|copy| Withheld {
                id: copy,
                reason,
                against: by.map(id),
            }));
            false
        });
    }
    let chosen = arrange(
        &claims,
        &weighed,
        choose(&claims, &inner, &outer, k, trusted.answers),
        trusted.answers,
    );
    let ties = |&(claim, _): &(usize, _)| {
        let opponents = claims.claims[claim].opponents.iter().copied();
        let standing = opponents.filter(|&by| weighed[by].withheld.is_none());
        (claims.candidate(claim), claims.agreeing(claim), standing.map(id).collect())
    };
    let ties: Vec<_> = chosen.iter().map(ties).collect();
    let mut leads = claims.into_leads();
    outcome.hits.reserve(chosen.len());
    for ((claim, slot), (candidate, agrees_with, conflicts_with)) in chosen.into_iter().zip(ties) {
        let Some(lead) = leads[claim].take() else { continue };
        let Weighed { standing, support, .. } = weighed[claim];
        outcome.rule_hits.extend(lead.row.record.risk_tags.iter().cloned());
        let hit = lead.hit(&candidate, asked.request.explain.then_some(slot));
        outcome.hits.push(Hit { standing, support, agrees_with, conflicts_with, ..hit });
    }
    outcome.answer = answer(asked, &outcome.hits);
    Ok(outcome)
}

fn is_lone(pool: &ClassPool) -> bool {
    pool.within.iter().all(|it| it.found.cell.root == pool.within[0].found.cell.root)
}

/// Up to `k` claims, each with the rule that gave it a slot.
fn choose(
    claims: &Claims,
    inner: &[Contender],
    outer: &[Contender],
    k: usize,
    trusted_answers: bool,
) -> Vec<(usize, &'static str)> {
    let is_trusted = |it: &&Contender| claims.lead(it.claim).candidate.class == Class::Trusted;
    let inner = &inner[..inner.len().min(k)];
    let candidate = |it: &Contender| claims.candidate(it.claim);
    let mut rest: Vec<_> = itertools::Itertools::merge_by(inner.iter(), outer, |a, b| {
        candidate(a).best_first(&candidate(b)).is_le()
    })
    .collect();
    rest.sort_by_key(|it| !it.within_share);
    // With one slot, a weak trusted match does not keep out the evidence.
    let best_trusted = inner.iter().filter(is_trusted).take(usize::from(k > 1 || trusted_answers));
    let best_inside = inner.iter().filter(|it| !is_trusted(it)).take(KEPT_FOR_INSIDE);
    let earns_a_slot = |it: &&Contender| {
        inner.get(k - 1).is_none_or(|last| candidate(it).best_first(&candidate(last)).is_lt())
    };
    let best_outside = outer.iter().take(usize::from(k > 1)).filter(earns_a_slot);
    let rules = (best_trusted.map(|it| (it, "the best trusted hit always has a slot")))
        .chain(best_outside.map(|it| (it, "the best outside hit")))
        .chain(
            inner
                .iter()
                .filter(is_trusted)
                .map(|it| (it, "trusted hits come before other outside hits")),
        )
        .chain(best_inside.filter(|_| k > 1).map(|it| (it, "among the best documents and notes")))
        .chain(rest.into_iter().map(|it| {
            (
                it,
                if it.within_share {
                    "by score, within its source's share"
                } else {
                    "a slot that no other source could fill"
                },
            )
        }));
    let mut given = vec![false; claims.claims.len()];
    let fresh = rules.filter(|(it, _)| !std::mem::replace(&mut given[it.claim], true));
    fresh.map(|(it, rule)| (it.claim, rule)).take(k).collect()
}

/// By score, but trusted evidence leads outside claims, and of two that conflict the stronger or
/// else the newer comes first.
fn arrange(
    claims: &Claims,
    weighed: &[Weighed],
    mut chosen: Vec<(usize, &'static str)>,
    trusted_answers: bool,
) -> Vec<(usize, &'static str)> {
    let class = |claim: usize| claims.lead(claim).candidate.class;
    chosen.sort_by(|a, b| claims.candidate(a.0).best_first(&claims.candidate(b.0)));
    if trusted_answers
        && let Some(outside) = chosen.iter().position(|it| class(it.0) == Class::Outside)
        && let Some(best) =
            chosen.iter().position(|it| class(it.0) == Class::Trusted).filter(|&at| at > outside)
    {
        chosen[outside..=best].rotate_right(1);
    }
    let strength = |claim: usize| {
        let record = claims.lead(claim).record();
        (
            weighed[claim].standing,
            std::cmp::Reverse(class(claim)),
            weighed[claim].support,
            record.time,
            record.id,
        )
    };
    for at in 0..chosen.len() {
        let opponents = &claims.claims[chosen[at].0].opponents;
        if opponents.is_empty() {
            continue;
        }
        let rivals = (at..chosen.len()).filter(|&it| it == at || opponents.contains(&chosen[it].0));
        let strongest = rivals.max_by_key(|&it| strength(chosen[it].0)).unwrap_or(at);
        chosen[at..=strongest].rotate_right(1);
    }
    chosen
}

/// The exact value of the slot asked for, unless it is disputed or only an outsider's word.
fn answer(asked: &Asked, hits: &[Hit]) -> Option<String> {
    let key = hits.iter().any(|hit| hit.key.is_some()).then(|| asked.slot()).flatten()?;
    let hit = hits.iter().find(|hit| hit.key.as_ref() == Some(&key))?;
    let inside =
        hit.authority >= asked.policy.authority(Channel::Agent) && !hit.channel.is_outside();
    let reliable = hit.standing >= Standing::Corroborated
        || (hit.standing == Standing::SingleSource && inside);
    reliable.then(|| asked.policy.slots.value(&key, &hit.text))
}
