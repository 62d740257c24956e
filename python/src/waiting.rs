//! Runs the engine without the GIL.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use lazaretto::{Error, Result};
use pyo3::prelude::*;

use crate::errors::{OrRaise, exception};
use crate::handles::Pass;

const SIGNALS_EVERY: Duration = Duration::from_millis(50);
/// As much as a main thread has.
const STACK_BYTES: usize = 8 << 20;

/// On this thread. Signals are handled once it is done.
pub(crate) fn briefly<T: Send>(
    py: Python,
    work: impl FnOnce(&Pass) -> Result<T> + Send,
) -> PyResult<T> {
    py.detach(|| work(&Pass::wait())).or_raise(py)
}

/// On a thread of its own, so that Ctrl-C ends the wait. The work then goes on until it is done or
/// the process exits, which a store survives at any step.
pub(crate) fn interruptibly<T: Send + 'static>(
    py: Python,
    work: impl FnOnce(&Pass) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let (sender, mut receiver) = mpsc::channel();
    // Taken here, so that the forking thread's right to one counts.
    let pass = py.detach(Pass::wait);
    let thread = std::thread::Builder::new().name("lazaretto-call".into()).stack_size(STACK_BYTES);
    thread.spawn(move || _ = sender.send(work(&pass)))?;
    loop {
        let receiver = &mut receiver;
        match py.detach(move || receiver.recv_timeout(SIGNALS_EVERY)) {
            Ok(outcome) => return outcome.or_raise(py),
            Err(RecvTimeoutError::Timeout) => py.check_signals()?,
            Err(RecvTimeoutError::Disconnected) => {
                return Err(exception(py, Error::Internal("a call panicked".into())));
            }
        }
    }
}
