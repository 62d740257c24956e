//! A store that release 0.1.0 wrote. It is never written again: every release must open it whole.

use lazaretto::{Lazaretto, List, Mode, Recall};

use crate::support::{anyone, raw, texts};

#[test]
fn a_store_of_format_1_opens_whole() {
    let folder = tempfile::tempdir().unwrap();
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/format-1"))
        .unwrap()
        .map(Result::unwrap)
    {
        std::fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
    }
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
