//! Words too common to tell records apart.

/// Left out of the index, unless a text has no other word.
pub(super) fn is_unindexed(word: &str) -> bool {
    #[rustfmt::skip]
    let found = matches!(word,
        "a" | "an" | "and" | "are" | "as" | "at" | "be" | "but" | "by" | "for" | "if" | "in"
        | "into" | "is" | "it" | "of" | "on" | "or" | "such" | "that" | "the" | "their" | "then"
        | "there" | "these" | "they" | "this" | "to" | "was" | "with");
    found
}

/// Indexed, but left out of a query that has other words: they make it a question, not a topic.
pub(super) fn only_asks(word: &str) -> bool {
    #[rustfmt::skip]
    let found = matches!(word,
        "what" | "when" | "where" | "which" | "who" | "whom" | "whose" | "why" | "how" | "do"
        | "does" | "did" | "has" | "have" | "had" | "were" | "been" | "am" | "would" | "could"
        | "should" | "can" | "from" | "about" | "its" | "his" | "her" | "he" | "she" | "them"
        | "i" | "me" | "my" | "we" | "our" | "you" | "your" | "我" | "我的" | "我们" | "你" | "们"
        | "什" | "么" | "什么" | "哪" | "谁" | "吗" | "呢" | "怎" | "怎么" | "的" | "了" | "是");
    found
}

/// What follows an apostrophe in an English contraction or possessive.
pub(super) fn is_clitic(word: &str) -> bool {
    ["s", "t", "d", "m", "ll", "re", "ve"].iter().any(|clitic| word.eq_ignore_ascii_case(clitic))
}
