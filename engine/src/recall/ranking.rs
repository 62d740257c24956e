//! One score from words, meaning and neighbours.

use lazaretto_index::text::{QueryTerm, idf};

use super::{Asked, Part};
use crate::model::{Mode, Result};
use crate::schema::Class;
use crate::store::{Found, Query, Search, View};

pub(super) fn tune(name: &'static str, default: f32) -> f32 {
    static VALUES: std::sync::LazyLock<Vec<(String, String)>> =
        std::sync::LazyLock::new(|| std::env::vars().filter(|it| it.0.starts_with("T_")).collect());
    VALUES.iter().find(|it| &it.0[2..] == name).map_or(default, |it| it.1.parse().unwrap())
}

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
            Mode::Hybrid if !terms.is_empty() => tune("VW", 0.6) * legibility * legibility,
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
        let both_legs = self.vector_weight > 0.0 && self.vector_weight < 1.0;
        let depth = if both_legs {
            k + k.min(tune("DEPTH", 10.0) as usize).max(tune("DEPTH", 10.0) as usize)
        } else {
            k
        };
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
        // The best match sets the scale, unless it is a poor one.
        let scale =
            best_bm25.max(tune("IDEAL", 0.5) * self.ideal_bm25(classes[0])).max(f32::MIN_POSITIVE);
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
        for lender in candidates.iter().take(k.max(10)) {
            let is_turn = lender.found.cell.is_turn();
            let reach: &[(bool, &[f32])] = if is_turn {
                &[
                    (true, &[tune("A1", 0.5), tune("A2", 0.3)]),
                    (false, &[tune("B1", 0.4), tune("B2", 0.3)]),
                ]
            } else {
                &[(true, &[tune("D", 0.15)]), (false, &[tune("D", 0.15)])]
            };
            for &(after, shares) in reach {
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
