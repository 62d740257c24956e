//! Python's arguments as the engine's requests.

use std::any::Any;

use lazaretto::documents::read::{Isolation, ReadOptions};
use lazaretto::{Ingest, Recall, Remember, Result};
use pyo3::buffer::{Element, PyUntypedBuffer};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString};
use serde::de::DeserializeOwned;
use serde_json::{Map, Number, Value};

use crate::errors::{exception, invalid};

/// Deeper than anything that the engine takes. It also ends a value that contains itself.
const DEPTH: usize = 160;

/// A request, read from Python but not yet typed, so that the rest needs no GIL.
pub(crate) struct Arguments {
    fields: Map<String, Value>,
    vector: Option<Vec<f32>>,
}

impl Arguments {
    /// Reads a method's local variables. `None` is absence, and `as_` is `as`.
    pub(crate) fn read(locals: &Bound<PyDict>) -> PyResult<Self> {
        let mut arguments = Self { fields: Map::new(), vector: None };
        for (name, value) in locals.iter().filter(|it| !it.1.is_none()) {
            let name = name.cast::<PyString>()?.to_str()?;
            let read = match name {
                "self" => continue,
                // A debugger keeps variables of its own there.
                _ if name.starts_with('_') => continue,
                "vector" => components(&value).map(|it| arguments.vector = Some(it)),
                _ => json(&value, 0)
                    .map(|it| _ = arguments.fields.insert(name.trim_end_matches('_').into(), it)),
            };
            read.map_err(|cause| unusable(locals.py(), name, cause))?;
        }
        Ok(arguments)
    }

    pub(crate) fn into_request<Q: DeserializeOwned + 'static>(mut self) -> Result<Q> {
        let read = self.read_options();
        // Keeping track of the path is slow, and only an error needs it.
        let mut request = Q::deserialize(&self.fields)
            .or_else(|_| serde_path_to_error::deserialize(&self.fields))
            .map_err(|problem| invalid("argument", problem))?;
        let typed: &mut dyn Any = &mut request;
        if let Some(recall) = typed.downcast_mut::<Recall>() {
            recall.vector = self.vector;
        } else if let Some(remember) = typed.downcast_mut::<Remember>() {
            remember.vector = self.vector;
        } else if let Some((ingest, read)) = typed.downcast_mut::<Ingest>().zip(read) {
            ingest.read = read;
        }
        Ok(request)
    }

    /// What `ingest` takes besides its request, with the command that isolates PDF extraction.
    fn read_options(&mut self) -> Option<ReadOptions> {
        let mut take = |name| Some(self.fields.remove(name)?.as_str()?.to_owned());
        let program = take("pdf_worker")?.into();
        let isolation = Isolation::Worker { program, args: vec!["extract-pdf".into()] };
        let (encoding, password) = (take("encoding"), take("password"));
        Some(ReadOptions { encoding, password, isolation, timeout: None })
    }
}

/// Names the argument in what Python found wrong with it. An interrupt stays what it is.
fn unusable(py: Python, name: &str, cause: PyErr) -> PyErr {
    if !cause.is_instance_of::<pyo3::exceptions::PyException>(py) {
        return cause;
    }
    let error = exception(py, invalid("argument", format!("{name}: {}", cause.value(py))));
    error.set_cause(py, Some(cause));
    error
}

fn refuse<T>(problem: impl Into<String>) -> PyResult<T> {
    Err(pyo3::exceptions::PyValueError::new_err(problem.into()))
}

pub(crate) fn json(value: &Bound<PyAny>, depth: usize) -> PyResult<Value> {
    if depth > DEPTH {
        return refuse("it is nested too deeply, or contains itself");
    }
    Ok(if let Ok(text) = value.cast::<PyString>() {
        text.to_str()?.into()
    } else if let Ok(truth) = value.cast::<PyBool>() {
        truth.is_true().into()
    } else if value.is_none() {
        Value::Null
    } else if value.is_instance_of::<PyInt>() {
        let signed = value.extract::<i64>().map(Value::from);
        signed.or_else(|_| value.extract::<u64>().map(Value::from))?
    } else if let Ok(float) = value.cast::<PyFloat>() {
        Number::from_f64(float.value()).map_or_else(|| refuse("it is not finite"), Ok)?.into()
    } else if let Ok(list) = value.cast::<PyList>() {
        list.iter().map(|item| json(&item, depth + 1)).collect::<PyResult<_>>()?
    } else if let Ok(dict) = value.cast::<PyDict>() {
        let entry = |(key, value): (Bound<PyAny>, Bound<PyAny>)| match key.cast::<PyString>() {
            Ok(key) => Ok((key.to_str()?.to_owned(), json(&value, depth + 1)?)),
            Err(_) => refuse(format!("the key {key} is not a string")),
        };
        // A copy, since reading a value may let another thread change the original.
        Value::Object(dict.copy()?.iter().map(entry).collect::<PyResult<_>>()?)
    } else {
        let plain = value.py().import("lazaretto._values")?.call_method1("plain", (value,))?;
        json(&plain, depth + 1)?
    })
}

/// The components of a vector. Those of a buffer of float32 are copied in one move, and never
/// become Python objects.
fn components(array: &Bound<PyAny>) -> PyResult<Vec<f32>> {
    fn of<T: Element>(buffer: &PyUntypedBuffer, py: Python) -> Option<PyResult<Vec<T>>> {
        // A byte order that is spelled out may not be ours.
        let is_native = buffer.format().count_bytes() == 1;
        buffer.as_typed::<T>().ok().filter(|_| is_native).map(|it| it.to_vec(py))
    }
    let py = array.py();
    if let Ok(buffer) = PyUntypedBuffer::get(array) {
        if buffer.dimensions() != 1 {
            return refuse(format!("its shape is {:?}, not that of one vector", buffer.shape()));
        }
        let narrowed = |doubles: Vec<f64>| doubles.into_iter().map(|it| it as f32).collect();
        if let Some(read) = of(&buffer, py).or_else(|| Some(of(&buffer, py)?.map(narrowed))) {
            return read;
        }
    }
    array.try_iter()?.map(|component| component?.extract()).collect()
}
