//! Reads labels such as "Article 17", "CHAPTER IV" and "第五百七十七条".

use super::numerals::{arabic, chinese, roman};

/// The units of a statute, outermost first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Unit {
    Annex,
    Part,
    Title,
    Chapter,
    /// The Chinese 节.
    Subchapter,
    /// Groups articles, or is the article itself in an act that has none.
    Section,
    Article,
}

pub(super) struct Label<'a> {
    pub unit: Unit,
    pub number: Option<u32>,
    /// What follows the label.
    pub rest: &'a str,
}

const CHINESE_UNITS: [(&str, Unit); 8] = [
    ("条", Unit::Article),
    ("條", Unit::Article),
    ("节", Unit::Subchapter),
    ("節", Unit::Subchapter),
    ("章", Unit::Chapter),
    ("分编", Unit::Title),
    ("编", Unit::Part),
    ("編", Unit::Part),
];

/// The label at the front of `text`.
pub(super) fn label(text: &str) -> Option<Label<'_>> {
    let words: &[(&str, Unit)] = match text.as_bytes().first()?.to_ascii_lowercase() {
        b'a' => &[
            ("article", Unit::Article),
            ("art.", Unit::Article),
            ("annex", Unit::Annex),
            ("appendix", Unit::Annex),
        ],
        b'c' => &[("chapter", Unit::Chapter)],
        b'p' => &[("part", Unit::Part)],
        b's' => &[("section", Unit::Section), ("sec.", Unit::Section), ("schedule", Unit::Annex)],
        b't' => &[("title", Unit::Title)],
        0xc2 => &[("§", Unit::Section)],
        0xe9 => &[("附件", Unit::Annex), ("附录", Unit::Annex), ("附则", Unit::Annex)],
        _ => return numbered_chinese(text.strip_prefix('第')?),
    };
    let (after, unit) = words.iter().find_map(|&(word, unit)| {
        let (front, after) = text.split_at_checked(word.len())?;
        front.eq_ignore_ascii_case(word).then_some((after, unit))
    })?;
    let numeral = after.trim_start();
    Some(match arabic(numeral).or_else(|| roman(numeral)).or_else(|| chinese(numeral)) {
        Some((number, rest)) => Label { unit, number: Some(number), rest },
        None => Label { unit, number: None, rest: after },
    })
}

/// A number and its unit, such as "十七条" or " 17 条".
fn numbered_chinese(text: &str) -> Option<Label<'_>> {
    let text = text.trim_start();
    let (number, after) = arabic(text).or_else(|| chinese(text))?;
    CHINESE_UNITS.iter().find_map(|&(word, unit)| {
        Some(Label { unit, number: Some(number), rest: after.trim_start().strip_prefix(word)? })
    })
}

/// The number of the article that a question names: "第1260条", "民法典第五百七十七条", "Article 17",
/// "Art. 17". "Section 5" and "§ 5" count if no article is named.
pub fn article_asked(query: &str) -> Option<u32> {
    let mut section = None;
    let mut in_word = false;
    for (at, character) in query.char_indices() {
        let found = match character {
            'A' | 'a' | 'S' | 's' if !in_word => label(&query[at..]),
            '第' | '§' => label(&query[at..]),
            // "民法典577条" leaves out the 第.
            '法' | '典' | '例' => numbered_chinese(&query[at + character.len_utf8()..]),
            _ => None,
        };
        in_word = character.is_ascii_alphanumeric();
        // In "the article I wrote" the I is no numeral.
        match found.filter(|label| !query[..query.len() - label.rest.len()].ends_with("e I")) {
            Some(Label { unit: Unit::Article, number: Some(number), .. }) => return Some(number),
            Some(Label { unit: Unit::Section, number, .. }) => {
                section = section.or(number);
            }
            _ => {}
        }
    }
    section
}
