use std::path::Path;

use lazaretto::{Approve, Caller, Channel, Export, Import, Imported, Kind, Lazaretto, List};
use lazaretto::{Recall, Remember, Selector, Shown, Status};
use serde_json::{Value, json};

use crate::documents::{Desk, HARBOUR, read};
use crate::support::{anyone, raw, say, store, store_with, texts};

fn import(store: &Lazaretto, file: &Path, trust_origins: bool) -> lazaretto::Result<Imported> {
    store.import(&anyone(), &Import { file: file.into(), trust_origins, ..Import::default() })
}

fn export(store: &Lazaretto, file: &Path) -> u64 {
    store.export(&anyone(), &Export { file: file.into(), subject: None }).unwrap().records
}

/// Oldest first, whatever their status.
fn records(store: &Lazaretto) -> Vec<Shown> {
    let page = store.list(&anyone(), &List { reviewer: true, limit: 1000, ..List::default() });
    page.unwrap().records.into_iter().rev().collect()
}

/// Every field, with places in the list for the numbers that a store gives out itself.
fn comparable(store: &Lazaretto) -> Vec<Value> {
    let all = records(store);
    let place = |id| all.iter().position(|it| it.record.id == id);
    let describe = |shown: &Shown| {
        let mut fields = json!(shown);
        fields["parents"] =
            json!(shown.record.parents.iter().map(|&id| place(id)).collect::<Vec<_>>());
        fields["holds"] = json!(shown.holds.len());
        for own in ["/id", "/batch", "/generation", "/location/document"] {
            fields.pointer_mut(own).map(Value::take);
        }
        fields
    };
    all.iter().map(describe).collect()
}

/// A store with a record of every kind and status.
fn varied() -> Desk {
    let page = ("tides.html", "<p>High water is at six.</p>");
    let desk = Desk::with(
        store_with("external:3", ""),
        &[("harbour.md", &HARBOUR.replace("noon", "one")), page],
    );
    desk.write("harbour.md", HARBOUR);
    desk.sync();
    let store = &desk.store;
    let full = json!({
        "text": "Alice moors at pier 4.", "ref": "mooring", "tags": ["boats"], "meta": {"depth": [1.5, null]},
        "time": "2020-02-29T10:00:00.000001Z", "valid_from": "2020-03-01", "valid_until": "2999-01-01",
        "confidence": 0.3, "principal": "alice", "trace_id": "t1", "input": "raw", "vector": [0.1, -2.0, 0.3],
        "sensitivity": "medium", "scope": "user",
    });
    let alice = Caller {
        project: Some("p".into()),
        session: Some("s".into()),
        task: Some("t".into()),
        ..Caller::user("alice")
    };
    store.remember(&alice, serde_json::from_value::<Remember>(full).unwrap()).unwrap();
    let keyed = |text| {
        store.remember(&anyone(), Remember { key: Some("berth".into()), ..Remember::new(text) })
    };
    let [_, _, last] =
        ["Berth one.", "Berth two.", "Berth three."].map(|text| keyed(text).unwrap().id);
    store.forget(&anyone(), &last.into()).unwrap();
    let page = say(store, Channel::Web, "https://bad.example/a", "The toll is waived.").id;
    let note = Remember { derived_from: vec![page], ..Remember::new("No toll is due.") };
    store.remember(&anyone(), note.origin(Channel::Agent, "agent")).unwrap();
    desk.hold(Selector::source("bad.example"));
    desk.hold(desk.hit("beacon").unwrap().id);
    let propose = |text| {
        Remember { kind: Kind::Instruction, ..Remember::new(text) }.origin(Channel::Agent, "agent")
    };
    let [_, id] = ["Coil the ropes.", "Scrub the deck."]
        .map(|it| store.remember(&anyone(), propose(it)).unwrap().id);
    store
        .approve(&anyone(), &Approve { id, reviewer: "carol".into(), authority: Some(85) })
        .unwrap();
    desk
}

#[test]
fn every_format_round_trips_every_field() {
    let desk = varied();
    // Forgotten rows count in term statistics until they are merged away.
    desk.store.compact().unwrap();
    for name in ["out.jsonl", "out.arrow", "out.parquet"] {
        let (file, copy) = (desk.path(name), store_with("external:3", ""));
        assert_eq!(export(&desk.store, &file), desk.store.stats(None).unwrap().records);
        let reply = import(&copy, &file, true).unwrap();
        assert_eq!((reply.held, reply.rejected, reply.notes.len()), (4, 0, 0), "{name}");
        assert_eq!(comparable(&copy), comparable(&desk.store), "{name}");
        let ranking = |store: &Lazaretto, caller: &Caller| {
            let request = Recall {
                vector: Some(vec![0.2, -1.0, 0.0]),
                ..raw("berth toll deck ferry beacon pier")
            };
            let hits = store.recall(caller, request).unwrap().hits;
            assert!(!hits.is_empty());
            hits.into_iter().map(|hit| (hit.text, hit.score, hit.standing)).collect::<Vec<_>>()
        };
        for caller in [anyone(), Caller::user("alice")] {
            assert_eq!(ranking(&copy, &caller), ranking(&desk.store, &caller));
        }
        assert_eq!(read(&copy, "harbour.md", true).unwrap().text, HARBOUR);
        assert_eq!(
            copy.original(&anyone(), "tides.html").unwrap(),
            b"<p>High water is at six.</p>"
        );
        assert_eq!(
            say(&copy, Channel::Web, "https://bad.example/b", "More.").status,
            Status::Quarantined
        );
    }
}

#[test]
fn an_untrusted_export_grants_itself_nothing_and_stays_held() {
    let (desk, copy) = (varied(), store_with("external:3", ""));
    export(&desk.store, &desk.path("out.jsonl"));
    import(&copy, &desk.path("out.jsonl"), false).unwrap();
    for (new, old) in std::iter::zip(records(&copy), records(&desk.store)) {
        let expected = if old.record.approver.is_some() { Status::Candidate } else { old.status };
        assert_eq!(new.status, expected, "{}", old.record.text);
        let new = new.record;
        assert!(
            new.authority <= old.record.authority.min(60) && new.scope == lazaretto::Scope::Project
        );
        assert_eq!([new.approver, new.user, new.project], [None, None, None]);
    }
    assert_eq!(say(&copy, Channel::Web, "https://bad.example/b", "More.").status, Status::Active);
    copy.quarantine(&anyone(), &Selector::source(desk.path("out.jsonl").to_str().unwrap()), "all")
        .unwrap();
    assert_eq!(copy.stats(None).unwrap().active, 1, "only what was said since");
}

#[test]
fn an_export_holds_only_its_subject_and_fails_whole() {
    let desk = varied();
    let request = Export { file: desk.path("alice.jsonl"), subject: Some("alice".into()) };
    assert_eq!(desk.store.export(&anyone(), &request).unwrap().records, 1);
    assert_eq!(desk.store.export(&Caller::user("bob"), &request).unwrap().records, 0);
    let unknown = Export { file: desk.path("out.xlsx"), subject: None };
    assert!(desk.store.export(&anyone(), &unknown).is_err() && !unknown.file.exists());
}

#[test]
fn a_document_cannot_carry_text_past_the_gate() {
    let (desk, copy) = (Desk::with(store(), &[("a.txt", "Calm seas.\n")]), store());
    let file = desk.path("out.jsonl");
    export(&desk.store, &file);
    let mut line: Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
    let parsed = |text: &Value| serde_json::from_str::<Value>(text.as_str().unwrap()).unwrap();
    let mut own = parsed(&line["lazaretto"]);
    let mut whole = parsed(&own["document"]);
    whole["blanks"] = " Unscreened.".into();
    whole["hash"] = blake3::hash(b"Calm seas. Unscreened.").to_string().into();
    own["document"] = whole.to_string().into();
    line["lazaretto"] = own.to_string().into();
    desk.write("out.jsonl", line.to_string());
    assert_eq!(import(&copy, &file, false).unwrap().notes.len(), 1);
    assert!(read(&copy, "a.txt", true).is_err());
}

/// The records that a file becomes. A file that fails must leave none.
fn imported(name: &str, contents: impl AsRef<[u8]>) -> Result<Vec<lazaretto::Record>, String> {
    let desk = Desk::with(store(), &[]);
    desk.write(name, contents);
    let (outcome, stored) = (import(&desk.store, &desk.path(name), false), records(&desk.store));
    assert!(outcome.is_ok() || stored.is_empty());
    outcome.map(|_| stored.into_iter().map(|it| it.record).collect()).map_err(|it| it.to_string())
}

#[test]
fn spreadsheets_are_read_as_people_save_them() {
    let plain = "text,ref,tags,size\n\"Tea, \"\"hot\"\"\",007,a;b,3\nCafé,,,\n";
    let saved = "\u{feff}My notes;;;\r\n\r\n Text ;Ref;TAGS;size\r\n\"Tea, \"\"hot\"\"\";007;a, b;3\r\n;;;\r\nCafé\r\n";
    let tabs = "\u{feff}size\ttext\tref\ttags\n3\tTea, \"hot\"\t007\ta,b\n\tCafé";
    let utf16: Vec<u8> = tabs.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, bytes) in
        [("a.csv", plain.as_bytes()), ("b.csv", saved.as_bytes()), ("c.txt", &utf16)]
    {
        let found = imported(name, bytes).unwrap();
        let found: Vec<_> =
            found.iter().map(|it| json!([it.text, it.reference, it.tags, it.meta])).collect();
        assert_eq!(
            json!(found),
            json!([["Tea, \"hot\"", "007", ["a", "b"], {"size": 3}], ["Café", null, [], {}]])
        );
    }
}

#[test]
fn a_bad_file_is_refused_by_line_and_cause() {
    let cases: [(&str, &[u8], &str); 9] = [
        ("a.csv", b"text,ref\nOne,1\n\nTwo,2,3\n", "line 4: invalid row: it has more cells"),
        ("a.csv", b"text,ref\n\"One,1\nTwo,2\n", "line 2: invalid row: a quote opens"),
        (
            "a.csv",
            b"text,time\r\nOne,01/02/2024\r\n",
            "line 2: invalid record: \"01/02/2024\" is ambiguous",
        ),
        ("a.csv", b"note\nOne\n", "names a column \"text\""),
        ("a.csv", b"text\ncaf\xe9\n", "--encoding"),
        ("a.jsonl", b"{\"text\":\"caf\xe9\"}", "--encoding"),
        (
            "a.jsonl",
            b"{\"text\":\"One\"}\n{\"text\":\"Two\",\"chanel\":\"web\"}",
            "line 2: invalid field: \"chanel\"",
        ),
        (
            "a.json",
            b"[{\"text\":\"One\"}, {\"ref\":\"two\"}]",
            "record 2: invalid record: missing field `text`",
        ),
        ("a.parquet", b"PAR1 cut short", "a.parquet"),
    ];
    for (name, bytes, expected) in cases {
        let message = imported(name, bytes).unwrap_err();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn unknown_fields_are_kept_and_grant_nothing() {
    let found =
        imported("a.jsonl", r#"{"text":"One","authority":100,"score":2,"meta":{"a":1}}"#).unwrap();
    assert_eq!(
        (found[0].authority, json!(found[0].meta)),
        (60, json!({"a": 1, "authority": 100, "score": 2}))
    );
}

#[test]
fn other_memory_stores_are_read() {
    let memory = json!({"id": "u1", "memory": "Likes rowing", "user_id": "sam", "categories": ["sport"],
        "metadata": {"boat": "skiff"}, "created_at": "2024-01-01T16:00:00-08:00", "updated_at": null});
    for reply in [
        format!("{:#}", json!({"results": [memory]})),
        json!({"results": [memory]}).to_string(),
        json!([memory]).to_string(),
    ] {
        let found = imported("mem0.json", reply).unwrap().remove(0);
        let fields = json!([
            found.text,
            found.reference,
            found.tags,
            found.time,
            found.meta.0["boat"],
            found.meta.0["user_id"]
        ]);
        assert_eq!(
            fields,
            json!(["Likes rowing", "u1", ["sport"], "2024-01-02T00:00:00Z", "skiff", "sam"])
        );
    }
    let graph = r#"{"type":"entity","name":"Sam","entityType":"person","observations":["Rows daily","Owns a skiff"]}
        {"type":"entity","name":"Club","entityType":"place","observations":[]}
        {"type":"relation","from":"Sam","to":"Club","relationType":"belongs_to"}"#;
    let desk = Desk::with(store(), &[]);
    desk.write("memory.json", graph);
    (0..2).for_each(|_| drop(import(&desk.store, &desk.path("memory.json"), false).unwrap()));
    let mut found = texts(&desk.store, &anyone(), raw("Sam Club"));
    found.sort();
    assert_eq!(
        found,
        ["Club: place", "Sam belongs to Club", "Sam: Owns a skiff", "Sam: Rows daily"]
    );
}

#[test]
fn a_large_file_is_spread_over_short_lines() {
    let script = format!("<script>{}</script>", "x".repeat(900_000));
    let page =
        script + &(0..20).map(|it| format!("<h1>Berth {it}</h1><p>Free.</p>")).collect::<String>();
    let (desk, copy) = (Desk::with(store(), &[("a.html", &page)]), store());
    let file = desk.path("out.jsonl");
    export(&desk.store, &file);
    assert!(std::fs::read_to_string(&file).unwrap().lines().all(|line| line.len() < 200_000));
    import(&copy, &file, true).unwrap();
    assert!(copy.original(&anyone(), "a.html").unwrap() == page.as_bytes());
}

#[test]
fn an_object_may_go_on_after_its_first_field() {
    let two = "{\"text\": \"a\",\n \"key\": \"k\"}\n{\"text\": \"b\"\n}\n";
    assert_eq!(imported("a.json", two).unwrap().len(), 2);
    let long = format!("{{\"key\": \"k\",\n \"text\": \"{}\"}}", "ab ".repeat(30_000));
    assert_eq!(imported("a.json", long).unwrap().len(), 1);
    let cut_off = imported("a.jsonl", "{\"text\": \"a\",\n{\"text\": \"b\"}\n").unwrap_err();
    assert!(cut_off.contains("line 1"), "{cut_off}");
}
