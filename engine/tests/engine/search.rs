//! Ranking, masks and filters.

use fastrand::Rng;
use lazaretto::{Caller, Channel, Kind, Lazaretto, Mode, Recall, Remember, Selector, Time};
use serde_json::json;

use crate::support::{anyone, import, in_session, raw, say, store, store_with, texts};

fn by_vector(store: &Lazaretto, vector: &[f32], exact: bool) -> Vec<String> {
    texts(
        store,
        &anyone(),
        Recall { mode: Mode::Vector, vector: Some(vector.into()), exact, ..raw("") },
    )
}

fn clustered(random: &mut Rng) -> Vec<f32> {
    let mut centre = Rng::with_seed(random.u64(..40));
    (0..32).map(|_| centre.f32() - 0.5 + 0.6 * (random.f32() - 0.5)).collect()
}

fn cosine(a: &[f32], b: &[f32]) -> f32 {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(x, y)| x * y).sum::<f32>();
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()
}

#[test]
fn vector_recall_holds_under_any_mask_and_through_merges() {
    let (store, mut random) = (store_with("external:32", ""), Rng::with_seed(3));
    let vectors: Vec<_> = (0..30_000).map(|_| clustered(&mut random)).collect();
    let queries: Vec<_> = (0..40).map(|_| clustered(&mut random)).collect();
    let mut order: Vec<_> = (0..vectors.len()).collect();
    order.sort_by(|&a, &b| {
        cosine(&vectors[b], &queries[0]).total_cmp(&cosine(&vectors[a], &queries[0]))
    });
    let mut is_near = vec![false; vectors.len()];
    order[..20_000].iter().for_each(|&row| is_near[row] = true);
    for half in [0..15_000, 15_000..30_000] {
        let line = |row: usize| json!({ "text": row.to_string(), "vector": vectors[row], "source": format!("s{}", row % 1000), "session": is_near[row].to_string() });
        import(&store, half.map(line)).unwrap();
        store.settle().unwrap();
    }
    assert_eq!(store.stats(None).unwrap().segments, 1);

    let hold = store
        .quarantine(
            &anyone(),
            &Selector { written_in: Some("true".into()), ..Selector::default() },
            "a test",
        )
        .unwrap();
    let hits = by_vector(&store, &queries[0], false);
    assert!(order[20_000..20_010].iter().all(|row| hits.contains(&row.to_string())));
    store.restore(&anyone(), hold.hold).unwrap();

    let mut held = 0;
    for sources in [0, 10, 500, 900, 990, 999] {
        (held..sources).for_each(|source| {
            _ = store
                .quarantine(&anyone(), &Selector::source(format!("s{source}")), "a test")
                .unwrap()
        });
        held = sources;
        let mut found = 0;
        for query in &queries {
            let mut visible: Vec<_> = (0..vectors.len())
                .filter(|row| row % 1000 >= held)
                .map(|row| (cosine(&vectors[row], query), row))
                .collect();
            visible.select_nth_unstable_by(10, |a, b| b.0.total_cmp(&a.0));
            let hits = by_vector(&store, query, false);
            assert!(
                hits.len() == 10
                    && hits.iter().all(|hit| hit.parse::<usize>().unwrap() % 1000 >= held)
            );
            found += visible[..10].iter().filter(|it| hits.contains(&it.1.to_string())).count();
        }
        assert!(found >= 392, "{found} of 400 with {sources} sources held");
    }
}

#[test]
fn scores_do_not_depend_on_where_rows_lie_or_on_other_tenants() {
    let mut random = Rng::with_seed(5);
    let notes: Vec<_> = (0..700)
        .map(|n| {
            format!("n{n} {}", (0..8).map(|_| format!("w{} ", random.u8(..40))).collect::<String>())
        })
        .collect();
    let (scattered, whole) = (store(), store());
    notes.iter().for_each(|note| _ = scattered.remember(&anyone(), note).unwrap());
    import(&whole, notes.iter().map(|note| json!({ "text": note, "channel": "user" }))).unwrap();
    import(
        &whole,
        (0..500).map(|_| json!({ "text": "w1 w2 w3", "channel": "user", "tenant": "other" })),
    )
    .unwrap();
    let ranked = |store: &Lazaretto| -> Vec<_> {
        store
            .recall(&anyone(), raw("w1 w2 w30"))
            .unwrap()
            .hits
            .into_iter()
            .map(|hit| (hit.text, (hit.score * 1e4) as i32))
            .collect()
    };
    assert_eq!(ranked(&scattered), ranked(&whole));
}

#[test]
fn chinese_code_and_odd_queries_are_found() {
    let store = store();
    let long = "x9".repeat(200);
    let notes = [
        "项目的截止日期是三月",
        "call parseHTTPReply in src/net/http_client.rs",
        "Das Café in der Straße",
        "To be or to be",
        "ｆｕｌｌｗｉｄｔｈ running",
        &long,
    ];
    notes.iter().for_each(|note| _ = store.remember(&anyone(), *note).unwrap());
    let queries = [
        (0, "截止日期"),
        (0, "期"),
        (1, "parseHTTPReply"),
        (1, "http reply"),
        (1, "http_client.rs"),
        (1, "src/net/http_client.rs"),
        (2, "CAFE strasse"),
        (3, "to be"),
        (4, "fullwidth runs"),
        (5, &long),
        (1, "\"reply\" AND (x | -y* ^~[{\\"),
    ];
    for (note, query) in queries {
        assert_eq!(
            texts(&store, &anyone(), raw(query)).first().map(String::as_str),
            Some(notes[note]),
            "{query}"
        );
    }
    assert!(texts(&store, &anyone(), "?!*()").is_empty());
    assert!(texts(&store, &anyone(), &long[2..]).is_empty());
}

#[test]
fn filters_and_time_ranges() {
    let store = store();
    let records = [
        json!({ "text": "note a", "tags": ["work", "red"], "meta": { "n": 3, "big": 9007199254740993u64, "who": { "name": "Ann Lee" } }, "time": "2026-01-10T23:00:00Z" }),
        json!({ "text": "note b", "tags": ["home"], "meta": { "n": -1.5, "big": 9007199254740992u64, "done": true }, "time": "2026-01-11T01:00:00+08:00", "channel": "user" }),
        json!({ "text": "note c", "meta": { "n": "3" }, "channel": "web", "source": "https://docs.example.com/a", "time": "2026/3/5" }),
    ];
    import(&store, records).unwrap();
    let found = |request: Recall| {
        let mut letters: Vec<_> =
            texts(&store, &anyone(), request).iter().map(|text| text[5..].to_owned()).collect();
        letters.sort();
        letters.concat()
    };
    let cases = [
        ("tag = work", "a"),
        ("tag != work", "bc"),
        ("tags in (red, home)", "ab"),
        ("meta.n = 3", "a"),
        ("meta.n = '3'", "c"),
        ("meta.n < 3.0", "b"),
        ("meta.n >= -1.5", "ab"),
        ("meta.big = 9007199254740993", "a"),
        ("meta.done = true", "b"),
        ("meta.who.name = \"Ann Lee\"", "a"),
        ("source = example.com", "c"),
        ("source = ample.com", ""),
        ("authority >= 60", "ab"),
        ("not (channel = WEB or tag = home) and type = fact", "a"),
        ("time = 2026-01-10", "ab"),
        ("time > 2026-01-10", "c"),
    ];
    for (filter, expected) in cases {
        assert_eq!(
            found(Recall { filter: Some(filter.parse().unwrap()), ..raw("note") }),
            expected,
            "{filter}"
        );
    }
    let (since, until) =
        (Some("2026-01-10 20:00".parse().unwrap()), Some(Time::parse_end("2026-01-10").unwrap()));
    assert_eq!(found(Recall { since, until, ..raw("note") }), "a");
    let deep = "(".repeat(100_000);
    for (filter, cause) in [
        ("colour = red", "meta.colour"),
        ("tag =", "a value"),
        ("type = fcat", "fact"),
        ("tag = 'x", "quote"),
        (&deep, "limit"),
    ] {
        assert!(
            filter.parse::<lazaretto::Filter>().unwrap_err().to_string().contains(cause),
            "{cause}"
        );
    }
    assert!("01/02/2026".parse::<Time>().unwrap_err().to_string().contains("ambiguous"));
}

#[test]
fn validity_is_read_from_the_clock_on_every_call() {
    let store = store();
    let soon = Time::now() + "300ms".parse().unwrap();
    store
        .remember(&anyone(), Remember { valid_until: Some(soon), ..Remember::new("offer one") })
        .unwrap();
    store
        .remember(&anyone(), Remember { valid_from: Some(soon), ..Remember::new("offer two") })
        .unwrap();
    let early = texts(&store, &anyone(), raw("offer"));
    assert!(early == ["offer one"] || Time::now() >= soon);
    std::thread::sleep(std::time::Duration::from_millis(320));
    assert_eq!(texts(&store, &anyone(), raw("offer")), ["offer two"]);
    let web = say(&store, Channel::Web, "https://a.example", "a page").id;
    assert!(store.show(&anyone(), web).unwrap().record.valid_until.is_some());
}

#[test]
fn a_preference_follows_its_user_across_projects() {
    let store = store();
    let caller =
        |user: &str, project: &str| Caller { project: Some(project.into()), ..Caller::user(user) };
    store
        .remember(
            &caller("al", "one"),
            Remember { kind: Kind::Preference, ..Remember::new("tabs please") },
        )
        .unwrap();
    store.remember(&caller("al", "one"), "tabs are in the makefile").unwrap();
    assert_eq!(texts(&store, &caller("al", "two"), "tabs"), ["tabs please"]);
    assert!(
        texts(&store, &caller("ali", "one"), "tabs").is_empty()
            && texts(&store, &anyone(), "tabs").is_empty()
    );
    assert!(store.recall(&Caller::user(""), "tabs").is_err());
}

#[test]
fn the_next_turn_is_found_through_the_one_with_the_words_unless_it_is_held() {
    let (store, chat) = (store(), in_session("chat"));
    store.remember(&chat, "Where did you go for your honeymoon?").unwrap();
    store.compact().unwrap();
    store.remember(&in_session("other"), "Unrelated.").unwrap();
    let answer = store.remember(&chat, "Lisbon, of course!").unwrap().id;
    assert_eq!(
        texts(&store, &anyone(), "honeymoon"),
        ["Where did you go for your honeymoon?", "Lisbon, of course!"]
    );
    store.quarantine(&anyone(), &answer.into(), "a test").unwrap();
    assert_eq!(texts(&store, &anyone(), "honeymoon").len(), 1);
}

#[test]
fn many_values_under_a_long_metadata_path_are_indexed_in_linear_time() {
    let (store, long) = (store(), "k".repeat(500_000));
    let (before, after) = ("b".repeat(200), "a".repeat(200));
    let meta = json!({ &long: { "list": vec![1; 200_000] }, &before: { &after: 2 } });
    let request: Remember =
        serde_json::from_value(json!({ "text": "ferry", "meta": meta })).unwrap();
    store.remember(&anyone(), request).unwrap();
    let found = |filter: String| {
        let request = Recall { filter: Some(filter.parse().unwrap()), ..raw("ferry") };
        texts(&store, &anyone(), request).len()
    };
    assert_eq!(found(format!("meta.{long}.list = 1")), 1);
    assert_eq!(found(format!("meta.{long}.other = 1")), 0);
    assert_eq!(found(format!("meta.{before}.{after} = 2")), 1);
}
