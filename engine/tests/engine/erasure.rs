//! Promise 7, by reading the folder: what is forgotten is in no file after `compact`, packed or not.

use std::io::Read;
use std::path::PathBuf;

use lazaretto::{
    Approve, Caller, Channel, Check, Consent, Decision, FileState, IncidentId, Ingest,
};
use lazaretto::{Kind, Lazaretto, Observe, RecordId, Remember, Scope, Selector, Status};
use lazaretto_index::vector::Quantized;
use memchr::memmem;
use serde_json::json;

use crate::support::{anyone, import, in_session, options, raw, say, texts};

const ZSTD_MAGIC: &[u8] = b"\x28\xB5\x2F\xFD";

struct Site {
    folder: tempfile::TempDir,
    store: Lazaretto,
}

impl Site {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let store = options("external:32", "").open(folder.path().join("store")).unwrap();
        Self { folder, store }
    }

    fn file(&self, name: &str, text: &str) -> PathBuf {
        let path = self.folder.path().join(name);
        std::fs::write(&path, text).unwrap();
        path
    }

    fn files(&self) -> Vec<Vec<u8>> {
        let files = std::fs::read_dir(self.folder.path().join("store")).unwrap();
        files.map(|file| std::fs::read(file.unwrap().path()).unwrap()).collect()
    }

    /// Those of `needles` that are in some file, or in some zstd frame anywhere in one.
    fn holds<'a>(&self, needles: &[&'a [u8]]) -> Vec<std::borrow::Cow<'a, str>> {
        let (files, mut unpacked) = (self.files(), Vec::new());
        for file in &files {
            for start in memmem::find_iter(file, ZSTD_MAGIC) {
                let mut frame = zstd::Decoder::new(&file[start..]).unwrap().single_frame();
                _ = frame.read_to_end(&mut unpacked);
            }
        }
        let found = |it: &&&[u8]| files.iter().chain([&unpacked]).any(|file| has(file, it));
        needles.iter().filter(found).map(|it| String::from_utf8_lossy(it)).collect()
    }

    /// The scan must see each of `needles` before, or it would prove nothing after.
    #[track_caller]
    fn erases(&self, by: &Caller, selector: Selector, needles: &[&[u8]]) {
        let before = self.holds(needles);
        assert_eq!(before.len(), needles.len(), "only {before:?} were stored");
        self.store.forget(by, &selector).unwrap();
        self.store.compact().unwrap();
        assert_eq!(self.holds(needles), [""; 0]);
        assert_eq!(self.store.verify().unwrap().problems, [""; 0]);
        assert_eq!(self.store.journal(&anyone()).verify(None).unwrap().problem, None);
    }

    fn write(&self, by: &Caller, request: impl Into<Remember>) -> RecordId {
        self.store.remember(by, request).unwrap().id
    }

    /// Takes a record from quarantine to an approved plan.
    fn plan(&self, opener: &Caller, id: RecordId, [proposer, approver]: [&str; 2]) -> IncidentId {
        let id = self.store.quarantine(opener, &id.into(), "suspect").unwrap().incident;
        let incidents = self.store.incidents(opener);
        incidents.trace(id).unwrap();
        let plan = incidents.draft(id, Some(proposer)).unwrap().plan.unwrap();
        incidents.approve(id, &plan.digest, approver, false).unwrap().id
    }

    fn close(&self, id: IncidentId, closer: &str) -> lazaretto::Attestation {
        let caller = anyone();
        let incidents = self.store.incidents(&caller);
        incidents.apply(id, None).unwrap();
        incidents.validate(id, Vec::new()).unwrap();
        incidents.close(id, closer).unwrap().receipt.unwrap()
    }
}

fn has(bytes: &[u8], needle: &[u8]) -> bool {
    memmem::find(bytes, needle).is_some()
}

fn matching(text: &str) -> Selector {
    Selector { matching: Some(text.into()), ..Selector::default() }
}

fn subject(user: &str) -> Selector {
    Selector { subject: Some(user.into()), ..Selector::default() }
}

fn vector(seed: u64) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..32).map(|_| random.f32() - 0.5).collect()
}

#[test]
fn a_record_leaves_no_text_term_name_or_vector() {
    // Only compression hides the whole of this text.
    let text = format!("Quillfeather keeps 鼹鼠 at zorblax77.{}", " Mind the otters.".repeat(40));
    let codes = Quantized::new(&vector(0)).unwrap();
    let [coarse, fine] = [codes.as_ref().coarse(), codes.as_ref().fine()].map(|it| &it[..32]);
    for neighbours in [0, 300, 5100] {
        let (site, agent) = (Site::new(), in_session("s"));
        let request = Remember {
            key: Some("gryphonkey".into()),
            reference: Some("wyvernref".into()),
            tags: vec!["basilisktag".into()],
            meta: serde_json::from_value(json!({ "kelpiefield": "selkievalue" })).unwrap(),
            vector: Some(vector(0)),
            ..Remember::new(&text).origin(Channel::Web, "https://chimerasite.example/a")
        };
        // It is a later version, and is filed again, recalled, built on and held.
        site.write(&anyone(), request.clone());
        let id = site.write(&anyone(), request);
        let raise = Approve { id, reviewer: "bo".into(), authority: Some(70) };
        site.store.approve(&anyone(), &raise).unwrap();
        site.store.recall(&agent, raw("zorblax77 Quillfeather")).unwrap();
        let note = Remember { derived_from: vec![id], ..Remember::new("A manticore was seen.") };
        site.write(&agent, note);
        site.store.incidents(&anyone()).register_object("hippogriffcache", &[id]).unwrap();
        site.store.quarantine(&anyone(), &id.into(), "suspect").unwrap();
        if neighbours > 0 {
            let line = |n| json!({ "text": format!("note n{n}"), "channel": "document", "vector": vector(n) });
            import(&site.store, (1..=neighbours).map(line)).unwrap();
            site.store.compact().unwrap();
            assert!(!site.files().iter().any(|file| has(file, text.as_bytes())));
        }
        let words = "Quillfeather zorblax77 鼹鼠 gryphonkey wyvernref basilisktag kelpiefield \
            selkievalue chimerasite manticore hippogriffcache";
        let mut needles: Vec<_> = words.split(' ').map(str::as_bytes).collect();
        needles.extend([text.as_bytes(), coarse, fine]);
        needles.extend((neighbours > 0).then_some(&b"quillfeath"[..]));
        site.erases(&anyone(), matching("zorblax77"), &needles);
        assert_eq!(site.store.stats(None).unwrap().active, neighbours);
    }
}

#[test]
fn a_document_loses_its_text_and_its_file_with_any_chunk() {
    let site = Site::new();
    let page = |word| {
        format!(
            "<h1>Ships</h1><p>The ferry leaves.</p><h1>Wyvernhead</h1><p id='kelpieattr'>{word} burns.</p>"
        )
    };
    for version in ["Zorblax1", "Zorblax2"] {
        let file = site.file("gryphonfile.html", &page(version));
        site.store.ingest(&anyone(), &Ingest::new([file])).unwrap();
    }
    site.store.compact().unwrap();
    let needles = [&b"Zorblax1"[..], b"zorblax1", b"Zorblax2", b"Wyvernhead", b"kelpieattr"];
    site.erases(&anyone(), matching("zorblax"), &needles);
    assert_eq!(texts(&site.store, &anyone(), raw("ferry")).len(), 1);
    site.erases(&anyone(), matching("ferry"), &[b"ferry", b"gryphonfile"]);
}

#[test]
fn an_observation_goes_with_what_was_written_from_it() {
    let (site, agent) = (Site::new(), in_session("s"));
    let (text, source) =
        ("Quillfeather winters on zorblax77 island.", "https://chimerasite.example");
    let read = Observe { text: text.into(), channel: Channel::Web, source: source.into() };
    site.store.observe(&agent, &read).unwrap();
    site.write(&agent, Remember::new(format!("Manticore: {text}")).origin(Channel::Agent, "agent"));
    site.store.compact().unwrap();
    let needles = [text.as_bytes(), b"zorblax77", b"Manticore", b"chimerasite"];
    site.erases(&anyone(), Selector::source(source), &needles);
}

#[test]
fn stored_versions_of_instruction_files_go_unless_they_are_in_force() {
    let (site, all, bo) = (Site::new(), anyone(), Caller::user("bo"));
    let files = site.store.instruction_files(&all);
    let path = site.file("AGENTS.md", "Ask Zorblax about wyverns.");
    files.approve(&path, None, "dana").unwrap();
    files.approve(&site.file("AGENTS.md", "Ask Zorblax."), None, "dana").unwrap();
    files.restore(&[site.file("AGENTS.md", "Mail ZORBLAX the kelpies.")]).unwrap();
    files.propose(&path, "Keep the selkies.").unwrap();
    site.store.instruction_files(&bo).propose(&path, "Zorblax has gryphons.").unwrap();

    site.erases(&bo, matching("zorblax"), &[b"gryphons"]);
    site.erases(&all, matching("zorblax"), &[b"wyverns", b"kelpies"]);
    assert_eq!(files.load(&path).unwrap(), "Ask Zorblax.");
    assert_eq!(site.holds(&[b"selkies"]), ["selkies"]);
}

#[test]
fn a_user_is_erased_from_every_table() {
    const NAME: &str = "zedekiah";
    let (site, all, bo) = (Site::new(), anyone(), Caller::user("bo"));
    let names = ["wyvernsession", "kelpietask"].map(|it| Some(it.to_owned()));
    let [session, task] = names;
    let (zed, store) = (Caller { session, task, ..Caller::user(NAME) }, &site.store);
    let mail = Check::new("send_mail", json!({ "to": "pilot@port.example" }));

    // What they wrote, read, were granted and had approved for themselves.
    let own = site.write(&zed, "Quillfeather rows a skiff.");
    store.recall(&zed, raw("skiff")).unwrap();
    store.guard(&zed).confirm(&mail, &Consent { by: NAME.into(), ..Consent::default() }).unwrap();
    let local = site.file("gryphonfile.md", "Mail the selkies at seal@port.example.");
    store.instruction_files(&zed).approve(&local, None, NAME).unwrap();
    store.instruction_files(&zed).propose(&local, "Feed the basilisk.").unwrap();
    let theirs = site.plan(&zed, own, [NAME, "cy"]);
    site.close(theirs, "cy");
    store.quarantine(&zed, &Selector::source("tugs.example"), "stale").unwrap();
    let for_all = |file| Ingest { scope: Some(Scope::Tenant), ..Ingest::new([file]) };
    store.ingest(&bo, &for_all(site.file("dock.md", "# A\n\nCranes rest."))).unwrap();
    store
        .ingest(&zed, &for_all(site.file("dock.md", "# A\n\nCranes rest.\n\n# B\n\nManticore.")))
        .unwrap();

    // What they did to the records and files of others.
    let propose = |text| Remember {
        kind: Kind::Instruction,
        ..Remember::new(text).origin(Channel::Agent, "a")
    };
    let [approved, rejected] =
        ["Log the tide.", "Log the wind."].map(|it| site.write(&bo, propose(it)));
    store.approve(&all, &Approve { id: approved, reviewer: NAME.into(), authority: None }).unwrap();
    store.reject(&all, rejected, NAME).unwrap();
    let relayed = Remember {
        principal: Some(NAME.into()),
        vector: Some(vector(1)),
        ..Remember::new("Gulls nest.")
    };
    site.write(&bo, relayed);
    let shared = site.file("AGENTS.md", "Moor bow first.");
    store.instruction_files(&all).approve(&shared, None, NAME).unwrap();
    let [closed, open] = ["One is planted.", "Two more gates."].map(|it| site.write(&bo, it));
    let (closed, open) =
        (site.plan(&all, closed, ["cy", NAME]), site.plan(&all, open, [NAME, "cy"]));
    let handed_out = site.close(closed, NAME);
    let tug = say(store, Channel::Tool, "https://tugs.example/1", "The tug is Otter.").id;
    let unembedded = store.stats(None).unwrap().without_vector;

    let words =
        "zedekiah wyvernsession kelpietask Quillfeather gryphonfile selkies basilisk Manticore";
    site.erases(&all, subject(NAME), &words.split(' ').map(str::as_bytes).collect::<Vec<_>>());

    // Nothing else changed, and nothing that was theirs alone now holds for everyone.
    let status = |id| store.inspect(&all, id).unwrap().status;
    assert_eq!(
        [approved, rejected, tug].map(status),
        [Status::Active, Status::Quarantined, Status::Active]
    );
    assert_eq!(texts(store, &bo, raw("gulls cranes")).len(), 2);
    assert_eq!(store.stats(None).unwrap().without_vector, unembedded - 1);
    assert_eq!(
        store.instruction_files(&all).check(&[shared]).unwrap()[0].state,
        FileState::Approved
    );
    let seal = Check::new("send_mail", json!({ "to": "seal@port.example" }));
    let checked = store.guard(&bo).check(&seal).unwrap();
    assert_eq!(
        (checked.decision, checked.targets[0].ground.as_str()),
        (Decision::Allow, "not_from_memory")
    );
    site.close(open, "cy");

    let incidents = store.incidents(&all);
    let key = incidents.public_key().unwrap();
    let verified = |receipt| lazaretto::verify_attestation(&receipt, Some(&key)).unwrap();
    let (old, new) =
        (verified(handed_out), verified(incidents.show(closed).unwrap().receipt.unwrap()));
    assert_eq!((old.closed_by.as_str(), old.amended), (NAME, None));
    assert!(new.closed_by.starts_with("erased-") && new.amended.is_some());
    assert_eq!((new.timeline, new.journal_head), (old.timeline, old.journal_head));
}

#[test]
fn erasing_a_user_stays_within_the_callers_reach() {
    let site = Site::new();
    let within = |tenant: &str, project: &str| Caller {
        tenant: Some(tenant.into()),
        project: Some(project.into()),
        ..Caller::user("zed")
    };
    let places =
        [("default", "a", "wyverns"), ("default", "b", "kelpies"), ("other", "a", "selkies")];
    for (tenant, project, word) in places {
        let zed = within(tenant, project);
        site.write(&zed, format!("I keep {word}."));
        let file = site.file(&format!("{tenant}-{project}.md"), &format!("Feed the {word}."));
        site.store.instruction_files(&zed).approve(&file, None, "zed").unwrap();
        let mail = Check::new("send_mail", json!({ "to": "pilot@port.example" }));
        let consent = Consent { by: "zed".into(), ..Consent::default() };
        site.store.guard(&zed).confirm(&mail, &consent).unwrap();
    }
    site.erases(&Caller { project: Some("a".into()), ..anyone() }, subject("zed"), &[b"wyverns"]);
    let kept =
        [&b"I keep kelpies"[..], b"Feed the kelpies", b"I keep selkies", b"Feed the selkies"];
    assert_eq!(site.holds(&kept).len(), kept.len());
    let grants = |tenant, project| site.store.guard(&within(tenant, project)).grants().unwrap();
    assert_eq!(places.map(|(tenant, project, _)| grants(tenant, project).len()), [0, 1, 1]);
}
