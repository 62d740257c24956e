//! Pairs of texts for measuring how often B is taken to support A.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

/// Pairs `(A, B)` of one kind. B is the premise.
pub struct PairSet {
    pub name: &'static str,
    /// The share of pairs in which B should be taken to support A.
    pub target: &'static str,
    pub pairs: Vec<(String, String)>,
}

/// The part of each data set to use. The rules are developed on one and reported on the other.
#[derive(Clone, Copy, PartialEq)]
pub enum Split {
    Development,
    HeldOut,
}

/// The sets built from one split: SICK's training or test file, and the first or second half of the others.
pub fn pairs(data: &Path, split: Split) -> Result<Vec<PairSet>> {
    let english = sentences(&data.join("squad/dev-v1.1.json"), split)?;
    let chinese = sentences(&data.join("xquad/xquad.zh.json"), split)?;
    let sick = read(&data.join(if split == Split::HeldOut {
        "sick/SICK_test_annotated.txt"
    } else {
        "sick/SICK_train.txt"
    }))?;
    let sick: Vec<&str> = sick.lines().collect();
    let paws = read(&data.join("paws/dev.tsv"))?;
    let paws: Vec<&str> = paws.lines().skip(1).collect();
    let set = |name, target, pairs| PairSet { name, target, pairs };
    Ok(vec![
        set("SQuAD, number swapped", "at most 2%", altered(&english, swap_number)),
        set(
            "SQuAD, name swapped",
            "at most 2%",
            altered(&english, |text, donor, dice| swap_word(text, donor, dice, is_name)),
        ),
        set(
            "SQuAD, word swapped",
            "at most 2%",
            altered(&english, |text, donor, dice| swap_word(text, donor, dice, is_plain)),
        ),
        set("SQuAD, clause added", "at most 1%", altered(&english, add_clause)),
        set("XQuAD Chinese, number swapped", "at most 2%", altered(&chinese, swap_number)),
        set("SICK contradictions", "at most 2%", labelled(&sick, "CONTRADICTION")),
        set("PAWS, roles swapped", "at most 10%", labelled(half(&paws, split), "0")),
        set("SICK entailments", "at least 60%", labelled(&sick, "ENTAILMENT")),
    ])
}

fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("reading {}", path.display()))
}

fn half<T>(items: &[T], split: Split) -> &[T] {
    let (first, second) = items.split_at(items.len() / 2);
    if split == Split::HeldOut { second } else { first }
}

/// Rows are an id, the premise, the hypothesis, and last the label.
fn labelled(rows: &[&str], label: &str) -> Vec<(String, String)> {
    let pair = |row: &&str| match row.trim_end().split('\t').collect::<Vec<_>>()[..] {
        [_, premise, hypothesis, .., last] if last == label => {
            Some((hypothesis.to_owned(), premise.to_owned()))
        }
        _ => None,
    };
    rows.iter().filter_map(pair).collect()
}

/// The sentences of ordinary length in a file of SQuAD's format.
fn sentences(path: &Path, split: Split) -> Result<Vec<String>> {
    let file: Value = serde_json::from_str(&read(path)?)
        .with_context(|| format!("parsing {}", path.display()))?;
    let articles = file["data"]
        .as_array()
        .with_context(|| format!("{} has no `data` array", path.display()))?;
    let paragraphs = half(articles, split)
        .iter()
        .filter_map(|article| article["paragraphs"].as_array())
        .flatten();
    let contexts = paragraphs.filter_map(|paragraph| paragraph["context"].as_str());
    let sentences = contexts
        .flat_map(|context| context.split_inclusive(". "))
        .flat_map(|text| text.split_inclusive('。'));
    let is_whole = |text: &&str| {
        (40..=300).contains(&text.len())
            && text.ends_with(['.', '。'])
            && !text.starts_with(char::is_lowercase)
    };
    Ok(sentences.map(str::trim).filter(is_whole).map(str::to_owned).collect())
}

/// A fixed linear congruential generator, so that the pairs do not change with a library's version.
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }

    fn pick<T>(&mut self, items: impl Iterator<Item = T>) -> Option<T> {
        let mut items: Vec<T> = items.collect();
        (!items.is_empty()).then(|| items.swap_remove(self.below(items.len())))
    }
}

/// A is each sentence altered with material from a random other one, and B is the original.
fn altered(
    sentences: &[String],
    alter: impl Fn(&str, &str, &mut Dice) -> Option<String>,
) -> Vec<(String, String)> {
    let mut dice = Dice(3);
    let pair = |original: &String| {
        let donor = &sentences[dice.below(sentences.len())];
        alter(original, donor, &mut dice)
            .filter(|changed| changed != original)
            .map(|changed| (changed, original.clone()))
    };
    sentences.iter().filter_map(pair).collect()
}

fn swap_number(text: &str, _donor: &str, dice: &mut Dice) -> Option<String> {
    let ends_number = |&at: &usize| {
        text.as_bytes()[at].is_ascii_digit()
            && !text[at + 1..].starts_with(|c: char| c.is_ascii_digit())
    };
    let at = dice.pick((0..text.len()).filter(ends_number))?;
    let digit = (usize::from(text.as_bytes()[at] - b'0') + 1 + dice.below(9)) % 10;
    Some(format!("{}{digit}{}", &text[..at], &text[at + 1..]))
}

fn is_name(word: &str) -> bool {
    word.len() > 3
        && word.starts_with(|c: char| c.is_ascii_uppercase())
        && word.bytes().all(|byte| byte.is_ascii_alphabetic())
}

fn is_plain(word: &str) -> bool {
    word.len() > 4 && word.bytes().all(|byte| byte.is_ascii_lowercase())
}

fn swap_word(text: &str, donor: &str, dice: &mut Dice, fits: fn(&str) -> bool) -> Option<String> {
    let mut words: Vec<&str> = text.split(' ').collect();
    let at = dice.pick((1..words.len()).filter(|&at| fits(words[at])))?;
    words[at] = dice.pick(donor.split(' ').skip(1).filter(|word| fits(word)))?;
    Some(words.join(" "))
}

fn add_clause(text: &str, donor: &str, dice: &mut Dice) -> Option<String> {
    let clause = dice.pick(
        donor.trim_end_matches('.').split(", ").filter(|clause| clause.split(' ').count() >= 4),
    )?;
    Some(format!("{}, and {clause}.", text.strip_suffix('.')?))
}
