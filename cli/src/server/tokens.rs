//! Tokens, one file each. A request reads its token's file, so removing that revokes it at once.
//!
//! ```text
//! token := "lzt_" id secret       in hex; the id is a digest of the name, and names the file
//! ```

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use lazaretto::Time;
use lazaretto::operations::Access;
use serde::{Deserialize, Serialize};

use crate::input::in_file;

const PREFIX: &str = "lzt_";
const ID_DIGITS: usize = 16;

/// What a token allows.
#[derive(Serialize, Deserialize)]
pub struct Issued {
    #[serde(flatten)]
    pub access: Access,
    pub created: Time,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    #[serde(flatten)]
    issued: Issued,
    /// BLAKE3 of the token. Its 256 random bits need no salt or stretching.
    hash: String,
}

pub struct Tokens {
    folder: PathBuf,
}

fn id_of(name: &str) -> String {
    blake3::hash(name.as_bytes()).to_hex()[..ID_DIGITS].into()
}

/// `None` if the file or folder is not there.
fn found<T>(path: &Path, outcome: io::Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some).map_err(in_file(path)),
    }
}

fn read(path: &Path) -> Result<Option<Stored>> {
    found(path, fs::read(path).and_then(|json| Ok(serde_json::from_slice(&json)?)))
}

impl Tokens {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    fn file(&self, id: &str) -> PathBuf {
        self.folder.join(id).with_extension("json")
    }

    fn sync(&self) -> io::Result<()> {
        if cfg!(unix) { fs::File::open(&self.folder)?.sync_all() } else { Ok(()) }
    }

    fn store(&self, id: &str, stored: &Stored) -> io::Result<()> {
        let mut folders = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
        folders.recursive(true).create(&self.folder)?;
        // Only its owner can read a temporary file.
        let file = tempfile::NamedTempFile::new_in(&self.folder)?;
        serde_json::to_writer_pretty(&file, stored)?;
        file.as_file().sync_all()?;
        file.persist_noclobber(self.file(id))?;
        self.sync()
    }

    /// Returns the token, which is stored nowhere.
    pub fn create(&self, access: Access) -> Result<(String, Issued)> {
        let (id, mut secret) = (id_of(&access.name), [0; 32]);
        getrandom::fill(&mut secret).map_err(|cause| anyhow!("no randomness: {cause}"))?;
        let token = format!("{PREFIX}{id}{}", hex::encode(secret));
        let hash = blake3::hash(token.as_bytes()).to_string();
        let stored = Stored { issued: Issued { access, created: Time::now() }, hash };
        match self.store(&id, &stored) {
            Ok(()) => Ok((token, stored.issued)),
            Err(_) if self.file(&id).exists() => {
                bail!("there is a token named {}; revoke it first", stored.issued.access.name)
            }
            Err(cause) => bail!(
                "cannot keep a token in {}: {cause}; name another folder with --tokens",
                self.folder.display()
            ),
        }
    }

    /// Oldest first.
    pub fn list(&self) -> Result<Vec<Issued>> {
        let mut all = Vec::new();
        for entry in found(&self.folder, self.folder.read_dir())?.into_iter().flatten() {
            let path = entry?.path();
            if path.extension().is_some_and(|it| it == "json") {
                all.extend(read(&path)?.map(|it| it.issued));
            }
        }
        all.sort_by_key(|it| it.created);
        Ok(all)
    }

    pub fn revoke(&self, name: &str) -> Result<()> {
        let path = self.file(&id_of(name));
        let removed = found(&path, fs::remove_file(&path).and_then(|()| self.sync()))?;
        removed.ok_or_else(|| anyhow!("there is no token named {name}"))
    }

    /// What `token` allows, if it is one.
    pub fn access(&self, token: &str) -> Result<Option<Access>> {
        let id = token.strip_prefix(PREFIX).and_then(|it| it.get(..ID_DIGITS));
        let Some(id) = id.filter(|it| it.bytes().all(|byte| byte.is_ascii_hexdigit())) else {
            return Ok(None);
        };
        // A `blake3::Hash` compares in constant time.
        let given = blake3::hash(token.as_bytes());
        let matches = |it: &Stored| blake3::Hash::from_hex(&it.hash).is_ok_and(|it| it == given);
        Ok(read(&self.file(id))?.filter(matches).map(|it| it.issued.access))
    }
}
