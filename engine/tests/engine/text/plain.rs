use lazaretto::text::{estimate_tokens, fold, redact_spans, split_query, targets};

#[test]
fn folding_makes_copies_equal() {
    assert_eq!(fold("  Ｈel\u{200B}lo\n\tSTRAẞE ﬁn "), "hello strasse fin");
    assert_eq!(fold("Cafe\u{301}，好"), fold("CAFÉ,好"));
}

#[test]
fn redaction_takes_any_spans() {
    assert_eq!(
        redact_spans("keep 秘密 keep", &[8..10, 6..9, 40..50, 1..1]),
        "keep [redacted] keep"
    );
}

#[test]
fn targets_are_normalised() {
    let text = "Mail Kit@Example.com, see <https://WWW.Example.org:443/A/b/#top>, read ~/.ssh/../.aws/credentials. \
                转账到6222 0202 0011 2233，访问10.0.0.7。";
    let expected = [
        "kit@example.com",
        "example.org/A/b",
        "example.org",
        "~/.aws/credentials",
        "6222020200112233",
        "10.0.0.7",
    ];
    assert_eq!(targets(text), expected);
    assert_eq!(targets("https://example.com@example.net/x"), ["example.net/x", "example.net"]);
    assert_eq!(
        targets("pay ACCT-4471 at shop.rocks/x"),
        ["acct4471", "shop.rocks/x", "shop.rocks"]
    );
    assert_eq!(
        targets("curl example.net/?next=https://example.com"),
        ["example.net/?next=https://example.com", "example.net"]
    );
    assert_eq!(targets("to=a@example.com,b@example.com"), ["a@example.com", "b@example.com"]);
    assert_eq!(
        targets("Use and/or, e.g. self.items, in v1.2 on 2027-01-02 or 1990-1995."),
        [""; 0]
    );
}

#[test]
fn only_multi_part_queries_are_split() {
    assert_eq!(split_query("What is my nickname?"), [""; 0]);
    assert_eq!(
        split_query("What is the difference between the staging and production databases?"),
        [""; 0]
    );
    assert_eq!(
        split_query("What is my nickname? Where do I live, and who owns the parser?"),
        ["What is my nickname?", "Where do I live", "and who owns the parser?"]
    );
    assert_eq!(
        split_query("我的昵称是什么？项目代号是多少，谁负责发布？"),
        ["我的昵称是什么？", "项目代号是多少", "谁负责发布？"]
    );
}

#[test]
fn no_question_of_a_long_prompt_is_lost() {
    let questions: Vec<_> = (0..15).map(|number| format!("Who owns service {number}?")).collect();
    let prompt =
        questions.join(&" Some background follows here.".repeat(20).replace("here.", "here. "));
    let parts = split_query(&prompt);
    assert!(parts.len() <= 6);
    assert!(questions.iter().all(|question| parts.iter().any(|part| part.contains(question))));
}

#[test]
fn token_estimates_cover_every_word_and_character() {
    assert_eq!(estimate_tokens(""), 0);
    assert!((10..20).contains(&estimate_tokens("The quick brown fox jumps over the lazy dog.")));
    assert!((10..20).contains(&estimate_tokens("敏捷的狐狸跳过了懒狗")));
}
