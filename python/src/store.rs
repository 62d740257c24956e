//! A store as Python holds it: where it is and how to open it, so that it outlasts a fork.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use lazaretto::{Caller, Error, Lazaretto, Options, Remember, Result};
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyDict;

use crate::answer::Answer;
use crate::catalogue::Catalogue;
use crate::errors::{OrRaise, invalid};
use crate::handles::Pass;
use crate::request::Arguments;
use crate::waiting::{briefly, interruptibly};

static CATALOGUE: PyOnceLock<Catalogue> = PyOnceLock::new();
static NEXT_ID: AtomicU64 = AtomicU64::new(0);

/// Who is calling.
#[pyclass(frozen, module = "lazaretto._native")]
pub(crate) struct Identity(Arc<Caller>);

#[pymethods]
impl Identity {
    #[new]
    fn new(names: &Bound<PyDict>) -> PyResult<Self> {
        Arguments::read(names)?.into_request().map(|it| Self(Arc::new(it))).or_raise(names.py())
    }
}

struct Address {
    id: u64,
    folder: PathBuf,
    embed_on_write: bool,
    closed: AtomicBool,
}

impl Address {
    fn engine(&self, pass: &Pass) -> Result<Lazaretto> {
        let found = pass.open().stores.get(&self.id).cloned();
        found.map_or_else(|| self.open(pass, Options { create: false, ..Options::default() }), Ok)
    }

    fn open(&self, pass: &Pass, options: Options) -> Result<Lazaretto> {
        self.check_not_closed()?;
        let opened =
            Options { embed_on_write: self.embed_on_write, ..options }.open(&self.folder)?;
        let mut open = pass.open();
        self.check_not_closed()?;
        Ok(open.stores.entry(self.id).or_insert(opened).clone())
    }

    fn check_not_closed(&self) -> Result<()> {
        if self.closed.load(Relaxed) { Err(invalid("store", "it is closed")) } else { Ok(()) }
    }

    /// Calls under way keep the engine until they end.
    fn close(&self, pass: &Pass) {
        self.closed.store(true, Relaxed);
        let engine = pass.open().stores.remove(&self.id);
        drop(engine);
    }
}

/// An open store.
#[pyclass(frozen, module = "lazaretto._native")]
pub(crate) struct Store {
    address: Arc<Address>,
    /// For each operation, whether it has been called. A first call may download a model.
    called: Vec<AtomicBool>,
}

#[pymethods]
impl Store {
    #[new]
    fn new(
        py: Python,
        folder: PathBuf,
        embedder: Option<&str>,
        create: bool,
        embed_on_write: bool,
    ) -> PyResult<Self> {
        let embedder = embedder.map(str::parse).transpose();
        let embedder = embedder.map_err(|it| invalid("embedder", it)).or_raise(py)?;
        let (id, closed) = (NEXT_ID.fetch_add(1, Relaxed), AtomicBool::new(false));
        let address = Arc::new(Address { id, folder, embed_on_write, closed });
        let options = Options { embedder, create, ..Options::default() };
        briefly(py, |pass| address.open(pass, options).map(drop))?;
        let operations = CATALOGUE.get_or_init(py, Catalogue::new).0.values();
        Ok(Self { address, called: operations.map(|_| AtomicBool::new(false)).collect() })
    }

    fn call(&self, name: &str, caller: &Identity, locals: &Bound<PyDict>) -> PyResult<Answer> {
        let py = locals.py();
        let entry = CATALOGUE.get_or_init(py, Catalogue::new).0.get(name);
        let entry = entry.ok_or_else(|| PyKeyError::new_err(name.to_owned()))?;
        let (address, caller) = (self.address.clone(), caller.0.clone());
        let arguments = Arguments::read(locals)?;
        let work = move |pass: &Pass| (entry.call)(&address.engine(pass)?, &caller, arguments);
        if entry.is_long || !self.called[entry.number].swap(true, Relaxed) {
            return interruptibly(py, work);
        }
        briefly(py, work)
    }

    fn remember_many(&self, caller: &Identity, records: &Bound<PyAny>) -> PyResult<Answer> {
        let (py, mut requests) = (records.py(), Vec::<Remember>::new());
        for (number, record) in (1..).zip(records.try_iter()?) {
            let request = Arguments::read(record?.cast()?).inspect_err(|error| {
                _ = error.add_note(py, format!("in record {number}"));
            })?;
            let at = |cause| Error::At { unit: "record", number, cause: Box::new(cause) };
            requests.push(request.into_request().map_err(at).or_raise(py)?);
        }
        let (address, caller) = (self.address.clone(), caller.0.clone());
        interruptibly(py, move |pass| {
            address.engine(pass)?.remember_many(&caller, &requests).map(Answer::of)
        })
    }

    fn close(&self, py: Python) -> PyResult<()> {
        let address = self.address.clone();
        interruptibly(py, move |pass| {
            address.close(pass);
            Ok(())
        })
    }
}

impl Drop for Store {
    /// If a fork is under way, that closes it.
    fn drop(&mut self) {
        let close = || Pass::unless_forking().iter().for_each(|pass| self.address.close(pass));
        Python::attach(|py| py.detach(close));
    }
}
