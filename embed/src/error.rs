//! Why a model cannot be had or used.

use std::io;
use std::path::{Path, PathBuf};

/// Why a model cannot be had or used. No message holds a key.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text names no model.
    #[error(
        "`{0}` is not a model: expected default, multilingual, none, external:DIM, owner/name, \
         an existing folder or URL#model"
    )]
    UnknownSpec(String),

    /// An endpoint's address is malformed. It is not repeated, as it may hold a key.
    #[error(
        "an endpoint is written https://host/v1#model, with no user name, password or query; \
         its key goes in LAZARETTO_EMBED_API_KEY"
    )]
    BadEndpoint,

    /// A model that runs in this process was needed.
    #[error("`{0}` is not a hub model or a folder")]
    NotLocal(String),

    /// A download is needed and `HF_HUB_OFFLINE` forbids it.
    #[error("{file} of {model} is not downloaded, and HF_HUB_OFFLINE is set")]
    Offline {
        /// The hub repository.
        model: String,
        /// The file that the cache lacks.
        file: String,
    },

    /// No connection could be made, or it broke or timed out.
    #[error("cannot reach {url}: {cause}")]
    Unreachable {
        /// The address asked.
        url: String,
        /// What the transport reported.
        cause: Box<dyn std::error::Error + Send + Sync>,
    },

    /// The model, or a file it needs, does not exist.
    #[error("cannot find {file} in {model}")]
    NotFound {
        /// The hub repository or folder.
        model: String,
        /// The missing file.
        file: String,
    },

    /// A server refused the request.
    #[error("{url} answered {status}: {reason}")]
    Status {
        /// The address asked.
        url: String,
        /// The HTTP status code.
        status: u16,
        /// The server's explanation.
        reason: String,
    },

    /// A server's answer cannot be used.
    #[error("{url} sent {problem}")]
    Reply {
        /// The address asked.
        url: String,
        /// What is wrong with the answer.
        problem: BadReply,
    },

    /// A model's file is malformed, or disagrees with the others.
    #[error("{} is damaged: {problem}", path.display())]
    Damaged {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        problem: String,
    },

    /// The model is sound, but needs something this crate does not implement.
    #[error("the model's {part} is not supported: {found}")]
    Unsupported {
        /// Such as "architecture" or "tokenizer".
        part: &'static str,
        /// What the model asks for.
        found: String,
    },

    /// The model's weights overflow or cancel out.
    #[error("the model's output is zero or not finite")]
    Degenerate,

    /// A file cannot be read or written.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system reported.
        cause: io::Error,
    },
}

/// What is wrong with a server's answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BadReply {
    /// The body is not a list of embeddings.
    #[error("something other than embeddings (line {}, column {})", .0.line(), .0.column())]
    Malformed(serde_json::Error),
    /// There is not one vector for each text.
    #[error("{found} vectors for {expected} texts")]
    Count {
        /// Texts sent.
        expected: usize,
        /// Vectors received.
        found: usize,
    },
    /// The vectors' `index` fields repeat or skip.
    #[error("vectors whose indexes repeat or skip")]
    Index,
    /// A vector's length differs from the first one's.
    #[error("a vector of {found} dimensions instead of {expected}")]
    Dimensions {
        /// The length of the first vector.
        expected: usize,
        /// The length of this one.
        found: usize,
    },
    /// A vector has no direction.
    #[error("a vector that is zero or not finite")]
    Degenerate,
    /// The hub did not say which revision it serves.
    #[error("no commit id")]
    Commit,
    /// A download differs from the digest that the hub announced.
    #[error("a file that does not match its SHA-256 digest")]
    Digest,
}

impl Error {
    pub(crate) fn damaged(path: &Path, problem: impl ToString) -> Self {
        Self::Damaged { path: path.into(), problem: problem.to_string() }
    }

    pub(crate) fn unsupported(part: &'static str, found: impl ToString) -> Self {
        Self::Unsupported { part, found: found.to_string() }
    }

    pub(crate) fn io(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io { path: path.into(), cause }
    }

    pub(crate) fn unreachable(
        url: &str,
        cause: impl std::error::Error + Send + Sync + 'static,
    ) -> Self {
        Self::Unreachable { url: url.into(), cause: Box::new(cause) }
    }

    pub(crate) fn reply(url: &str, problem: BadReply) -> Self {
        Self::Reply { url: url.into(), problem }
    }
}
