use std::path::PathBuf;

use lazaretto::{Caller, Channel, Error, Excerpt, Hit, Ingest, Ingested, Lazaretto, ReadDocument};
use lazaretto::{Recall, Reembed, Remember, Selector, Status};

use crate::support::{anyone, options, raw, say, store, store_with, texts};

pub const HARBOUR: &str = "# Ships\n\nThe ferry leaves at noon.\n\n# Lights\n\nThe beacon burns green.\n\n# 码头\n\n渔船停在东侧。\n";

/// A folder of files, and a store to ingest it into.
pub struct Desk {
    folder: tempfile::TempDir,
    pub store: Lazaretto,
}

impl Desk {
    pub fn with(store: Lazaretto, files: &[(&str, &str)]) -> Self {
        let desk = Self { folder: tempfile::tempdir().unwrap(), store };
        files.iter().for_each(|(name, text)| desk.write(name, text));
        desk.sync();
        desk
    }

    pub fn harbour() -> Self {
        Self::with(store(), &[("harbour.md", HARBOUR)])
    }

    pub fn path(&self, name: &str) -> PathBuf {
        dunce::canonicalize(&self.folder).unwrap().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    fn request(&self) -> Ingest {
        Ingest { sync: true, ..Ingest::new([self.folder.path()]) }
    }

    pub fn sync(&self) -> Ingested {
        self.store.ingest(&anyone(), &self.request()).unwrap()
    }

    pub fn hit(&self, word: &str) -> Option<Hit> {
        let hits = self.store.recall(&anyone(), raw(word)).unwrap().hits;
        hits.into_iter().find(|hit| hit.text.contains(word))
    }

    pub fn hold(&self, selector: impl Into<Selector>) -> lazaretto::HoldId {
        self.store.quarantine(&anyone(), &selector.into(), "suspect").unwrap().hold
    }

    fn source(&self, name: &str) -> Selector {
        Selector::source(self.path(name).to_str().unwrap())
    }

    fn rename(&self, from: &str, to: &str) {
        std::fs::rename(self.path(from), self.path(to)).unwrap();
    }
}

pub fn read(store: &Lazaretto, name: &str, reviewer: bool) -> lazaretto::Result<Excerpt> {
    store.document(
        &anyone(),
        &ReadDocument { document: name.into(), reviewer, ..Default::default() },
    )
}

fn range(store: &Lazaretto, name: &str, start: u64, end: u64) -> String {
    let request = ReadDocument { document: name.into(), start, end: Some(end), reviewer: false };
    store.document(&anyone(), &request).unwrap().text
}

fn long_text() -> String {
    (0..4000)
        .map(|number| format!("Berth {number} takes 渔船 of {} tons.\r\n\r\n", number * 7))
        .collect()
}

#[test]
fn any_range_reads_back_exactly() {
    let text = long_text();
    let desk = Desk::with(store(), &[("berths.txt", &text)]);
    let whole = read(&desk.store, "berths.txt", false).unwrap();
    assert_eq!(whole.text, text);
    assert_eq!(whole.document.hash, Some(blake3::hash(text.as_bytes()).to_string()));
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..100 {
        let start = random.usize(..=text.len());
        let end = random.usize(start..=text.len());
        let expected = &text[text.floor_char_boundary(start)..text.ceil_char_boundary(end)];
        assert_eq!(range(&desk.store, "berths.txt", start as u64, end as u64), expected);
    }
}

#[test]
fn a_converted_file_keeps_its_text_and_its_bytes() {
    let page = "<h1>Tides</h1><p>High water is at six.</p>";
    let desk = Desk::with(store(), &[("tides.html", page)]);
    let hit = desk.hit("water").unwrap();
    let cited = hit.location.unwrap();
    assert_eq!(range(&desk.store, &cited.document.to_string(), cited.start, cited.end), hit.text);
    assert_eq!(desk.store.original(&anyone(), "tides.html").unwrap(), page.as_bytes());
}

#[test]
fn reading_obeys_scope_holds_and_masks() {
    let text = format!("{HARBOUR}\n# Office\n\npassword = Xk9v2LmQ7zRt\n");
    let desk = Desk::with(store(), &[("harbour.md", &text)]);
    let hold = desk.hold(desk.hit("beacon").unwrap().id);
    let served = read(&desk.store, "harbour.md", false).unwrap().text;
    assert!(served.contains("ferry") && !served.contains("beacon") && !served.contains("Xk9v"));
    let secret = text.find("Xk9v").unwrap() as u64;
    assert_eq!(range(&desk.store, "harbour.md", secret + 2, secret + 6), "[masked:password]");
    assert_eq!(read(&desk.store, "harbour.md", true).unwrap().text, text);
    desk.store.restore(&anyone(), hold).unwrap();
    assert!(read(&desk.store, "harbour.md", false).unwrap().text.contains("beacon"));

    let (bob, by_name) =
        (Caller::user("bob"), ReadDocument { document: "harbour.md".into(), ..Default::default() });
    assert!(matches!(desk.store.document(&bob, &by_name), Err(Error::NotFound { .. })));
    assert_eq!(desk.store.documents(&bob, false).unwrap(), []);
}

#[test]
fn an_unchanged_file_commits_nothing() {
    let desk = Desk::harbour();
    let (before, again) = (desk.store.stats(None).unwrap(), desk.sync());
    assert_eq!((again.documents, again.unchanged, again.generation), (0, 1, before.generation));
    assert_eq!(desk.store.stats(None).unwrap().bytes, before.bytes);
}

#[test]
fn an_edit_replaces_only_its_chunks_and_a_revert_brings_them_back() {
    let desk = Desk::harbour();
    let [ferry, beacon] = ["ferry", "beacon"].map(|word| desk.hit(word).unwrap());
    let edited = HARBOUR.replace("at noon", "long after midnight");
    desk.write("harbour.md", &edited);
    let reply = desk.sync();
    assert_eq!((reply.chunks, reply.kept, reply.superseded), (1, 2, 1));
    assert_eq!(desk.store.show(&anyone(), ferry.id).unwrap().status, Status::Superseded);
    let moved = desk.hit("beacon").unwrap();
    let cited = moved.location.unwrap();
    assert_eq!(
        (moved.id, &edited[cited.start as usize..cited.end as usize]),
        (beacon.id, &*beacon.text)
    );
    assert_eq!(read(&desk.store, "harbour.md", false).unwrap().text, edited);

    desk.write("harbour.md", HARBOUR);
    assert_eq!(desk.sync().chunks, 0);
    assert_eq!(desk.hit("noon").unwrap().id, ferry.id);
    assert!(desk.hit("midnight").is_none());
}

#[test]
fn a_large_document_stays_sound_when_all_its_chunks_move() {
    let text = long_text().repeat(2);
    let desk = Desk::with(store(), &[("berths.txt", &text)]);
    let before = desk.store.stats(None).unwrap().active;
    desk.write("berths.txt", format!("A new first line.\n\n{text}"));
    let reply = desk.sync();
    assert!(reply.chunks < 10 && reply.kept > 300, "{reply:?}");
    desk.store.compact().unwrap();
    assert_eq!(desk.store.stats(None).unwrap().active, before + reply.chunks - reply.superseded);
    assert!(desk.store.verify().unwrap().ok);
}

#[test]
fn a_held_chunk_stays_held_through_an_edit() {
    let desk = Desk::harbour();
    let hold = desk.hold(desk.hit("beacon").unwrap().id);
    desk.write("harbour.md", HARBOUR.replace("noon", "dawn"));
    assert_eq!(desk.sync().held, 0);
    assert!(desk.hit("dawn").is_some() && desk.hit("beacon").is_none());
    desk.write("harbour.md", HARBOUR.replace("noon", "dawn").replace("green", "red"));
    assert_eq!(desk.sync().held, 1);
    assert!(desk.hit("beacon").is_none());
    desk.store.restore(&anyone(), hold).unwrap();
    assert!(desk.hit("red").is_some() && desk.hit("green").is_none());
}

#[test]
fn a_held_document_stays_held_through_a_rename_and_an_addition() {
    let desk = Desk::harbour();
    let hold = desk.hold(desk.source("harbour.md"));
    desk.rename("harbour.md", "port.md");
    assert_eq!(desk.sync().renamed.len(), 1);
    desk.write("port.md", format!("{HARBOUR}\n# Cranes\n\nThe crane lifts ten tons.\n"));
    desk.sync();
    assert_eq!(desk.store.stats(None).unwrap().active, 0);
    desk.store.restore(&anyone(), hold).unwrap();
    assert_eq!(desk.store.stats(None).unwrap().active, 4);
}

#[test]
fn a_rename_keeps_ids_and_lineage() {
    let desk = Desk::harbour();
    let ferry = desk.hit("ferry").unwrap().id;
    let note = Remember { derived_from: vec![ferry], ..Remember::new("Lunch is taken aboard.") };
    desk.store.remember(&anyone(), note.origin(Channel::Agent, "agent")).unwrap();
    desk.rename("harbour.md", "port.md");
    desk.write("port.md", HARBOUR.replace("green", "red"));
    let reply = desk.sync();
    assert_eq!((reply.chunks, reply.renamed.len(), reply.removed.len()), (1, 1, 0));
    let hit = desk.hit("ferry").unwrap();
    assert!(hit.id == ferry && hit.source.ends_with("port.md") && desk.hit("Lunch").is_some());
    desk.hold(desk.source("port.md"));
    assert!(desk.hit("Lunch").is_none());
}

#[test]
fn sync_removes_only_what_is_gone_under_its_paths() {
    let files = [
        ("a/gone.txt", "Anchors rust."),
        ("a/bad.txt", "Buoys float."),
        ("ab/gone.txt", "Cables fray."),
    ];
    let desk = Desk::with(store(), &files);
    let anchors = desk.hit("Anchors").unwrap().id;
    let note = Remember { derived_from: vec![anchors], ..Remember::new("Paint them yearly.") };
    desk.store.remember(&anyone(), note).unwrap();
    ["a/gone.txt", "ab/gone.txt"]
        .iter()
        .for_each(|name| std::fs::remove_file(desk.path(name)).unwrap());
    desk.write("a/bad.txt", b"caf\xe9");
    let request = Ingest { paths: vec![desk.path("a")], ..desk.request() };
    for cautious in
        [Ingest { dry_run: true, ..request.clone() }, Ingest { sync: false, ..request.clone() }]
    {
        let reply = desk.store.ingest(&anyone(), &cautious).unwrap();
        assert!(reply.superseded == u64::from(cautious.sync) && desk.hit("Anchors").is_some());
    }
    let reply = desk.store.ingest(&anyone(), &request).unwrap();
    assert_eq!((reply.removed.len(), reply.skipped.len()), (1, 1));
    let found = ["Anchors", "Buoys", "Cables", "Paint"].map(|word| desk.hit(word).is_some());
    assert_eq!(found, [false, true, true, true]);
    desk.write("a/gone.txt", "Anchors rust.");
    desk.sync();
    assert_eq!(desk.hit("Anchors").unwrap().id, anchors);
}

#[test]
fn a_forgotten_chunk_takes_the_whole_text_and_does_not_come_back() {
    let desk = Desk::harbour();
    desk.store.forget(&anyone(), &desk.hit("beacon").unwrap().id.into()).unwrap();
    assert_eq!(desk.sync().unchanged, 1);
    assert!(desk.hit("beacon").is_none() && desk.hit("ferry").is_some());
    assert!(read(&desk.store, "harbour.md", true).is_err());

    let cleaned = HARBOUR.replace("# Lights\n\nThe beacon burns green.\n\n", "");
    desk.write("harbour.md", &cleaned);
    desk.sync();
    assert_eq!(read(&desk.store, "harbour.md", false).unwrap().text, cleaned);
}

#[test]
fn a_forgotten_document_leaves_neither_text_nor_name_in_the_folder() {
    let folder = tempfile::tempdir().unwrap();
    let desk =
        Desk::with(options("none", "").open(&folder).unwrap(), &[("zqxname.txt", "jvkword")]);
    let holds = |needle: &str| {
        let mut files =
            folder.path().read_dir().unwrap().map(|it| std::fs::read(it.unwrap().path()).unwrap());
        files.any(|bytes| memchr::memmem::find(&bytes, needle.as_bytes()).is_some())
    };
    assert!(holds("zqxname") && holds("jvkword"));
    desk.store.forget(&anyone(), &desk.source("zqxname.txt")).unwrap();
    desk.store.compact().unwrap();
    assert!(!holds("zqxname") && !holds("jvkword"));
    assert_eq!(desk.sync().chunks, 1);
}

#[test]
fn a_lower_channel_does_not_replace_a_document() {
    let desk = Desk::harbour();
    desk.write("harbour.md", "The ferry is cancelled.");
    let reply =
        desk.store.ingest(&anyone(), &Ingest { channel: Some(Channel::Web), ..desk.request() });
    assert!(reply.unwrap().skipped[0].reason.contains("document channel"));
    assert!(desk.hit("noon").is_some());
}

#[cfg(target_os = "linux")]
#[test]
fn odd_files_cost_only_themselves() {
    use std::os::unix::ffi::OsStrExt;
    let desk = Desk::with(store(), &[("line\nbreak.txt", "Text."), ("blank.txt", "\u{200B}")]);
    std::fs::write(desk.path("").join(std::ffi::OsStr::from_bytes(b"caf\xe9.txt")), "Text.")
        .unwrap();
    desk.write("good.txt", "Gulls cry.");
    let reply = desk.sync();
    assert_eq!((reply.documents, reply.skipped.len()), (1, 3));
    serde_json::to_string(&reply).unwrap();
}

#[test]
fn an_archive_is_read_without_a_write_and_refuses_one() {
    let (desk, parent) = (Desk::harbour(), tempfile::tempdir().unwrap());
    desk.hold(desk.hit("beacon").unwrap().id);
    let folder = parent.path().join("sealed");
    desk.store.archive(&folder).unwrap();
    assert!(desk.store.archive(&folder).is_err());
    let contents = || {
        let paths = folder.read_dir().unwrap().map(|it| it.unwrap().path());
        paths
            .map(|path| (std::fs::read(&path).unwrap(), path))
            .collect::<std::collections::BTreeSet<_>>()
    };
    let (before, archive) = (contents(), Lazaretto::open(&folder).unwrap());
    let found = texts(&archive, &crate::support::in_session("s"), raw("ferry beacon")).concat();
    assert!(found.contains("ferry") && !found.contains("beacon"));
    assert_eq!(read(&archive, "harbour.md", true).unwrap().text, HARBOUR);
    assert!(archive.verify().unwrap().ok);
    for refused in [archive.remember(&anyone(), "New.").map(drop), archive.compact()] {
        assert!(refused.unwrap_err().to_string().contains("read-only"));
    }
    drop(archive);
    assert!(contents() == before);
}

#[test]
fn reembed_drops_no_vector_unasked() {
    let store = store_with("external:2", "");
    let vector = Some(vec![1.0, 0.0]);
    store
        .remember(&anyone(), Remember { vector: vector.clone(), ..Remember::new("North.") })
        .unwrap();
    let to = |embedder: &str, discard_vectors| {
        store.reembed(&Reembed { embedder: Some(embedder.into()), discard_vectors })
    };
    let empty = tempfile::tempdir().unwrap();
    assert!(to("none", false).unwrap_err().to_string().contains("--discard-vectors"));
    assert!(to(empty.path().to_str().unwrap(), true).is_err());
    to("external:2", false).unwrap();
    assert_eq!(texts(&store, &anyone(), Recall { vector, ..raw("") }), ["North."]);

    to("external:3", true).unwrap();
    say(&store, Channel::User, "user", "South.");
    let stats = store.stats(None).unwrap();
    assert_eq!(
        (stats.embedder.as_str(), stats.records, stats.without_vector),
        ("external:3", 2, 2)
    );
}

#[test]
fn a_private_key_is_not_cut_out_of_its_mask() {
    let (body, label) = ("MIIEvQIBADANBgkqhkiG9w0BAQEFAASC".repeat(2) + "\n", "PRIVATE KEY-----");
    let text = format!(
        "Deploy key:\n-----BEGIN {label}\n{}-----END {label}\nKeep it safe.",
        body.repeat(26)
    );
    let desk = Desk::with(store(), &[("deploy.txt", &text)]);
    let listed = desk.store.list(&anyone(), &Default::default()).unwrap().records;
    assert!(!listed.is_empty() && listed.iter().all(|it| !it.record.text.contains("MIIEv")));
    assert_eq!(read(&desk.store, "deploy.txt", true).unwrap().text, text);
}

#[test]
fn a_source_with_a_credential_is_masked_and_can_be_held() {
    let desk = Desk::with(store(), &[]);
    desk.write("harbour.md", HARBOUR);
    let source = "https://al:Xk9v2LmQ7zRt@wiki.example/harbour?password=Xk9v2LmQ7zRt";
    let tags = vec!["password = Xk9v2LmQ7zRt".into()];
    let request = Ingest { source: Some(source.into()), tags, ..desk.request() };
    desk.store.ingest(&anyone(), &request).unwrap();
    let hit = format!("{:?}", desk.hit("beacon").unwrap());
    assert!(!hit.contains("Xk9v2"), "{hit}");
    assert_eq!(desk.store.ingest(&anyone(), &request).unwrap().unchanged, 1);
    desk.hold(Selector::source(source));
    assert!(desk.hit("beacon").is_none());
}
