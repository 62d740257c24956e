//! Questions that ask for one value.

use super::statement::{after_any, after_determiner, without_openers};
use crate::text::lexicon::{Forms, Lexicon};
use crate::text::tokens::{Shape, tokens};

pub(super) struct Question {
    pub name: String,
    pub has_owner: bool,
    /// It has the form of a question, so its name can stand for a key that is not a known slot.
    pub is_explicit: bool,
}

const OPENERS: &[&str] = &[
    "please ",
    "hey ",
    "hey,",
    "hi,",
    "so ",
    "can you ",
    "could you ",
    "请问",
    "请",
    "你还记得",
    "你记得",
    "你知道",
    "还记得",
];
const ASKING: &[&str] = &[
    "what is ",
    "what's ",
    "whats ",
    "what are ",
    "which is ",
    "when is ",
    "when's ",
    "who is ",
    "who's ",
    "where is ",
    "tell me what ",
    "tell me ",
    "remind me of ",
    "remind me what ",
    "do you know what ",
    "do you know ",
    "do you remember what ",
    "do you remember ",
    "告诉我",
];
const ASKING_AFTER: &[&str] = &[
    "是什么时候",
    "是什么",
    "是多少",
    "是哪一天",
    "是哪天",
    "是哪一个",
    "是哪个",
    "是哪里",
    "在哪里",
    "是几号",
    "叫什么",
    "是啥",
    "是谁",
    "多少",
    " is",
];

const IDIOMS: &[(&str, &[&str])] = &[
    ("name", &["what am i called", "我叫什么", "我叫什么名字", "我叫啥"]),
    (
        "nickname",
        &[
            "what should you call me",
            "what do you call me",
            "what do i go by",
            "what should i be called",
            "怎么称呼我",
            "你该怎么称呼我",
            "你叫我什么",
        ],
    ),
    (
        "city",
        &[
            "where do i live",
            "what city do i live in",
            "which city do i live in",
            "where am i based",
            "where does the user live",
        ],
    ),
    ("city", &["我住在哪", "我住在哪里", "我住在哪儿", "我住哪", "我住哪里", "我住在哪个城市"]),
    (
        "employer",
        &[
            "where do i work",
            "who do i work for",
            "where does the user work",
            "我在哪工作",
            "我在哪里工作",
            "我在哪上班",
            "我在哪里上班",
        ],
    ),
    ("birthday", &["when was i born", "我什么时候出生"]),
    ("age", &["how old am i", "我多大", "我几岁"]),
    (
        "timezone",
        &[
            "what timezone am i in",
            "what time zone am i in",
            "which timezone am i in",
            "我在哪个时区",
        ],
    ),
    (
        "editor",
        &["what editor do i use", "which editor do i use", "我用什么编辑器", "我用哪个编辑器"],
    ),
];

/// Words that make a question broad, or about more than one thing.
static BROADENING: Lexicon<(), 256> = Lexicon::new(
    Forms::Exact,
    &[(
        (),
        "and or about with all everything anything something me you i it this that a an to in on how why best difference \
         between know more 和 与 及 或 所有 全部 一切 关于 什么 怎么 哪些 写 你",
    )],
);

/// `query` is folded.
pub(super) fn read(query: &str) -> Option<Question> {
    let endings = [", please", " please", " again", "来着", "呢", "吗", "啊", "呀", "了"];
    let query = without_openers(query, OPENERS).trim_end_matches(['?', '.', '!', '。', ' ']);
    let query =
        endings.iter().fold(query, |query, ending| query.strip_suffix(ending).unwrap_or(query));
    if let Some((key, _)) = IDIOMS.iter().find(|(_, questions)| questions.contains(&query)) {
        return Some(Question { name: (*key).to_owned(), has_owner: true, is_explicit: true });
    }
    let rest = after_any(query, ASKING).unwrap_or(query);
    let rest = ASKING_AFTER.iter().find_map(|ending| rest.strip_suffix(ending)).unwrap_or(rest);
    let is_explicit = rest.len() < query.len();
    let (name, has_owner) = after_determiner(rest).unwrap_or((rest, true));
    let name = after_any(name, &["current ", "现在的", "目前的"]).unwrap_or(name).trim();
    let size: usize = tokens(name).map(|word| if word.shape == Shape::Word { 2 } else { 1 }).sum();
    let is_broad = |at| BROADENING.longest(tokens(&name[at..]).map(|word| word.key)).is_some();
    let is_name = (1..=10).contains(&size)
        && !tokens(name).any(|word| is_broad(word.start))
        && !name.contains([',', '?', '\'', '、']);
    is_name.then(|| Question { name: name.to_owned(), has_owner, is_explicit })
}
