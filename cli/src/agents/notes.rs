//! What one run of the hook leaves for the next, or for the MCP server: small files in the store's
//! `agents` folder, so that most calls need not open the store.
//!
//! A note that is lost never grants anything, so none is synced and a failure to keep one is no error.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use lazaretto::{Caller, Scratch};
use serde::Serialize;
use serde::de::DeserializeOwned;

const LIFETIME: Duration = Duration::from_secs(7 * 24 * 3600);
/// A session's marks start afresh at this size.
const MOST_MARK_BYTES: u64 = 1 << 20;

type Digest = [u8; 16];

#[derive(Clone, Copy, Serialize)]
pub(super) enum Topic<'a> {
    /// The human's latest prompt in a session.
    Request(&'a str),
    /// How a tool call, by the host's id for it, was judged.
    Judged(&'a str),
    /// Who makes a call to the MCP server, by the host's id for it.
    CallerOf(&'a str),
    /// The same, by the call's tool and arguments.
    CallerWith(&'a str, &'a serde_json::Value),
    /// The session that a host's process last spoke for.
    Process(u32),
    /// A refused call's arguments, which are too long for a command line.
    Arguments(&'a serde_json::Value),
    /// Its age is the time since upkeep last began.
    Upkeep,
    Marks(&'a str),
}

/// What is known of a text in a session. Only a digest of the text is kept.
#[derive(Clone, Copy)]
pub(super) enum Mark {
    /// The human typed it.
    Typed,
    /// It was stored as theirs.
    Stored,
    /// A page or a model said it.
    Foreign,
    /// It was observed, or warned of, and need not be again.
    Handled,
}

/// The notes of one tenant, user and project.
#[derive(Clone)]
pub(super) struct Notes {
    scratch: Scratch,
    owner: Caller,
}

pub(super) struct Marks<'a> {
    session: &'a str,
    bytes: Vec<u8>,
}

fn digest(of: &impl Serialize) -> Digest {
    let hash = blake3::hash(&serde_json::to_vec(of).unwrap_or_default());
    std::array::from_fn(|at| hash.as_bytes()[at])
}

fn age_of(path: &Path) -> Option<Duration> {
    Some(path.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default())
}

impl Notes {
    pub(super) fn new(store: &Path, caller: &Caller) -> Self {
        let owner = Caller { session: None, task: None, ..caller.clone() };
        Self { scratch: Scratch::of(store), owner }
    }

    pub(super) fn path(&self, topic: Topic) -> PathBuf {
        self.scratch.path(digest(&(&self.owner, topic)))
    }

    pub(super) fn age(&self, topic: Topic) -> Option<Duration> {
        age_of(&self.path(topic))
    }

    pub(super) fn put(&self, topic: Topic, note: &impl Serialize) {
        let _ = fs::create_dir(self.scratch.folder());
        let _ = tempfile::NamedTempFile::with_prefix_in(Scratch::DRAFT, self.scratch.folder())
            .and_then(|mut draft| {
                draft.write_all(&serde_json::to_vec(note)?)?;
                Ok(draft.persist(self.path(topic))?)
            });
    }

    pub(super) fn get<T: DeserializeOwned>(&self, topic: Topic) -> Option<T> {
        serde_json::from_slice(&fs::read(self.path(topic)).ok()?).ok()
    }

    pub(super) fn remove(&self, topic: Topic) {
        let _ = fs::remove_file(self.path(topic));
    }

    pub(super) fn take<T: DeserializeOwned>(&self, topic: Topic) -> Option<T> {
        self.get(topic).inspect(|_| self.remove(topic))
    }

    pub(super) fn mark(&self, session: &str, mark: Mark, texts: &[String]) {
        let digests: Vec<_> = texts.iter().map(|it| digest(&(session, mark as u8, it))).collect();
        let _ = fs::create_dir(self.scratch.folder());
        let opened =
            fs::File::options().append(true).create(true).open(self.path(Topic::Marks(session)));
        let _ = opened.and_then(|mut file| {
            if file.metadata()?.len() > MOST_MARK_BYTES {
                file.set_len(0)?;
            }
            file.write_all(digests.as_flattened())
        });
    }

    pub(super) fn marks<'a>(&self, session: &'a str) -> Marks<'a> {
        Marks { session, bytes: fs::read(self.path(Topic::Marks(session))).unwrap_or_default() }
    }

    /// Removes the notes of sessions and calls that are long over, whoever owns them.
    pub(super) fn sweep(&self) {
        for path in self.scratch.files().filter(|it| age_of(it).is_some_and(|age| age > LIFETIME)) {
            let _ = fs::remove_file(path);
        }
    }
}

impl Marks<'_> {
    pub(super) fn count(&self, mark: Mark, text: &str) -> usize {
        let wanted = digest(&(self.session, mark as u8, text));
        self.bytes.as_chunks().0.iter().filter(|it| **it == wanted).count()
    }

    pub(super) fn has(&self, mark: Mark, text: &str) -> bool {
        self.count(mark, text) > 0
    }
}
