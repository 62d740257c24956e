//! Checks and repairs a store that need not open.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use lazaretto_embed::ModelSpec;
use lazaretto_index::text::ANALYSER_VERSION;
use lazaretto_storage::disk::Disk;

use super::engine::check_analyser;
use super::whole_store::in_folder;
use super::{Lazaretto, Options, backup, guarded};
use crate::model::{Error, Result, Time, Verified};
use crate::rescue::{self, Diagnosis};
use crate::schema::tables::Settings;
use crate::store::{self, Remains};

/// How to treat a damaged store.
#[derive(Clone, Debug, Default)]
pub struct Doctor {
    /// Only say what a repair would lose.
    pub dry_run: bool,
    /// A new or empty folder for the store's files as they are; one beside the store if absent.
    pub keep: Option<PathBuf>,
}

fn verify(disk: &Arc<dyn Disk>) -> Result<Verified> {
    // Opening maps files, which only those without bad sectors survive.
    let mut problems = store::damaged_files(&**disk)?;
    if problems.is_empty() {
        match Options::for_upkeep()
            .open_on(disk.clone())
            .and_then(|it| it.engine.store.verify_rows())
        {
            Err(Error::Damaged(problem)) => problems.push(problem),
            verified => return verified,
        }
    }
    Ok(Verified { ok: false, records: 0, problems })
}

/// `keep` is asked for only if there is something to repair.
fn treat(
    disk: Arc<dyn Disk>,
    keep: Option<impl FnOnce() -> Result<Arc<dyn Disk>>>,
) -> Result<Diagnosis> {
    let Verified { ok, records, problems } = verify(&disk)?;
    if ok {
        return Ok(Diagnosis { records, ..Diagnosis::default() });
    }
    let keep = keep.filter(|_| !disk.is_read_only()).map(|keep| keep()).transpose()?;
    let remains = Remains::gather(&*disk, keep.as_deref())?;
    let mut diagnosis = Diagnosis::new(problems, &remains.findings);
    let settings = remains.settings()?.unwrap_or_else(|| {
        let embedder = remains
            .dimensions()
            .map_or(ModelSpec::None, |dimensions| ModelSpec::External { dimensions });
        diagnosis.losses.push(format!(
            "manifest: the policy and the embedder; a repair sets the default policy and the embedder {embedder}"
        ));
        Settings {
            analyser: ANALYSER_VERSION,
            embedder: embedder.to_string(),
            policy: String::new(),
        }
    });
    check_analyser(&settings)?;
    if keep.is_none() {
        return Ok(diagnosis);
    }
    let holds = remains.install(&settings, rescue::mend)?;
    diagnosis.in_doubt.iter_mut().zip(holds).for_each(|(doubted, hold)| doubted.hold = Some(hold));
    // The repair stands and must be reported. Merges and graphs that fail here stay due.
    let _ = Options::for_upkeep().open_on(disk).and_then(|store| store.tidy());
    Ok(Diagnosis { repaired: true, ..diagnosis })
}

impl Lazaretto {
    /// As [`Self::verify`], for a store that may be too damaged to open.
    pub fn verify_folder(folder: impl AsRef<Path>) -> Result<Verified> {
        in_folder(folder.as_ref(), |disk| verify(&disk))
    }

    /// Verifies a store. If it is damaged, this copies its files aside, rebuilds it in one step from
    /// what can be read, and holds every record whose status is in doubt. Other processes may have it
    /// open. A sealed archive is only diagnosed.
    pub fn doctor(folder: impl AsRef<Path>, request: &Doctor) -> Result<Diagnosis> {
        let (folder, mut originals) = (folder.as_ref(), None);
        let keep = || -> Result<Arc<dyn Disk>> {
            let beside = || {
                let mut name = dunce::canonicalize(folder)?.into_os_string();
                name.push(format!(".damaged-{}", Time::now().0 / 1000));
                Ok(PathBuf::from(name))
            };
            let path = request.keep.clone().map_or_else(beside, Ok);
            let path = path.map_err(|cause: std::io::Error| Error::file(folder, cause))?;
            let disk = backup::empty_folder(&path)?;
            originals = Some(path);
            Ok(Arc::new(disk))
        };
        let diagnosis = in_folder(folder, |disk| treat(disk, (!request.dry_run).then_some(keep)))?;
        Ok(Diagnosis { originals, ..diagnosis })
    }

    /// As [`Self::doctor`], on any [`Disk`]. Without an empty one to `keep` the files on, it is a dry run.
    pub fn doctor_on(disk: Arc<dyn Disk>, keep: Option<Arc<dyn Disk>>) -> Result<Diagnosis> {
        guarded(|| treat(disk, keep.map(|keep| || Ok(keep))))
    }
}
