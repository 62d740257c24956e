use std::io;

/// Why storage could not do what was asked.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The operating system refused.
    #[error("cannot access {file} in the store: {cause}")]
    Io {
        /// The file's name within the store.
        file: String,
        /// What the system said.
        cause: io::Error,
    },
    /// Stored bytes are not the ones that were written.
    #[error("{file} is damaged: {detail}")]
    Damaged {
        /// The file's name within the store.
        file: String,
        /// What is wrong with it.
        detail: String,
    },
    /// A later release wrote the store.
    #[error(
        "the store has format {found}, but this release reads up to format {supported}: upgrade Lazaretto"
    )]
    NewerFormat {
        /// The store's format.
        found: u32,
        /// The newest format that this release reads.
        supported: u32,
    },
    /// The folder holds no store.
    #[error("there is no store here")]
    Missing,
    /// The store may only be read.
    #[error(
        "the store is a sealed archive, which is read-only; restore it as a backup to change a copy"
    )]
    ReadOnly,
    /// After a failed sync, what the disk holds is unknown.
    #[error("a sync failed earlier, so writes are refused until the store is reopened")]
    SyncFailed,
}

/// The result of a storage call.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    #[cold]
    pub(crate) fn damaged(file: &str, detail: impl ToString) -> Self {
        Self::Damaged { file: file.into(), detail: detail.to_string() }
    }

    /// A file that the manifest names must be there.
    pub(crate) fn missing_is_damage(self) -> Self {
        match &self {
            Self::Io { file, .. } if self.is_not_found() => Self::damaged(file, "it is missing"),
            _ => self,
        }
    }

    pub(crate) fn is_not_found(&self) -> bool {
        matches!(self, Self::Io { cause, .. } if cause.kind() == io::ErrorKind::NotFound)
    }
}

/// Names the file in an I/O error.
pub(crate) trait InFile<T> {
    fn in_file(self, file: &str) -> Result<T>;
}

impl<T> InFile<T> for io::Result<T> {
    fn in_file(self, file: &str) -> Result<T> {
        self.map_err(|cause| Error::Io { file: file.into(), cause })
    }
}
