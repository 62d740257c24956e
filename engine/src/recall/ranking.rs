//! One score from words, meaning and neighbours.

use lazaretto_index::text::{QueryTerm, idf};

use super::{Asked, Part};
use crate::model::{Mode, Result};
use crate::schema::Class;
use crate::store::{Found, Query, Search, View};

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

#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    pub(super) found: Found,
    pub(super) class: Class,
    pub(super) from_text: f32,
    pub(super) from_vector: f32,
    pub(super) from_neighbours: f32,
    /// Which part of the query it was scored for.
    pub(super) part: usize,
    /// Set if the query names it, by slot or by article, which outranks any score.
    pub(super) named: bool,
}

impl Candidate {
    fn own_score(&self) -> f32 {
        self.from_text + self.from_vector
    }

    pub(super) fn score(&self) -> f32 {
        self.own_score() + self.from_neighbours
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
        asked: &Asked,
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
        Ok(Self { search, terms, vector_weight, legibility, lends: mode != Mode::Vector })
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
        let (mut rows, mut deeper) = (Vec::new(), Vec::new());
        for &class in classes {
            for leg in [Search::by_words, Search::by_meaning] {
                let found = leg(&self.search, class, depth, excluded_roots)?;
                deeper.extend((found.len() == depth).then_some(class));
                rows.extend(found);
            }
        }
        self.search.complete(&mut rows)?;
        let best_bm25 = rows.iter().filter_map(|found| found.bm25).fold(known_best, f32::max);
        let scale = best_bm25.max(POOR_MATCH * self.ideal_bm25(classes[0])).max(f32::MIN_POSITIVE);
        let mut candidates: Vec<_> =
            rows.into_iter().map(|found| self.candidate(found, scale)).collect();
        candidates.sort_unstable_by(Candidate::best_first);
        if self.lends && candidates.iter().any(|it| it.found.cell.has_neighbours()) {
            self.lend(&mut candidates, k, scale)?;
        }
        Ok(Pool { candidates, deeper, best_bm25 })
    }

    pub(super) fn candidate(&self, found: Found, scale: f32) -> Candidate {
        let words = found.bm25.unwrap_or(0.0) / scale;
        // A row that still waits for its vector is taken to be as close in meaning as in words.
        let meaning = found.cosine.unwrap_or(words * 0.5);
        Candidate {
            class: self.search.class(&found),
            from_text: (1.0 - self.vector_weight) * words,
            from_vector: self.vector_weight * meaning,
            from_neighbours: 0.0,
            part: 0,
            named: false,
            found,
        }
    }

    /// An answer often stands next to the turn or chunk that has the question's words. Each of the
    /// best lifts its neighbours part of the way towards its own score, and so never past itself.
    fn lend(&self, candidates: &mut Vec<Candidate>, k: usize, scale: f32) -> Result<()> {
        let (mut loans, mut strangers) = (Vec::new(), Vec::new());
        for lender in candidates.iter().take(k.clamp(10, MOST_LENDERS)) {
            let loans_by_side = if lender.found.cell.is_turn() { TURN_LOANS } else { CHUNK_LOANS };
            for (after, shares) in [true, false].into_iter().zip(loans_by_side) {
                let mut at = lender.found;
                for &share in shares {
                    let Some(next) = self.search.neighbour(&at, after)? else { break };
                    at = next;
                    // Nobody borrows standing from another source.
                    if at.cell.root != lender.found.cell.root && lender.class != Class::Trusted {
                        continue;
                    }
                    loans.push(((at.view, at.row), share, lender.own_score()));
                    strangers.extend(
                        candidates.iter().all(|it| it.place() != (at.view, at.row)).then_some(at),
                    );
                }
            }
        }
        self.search.complete(&mut strangers)?;
        candidates.extend(strangers.into_iter().map(|found| self.candidate(found, scale)));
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
