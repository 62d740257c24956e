//! Downloads from the Hugging Face hub, into the cache that its own clients use:
//!
//! ```text
//! models--OWNER--NAME/refs/main               the commit in use
//!                     snapshots/COMMIT/FILE   a downloaded file
//!                     .no_exist/COMMIT/FILE   empty: the commit has no such file
//! ```

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::PathBuf;
use std::{env, io};

use ring::digest::{Context, SHA256};
use ureq::Body;
use ureq::http::{Request, Response};

use super::CONFIG;
use super::staging::Staging;
use crate::http::{Client, Redirects, header};
use crate::{BadReply, Download, Error, setting};

const COMMIT_DIGITS: usize = 40;
const SHA256_DIGITS: usize = 64;
const BUFFER_BYTES: usize = 256 << 10;

/// One commit of a model. Staying on it keeps the files consistent and the vectors comparable.
pub(super) struct Repository<'a> {
    repo: &'a str,
    commit: String,
    progress: &'a dyn Fn(Download),
}

impl<'a> Repository<'a> {
    pub fn cached(repo: &'a str, progress: &'a dyn Fn(Download)) -> Option<Self> {
        let commit = fs::read_to_string(root(repo).join("refs/main")).ok()?;
        Some(Self { repo, commit: hex(commit.trim(), COMMIT_DIGITS)?, progress })
    }

    pub fn open(repo: &'a str, progress: &'a dyn Fn(Download)) -> Result<Self, Error> {
        if let Some(cached) = Self::cached(repo, progress) {
            return Ok(cached);
        }
        let url = address(repo, "main", CONFIG)?;
        let not_found = || Error::NotFound { model: repo.into(), file: CONFIG.into() };
        let commit_of = |redirects| {
            let response = head(&url, redirects)?.ok_or_else(not_found)?;
            Ok::<_, Error>(header(&response, "x-repo-commit").and_then(|id| hex(id, COMMIT_DIGITS)))
        };
        // A renamed repository names its commit only after the redirect.
        let commit = match commit_of(Redirects::Return)? {
            Some(commit) => commit,
            None => commit_of(Redirects::Follow)?.ok_or(Error::reply(&url, BadReply::Commit))?,
        };
        Staging::lock(&root(repo))?.publish(&root(repo).join("refs/main"), commit.as_bytes())?;
        Ok(Self { repo, commit, progress })
    }

    pub fn snapshot(&self) -> PathBuf {
        root(self.repo).join("snapshots").join(&self.commit)
    }

    /// Puts `file` in the snapshot, unless the commit has none.
    pub fn fetch(&self, file: &str) -> Result<(), Error> {
        let path = self.snapshot().join(file);
        let absence = root(self.repo).join(".no_exist").join(&self.commit).join(file);
        let is_settled = || path.exists() || absence.exists();
        if is_settled() {
            return Ok(());
        }
        let url = address(self.repo, &self.commit, file)?;
        let staging = Staging::lock(&root(self.repo))?;
        if is_settled() {
            return Ok(());
        }
        // A large file's digest is on the redirect to its storage, so ask for that first.
        let Some(head) = head(&url, Redirects::Return)? else {
            return staging.publish(&absence, &[]);
        };
        let tag = header(&head, "x-linked-etag").or_else(|| header(&head, "etag"));
        let announced = tag.and_then(|tag| hex(tag.trim_matches('"'), SHA256_DIGITS));
        let body = client(Redirects::Follow).send(Request::builder(), &url, ())?.into_body();
        staging.publish_with(&path, |out| {
            let digest = self.receive(file, &url, body, out)?;
            match announced {
                Some(announced) if announced != digest => Err(Error::reply(&url, BadReply::Digest)),
                _ => Ok(()),
            }
        })
    }

    /// Copies `body` to `out` and returns its SHA-256 digest.
    fn receive(&self, file: &str, url: &str, body: Body, out: &mut File) -> Result<String, Error> {
        let mut download = Download { file: file.into(), done: 0, total: body.content_length() };
        let (mut body, mut digest) = (body.into_reader(), Context::new(&SHA256));
        let mut buffer = vec![0; BUFFER_BYTES];
        loop {
            (self.progress)(download.clone());
            let bytes = match body.read(&mut buffer) {
                Ok(0) => break,
                Ok(count) => &buffer[..count],
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => continue,
                Err(cause) => return Err(Error::unreachable(url, cause)),
            };
            out.write_all(bytes).map_err(Error::io(&self.snapshot().join(file)))?;
            digest.update(bytes);
            download.done += bytes.len() as u64;
        }
        Ok(digest.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect())
    }
}

/// The folder that `variable` names, or else `name` in the Hugging Face home folder.
pub(super) fn cache_folder(variable: &str, name: &str) -> PathBuf {
    let named = |variable| setting(variable).map(PathBuf::from);
    let user_cache = || env::home_dir().unwrap_or_default().join(".cache");
    let default_home = || named("XDG_CACHE_HOME").unwrap_or_else(user_cache).join("huggingface");
    named(variable).unwrap_or_else(|| named("HF_HOME").unwrap_or_else(default_home).join(name))
}

fn root(repo: &str) -> PathBuf {
    cache_folder("HF_HUB_CACHE", "hub").join(format!("models--{}", repo.replace('/', "--")))
}

/// Every request's address comes from here, so offline mode is enforced once.
fn address(repo: &str, revision: &str, file: &str) -> Result<String, Error> {
    let offline = setting("HF_HUB_OFFLINE").unwrap_or_default().to_lowercase();
    if matches!(offline.as_str(), "1" | "true" | "yes" | "on") {
        return Err(Error::Offline { model: repo.into(), file: file.into() });
    }
    let endpoint = setting("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into());
    Ok(format!("{}/{repo}/resolve/{revision}/{file}", endpoint.trim_end_matches('/')))
}

fn client(redirects: Redirects) -> Client {
    Client::new(setting("HF_TOKEN"), redirects)
}

/// `None` if the hub has no such file.
fn head(url: &str, redirects: Redirects) -> Result<Option<Response<Body>>, Error> {
    match client(redirects).send(Request::builder().method("HEAD"), url, ()) {
        Err(Error::Status { status: 404, .. }) => Ok(None),
        response => response.map(Some),
    }
}

fn hex(text: &str, digits: usize) -> Option<String> {
    (text.len() == digits && text.bytes().all(|byte| byte.is_ascii_hexdigit()))
        .then(|| text.to_ascii_lowercase())
}
