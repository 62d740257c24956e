//! The stores that this process has open, and what becomes of them at a fork.
//!
//! A fork copies locks, threads' half-done work and lock files' descriptors. So before one, calls
//! are held back, those under way finish, and every store is closed. Parent and child each open
//! theirs again at the next call. The gate is atomics alone, since a waiter could be holding a
//! mutex at the moment of the fork.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use lazaretto::Lazaretto;
use pyo3::prelude::*;

const POLL: Duration = Duration::from_micros(200);

static FORKING: AtomicBool = AtomicBool::new(false);
static CALLS: AtomicUsize = AtomicUsize::new(0);
static OPEN: Mutex<Open> = Mutex::new(Open { process: 0, stores: BTreeMap::new() });

thread_local! {
    /// The forking thread runs other fork hooks and finalizers, which must not wait for it.
    static IS_FORKER: Cell<bool> = const { Cell::new(false) };
}

pub(crate) struct Open {
    process: u32,
    pub(crate) stores: BTreeMap<u64, Lazaretto>,
}

/// The right to use the engine. No fork happens while there is one, so its holder drops it last.
pub(crate) struct Pass(());

impl Pass {
    pub(crate) fn unless_forking() -> Option<Self> {
        CALLS.fetch_add(1, SeqCst);
        Some(Self(())).filter(|_| !FORKING.load(SeqCst) || IS_FORKER.get())
    }

    pub(crate) fn wait() -> Self {
        loop {
            match Self::unless_forking() {
                Some(pass) => return pass,
                None => std::thread::sleep(POLL),
            }
        }
    }

    pub(crate) fn open(&self) -> MutexGuard<'static, Open> {
        let (mut open, process) =
            (OPEN.lock().unwrap_or_else(PoisonError::into_inner), std::process::id());
        if std::mem::replace(&mut open.process, process) != process {
            // A fork from C ran no hooks. Closing these would wait for threads that are not here.
            std::mem::forget(std::mem::take(&mut open.stores));
        }
        open
    }
}

impl Drop for Pass {
    fn drop(&mut self) {
        CALLS.fetch_sub(1, SeqCst);
    }
}

#[pyfunction]
pub(crate) fn before_fork(py: Python) {
    py.detach(|| {
        while FORKING.swap(true, SeqCst) {
            std::thread::sleep(POLL);
        }
        IS_FORKER.set(true);
        while CALLS.load(SeqCst) > 0 {
            std::thread::sleep(POLL);
        }
        let stores = std::mem::take(&mut Pass::wait().open().stores);
        drop(stores);
    });
}

#[pyfunction]
pub(crate) fn after_fork_in_parent() {
    IS_FORKER.set(false);
    FORKING.store(false, SeqCst);
}

#[pyfunction]
pub(crate) fn after_fork_in_child() {
    // A waiter counts itself for an instant, and may have been copied in it.
    CALLS.store(0, SeqCst);
    after_fork_in_parent();
}
