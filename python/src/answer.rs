//! A reply that stays in Rust. Only the parts that are read become Python objects.

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple};
use serde::Serialize;
use smallvec::SmallVec;

use crate::pick::{Picker, Step, Stop};
use crate::request::json;

trait Parts: Send + Sync {
    fn pick<'py>(&self, picker: Picker<'_, 'py>) -> Result<(), Stop<'py>>;
}

impl<T: Serialize + Send + Sync> Parts for T {
    fn pick<'py>(&self, picker: Picker<'_, 'py>) -> Result<(), Stop<'py>> {
        picker.follow(self)
    }
}

/// The whole of one reply. A path is a tuple of field names and list positions.
#[pyclass(frozen, module = "lazaretto._native")]
pub(crate) struct Answer(Box<dyn Parts>);

impl Answer {
    pub(crate) fn of(reply: impl Serialize + Send + Sync + 'static) -> Self {
        Self(Box::new(reply))
    }

    fn at<'py>(
        &self,
        path: &Bound<'py, PyTuple>,
        last: Option<Step>,
    ) -> PyResult<Option<Bound<'py, PyAny>>> {
        let parts: SmallVec<[_; 8]> = path.iter().collect();
        let mut steps = SmallVec::<[_; 8]>::new();
        for part in &parts {
            steps.push(match part.cast::<PyString>() {
                Ok(name) => Step::Field(name.to_str()?),
                Err(_) => Step::Item(part.extract()?),
            });
        }
        steps.extend(last);
        match self.0.pick(Picker { py: path.py(), path: &steps }) {
            Ok(()) | Err(Stop::Absent) => Ok(None),
            Err(Stop::Found(part)) => Ok(Some(part)),
            Err(Stop::Failed(problem)) => Err(PyRuntimeError::new_err(problem)),
        }
    }
}

#[pymethods]
impl Answer {
    /// From a reply as JSON values, for unpickling.
    #[new]
    fn new(value: &Bound<PyAny>) -> PyResult<Self> {
        json(value, 0).map(Self::of)
    }

    /// The part at `path` as JSON values, or `None` if there is none.
    fn value<'py>(&self, path: &Bound<'py, PyTuple>) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.at(path, None)
    }

    /// The length of the list at `path`, 0 for an object, or `None` if there is neither.
    fn size<'py>(&self, path: &Bound<'py, PyTuple>) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.at(path, Some(Step::Size))
    }
}
