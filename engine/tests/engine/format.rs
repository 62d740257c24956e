//! Stores that releases wrote. They are never written again: every release must open them whole.

use lazaretto::IncidentState::{Closed, FalsePositive, Quarantined, Repaired, Suspected};
use lazaretto::{Caller, Check, Decision, Lazaretto, List, Mode, ReadDocument, Recall, Status};
use serde_json::json;

use crate::support::{anyone, raw, texts};

fn copy_of(fixture: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let files = std::fs::read_dir(format!("{}/tests/{fixture}", env!("CARGO_MANIFEST_DIR")));
    for file in files.unwrap().map(Result::unwrap) {
        std::fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
    }
    folder
}

#[test]
fn a_store_of_format_1_opens_whole() {
    let folder = copy_of("format-1");
    let (store, caller) = (Lazaretto::open(&folder).unwrap(), anyone());
    for _ in ["as stored", "compacted"] {
        let stats = store.stats(None).unwrap();
        assert!(store.verify().unwrap().ok);
        assert_eq!((stats.records, stats.active, stats.held), (305, 292, 3));
        assert_eq!(texts(&store, &caller, raw("n5 n100 n295")), ["note n295"]);
        assert_eq!(store.get(&caller, "r5").unwrap().unwrap().record.text, "note n295");
        assert_eq!(
            texts(
                &store,
                &caller,
                Recall { filter: Some("meta.n = 77".parse().unwrap()), ..raw("notes note") }
            ),
            ["note n77"]
        );
        let nearest =
            Recall { mode: Mode::Vector, vector: Some(vec![1.0, 10.0, 2.0, 3.0]), ..raw("") };
        assert_eq!(texts(&store, &caller, nearest)[0], "note n10");
        assert_eq!(
            store.recall(&caller, "票价").unwrap().hits[0].location.as_ref().unwrap().headings,
            ["票价"]
        );
        assert_eq!(store.recall(&caller, "What is my nickname?").unwrap().answer.unwrap(), "Kit");
        assert_eq!(store.review(&caller, &List::default()).unwrap().records.len(), 1);
        assert!(texts(&store, &caller, raw("toll")).is_empty());
        store.compact().unwrap();
    }
    store.restore(&caller, store.holds(&caller).unwrap()[0].id).unwrap();
    assert_eq!(texts(&store, &caller, raw("toll")).len(), 2);
}

/// Of its 5,000 vectors 1,200 differ, so its graph has twins and routing layers.
#[test]
fn a_graph_of_format_1_is_walked_and_extended() {
    let folder = copy_of("format-1-governed");
    let store = Lazaretto::open(&folder).unwrap();
    let buoys = Caller { tenant: Some("buoys".into()), ..anyone() };
    for _ in ["as stored", "compacted"] {
        for n in (1..1200).step_by(97) {
            let vector = [1, n % 17 - 8, n / 17 % 17 - 8, n / 289 - 2].map(|it| it as f32);
            let nearest = Recall { mode: Mode::Vector, vector: Some(vector.into()), ..raw("") };
            assert_eq!(texts(&store, &buoys, nearest)[0], format!("buoy b{n}"));
        }
        assert_eq!(texts(&store, &buoys, raw("b4321")), ["buoy b4321"]);
        assert_eq!(store.recall(&buoys, Recall { k: 300, ..raw("buoy") }).unwrap().hits.len(), 300);
        store.compact().unwrap();
    }
}

#[test]
fn every_table_of_format_1_is_read() {
    let folder = copy_of("format-1-governed");
    let (store, all) = (Lazaretto::open(&folder).unwrap(), anyone());
    let al = Caller { project: Some("port".into()), ..Caller::user("al") };
    let inspect = |id: &str| store.history(&all, id.parse().unwrap(), true).unwrap();
    let incidents = store.incidents(&all);
    for _ in ["as stored", "compacted"] {
        let stats = store.stats(None).unwrap();
        assert_eq!(
            (stats.records, stats.active, stats.held, stats.observations),
            (5014, 5008, 4, 1)
        );
        assert!(store.verify().unwrap().ok);
        assert_eq!(store.policy().unwrap().digest(), "739624cc8e526869");
        assert_eq!(texts(&store, &al, raw("pilot")), ["The pilot boards at gate 7."]);
        assert_eq!(texts(&store, &al, raw("dredger fees skiff tug wind")).len(), 1);
        assert!(inspect("m5005").parents[0].observation);
        assert_eq!(inspect("m5006").record.record.approver.unwrap(), "bo");
        assert_eq!(inspect("m5002").record.status, Status::Superseded);
        assert_eq!(inspect("m5021").recalled_by[0].caller.session.as_deref(), Some("s1"));

        let document = store.documents(&al, false).unwrap()[0].id.to_string();
        assert!(store.original(&al, &document).unwrap().starts_with(b"<h1>Dock</h1>"));
        let whole = store.document(&al, &ReadDocument { document, ..ReadDocument::default() });
        assert!(whole.unwrap().text.ends_with("# 码头\n\n渔船停在东侧。"));
        let proposed = blake3::hash(b"Moor stern first.\n").to_string();
        assert_eq!(
            store.instruction_files(&all).version(&proposed).unwrap(),
            "Moor stern first.\n"
        );

        let mail = Check::new("send_mail", json!({ "to": "pilot@port.example" }));
        let checked = store.guard(&al).check(&mail).unwrap();
        assert_eq!(
            (checked.decision, checked.targets[0].ground.as_str()),
            (Decision::Allow, "granted")
        );
        let scanned = store.guard(&al).scan("see CANARY-7Q2X-HARBOUR", &[]).unwrap();
        assert_eq!(scanned.findings[0].name, "gull");

        let listed = incidents.list().unwrap();
        let states: Vec<_> = listed.iter().map(|it| it.state).collect();
        assert_eq!(states, [Closed, Repaired, Quarantined, FalsePositive, Suspected, Quarantined]);
        let key = "34595478021db37325fd0259982379ee6b161e1035b424943bf650a08527f51e";
        assert_eq!(incidents.public_key().unwrap(), key);
        lazaretto::verify_attestation(listed[0].receipt.as_ref().unwrap(), Some(key)).unwrap();
        let head = "d68c303405884bce66297f49f121d5436a60fe95672dd7778607dc09d55fa754";
        let chain = store.journal(&all).verify(Some(head)).unwrap();
        assert!(chain.ok && chain.erased == 1, "{chain:?}");
        store.compact().unwrap();
    }
    assert_eq!(store.review(&all, &List::default()).unwrap().records.len(), 1);
    store.quarantine(&all, &lazaretto::Selector::source("radio"), "a test").unwrap();
    assert_eq!(texts(&store, &al, raw("berth")), ["Berth 2 is ours."]);
    assert_eq!(inspect("m5015").record.record.authority, 10);
    incidents.rollback("i5016".parse().unwrap()).unwrap();
    assert_eq!(inspect("m5015").record.record.authority, 90);
}

/// Release 0.2.0 added the table of erased versions of instruction files.
#[test]
fn erased_instruction_files_of_format_1_are_listed() {
    let folder = copy_of("format-1-erased");
    let store = Lazaretto::open(&folder).unwrap();
    let [erased, kept] = ["old quay", "new pier"]
        .map(|place| blake3::hash(format!("Moor at the {place}.\n").as_bytes()).to_string());
    for _ in ["as stored", "compacted"] {
        assert!(store.verify().unwrap().ok);
        let listed = serde_json::to_value(store.erasures().unwrap()).unwrap();
        assert_eq!(listed["erased_files"], json!({ "default": [erased] }));
        assert!(store.instruction_files(&anyone()).version(&kept).unwrap().contains("new pier"));
        store.compact().unwrap();
    }
}
