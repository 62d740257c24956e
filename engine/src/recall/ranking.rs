//! One score from words, meaning and neighbours.

use std::cell::OnceCell;
use std::ops::Range;

use lazaretto_index::text::{QueryTerm, idf, query_terms};

use super::reranking::{self, Rerank};
use super::{Asked, Part};
use crate::model::{Duration, Mode, Result, Time};
use crate::schema::Class;
use crate::store::{Found, Only, Query, Search, View};
use crate::text::period_asked;

/// Meaning's share of a hybrid score, for a query that the model can read.
const VECTOR_WEIGHT: f32 = 0.6;
/// A best match below this share of an ideal one does not set the scale of text scores.
const POOR_MATCH: f32 = 0.5;
/// Rows that each leg finds beyond those wanted. Each is then scored on both, so few are needed.
const SPARE: usize = 3;
/// What a row lends to those after it and before it, nearest first.
const TURN_LOANS: [&[f32]; 2] = [&[0.6, 0.3], &[0.4, 0.3]];
const CHUNK_LOANS: [&[f32]; 2] = [&[0.15], &[0.15]];
const MOST_LENDERS: usize = 100;
/// What a memory's score gains, as a share of itself, if it happened when the query asks about.
const TIMELY: f32 = 0.5;
/// A day starts earlier east of UTC, and people tell of it a day or two later.
const AROUND_PERIOD: [Duration; 2] = [Duration::seconds(12 * 3600), Duration::days(2)];
/// After reranking, the best lend again at this share of the usual.
const SECOND_LOAN: f32 = 0.5;

#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    pub(super) found: Found,
    pub(super) class: Class,
    pub(super) from_text: f32,
    pub(super) from_vector: f32,
    pub(super) from_date: f32,
    pub(super) from_neighbours: f32,
    pub(super) from_reranker: f32,
    /// Which part of the query it was scored for.
    pub(super) part: usize,
    /// Set if the query names it, by slot or by article, which outranks any score.
    pub(super) named: bool,
}

impl Candidate {
    pub(super) fn score(&self) -> f32 {
        self.from_text
            + self.from_vector
            + self.from_date
            + self.from_neighbours
            + self.from_reranker
    }

    /// Nobody borrows standing from another source.
    pub(super) fn may_lend_to(&self, neighbour: &Found) -> bool {
        neighbour.cell.root == self.found.cell.root || self.class == Class::Trusted
    }

    pub(super) fn place(&self) -> (usize, u32) {
        (self.found.view, self.found.row)
    }

    pub(super) fn best_first(&self, other: &Self) -> std::cmp::Ordering {
        (other.named.cmp(&self.named))
            .then(other.score().total_cmp(&self.score()))
            .then(self.class.cmp(&other.class))
            .then(self.found.cell.id.cmp(&other.found.cell.id))
    }
}

/// Ranks rows for one query or subquery.
pub(super) struct Ranker<'a> {
    pub(super) search: Search<'a>,
    pub(super) terms: &'a [QueryTerm],
    /// The rest of the weight goes to words.
    pub(super) vector_weight: f32,
    /// How much of the query the model can read; zero without a vector.
    pub(super) legibility: f32,
    lends: bool,
    pub(super) query: &'a str,
    /// The time that the query asks about.
    period: Option<Range<Time>>,
    /// With a period, the terms that do not name it.
    pub(super) undated_terms: Vec<QueryTerm>,
    /// The places of the terms that come from codes, and from names.
    pub(super) codes_and_names: OnceCell<[Vec<usize>; 2]>,
    rerank: Option<Rerank<'a>>,
}

/// What the two legs found in some classes.
pub(super) struct Pool {
    pub(super) candidates: Vec<Candidate>,
    /// The classes that have more to give.
    pub(super) deeper: Vec<Class>,
    pub(super) best_bm25: f32,
}

impl<'a> Ranker<'a> {
    pub(super) fn new(
        views: &'a [View<'a>],
        asked: &Asked<'a>,
        part: &'a Part,
        terms: &'a [QueryTerm],
    ) -> Result<Self> {
        let mode = asked.request.mode;
        let vector = part.vector.as_ref().map(|vector| vector.as_ref());
        let legibility = vector.map_or(0.0, |_| part.legibility);
        let vector_weight = match mode {
            _ if vector.is_none() => 0.0,
            Mode::Hybrid if !terms.is_empty() => VECTOR_WEIGHT * legibility * legibility,
            _ => 1.0,
        };
        let search = Search::new(views, Query { terms, vector, exact: asked.request.exact })?;
        let lends = mode != Mode::Vector;
        let named = lends.then(|| period_asked(part.text, || Time::now().day())).flatten();
        let [before, after] = AROUND_PERIOD;
        let undated_terms = named.as_ref().map(|it| query_terms(&it.rest)).unwrap_or_default();
        let period = named
            .map(|it| Time::start_of(it.days.start) - before..Time::start_of(it.days.end) + after);
        let (query, rerank) = (part.text, asked.rerank);
        Ok(Self {
            search,
            terms,
            vector_weight,
            legibility,
            lends,
            query,
            period,
            undated_terms,
            codes_and_names: OnceCell::new(),
            rerank,
        })
    }

    /// The BM25 of a row of average length that holds each term once.
    fn ideal_bm25(&self, class: Class) -> f32 {
        let (rows, holding) = self.search.frequencies(class);
        self.terms
            .iter()
            .zip(holding)
            .map(|(term, &count)| term.weight * idf(count.max(1), rows))
            .sum()
    }

    /// `known_best` is the best BM25 found earlier, so that later pools are scored on its scale.
    pub(super) fn pool(
        &self,
        classes: &[Class],
        k: usize,
        excluded_roots: &[u64],
        known_best: f32,
    ) -> Result<Pool> {
        let depth = k + if self.vector_weight.fract() > 0.0 { SPARE } else { 0 };
        let depth = depth.max(self.rerank.map_or(0, |_| reranking::DEPTH));
        let (mut rows, mut deeper) = (Vec::new(), Vec::new());
        for &class in classes {
            for leg in [Search::by_words, Search::by_meaning] {
                let found = leg(&self.search, class, depth, Only { excluded_roots, during: None })?;
                if found.len() == depth {
                    deeper.push(class);
                    if let during @ Some(_) = self.period.as_ref() {
                        rows.extend(leg(
                            &self.search,
                            class,
                            depth,
                            Only { excluded_roots, during },
                        )?);
                    }
                }
                rows.extend(found);
            }
        }
        self.search.complete(&mut rows)?;
        let best_bm25 = rows.iter().filter_map(|found| found.bm25).fold(known_best, f32::max);
        let scale = best_bm25.max(POOR_MATCH * self.ideal_bm25(classes[0])).max(f32::MIN_POSITIVE);
        let mut candidates = self.candidates(rows, scale)?;
        self.lend(&mut candidates, k, scale, 1.0)?;
        if let Some(rerank) = self.rerank {
            self.rerank(rerank, self.query, &mut candidates)?;
            self.lend(&mut candidates, k, scale, SECOND_LOAN)?;
        }
        Ok(Pool { candidates, deeper, best_bm25 })
    }

    fn candidates(&self, rows: Vec<Found>, scale: f32) -> Result<Vec<Candidate>> {
        let mut candidates: Vec<_> = rows.into_iter().map(|it| self.candidate(it, scale)).collect();
        if let Some(period) = &self.period {
            // A chunk's time is only when its file was read.
            for it in candidates.iter_mut().filter(|it| !it.found.cell.is_chunk()) {
                if period.contains(&self.search.time(&it.found)?) {
                    it.from_date = TIMELY * it.score().max(0.0);
                }
            }
        }
        Ok(candidates)
    }

    pub(super) fn candidate(&self, found: Found, scale: f32) -> Candidate {
        let words = found.bm25.unwrap_or(0.0) / scale;
        // A row that still waits for its vector is taken to be as close in meaning as in words.
        let meaning = found.cosine.unwrap_or(words * 0.5);
        Candidate {
            class: self.search.class(&found),
            from_text: (1.0 - self.vector_weight) * words,
            from_vector: self.vector_weight * meaning,
            from_date: 0.0,
            from_neighbours: 0.0,
            from_reranker: 0.0,
            part: 0,
            named: false,
            found,
        }
    }

    /// An answer often stands next to the turn or chunk that has the question's words. Each of the
    /// best lifts its neighbours part of the way towards its own score, and so never past itself.
    /// Leaves `candidates` best first.
    fn lend(&self, candidates: &mut Vec<Candidate>, k: usize, scale: f32, rate: f32) -> Result<()> {
        candidates.sort_unstable_by(Candidate::best_first);
        if !self.lends || !candidates.iter().any(|it| it.found.cell.has_neighbours()) {
            return Ok(());
        }
        let (mut loans, mut strangers) = (Vec::new(), Vec::new());
        for lender in candidates.iter().take(k.clamp(10, MOST_LENDERS)) {
            let loans_by_side = if lender.found.cell.is_turn() { TURN_LOANS } else { CHUNK_LOANS };
            for (after, shares) in [true, false].into_iter().zip(loans_by_side) {
                let mut at = lender.found;
                for &share in shares {
                    let Some(next) = self.search.neighbour(&at, after)? else { break };
                    at = next;
                    if !lender.may_lend_to(&at) {
                        continue;
                    }
                    loans.push(((at.view, at.row), rate * share, lender.score()));
                    strangers.extend(
                        candidates.iter().all(|it| it.place() != (at.view, at.row)).then_some(at),
                    );
                }
            }
        }
        self.search.complete(&mut strangers)?;
        candidates.extend(self.candidates(strangers, scale)?);
        candidates.sort_unstable_by_key(Candidate::place);
        for (place, share, lender) in loans {
            if let Ok(at) = candidates.binary_search_by_key(&place, Candidate::place) {
                let it = &mut candidates[at];
                it.from_neighbours += share * (lender - it.score()).max(0.0);
            }
        }
        candidates.sort_unstable_by(Candidate::best_first);
        Ok(())
    }
}
