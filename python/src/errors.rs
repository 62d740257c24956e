//! The engine's errors as Python's exceptions.

use lazaretto::Error;
use lazaretto::text::secrets;
use pyo3::prelude::*;

pub(crate) fn exception(py: Python, error: Error) -> PyErr {
    let message = secrets::mask(&error.to_string()).into_owned();
    let reasons = if let Error::Blocked { reasons } = &error { &reasons[..] } else { &[] };
    let arguments = (error.kind().as_str(), message, reasons);
    py.import("lazaretto.errors")
        .and_then(|errors| errors.call_method1("_of_kind", arguments))
        .map_or_else(|failure| failure, PyErr::from_value)
}

pub(crate) fn invalid(field: &'static str, problem: impl ToString) -> Error {
    Error::Invalid { field, problem: problem.to_string() }
}

pub(crate) trait OrRaise<T> {
    fn or_raise(self, py: Python) -> PyResult<T>;
}

impl<T> OrRaise<T> for lazaretto::Result<T> {
    fn or_raise(self, py: Python) -> PyResult<T> {
        self.map_err(|error| exception(py, error))
    }
}
