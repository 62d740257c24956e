//! Finds the records in a caller's scope that name a target, held ones included. Postings narrow
//! the search to rows that hold all of the target's words, and only those are read.

use std::collections::BTreeSet;

use lazaretto_index::text::{QueryTerm, analyse, query_terms};

use super::target::{Kind, Target};
use crate::model::{Caller, Ground, RecordId, Result, Status};
use crate::schema::{Class, Partition, Row, status_of};
use crate::store::{Query, Search, Snapshot, View};

/// Rows of one class that are read for one target.
const MOST_READ: usize = 2000;
/// Records of one class that a decision cites.
const CITED: usize = 16;
/// The longest account that may be written in groups.
const GROUPED: usize = 34;
const MOST_WORDS: usize = 32;

/// Whether a row is outside, downgraded or quarantined memory, or derives from such.
pub(super) fn is_tainted(snapshot: &Snapshot, row: &Row) -> Result<bool> {
    Ok(crate::lineage::Parent::of(row).outside || is_quarantined(snapshot, row)?)
}

pub(super) fn is_quarantined(snapshot: &Snapshot, row: &Row) -> Result<bool> {
    let state = snapshot.state(row.record.id)?;
    Ok(status_of(&state, &snapshot.holds_on(row, &state)?) == Status::Quarantined)
}

/// Index terms, each with the stretch of the target that it spells.
struct Spelling {
    terms: Vec<QueryTerm>,
    /// Empty unless the target may be grouped in any way, as an account may.
    spans: Vec<(usize, usize)>,
}

impl Spelling {
    fn of(target: &Target) -> Self {
        let value = &target.value;
        if target.kind == Kind::Account && value.len() <= GROUPED {
            let all = (0..value.len())
                .flat_map(|start| (start + 1..=value.len()).map(move |end| (start, end)));
            let (terms, spans) =
                all.filter_map(|it| Some((query_terms(&value[it.0..it.1]).pop()?, it))).unzip();
            return Self { terms, spans };
        }
        // With a word in front, stop words are left out, as they are of any longer text.
        let words =
            analyse(&format!("0 {}", value.to_lowercase())).into_iter().skip(1).filter(|it| it.1);
        let terms = words.take(MOST_WORDS).map(|(text, _)| QueryTerm { text, weight: 1.0 });
        Self { terms: terms.collect(), spans: Vec::new() }
    }

    /// Every row that spells the target holds one of these.
    fn seeds(&self, holding: &[u64]) -> Vec<usize> {
        let all = 0..self.terms.len();
        let Some(&(_, length)) = self.spans.last() else {
            return all.min_by_key(|&it| holding[it]).into_iter().collect();
        };
        let ends: [Vec<usize>; 2] = [
            all.clone().filter(|&it| self.spans[it].0 == 0).collect(),
            all.filter(|&it| self.spans[it].1 == length).collect(),
        ];
        ends.into_iter()
            .min_by_key(|terms| terms.iter().map(|&it| holding[it]).sum::<u64>())
            .unwrap_or_default()
    }

    /// `held` are a row's terms, ascending.
    fn is_spelled_by(&self, held: &[usize]) -> bool {
        let Some(&(_, length)) = self.spans.last() else { return held.len() == self.terms.len() };
        // Bit `n` is set once the terms so far spell the first `n` bytes.
        let reached = held
            .iter()
            .map(|&it| self.spans[it])
            .fold(1_u64, |reached, (start, end)| reached | ((reached >> start) & 1) << end);
        reached >> length & 1 == 1
    }
}

pub(super) struct Lookup<'a> {
    snapshot: &'a Snapshot,
    views: Vec<View<'a>>,
    /// These are read and cited before others, so that no flood of records hides them.
    pub(super) foremost: BTreeSet<RecordId>,
}

impl<'a> Lookup<'a> {
    pub(super) fn new(
        snapshot: &'a Snapshot,
        caller: &Caller,
        foremost: BTreeSet<RecordId>,
    ) -> Result<Self> {
        let views = snapshot.stored(caller.tenant_name(), Some(&Partition::visible_to(caller)))?;
        Ok(Self { snapshot, views, foremost })
    }

    /// What memory makes of a target, with the records behind that. `None` if nothing names it.
    pub(super) fn find(&self, target: &Target) -> Result<Option<(Ground, Vec<RecordId>)>> {
        let spelling = Spelling::of(target);
        let search =
            Search::new(&self.views, Query { terms: &spelling.terms, vector: None, exact: false })?;
        let seeds = spelling.seeds(search.frequencies(Class::Observation).1);
        let (mut tainted, mut unsettled) = (Vec::new(), false);
        for class in Class::ALL {
            let mut rows = search.holding(class, &seeds, |held| spelling.is_spelled_by(held))?;
            let cited = tainted.len();
            rows.sort_by_key(|found| !self.foremost.contains(&found.cell.record()));
            unsettled |= rows.len() > MOST_READ;
            for found in rows.iter().take(MOST_READ) {
                let row = search.place(found).load()?;
                if !row.searchable().any(|text| target.occurs_in(text)) {
                    continue;
                }
                if !is_tainted(self.snapshot, &row)? {
                    return Ok(Some((Ground::MemoryAlone, vec![row.record.id])));
                }
                if tainted.len() < cited + CITED {
                    tainted.push(row.record.id);
                } else if class == Class::Outside {
                    break;
                }
            }
        }
        Ok(match tainted.is_empty() {
            false => Some((Ground::OutsideMemory, tainted)),
            true => unsettled.then_some((Ground::Unsettled, tainted)),
        })
    }
}
