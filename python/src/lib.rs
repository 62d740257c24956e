//! The extension module behind the `lazaretto` Python package.
//!
//! It keeps the system's allocator, which is the one that is ready for a fork at any moment.

mod answer;
mod catalogue;
mod errors;
mod handles;
mod pick;
mod request;
mod store;
mod waiting;

use std::borrow::Cow;

use pyo3::prelude::*;

use crate::errors::OrRaise;

/// The text, with a marker in place of each credential.
#[pyfunction]
fn mask_secrets(text: &str) -> Cow<'_, str> {
    lazaretto::text::secrets::mask(text)
}

/// Verifies a closed incident's receipt without its store, and returns the signed statement.
///
/// Anyone can sign with a key of their own, so give the tenant's `public_key` if it is known.
#[pyfunction]
#[pyo3(signature = (receipt, public_key=None))]
fn verify_attestation<'py>(
    receipt: &Bound<'py, PyAny>,
    public_key: Option<&str>,
) -> PyResult<Bound<'py, PyAny>> {
    let py = receipt.py();
    let statement = serde_json::from_value(request::json(receipt, 0)?)
        .map_err(|problem| errors::invalid("receipt", problem))
        .and_then(|receipt| lazaretto::verify_attestation(&receipt, public_key));
    Ok(pythonize::pythonize(py, &statement.or_raise(py)?)?)
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<answer::Answer>()?;
    module.add_class::<store::Identity>()?;
    module.add_class::<store::Store>()?;
    module.add_function(wrap_pyfunction!(catalogue::schemas, module)?)?;
    module.add_function(wrap_pyfunction!(handles::before_fork, module)?)?;
    module.add_function(wrap_pyfunction!(handles::after_fork_in_parent, module)?)?;
    module.add_function(wrap_pyfunction!(handles::after_fork_in_child, module)?)?;
    module.add_function(wrap_pyfunction!(verify_attestation, module)?)?;
    module.add_function(wrap_pyfunction!(mask_secrets, module)?)
}
