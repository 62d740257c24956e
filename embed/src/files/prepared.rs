//! The cache of prepared images. An image is used only while every file it came from is unchanged.

use std::fs::{self, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use memmap2::{Mmap, MmapMut};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::staging::Staging;
use super::{Image, ImageWriter, Source, hub};
use crate::{Download, Error, ModelSpec};

/// Raise this when the meaning of any section or layout changes.
const FORMAT: u32 = 1;

/// The description of a model whose arrays lie in an image.
pub(crate) trait Layout: Serialize + DeserializeOwned {
    /// Tells apart the images of one model prepared for different tasks.
    const TASK: &str;

    fn prepare(source: &mut Source, image: &mut ImageWriter) -> Result<Self, Error>;
}

#[derive(Serialize, Deserialize)]
struct Contents<L> {
    folder: String,
    sources: Vec<Stamp>,
    layout: L,
}

/// What identifies one version of a file, or its absence, without reading it.
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Stamp {
    file: String,
    version: Option<(u64, Option<SystemTime>, [i64; 2])>,
}

impl Stamp {
    pub fn take(folder: &Path, file: &str) -> Self {
        let metadata = fs::metadata(folder.join(file)).ok();
        let version = metadata.map(|it| (it.len(), it.modified().ok(), change_time(&it)));
        Self { file: file.into(), version }
    }
}

/// Moves even when a copy preserves the modification time.
#[cfg(unix)]
fn change_time(metadata: &Metadata) -> [i64; 2] {
    use std::os::unix::fs::MetadataExt;
    [metadata.ctime(), metadata.ctime_nsec()]
}

#[cfg(not(unix))]
fn change_time(_: &Metadata) -> [i64; 2] {
    [0; 2]
}

/// Maps the model's image, preparing it first if it is missing, stale or damaged.
pub(crate) fn load<L: Layout>(
    spec: &ModelSpec,
    progress: &dyn Fn(Download),
) -> Result<(Image, L), Error> {
    let mut source = Source::open(spec, progress)?;
    let cache = hub::cache_folder("HF_ASSETS_CACHE", "assets").join("lazaretto");
    let path = cache.join(file_name::<L>(&source));
    if let Some(current) = open_current(&path, &source) {
        return Ok(current);
    }
    let mut writer = ImageWriter::default();
    let layout = L::prepare(&mut source, &mut writer)?;
    let folder = source.folder.display().to_string();
    let contents = Contents { folder, sources: source.consulted, layout };
    let bytes = writer.finish(&contents).map_err(|problem| Error::damaged(&path, problem))?;
    // A cache that is full or read-only costs time at each start, and nothing else.
    let _ = Staging::lock(&cache).and_then(|staging| staging.publish(&path, &bytes));
    let bytes = page_aligned(&bytes).map_err(Error::io(&path))?;
    let (image, contents): (_, Contents<L>) = Image::open(bytes, &path).ok_or(Error::Degenerate)?;
    Ok((image, contents.layout))
}

/// One name for each model and task, so a fresh image replaces the stale one.
fn file_name<L: Layout>(source: &Source) -> PathBuf {
    let mut hasher = DefaultHasher::new();
    source.name.hash(&mut hasher);
    format!("{}-{:016x}.{}{FORMAT}", source.short_name(), hasher.finish(), L::TASK).into()
}

fn open_current<L: Layout>(path: &Path, source: &Source) -> Option<(Image, L)> {
    let (image, contents): (_, Contents<L>) = Image::open(super::map(path).ok()?, path)?;
    let is_unchanged = |stamp: &Stamp| *stamp == Stamp::take(&source.folder, &stamp.file);
    (contents.folder == source.folder.display().to_string()
        && contents.sources.iter().all(is_unchanged))
    .then_some((image, contents.layout))
}

fn page_aligned(bytes: &[u8]) -> io::Result<Mmap> {
    let mut memory = MmapMut::map_anon(bytes.len())?;
    memory.copy_from_slice(bytes);
    memory.make_read_only()
}
