//! Names for models.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use ureq::http::Uri;

use crate::remote::Remote;
use crate::{Download, Embedder, Error, LocalModel, script};

pub(crate) const DEFAULT: &str = "sentence-transformers/all-MiniLM-L6-v2";
const MULTILINGUAL: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";
const BUILT_IN_DIMENSIONS: usize = 384;
const MAX_DIMENSIONS: usize = 65_536;

/// Where vectors come from.
///
/// The displayed form parses back to the same value in any working directory, whichever folders
/// exist by then.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ModelSpec {
    /// No vectors: `none`.
    None,
    /// The caller's own vectors: `external:DIM`.
    External {
        /// The length of each vector.
        dimensions: usize,
    },
    /// A model on the Hugging Face hub: `default`, `multilingual`, `hf:owner/name`, or
    /// `owner/name` if no such folder exists.
    Hub {
        /// `owner/name`.
        repo: String,
    },
    /// A model on disk: an absolute path, or a relative one that exists.
    Folder {
        /// The folder's absolute path.
        path: PathBuf,
    },
    /// An OpenAI-compatible endpoint: `https://host/v1#model`.
    Remote {
        /// The API's base address, with or without `/embeddings`.
        url: String,
        /// The endpoint's name for the model.
        model: String,
    },
}

impl ModelSpec {
    /// The vectors' length, where it is known without loading the model.
    pub fn known_dimensions(&self) -> Option<usize> {
        match self {
            Self::External { dimensions } => Some(*dimensions),
            Self::Hub { repo } if repo == DEFAULT || repo == MULTILINGUAL => {
                Some(BUILT_IN_DIMENSIONS)
            }
            _ => None,
        }
    }

    /// The share of `text`'s letters, from 0 to 1, whose script the model understands.
    ///
    /// Text without letters gives 1; [`ModelSpec::None`] always gives 0. The model is not loaded.
    pub fn reads(&self, text: &str) -> f32 {
        match self {
            Self::None => 0.0,
            Self::External { .. } | Self::Remote { .. } => 1.0,
            Self::Hub { repo } if repo == MULTILINGUAL => 1.0,
            Self::Hub { .. } | Self::Folder { .. } => script::readable_share(self, text),
        }
    }

    /// Makes the model ready, downloading it if need be. `none` and `external` have no model.
    ///
    /// An endpoint is sent one short text, to learn its dimensions.
    pub fn load(&self, progress: &dyn Fn(Download)) -> Result<Option<Arc<dyn Embedder>>, Error> {
        Ok(match self {
            Self::None | Self::External { .. } => None,
            Self::Remote { url, model } => Some(Arc::new(Remote::connect(url, model)?)),
            Self::Hub { .. } | Self::Folder { .. } => {
                Some(Arc::new(LocalModel::load(self, progress)?))
            }
        })
    }

    fn hub(repo: &str) -> Option<Self> {
        let is_name = |name: &str| {
            name.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
                && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        let (owner, name) = repo.split_once('/')?;
        (is_name(owner) && is_name(name)).then(|| Self::Hub { repo: repo.into() })
    }

    fn external(dimensions: &str) -> Option<Self> {
        let dimensions = dimensions.parse().ok()?;
        (1..=MAX_DIMENSIONS).contains(&dimensions).then_some(Self::External { dimensions })
    }

    fn folder(path: &Path) -> Option<Self> {
        let path = if path.is_absolute() {
            path.into()
        } else {
            path.canonicalize().ok().filter(|path| path.is_dir() && path.to_str().is_some())?
        };
        Some(Self::Folder { path })
    }

    /// Refuses the parts of an address where keys travel, since a spec is stored and shown.
    fn remote(text: &str) -> Option<Self> {
        let (url, model) = text.split_once('#')?;
        let uri: Uri = url.parse().ok()?;
        let is_plain = matches!(uri.scheme_str()?, "http" | "https")
            && !uri.authority()?.as_str().contains('@')
            && uri.query().is_none();
        (is_plain && !model.is_empty())
            .then(|| Self::Remote { url: url.into(), model: model.into() })
    }
}

impl Default for ModelSpec {
    fn default() -> Self {
        Self::Hub { repo: DEFAULT.into() }
    }
}

impl FromStr for ModelSpec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let spec = match (text, text.split_once(':')) {
            ("none", _) => Some(Self::None),
            ("default", _) => Self::hub(DEFAULT),
            ("multilingual", _) => Self::hub(MULTILINGUAL),
            (_, Some(("external", dimensions))) => Self::external(dimensions),
            (_, Some(("hf", repo))) => Self::hub(repo),
            (_, Some((_, rest))) if rest.starts_with("//") => {
                return Self::remote(text).ok_or(Error::BadEndpoint);
            }
            _ => Self::folder(Path::new(text)).or_else(|| Self::hub(text)),
        };
        spec.ok_or_else(|| Error::UnknownSpec(text.into()))
    }
}

impl fmt::Display for ModelSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str("none"),
            Self::External { dimensions } => write!(f, "external:{dimensions}"),
            Self::Hub { repo } => write!(f, "hf:{repo}"),
            Self::Folder { path } => path.display().fmt(f),
            Self::Remote { url, model } => write!(f, "{url}#{model}"),
        }
    }
}
