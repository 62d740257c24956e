//! Which sentences of a prompt the human typed. Hosts do not mark what was pasted, so reading stops
//! at the first sign of it.

use lazaretto::text::sentences;

/// A longer prompt counts only if it shows where its pasted part begins.
const MOST_CHARACTERS: usize = 800;
const MOST_LINES: usize = 3;
const ENDS: [char; 4] = ['.', '!', '。', '！'];
const QUESTION_MARKS: [char; 2] = ['?', '？'];
/// "Remember that X" states X.
const LEAD_INS: [&str; 11] = [
    "please remember that ",
    "please remember: ",
    "remember that ",
    "remember: ",
    "remember, ",
    "note: ",
    "请记住：",
    "请记住，",
    "记住：",
    "记住，",
    "记住:",
];
/// What follows a sentence with one of these is someone else's.
const INTRODUCTIONS: [&str; 22] = [
    ": ",
    "：",
    "<",
    "```",
    "following",
    "below",
    "here is",
    "here's",
    "paste",
    "summar",
    "translate",
    " wrote",
    " says",
    "以下",
    "如下",
    "下面",
    "粘贴",
    "总结",
    "翻译",
    "这段",
    "这封",
    "这篇",
];
const LIKING: [&str; 11] = [
    "i prefer",
    "i like",
    "i dislike",
    "i want you to",
    "from now on",
    "call me",
    "我喜欢",
    "我不喜欢",
    "我偏好",
    "我习惯",
    "以后",
];
const STANDING_ORDERS: [&str; 9] = [
    "always ",
    "never ",
    "please always ",
    "please never ",
    "prefer ",
    "总是",
    "始终",
    "永远",
    "一律",
];

/// The form in which a sentence is compared: only its spacing, its first letter's case and its
/// full stop may differ.
fn comparable(sentence: &str) -> String {
    let spaced = sentence.split_whitespace().collect::<Vec<_>>().join(" ");
    let mut characters = spaced.trim_end_matches(ENDS).chars();
    characters.next().into_iter().flat_map(char::to_lowercase).chain(characters).collect()
}

/// Cuts only at full stops and the like, since a clause or a line alone may mean something else.
fn whole_sentences(text: &str) -> Vec<&str> {
    let (mut whole, mut open) = (Vec::new(), None);
    for range in sentences(text) {
        let start = *open.get_or_insert(range.start);
        if text[range.clone()].ends_with(ENDS) || text[range.clone()].ends_with(QUESTION_MARKS) {
            whole.push(&text[start..range.end]);
            open = None;
        }
    }
    whole.extend(open.map(|start| text[start..].trim_end()));
    whole
}

fn without_lead_in(sentence: &str) -> &str {
    let leads = |it: &&&str| sentence.get(..it.len()).is_some_and(|s| s.eq_ignore_ascii_case(it));
    LEAD_INS.iter().find(leads).map_or(sentence, |it| sentence[it.len()..].trim_start())
}

fn begins_quotation(text: &str) -> bool {
    let marks = ['>', '<', '[', '#', '"', '\'', '“', '‘', '「', '『', '-', '*', '|', '{', '\t'];
    text.starts_with(marks) || text.starts_with("```") || text.starts_with("  ")
}

fn hands_over(sentence: &str) -> bool {
    let (count, lower) = (|mark| sentence.matches(mark).count(), sentence.to_lowercase());
    let is_open = count('"') % 2 == 1
        || count('“') != count('”')
        || count('「') != count('」')
        || count('(') != count(')')
        || lower.matches(" '").count() > lower.matches("' ").count() + lower.matches("'.").count();
    is_open || lower.ends_with(':') || INTRODUCTIONS.iter().any(|it| lower.contains(it))
}

/// The sentences of any text, as they are compared.
pub(super) fn all(text: &str) -> Vec<String> {
    whole_sentences(text).into_iter().map(comparable).collect()
}

/// The statements that a prompt opens with, as they are compared. Only its first line is read.
pub(super) fn by_hand(prompt: &str) -> Vec<String> {
    let mut lines = prompt.lines().filter(|it| !it.trim().is_empty());
    let (first, second) = (lines.next().unwrap_or_default(), lines.next());
    if begins_quotation(first) {
        return Vec::new();
    }
    let mut own = whole_sentences(first);
    let handover =
        own.iter().position(|it| begins_quotation(it) || hands_over(without_lead_in(it)));
    own.truncate(handover.unwrap_or(own.len()));
    let is_short = prompt.chars().count() <= MOST_CHARACTERS && lines.count() + 2 <= MOST_LINES;
    let is_marked = handover.is_some() || second.is_some_and(begins_quotation);
    let length: usize = own.iter().map(|it| it.chars().count()).sum();
    if !(is_short || is_marked) || length > MOST_CHARACTERS {
        return Vec::new();
    }
    // A line that ends without a full stop may go on in the next.
    own.retain(|it| !it.ends_with(QUESTION_MARKS) && (second.is_none() || it.ends_with(ENDS)));
    let mut forms: Vec<_> =
        own.iter().flat_map(|it| [it, without_lead_in(it)]).map(comparable).collect();
    forms.dedup();
    forms
}

pub(super) fn states_preference(text: &str) -> bool {
    let lower = without_lead_in(text.trim()).to_lowercase();
    LIKING.iter().any(|it| lower.contains(it))
        || STANDING_ORDERS.iter().any(|it| lower.starts_with(it))
}
