//! Tells a slot's value from a remark about it.

use super::places::{is_no_city, is_place};
use crate::text::fold::readable;
use crate::text::lexicon::{Forms, Lexicon};
use crate::text::sentences::sentences;
use crate::text::tokens::{Shape, tokens};

#[derive(Clone, Copy, PartialEq)]
enum Sign {
    /// Anywhere in a value, it shows a negation, a doubt, another time or a second statement.
    Remark,
    /// At the start, it shows a description.
    Description,
    /// It can be in a title, if the words around it are capitalised.
    Joiner,
}

#[rustfmt::skip]
static SIGNS: Lexicon<Sign, 1024> = Lexicon::new(Forms::Exact, &[
    (Sign::Remark, "not no never isn't but or if unless when whenever while because since until although though maybe probably
        perhaps might would could should is are was were i i'm me my you your he she his her we they it that which who what where
        sometimes usually often only except too also very really so still again anymore yesterday today tomorrow tonight later
        back soon asap last next ago said says than as like weekdays weekends
        monday tuesday wednesday thursday friday saturday sunday secret private unknown wrong broken down
        missing different same important required none null tbd unset hard easy difficult long short slow great good bad nice
        fine terrible awful boring weird funny full busy ready out up off crazy ugly messy clean buggy rusty poor
        legacy expensive cheap spicy 个字
        不 没 别 吗 呢 什么 哪 谁 多少 如果 假如 要是 可能 也许 或 但 因为 所以 而且 还是 以前 曾经 过去 原来 之前 昨天 今天 明天 后天 我 你 他 她 很 非常
        有点 时候 保密 秘密 错 假的 了 的 一下 起床 过来 去 外卖 他们 这 那 家里 一个 一家 正在 努力 认真
        周末 晚上 白天 夜里 朋友 父母 附近 楼上 宿舍 酒店 远程"),
    (Sign::Description, "a an in on at for from about with by being getting going coming always now something huge small
        big old new open public simple complex 个 在 从 由 用"),
    (Sign::Joiner, "and with for on at in from to 和 跟"),
]);

const QUOTES: [char; 12] = ['"', '\'', '`', '“', '”', '‘', '’', '「', '」', '《', '》', '*'];

pub(super) fn bare(value: &str) -> &str {
    value.trim().trim_end_matches(['.', '!', '。']).trim_matches(QUOTES).trim()
}

/// The value in `written`, if that is a value of the slot and nothing more.
pub(super) fn plain<'a>(key: &str, written: &'a str, is_idiom: bool) -> Option<&'a str> {
    let endings = [
        " from now on",
        " now",
        ", please",
        " please",
        ", thanks",
        "就好",
        "就行",
        "就可以",
        "吧",
        "了",
    ];
    let value = bare(
        endings
            .iter()
            .fold(written.trim(), |value, ending| value.strip_suffix(ending).unwrap_or(value)),
    );
    let value = if key == "birthday" { value.strip_prefix("on ").unwrap_or(value) } else { value };
    let has_digit = value.bytes().any(|byte| byte.is_ascii_digit());
    let is_shaped = match key {
        "email" => value.contains('@') && !value.contains([' ', ',']),
        "phone" => {
            value.bytes().all(|byte| byte.is_ascii_digit() || b"+-() .".contains(&byte))
                && value.len() >= 5
                && has_digit
        }
        "age" => value.parse::<u8>().is_ok(),
        "birthday" => has_digit || value.contains('月'),
        "address" | "shipping_address" => (has_digit || !value.is_ascii()) && !value.contains('@'),
        "city" => !(has_digit || value.ends_with('家') || is_idiom && is_no_city(value)),
        // 我叫车 hails a cab, and 我在家工作 names no employer.
        "name" if is_idiom => value.chars().count() > 1 && !value.ends_with(['车', '餐']),
        "employer" if is_idiom => value.chars().count() > 1 && !is_place(value),
        _ => true,
    };
    // These slots hold proper names, so a lower-case value is a remark: "my company is growing".
    let is_name = is_idiom && key != "age"
        || matches!(key, "name" | "employer" | "city" | "country" | "hometown" | "language")
            && value.contains(' ');
    let is_one_token =
        value.is_ascii() && !value.contains(' ') && value.contains(['@', '/', '_', '.']);
    let is_plain = is_one_token || is_one_phrase(&readable(value), key, is_name);
    (is_shaped && is_plain && !value.is_empty() && !value.ends_with('?')).then_some(value)
}

fn is_one_phrase(value: &str, key: &str, must_be_name: bool) -> bool {
    let (is_long_form, may_have_region) =
        (key.ends_with("address") || key == "birthday", key == "city");
    let may_be_activity = key.starts_with("favourite_");
    let words: Vec<_> = tokens(value).filter(|token| !token.is_mark()).collect();
    let is_lower = |at: usize| words[at].text(value).starts_with(char::is_lowercase);
    let is_title = words.len() > 1
        && words[0].shape == Shape::Word
        && !is_lower(0)
        && !is_lower(words.len() - 1);
    let has_remark = (0..words.len()).any(|at| {
        match SIGNS.longest(words[at..].iter().map(|word| word.key)).map(|entry| entry.meaning) {
            Some(Sign::Remark) => {
                !value[words[at].end..].starts_with(['-', '/'])
                    && !value[..words[at].start].ends_with(['-', '/'])
            }
            Some(Sign::Description) => {
                at == 0 && (is_lower(0) || words[0].shape == Shape::Han)
                    || !is_title && at > 0 && is_lower(at)
            }
            Some(Sign::Joiner) => true,
            None => false,
        }
    });
    let size: usize = words.iter().map(|word| usize::from(word.weight())).sum();
    let is_predicate = |word: &str| {
        word.len() > 5
            && ["ed", "ing", "ful", "ous", "ive", "able", "less"]
                .iter()
                .any(|ending| word.ends_with(ending))
    };
    let is_description = !may_be_activity
        && words.first().is_some_and(|first| is_lower(0) && is_predicate(first.text(value)));
    let commas = if is_long_form { 4 } else { usize::from(may_have_region && is_title) };
    !has_remark
        && !is_description
        && (1..=if is_long_form { 40 } else { 12 }).contains(&size)
        && value.matches([',', '、']).count() <= commas
        && !value.contains([';', '\n', '?', '"'])
        && sentences(value).count() == 1
        && !(must_be_name && (is_lower(0) || is_lower(words.len() - 1)))
}
