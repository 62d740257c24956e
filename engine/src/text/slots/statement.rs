//! The ways in which a short text can give a name a value.

use crate::text::fold::list_spelling;

pub(super) struct Reading<'a> {
    pub name: &'a str,
    pub value: &'a str,
    /// The text says that it is the speaker's, or is a bare `name: value` line.
    pub has_owner: bool,
    /// An idiom such as "call me" has other uses, so its value must look like a name.
    pub is_idiom: bool,
}

const OPENERS: &[&str] = &[
    "please ",
    "remember that ",
    "remember",
    "note that ",
    "actually",
    "by the way",
    "btw",
    "fyi",
    "from now on",
    "update:",
    "correction:",
    "hi,",
    "hello,",
    "ok,",
    "you can ",
    "just ",
    "请记住",
    "记住",
    "请",
    "对了",
    "其实",
    "以后",
    "从现在起",
    "现在",
    "你可以",
    "你好",
];
const OWNERS: &[&str] = &["my ", "the user's ", "user's ", "我的", "用户的", "我"];
const ARTICLES: &[&str] = &["the ", "our ", "this ", "我们的", "我们", "这个", "本"];
const NEWNESS: &[&str] = &["new ", "current ", "现在的", "目前的", "新的", "新"];
/// Longer forms come before those that they start with.
const COPULAS: &[&str] = &[
    " is now ",
    "'s ",
    " is ",
    " are ",
    " has changed to ",
    " changed to ",
    ":",
    "=",
    "现在是",
    "已改为",
    "改为",
    "改成",
    "换成",
    "就是",
    "是",
    "叫做",
    "叫",
    "为",
];

/// Key, then what comes before and after the value.
const IDIOMS: &[(&str, &[&str], &str)] = &[
    ("nickname", &["call me ", "i go by ", "叫我", "称呼我为", "称呼我", "喊我"], ""),
    ("name", &["i am called ", "i'm called ", "我叫", "我名叫"], ""),
    (
        "city",
        &[
            "i live in ",
            "i now live in ",
            "i'm based in ",
            "i am based in ",
            "the user lives in ",
            "user lives in ",
        ],
        "",
    ),
    ("city", &["我住在", "我现在住在", "我居住在", "用户住在"], ""),
    (
        "employer",
        &[
            "i work at ",
            "i work for ",
            "i now work at ",
            "the user works at ",
            "user works at ",
            "我就职于",
        ],
        "",
    ),
    ("employer", &["我在", "我现在在"], "工作"),
    ("employer", &["我在", "我现在在"], "上班"),
    ("age", &["i am ", "i'm "], " years old"),
    ("age", &["我今年"], "岁"),
];

/// `text` without a start that matches `prefix`, whatever its case, apostrophes or Chinese script.
pub(super) fn after<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let mut rest = text.chars();
    let spelled = |c: char| list_spelling(c).to_ascii_lowercase();
    prefix.chars().all(|wanted| rest.next().map(spelled) == Some(wanted)).then_some(rest.as_str())
}

pub(super) fn after_any<'a>(text: &'a str, prefixes: &[&str]) -> Option<&'a str> {
    prefixes.iter().find_map(|prefix| after(text, prefix))
}

pub(super) fn without_openers<'a>(mut text: &'a str, openers: &[&str]) -> &'a str {
    while let Some(rest) = after_any(text, openers) {
        text = rest.trim_start_matches([' ', ',', ':']);
    }
    text
}

/// `text` without its "my" or "the", and whether that made it the speaker's.
pub(super) fn after_determiner(text: &str) -> Option<(&str, bool)> {
    let readings = [(OWNERS, true), (ARTICLES, false)]
        .map(|(words, is_owned)| Some((after_any(text, words)?, is_owned)));
    // The longer determiner wins: "the user's" over "the", and 我们 over 我.
    readings.into_iter().flatten().min_by_key(|(rest, _)| rest.len())
}

pub(super) fn readings(text: &str) -> Vec<Reading<'_>> {
    let text = without_openers(text.trim(), OPENERS).trim_end_matches(['.', '!', '。']);
    let mut readings = Vec::new();
    let owned = after_determiner(text);
    let (phrase, is_owned) = owned.unwrap_or((text, false));
    let phrase = after_any(phrase, NEWNESS).unwrap_or(phrase);
    // Chinese names may contain a copula themselves, so each place is tried.
    for (at, _) in phrase.char_indices().skip(1).take(48) {
        if let Some(value) = after_any(&phrase[at..], COPULAS) {
            let is_label = owned.is_none() && phrase[at..].starts_with([':', '=']);
            readings.push(Reading {
                name: phrase[..at].trim(),
                value,
                has_owner: is_owned || is_label,
                is_idiom: false,
            });
        }
    }
    for &(name, starts, end) in IDIOMS {
        let value = after_any(text, starts).and_then(|rest| rest.strip_suffix(end));
        readings.extend(value.map(|value| Reading {
            name,
            value,
            has_owner: true,
            is_idiom: true,
        }));
    }
    readings
}
