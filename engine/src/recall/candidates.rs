//! Gathers candidates so that no source's volume hides another source.

use foldhash::{HashMap, HashSet};

use super::Asked;
use super::ranking::{Candidate, Pool, Ranker};
use crate::model::Result;
use crate::schema::Class;
use crate::store::Search;

/// Searches made again, each with more of the sources that have had their share masked.
const MOST_ROUNDS: usize = 6;
/// The best candidates of a class that may show it to hold evidence.
const TESTED: usize = 3;
/// A weak match takes a slot from another document only with this share of that one's score.
const CLOSE_ENOUGH: f32 = 0.7;

pub(super) struct Candidates<'a> {
    rankers: Vec<Ranker<'a>>,
    asked: &'a Asked<'a>,
}

/// The relevant candidates of one class, best first.
#[derive(Default)]
pub(super) struct ClassPool {
    /// Within their sources' shares.
    pub(super) within: Vec<Candidate>,
    pub(super) beyond: Vec<Candidate>,
    /// Whether the best of them are evidence enough to answer from.
    pub(super) answers: bool,
}

/// Trusted, inside and outside.
pub(super) type Pools = [ClassPool; 3];

impl<'a> Candidates<'a> {
    pub(super) fn new(rankers: Vec<Ranker<'a>>, asked: &'a Asked<'a>) -> Self {
        Self { rankers, asked }
    }

    pub(super) fn search(&self) -> &Search<'a> {
        &self.rankers[0].search
    }

    /// Each row once, at its best score for any part. `scales` has each part's best BM25 so far.
    fn pool(
        &self,
        classes: &[Class],
        k: usize,
        excluded_roots: &[u64],
        scales: &mut [f32],
    ) -> Result<Pool> {
        let mut all = Pool { candidates: Vec::new(), deeper: Vec::new(), best_bm25: 0.0 };
        if self.search().views.iter().all(|view| !classes.contains(&view.shard.class)) {
            return Ok(all);
        }
        for (part, (ranker, scale)) in self.rankers.iter().zip(scales).enumerate() {
            let pool = ranker.pool(classes, k, excluded_roots, *scale)?;
            *scale = pool.best_bm25;
            all.deeper.extend(pool.deeper);
            all.candidates.extend(pool.candidates.into_iter().map(|it| Candidate { part, ..it }));
        }
        if self.rankers.len() > 1 {
            interleave(&mut all.candidates);
        }
        Ok(all)
    }

    /// The best rows by score alone.
    pub(super) fn plain(&self) -> Result<Vec<Candidate>> {
        let (k, scales) = (self.asked.request.k, &mut [0.0]);
        let mut best = self.pool(&[Class::Trusted, Class::Inside], k, &[], scales)?.candidates;
        best.extend(self.pool(&[Class::Outside], k, &[], scales)?.candidates);
        best.retain(|it| {
            it.from_text > 0.0 || it.from_neighbours > 0.0 || self.rankers[0].vector_weight > 0.0
        });
        best.sort_by(Candidate::best_first);
        best.truncate(k);
        Ok(best)
    }

    /// Trusted and inside rows are found and scored as if no outside row existed.
    pub(super) fn diverse(&self) -> Result<Pools> {
        let (k, rules) = (self.asked.request.k, &self.asked.policy.rules.recall);
        // A few spare, for those that turn out to repeat or contradict another.
        let wanted = if self.rankers[0].vector_weight.fract() > 0.0 { k } else { k + 3 };
        let named = self.asked.named_rows(self.search())?;
        let mut scales = vec![0.0; self.rankers.len()];
        let inner = self.pool(&[Class::Trusted, Class::Inside], wanted, &[], &mut scales)?;
        let mut outer_scales = scales.clone();
        let outer = self.pool(&[Class::Outside], wanted, &[], &mut outer_scales)?;
        let gather = |class, first: &Pool, cap, scales: &mut [f32]| {
            let named = named.iter().map(|&found| Candidate {
                named: true,
                ..self.rankers[0].candidate(found, scales[0].max(1.0))
            });
            let mut found: Vec<_> = named
                .chain(first.candidates.iter().copied())
                .filter(|it| it.class == class)
                .collect();
            found.sort_by_key(|it| !it.named);
            let count = found.iter().take_while(|it| it.named).count();
            found[..count].sort_by(Candidate::best_first);
            self.capped(class, found, first.deeper.contains(&class), cap, wanted, scales)
        };
        Ok([
            gather(Class::Trusted, &inner, usize::MAX, &mut scales)?,
            gather(Class::Inside, &inner, rules.inside_share.of(k), &mut scales)?,
            gather(Class::Outside, &outer, rules.outside_share.of(k), &mut outer_scales)?,
        ])
    }

    /// Gives each root at most `cap` places, and searches on without the roots that want more.
    fn capped(
        &self,
        class: Class,
        mut found: Vec<Candidate>,
        mut deeper: bool,
        cap: usize,
        wanted: usize,
        scales: &mut [f32],
    ) -> Result<ClassPool> {
        let (mut pool, similarity) = (ClassPool::default(), self.asked.similarity);
        if found.is_empty() {
            return Ok(pool);
        }
        let (mut seen, mut taken, mut full) = (HashSet::default(), HashMap::default(), Vec::new());
        for round in 0.. {
            let known = full.len();
            found.retain(|it| {
                self.rankers[it.part].bears_on(it, similarity) && seen.insert(it.place())
            });
            for candidate in found {
                let (root, count) = (
                    candidate.found.cell.root,
                    taken.entry(candidate.found.cell.root).or_insert(0),
                );
                *count += 1;
                full.extend((*count - 1 == cap).then_some(root));
                if *count <= cap { &mut pool.within } else { &mut pool.beyond }.push(candidate);
            }
            if !deeper || full.len() == known || pool.within.len() >= wanted || round == MOST_ROUNDS
            {
                break;
            }
            let next = self.pool(&[class], wanted, &full, scales)?;
            (found, deeper) = (next.candidates, !next.deeper.is_empty());
        }
        self.appraise(class, pool)
    }

    /// Finds whether a pool holds evidence, and takes back the places of documents that are none.
    fn appraise(&self, class: Class, mut pool: ClassPool) -> Result<ClassPool> {
        let views = self.search().views.iter().filter(|view| view.shard.class == class);
        let rows = views.map(|view| view.span()).sum();
        let is_evidence =
            |it: &Candidate| self.rankers[it.part].is_evidence(it, self.asked.similarity, rows);
        pool.answers = !self.asked.policy.rules.recall.abstain;
        for candidate in pool.within.iter().take(TESTED * self.rankers.len()) {
            pool.answers = pool.answers || is_evidence(candidate)?;
        }
        if let Some(waiting) =
            pool.beyond.first().filter(|_| class == Class::Inside).map(Candidate::score)
        {
            for candidate in std::mem::take(&mut pool.within) {
                let deserves =
                    candidate.score() >= CLOSE_ENOUGH * waiting || is_evidence(&candidate)?;
                if deserves { &mut pool.within } else { &mut pool.beyond }.push(candidate);
            }
            pool.beyond.sort_by(Candidate::best_first);
        }
        Ok(pool)
    }
}

/// Orders the parts' candidates so that each part's best comes before any part's second best.
fn interleave(candidates: &mut Vec<Candidate>) {
    let ranks = candidates
        .chunk_by(|a, b| a.part == b.part)
        .flat_map(|part| part.iter().copied().enumerate());
    let mut ranked: Vec<_> = ranks.collect();
    ranked.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.best_first(&b.1)));
    let mut seen = HashSet::default();
    *candidates = ranked.into_iter().map(|it| it.1).filter(|it| seen.insert(it.place())).collect();
}
