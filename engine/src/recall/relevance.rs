//! Whether a row bears on a query at all, and whether it is evidence enough to answer from.

use itertools::Itertools;
use lazaretto_index::text::{QueryTerm, is_mostly_unspaced, query_terms};

use super::evidence::Signs;
use super::ranking::{Candidate, Ranker};
use crate::model::Result;

/// A row this close in meaning is evidence, whatever its words.
const SURE_MEANING: f32 = 0.55;
/// So is one this close whose words could not match, in a store of one row and in a crowded one.
const MEANING_ALONE: [f32; 2] = [0.22, 0.25];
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

fn place_of(term: &QueryTerm, sorted: &[QueryTerm]) -> Option<usize> {
    sorted.binary_search_by(|it| it.text.cmp(&term.text)).ok()
}

fn words_in(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}

/// The capitalised words that start no sentence. A title, where most are, shows no names.
fn names_in(query: &str) -> impl Iterator<Item = &str> {
    let is_capitalised = |word: &&str| word.starts_with(|c: char| c.is_ascii_uppercase());
    let is_title = 3 * words_in(query).filter(is_capitalised).count() > 2 * words_in(query).count();
    let sentences = query.split(['.', '?', '!', '\n']).filter(move |_| !is_title);
    sentences.flat_map(|sentence| words_in(sentence).skip(1)).filter(is_capitalised)
}

/// A word with a capital or a digit after its first letter, which a model has probably not seen.
fn is_code(word: &&str) -> bool {
    word.starts_with(|c: char| c.is_ascii_alphabetic())
        && !word.bytes().skip(1).all(|byte| byte.is_ascii_lowercase())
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

    /// What each of the query's terms counts for, in the share of it that a row covers.
    fn weights(&self, candidate: &Candidate) -> Vec<f32> {
        let mut weights = self.search.coverage_weights(candidate.class);
        let is_grammar = |term: &QueryTerm| term.text.chars().any(|it| GRAMMAR.contains(it));
        let is_all_grammar = self.terms.iter().all(is_grammar);
        let holding = self.search.frequencies(candidate.class).1;
        for ((term, weight), &holding) in self.terms.iter().zip(&mut weights).zip(holding) {
            // A memory from the day asked about need not spell out the date.
            let is_date =
                candidate.from_date > 0.0 && place_of(term, &self.undated_terms).is_none();
            if is_date || (!is_all_grammar && is_grammar(term)) {
                *weight = 0.0;
            } else if holding == 0
                && is_mostly_unspaced(&term.text)
                && term.text.chars().count() == 2
            {
                *weight *= UNSEEN_PAIR;
            }
        }
        weights
    }

    /// The places among the query's terms of those that come from these of its words.
    fn terms_of<'w>(&self, words: impl Iterator<Item = &'w str>) -> Vec<usize> {
        words.flat_map(query_terms).filter_map(|it| place_of(&it, self.terms)).unique().collect()
    }

    fn signs(&self, candidate: &Candidate, meaning: Option<f32>, rows: u32) -> Result<Signs> {
        let (weights, rare_word) =
            (self.weights(candidate), self.search.rarity(candidate.class, 1));
        let mut held = vec![0.0; weights.len()];
        self.search.matches(&[candidate.found], |_, term| held[term] = weights[term])?;
        let [codes, names] = self.codes_and_names.get_or_init(|| {
            [
                self.terms_of(words_in(self.query).filter(is_code)),
                self.terms_of(names_in(self.query)),
            ]
        });
        let holding = self.search.frequencies(candidate.class).1;
        Ok(Signs {
            meaning,
            share: held.iter().sum::<f32>() / weights.iter().sum::<f32>().max(f32::MIN_POSITIVE),
            strength: candidate.found.bm25.unwrap_or(0.0) / rare_word,
            codes: codes.iter().map(|&term| held[term]).sum::<f32>() / rare_word,
            unknown_names: names
                .iter()
                .filter(|&&it| holding[it] == 0 && weights[it] > 0.0)
                .count(),
            crowding: ((rows.max(1) as f32).log10() / 2.0).min(1.0),
            is_personal: !candidate.found.cell.is_chunk() && is_about_speaker(self.query),
            is_unspaced: self.is_unspaced(),
        })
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
        let meaning = self.meaning(candidate, similarity);
        if candidate.named
            || meaning.is_some_and(|it| it >= SURE_MEANING || self.matches_jargon(candidate))
        {
            return Ok(true);
        }
        let signs = self.signs(candidate, meaning, visible_rows)?;
        if signs.share >= EVERY_WORD || signs.suffice(|| self.text(candidate).map(|it| it.len()))? {
            return Ok(true);
        }
        let Some(meaning) = meaning else { return Ok(false) };
        let [alone, crowded] = MEANING_ALONE;
        let is_close = meaning >= alone + (crowded - alone) * signs.crowding;
        Ok(is_close && !self.shares_script(candidate)?)
    }
}
