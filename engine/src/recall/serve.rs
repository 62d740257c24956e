//! Makes a stored row fit to hand to a model.

use super::ranking::Candidate;
use super::{Asked, Outcome};
use crate::model::{Explanation, Hit, Result, Standing};
use crate::policy::Policy;
use crate::schema::{Class, Row};
use crate::store::Search;
use crate::text::redact_spans;
use crate::text::screen::Tier;

/// Rows that are fetched ahead. Many more would leave the cache before their turn.
const PREFETCHED: usize = 32;

pub(super) struct Served {
    pub(super) row: Row,
    /// Whether today's rules would have held it.
    pub(super) stopped: bool,
}

impl Served {
    fn masked(mut row: Row) -> Self {
        row.mask_secrets();
        Self { row, stopped: false }
    }

    /// Screens an untrusted text again if it was downgraded, or if the rules have changed.
    pub(super) fn screened(policy: &Policy, row: Row) -> Self {
        let Self { mut row, mut stopped } = Self::masked(row);
        let unchanged = row.screened == policy.screen_digest;
        // Any text with spans to redact was downgraded when it was written.
        let flagged = row.class == Class::Outside && !row.record.risk_tags.is_empty();
        if row.class != Class::Trusted && policy.rules.screening.enabled && (flagged || !unchanged)
        {
            let finding = policy.screen.inspect(&row.record.text);
            stopped =
                !unchanged && finding.tier >= Tier::Quarantine && row.record.approver.is_none();
            // A reviewer who approves an instruction means it to be read.
            if !finding.spans.is_empty() && row.record.approver.is_none() {
                row.record.text = redact_spans(&row.record.text, &finding.spans);
            }
            row.record.risk_tags.extend(finding.tags);
        }
        Self { row, stopped }
    }

    /// As a claim that nothing supports or contradicts.
    pub(super) fn bare_hit(self) -> Hit {
        let (record, trusted) = (self.row.record, self.row.class == Class::Trusted);
        Hit {
            id: record.id,
            reference: record.reference,
            text: record.text,
            source: record.source,
            channel: record.channel,
            authority: record.authority,
            time: record.time,
            standing: if trusted { Standing::Trusted } else { Standing::SingleSource },
            support: 1,
            score: 1.0,
            kind: record.kind,
            key: record.key,
            tags: record.tags,
            meta: record.meta,
            location: record.location,
            agrees_with: Vec::new(),
            conflicts_with: Vec::new(),
            explanation: None,
        }
    }

    /// With `slot`, it explains itself.
    pub(super) fn hit(self, candidate: &Candidate, slot: Option<&str>) -> Hit {
        let &Candidate { found, from_text, from_vector, from_neighbours, named, .. } = candidate;
        let &Candidate { from_date, from_reranker, .. } = candidate;
        let explanation = slot.map(|slot| {
            let slot = if named { format!("the query names it; {slot}") } else { slot.into() };
            Explanation {
                bm25: found.bm25,
                cosine: found.cosine,
                from_text,
                from_vector,
                from_date,
                from_neighbours,
                from_reranker,
                slot,
            }
        });
        Hit { score: candidate.score(), explanation, ..self.bare_hit() }
    }
}

/// Reading rows one after another would wait for each in turn.
pub(super) fn prefetch(search: &Search, candidates: &[Candidate]) -> Result<()> {
    let mut places = candidates.iter().take(PREFETCHED).map(|it| search.place(&it.found));
    places.try_for_each(|place| place.shard.prefetch(place.row))
}

pub(super) fn plain(asked: &Asked, search: &Search, best: &[Candidate]) -> Result<Outcome> {
    let slot = asked.request.explain.then_some("by score");
    prefetch(search, best)?;
    let hit = |it: &Candidate| Ok(Served::masked(search.place(&it.found).load()?).hit(it, slot));
    Ok(Outcome { hits: best.iter().map(hit).collect::<Result<_>>()?, ..Outcome::default() })
}
