use std::path::PathBuf;

use super::words;

/// Why a call failed. A failed call has changed nothing, unless the disk failed while it committed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Part of a request is unusable.
    #[error("invalid {field}: {problem}")]
    Invalid {
        /// Which part.
        field: &'static str,
        /// What is wrong with it.
        problem: String,
    },
    /// There is no such thing in the caller's scope.
    #[error("there is no {kind} {name} in this scope")]
    NotFound {
        /// What was looked for.
        kind: &'static str,
        /// Its id or name.
        name: String,
    },
    /// The request is well formed, but the rules forbid it.
    #[error("denied: {0}")]
    Denied(String),
    /// Screening refused to store a text.
    #[error("blocked by screening: {}", reasons.join(", "))]
    Blocked {
        /// The signals that it raised.
        reasons: Vec<String>,
    },
    /// One entry of a file or a list is at fault.
    #[error("{unit} {number}: {cause}")]
    At {
        /// What is counted: `line`, `row` or `record`.
        unit: &'static str,
        /// Counted from 1.
        number: usize,
        /// What is wrong there.
        cause: Box<Error>,
    },
    /// A file outside the store could not be read or written.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What went wrong.
        cause: Box<dyn std::error::Error + Send + Sync>,
    },
    /// The folder holds no store.
    #[error("there is no store at {}; the first write creates one", .0.display())]
    NoStore(PathBuf),
    /// Another writer changed what this call was working on, several times over.
    #[error("the store changed under this call; try again")]
    Conflict,
    /// Stored data is not what was written.
    #[error("the store is damaged: {0}")]
    Damaged(String),
    /// The store's files could not be used.
    #[error(transparent)]
    Storage(lazaretto_storage::Error),
    /// A model could not be loaded or run.
    #[error(transparent)]
    Model(#[from] lazaretto_embed::Error),
    /// A bug in Lazaretto.
    #[error("internal error: {0}")]
    Internal(String),
}

/// The result of an engine call.
pub type Result<T> = std::result::Result<T, Error>;

words! {
    /// What sort of failure an error is, for callers in other languages.
    ErrorKind, "error kind" {
        /// The request is unusable as it stands.
        Invalid = "invalid",
        /// There is no such thing in the caller's scope.
        NotFound = "not_found",
        /// The rules forbid it.
        Denied = "denied",
        /// Screening refused to store a text.
        Blocked = "blocked",
        /// Another writer got in the way. Try again.
        Conflict = "conflict",
        /// Stored data is not what was written.
        Damaged = "damaged",
        /// A file could not be read or written.
        Io = "io",
        /// A model could not be loaded or run.
        Model = "model",
        /// A bug in Lazaretto.
        Internal = "internal",
    }
}

impl Error {
    /// What sort of failure this is.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::Invalid { .. } => ErrorKind::Invalid,
            Self::NotFound { .. } | Self::NoStore(_) => ErrorKind::NotFound,
            Self::Denied(_) | Self::Storage(lazaretto_storage::Error::ReadOnly) => {
                ErrorKind::Denied
            }
            Self::Blocked { .. } => ErrorKind::Blocked,
            Self::At { cause, .. } => cause.kind(),
            Self::File { .. } | Self::Storage(_) => ErrorKind::Io,
            Self::Conflict => ErrorKind::Conflict,
            Self::Damaged(_) => ErrorKind::Damaged,
            Self::Model(_) => ErrorKind::Model,
            Self::Internal(_) => ErrorKind::Internal,
        }
    }

    pub(crate) fn invalid(field: &'static str, problem: impl ToString) -> Self {
        Self::Invalid { field, problem: problem.to_string() }
    }

    pub(crate) fn not_found(kind: &'static str, name: impl ToString) -> Self {
        Self::NotFound { kind, name: name.to_string() }
    }

    pub(crate) fn file(
        path: impl Into<PathBuf>,
        cause: impl Into<Box<dyn std::error::Error + Send + Sync>>,
    ) -> Self {
        Self::File { path: path.into(), cause: cause.into() }
    }

    /// For a deserializer. It gives the bare cause, since whoever reads the request names the field.
    pub(super) fn into_serde<E: serde::de::Error>(self) -> E {
        match self {
            Self::Invalid { problem, .. } => E::custom(problem),
            other => E::custom(other),
        }
    }

    pub(crate) fn at(self, unit: &'static str, number: usize) -> Self {
        match self {
            Self::Invalid { .. } | Self::NotFound { .. } | Self::Denied(_) => {
                Self::At { unit, number, cause: Box::new(self) }
            }
            other => other,
        }
    }
}

impl From<lazaretto_storage::Error> for Error {
    fn from(error: lazaretto_storage::Error) -> Self {
        match error {
            lazaretto_storage::Error::Damaged { file, detail } => {
                Self::Damaged(format!("{file}: {detail}"))
            }
            other => Self::Storage(other),
        }
    }
}

impl From<lazaretto_index::Damaged> for Error {
    fn from(error: lazaretto_index::Damaged) -> Self {
        Self::Damaged(error.0.into())
    }
}
