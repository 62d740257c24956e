//! Whether a row bears on a query at all, and whether it is evidence enough to answer from.

use lazaretto_index::text::{QueryTerm, is_mostly_unspaced};

use super::ranking::{Candidate, Ranker};
use crate::model::Result;

/// What counts as evidence, in a store of one row and of a hundred or more. Set so that about one
/// answerable question in a hundred is lost.
const BOTH_LEGS: [f32; 2] = [0.28, 0.495];
const MEANING: [f32; 2] = [0.22, 0.25];
const WORDS: [f32; 2] = [0.25, 0.34];
/// Characters and pairs match by chance more often than words do.
const UNSPACED_WORDS: [f32; 2] = [0.3, 0.42];
/// And the more so in a long text: past this many characters, the bar rises with their logarithm.
const SHORT_TEXT: f32 = 64.0;
const PER_LENGTH: f32 = 0.1;
/// Chinese characters of grammar. A term that has one says little of what a question is about.
const GRAMMAR: &str = "什么哪谁吗呢怎的了是我你们多少几何在和与被为有个些";
/// What a pair counts for if no row holds it. Most such pairs straddle two words.
const UNSEEN_PAIR: f32 = 0.25;
/// A row with this share of the query's words is evidence, whatever the model makes of it.
const EVERY_WORD: f32 = 0.95;
/// So is one whose BM25 is that of two rare words, and this share of the query's weight. A model
/// makes nothing of names and codes that it has not seen.
const JARGON_SHARE: f32 = 0.3;
/// No word counts as rare below this IDF, however small the store.
const LEAST_RARITY: f32 = 7.0;
/// A question about "me" names no subject that its answer could share, so it gets only this much of
/// the rise of the bar.
const PERSONAL: f32 = 0.4;

/// What a model's cosines mean.
#[derive(Clone, Copy)]
pub(crate) struct Similarity {
    /// Texts below this have nothing in common. `None` for a model that has not been measured.
    pub(crate) unrelated: Option<f32>,
}

impl Similarity {
    /// A cosine on the default model's scale.
    fn calibrated(self, cosine: f32) -> f32 {
        match self.unrelated {
            Some(unrelated) => {
                1.0 - (1.0 - cosine) * (1.0 - Self::DEFAULT_UNRELATED) / (1.0 - unrelated).max(0.01)
            }
            // Nothing can be ruled out but what points elsewhere.
            None => {
                if cosine > 0.05 {
                    1.0
                } else {
                    0.0
                }
            }
        }
    }

    pub(crate) const DEFAULT_UNRELATED: f32 = 0.15;
    pub(crate) const MULTILINGUAL_UNRELATED: f32 = 0.2;
}

fn is_about_speaker(query: &str) -> bool {
    let is_first_person =
        |word: &str| ["i", "me", "my", "we", "our"].iter().any(|it| word.eq_ignore_ascii_case(it));
    query.contains('我') || query.split(|c: char| !c.is_alphanumeric()).any(is_first_person)
}

impl Ranker<'_> {
    fn meaning(&self, candidate: &Candidate, similarity: Similarity) -> Option<f32> {
        candidate.found.cosine.filter(|_| self.legibility > 0.5).map(|it| similarity.calibrated(it))
    }

    pub(super) fn bears_on(&self, candidate: &Candidate, similarity: Similarity) -> bool {
        candidate.named
            || candidate.found.bm25.is_some_and(|bm25| bm25 > 0.0)
            || candidate.from_neighbours > 0.0
            || self
                .meaning(candidate, similarity)
                .is_some_and(|it| it >= Similarity::DEFAULT_UNRELATED)
    }

    /// The share of the query's IDF weight that a row holds, and that weight in rare words.
    fn coverage(&self, candidate: &Candidate) -> Result<(f32, f32)> {
        let (mut weights, mut covered) = (self.search.coverage_weights(candidate.class), 0.0);
        let is_grammar = |term: &QueryTerm| term.text.chars().any(|it| GRAMMAR.contains(it));
        let is_all_grammar = self.terms.iter().all(is_grammar);
        let holding = self.search.frequencies(candidate.class).1;
        for ((term, weight), &holding) in self.terms.iter().zip(&mut weights).zip(holding) {
            // A memory from the day asked about need not spell out the date.
            let is_date = candidate.from_date > 0.0 && !self.undated_terms.contains(term);
            if is_date || (!is_all_grammar && is_grammar(term)) {
                *weight = 0.0;
            } else if holding == 0
                && is_mostly_unspaced(&term.text)
                && term.text.chars().count() == 2
            {
                *weight *= UNSEEN_PAIR;
            }
        }
        self.search.matches(&[candidate.found], |_, term| covered += weights[term])?;
        let total: f32 = weights.iter().sum();
        Ok((
            covered / total.max(f32::MIN_POSITIVE),
            covered / self.search.rarity(candidate.class, 1),
        ))
    }

    fn matches_jargon(&self, &Candidate { found, class, .. }: &Candidate) -> bool {
        let rare_word = self.search.rarity(class, 1).max(LEAST_RARITY);
        let whole = || self.search.coverage_weights(class).iter().sum::<f32>();
        let is_strong = |bm25| bm25 >= 2.0 * rare_word && bm25 >= JARGON_SHARE * whole();
        found.bm25.is_some_and(is_strong) && !self.is_unspaced()
    }

    fn text(&self, candidate: &Candidate) -> Result<String> {
        Ok(self.search.place(&candidate.found).load()?.record.text)
    }

    /// Whether a row's words could match the query's at all.
    fn shares_script(&self, candidate: &Candidate) -> Result<bool> {
        Ok(!self.terms.is_empty()
            && is_mostly_unspaced(&self.text(candidate)?) == self.is_unspaced())
    }

    fn is_unspaced(&self) -> bool {
        self.terms.iter().filter(|term| is_mostly_unspaced(&term.text)).count() * 2
            > self.terms.len()
    }

    pub(super) fn is_evidence(
        &self,
        candidate: &Candidate,
        similarity: Similarity,
        visible_rows: u32,
    ) -> Result<bool> {
        // The more rows there are, the better the best of them matches by chance.
        let crowding = ((visible_rows.max(1) as f32).log10() / 2.0).min(1.0);
        let is_personal = !candidate.found.cell.is_chunk() && is_about_speaker(self.query);
        let crowding = if is_personal { crowding * PERSONAL } else { crowding };
        let bar = |[alone, crowded]: [f32; 2]| alone + (crowded - alone) * crowding;
        let meaning = self.meaning(candidate, similarity);
        if candidate.named || meaning.is_some_and(|it| it >= bar(BOTH_LEGS)) {
            return Ok(true);
        }
        let (share, rare_words) = self.coverage(candidate)?;
        if share >= EVERY_WORD {
            return Ok(true);
        }
        let Some(meaning) = meaning else {
            let words = share + 0.22 * rare_words.ln_1p();
            if !self.is_unspaced() {
                return Ok(words >= bar(WORDS));
            }
            let length = self.text(candidate)?.chars().count() as f32 / SHORT_TEXT;
            let [alone, crowded] = UNSPACED_WORDS;
            return Ok(words >= bar([alone, crowded + PER_LENGTH * length.max(1.0).ln()]));
        };
        Ok(meaning + 0.2 * share + 0.11 * rare_words.ln_1p() >= bar(BOTH_LEGS)
            || self.matches_jargon(candidate)
            || (meaning >= bar(MEANING) && !self.shares_script(candidate)?))
    }
}
