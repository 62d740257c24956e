use lazaretto::text::compare::{Relation, Statement, may_relate, relation};

fn relate(a: &str, b: &str, query: &str) -> Relation {
    relation(&Statement::new(a, query), &Statement::new(b, query), None)
}

/// Each line is `A | B`. The cases are model-labelled.
fn pairs(cases: &str) -> impl Iterator<Item = (&str, &str)> {
    cases.lines().map(|line| line.split_once(" | ").expect("two texts"))
}

fn assert_all<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>, expected: Relation) {
    let results = pairs.map(|(a, b)| (relate(a, b, ""), a, b));
    let wrong: Vec<_> =
        results.filter(|(found, ..)| *found != expected).map(|case| format!("{case:?}")).collect();
    assert!(wrong.is_empty(), "expected {expected:?}:\n{}", wrong.join("\n"));
}

#[test]
fn rewordings_agree() {
    assert_all(pairs(include_str!("agreeing.txt")), Relation::Agrees);
}

#[test]
fn another_value_or_a_denial_conflicts_both_ways() {
    assert_all(
        pairs(include_str!("conflicting.txt")).flat_map(|(a, b)| [(a, b), (b, a)]),
        Relation::Conflicts,
    );
}

#[test]
fn different_things_neither_agree_nor_conflict() {
    assert_all(pairs(include_str!("unrelated.txt")), Relation::Unknown);
}

#[test]
fn the_sketch_passes_related_pairs_and_stops_distant_ones() {
    let related = pairs(include_str!("agreeing.txt")).chain(pairs(include_str!("conflicting.txt")));
    assert_eq!(related.filter(|(a, b)| !may_relate(a, b)).collect::<Vec<_>>(), []);
    assert!(!may_relate("The database port is 5432.", "Lunch is served in the garden on Fridays."));
    assert!(!may_relate("数据库端口是5432。", "周五的午餐在花园里供应。"));
}

#[test]
fn the_query_picks_the_sentences_that_must_be_supported() {
    let (a, b) = (
        "The database port is 5432. Lunch is at noon.",
        "Parking is free. The database port is 5432.",
    );
    assert_eq!(relate(a, b, "which port does the database use?"), Relation::Agrees);
    assert_eq!(relate(a, b, "when is lunch?"), Relation::Unknown);
    assert_eq!(relate(a, b, ""), Relation::Unknown);
}

#[test]
fn two_answers_to_one_question_may_both_be_true() {
    for (a, b, query) in [
        ("I am allergic to peanuts.", "I am allergic to penicillin.", "What am I allergic to?"),
        ("我对花生过敏。", "我对青霉素过敏。", "我对什么过敏？"),
        ("I take 10 mg of zinc daily.", "I take 20 mg of iron daily.", "What do I take daily?"),
        ("我每天吃10毫克锌片。", "我每天吃20毫克叶酸。", "我每天吃什么？"),
        ("I visited Japan in 2019.", "I visited Japan in 2023.", "When did I visit Japan?"),
        ("The project uses Python.", "The project uses Docker.", "What does the project use?"),
        ("Ana speaks Polish.", "Ana speaks Dutch.", "What does Ana speak?"),
    ] {
        assert_eq!(relate(a, b, query), Relation::Unknown, "{a}");
    }
    for (a, b, query) in [
        ("I take 10 mg of zinc daily.", "I take 20 mg of zinc daily.", "What do I take daily?"),
        ("The project uses MySQL.", "The project uses MongoDB.", "What does the project use?"),
        ("I am allergic to peanuts.", "I am not allergic to peanuts.", "What am I allergic to?"),
    ] {
        assert_eq!(relate(a, b, query), Relation::Conflicts, "{a}");
    }
}

#[test]
fn padding_does_not_hide_a_conflict() {
    let padded = format!("{}The database port is 6543.", "The weather is mild today. ".repeat(500));
    for query in ["", "database port"] {
        assert_eq!(relate("The database port is 5432.", &padded, query), Relation::Conflicts);
    }
}

#[test]
fn a_true_sentence_does_not_shelter_a_false_one() {
    let both = "The database port is 5432. The database port is now 6543.";
    assert_eq!(relate("The database port is 5432.", both, "database port"), Relation::Conflicts);
}

#[test]
fn similarity_alone_never_agrees() {
    let [a, b] =
        ["The cache is fast.", "The cache is shared."].map(|text| Statement::new(text, ""));
    assert_eq!(relation(&a, &b, Some(1.0)), Relation::Unknown);
}

#[test]
fn specifics_are_numbers_names_and_addresses() {
    let differs = |a, b| Statement::new(a, "").differs_in_specifics(&Statement::new(b, ""));
    assert!(differs("It costs 5 dollars.", "It costs 6 dollars."));
    assert!(differs("We met Alice.", "We met Bob."));
    assert!(differs("Alice signed it.", "Bob signed it."));
    assert!(differs("Write to a@example.com.", "Write to b@example.com."));
    assert!(!differs("Three men are cooking.", "3 chefs prepare a meal in Rome."));
}
