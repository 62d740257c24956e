//! Dates in questions, and the reranker.

use lazaretto::{Duration, Lazaretto, Recall, Remember, Time};

use crate::support::{anyone, in_session, store, store_with, texts};

fn happened(store: &Lazaretto, text: &str, time: Time) {
    store.remember(&anyone(), Remember { time: Some(time), ..Remember::new(text) }).unwrap();
}

/// More lunches than one search returns, one on the 8th of each month.
fn lunches() -> Lazaretto {
    let store = store();
    for (year, month) in (2021..2025).flat_map(|year| (1..=12).map(move |month| (year, month))) {
        let code = format!("{}{}", (b'a' + (year - 2021) as u8) as char, (b'a' + month) as char);
        let text = format!("Lunch 午饭 with team {code}.");
        happened(&store, &text, format!("{year}-{month:02}-08T12:00:00Z").parse().unwrap());
    }
    store
}

#[test]
fn a_date_in_the_question_finds_what_happened_then() {
    let store = lunches();
    for when in [
        "on 8 May, 2023",
        "on May 8th 2023",
        "on the 8th of may 2023",
        "in May 2023",
        "2023-05-08",
        "2023/5/7",
        "2023年5月8日",
        "２０２３年５月",
    ] {
        let hits = store.recall(&anyone(), format!("lunch 午饭 {when}")).unwrap().hits;
        assert_eq!(hits[0].time.date().to_string(), "2023-05-08", "{when}");
    }
}

#[test]
fn days_are_also_counted_from_today() {
    let store = lunches();
    happened(&store, "Lunch 午饭 with team zz.", Time::now() - Duration::days(1));
    for question in ["lunch yesterday", "昨天午饭"] {
        assert!(texts(&store, &anyone(), question)[0].contains("zz"), "{question}");
    }
}

#[test]
fn a_year_alone_or_an_impossible_date_favours_nothing() {
    let store = lunches();
    for question in ["lunch 2023", "lunch 2023-13-01", "lunch in May"] {
        let reply =
            store.recall(&anyone(), Recall { explain: true, raw: true, ..Recall::new(question) });
        let hits = reply.unwrap().hits;
        assert_eq!(hits.len(), 10);
        assert!(
            hits.iter().all(|hit| hit.explanation.as_ref().unwrap().from_date == 0.0),
            "{question}"
        );
    }
}

const QUESTION: &str = "How many people live in Berlin?";

fn berlin(policy: &str) -> Lazaretto {
    let store = store_with("none", policy);
    for (session, text) in [
        ("one", "Many people who live in Berlin like how many bakeries Berlin has."),
        ("two", "Berlin has a population of 3.7 million."),
    ] {
        store.remember(&in_session(session), text).unwrap();
    }
    store
}

#[test]
fn the_reranker_prefers_the_answer_to_the_echo() {
    let store = berlin("");
    assert!(texts(&store, &anyone(), QUESTION)[0].contains("bakeries"));
    let reranked = Recall { rerank: true, explain: true, ..Recall::new(QUESTION) };
    let hits = store.recall(&anyone(), reranked).unwrap().hits;
    let gain = |word| {
        let hit = hits.iter().find(|hit| hit.text.contains(word)).unwrap();
        hit.explanation.as_ref().unwrap().from_reranker
    };
    assert!(gain("million") > gain("bakeries"));
}

#[test]
fn a_reranker_that_cannot_help_leaves_a_note_and_the_usual_hits() {
    let missing = berlin("recall: {rerank: true, reranker: /no/such/model}");
    let reply = missing.recall(&anyone(), QUESTION).unwrap();
    assert!(reply.notes[0].starts_with("not reranked") && !reply.hits.is_empty(), "{reply:?}");

    let store = berlin("recall: {rerank: true}");
    store.remember(&anyone(), "柏林有三百七十万人口。").unwrap();
    let reply = store.recall(&anyone(), "柏林有多少人口").unwrap();
    assert!(reply.notes[0].contains("script") && reply.hits[0].text.contains("柏林"), "{reply:?}");
}
