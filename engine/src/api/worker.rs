//! The thread that does upkeep, started when there first is some.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::thread::JoinHandle;

use crossbeam::channel::{self, Sender};

use super::engine::Engine;
use super::guarded;

pub(super) struct Worker {
    enabled: bool,
    /// The set of files that upkeep was last asked to look at.
    seen_files: AtomicU64,
    stop: Arc<AtomicBool>,
    thread: OnceLock<Option<(Sender<()>, JoinHandle<()>)>>,
}

impl Worker {
    pub(super) fn new(enabled: bool) -> Self {
        let (seen_files, stop, thread) = Default::default();
        Self { enabled, seen_files, stop, thread }
    }

    pub(super) fn wake_if_needed(&self, engine: &Arc<Engine>) {
        if !self.enabled {
            return;
        }
        let files = engine.store.file_sequence();
        let take = |flag: &AtomicBool| flag.load(Relaxed) && flag.swap(false, Relaxed);
        if take(&engine.has_work)
            || self.seen_files.load(Relaxed) != files
            || !engine.deferred.is_empty()
        {
            self.seen_files.store(files, Relaxed);
            // A full channel means that it is about to look anyway.
            self.thread
                .get_or_init(|| self.spawn(engine.clone()))
                .iter()
                .for_each(|it| _ = it.0.try_send(()));
        }
    }

    fn spawn(&self, engine: Arc<Engine>) -> Option<(Sender<()>, JoinHandle<()>)> {
        let ((wake, woken), stop) = (channel::bounded(1), self.stop.clone());
        let work = move || {
            for () in woken {
                // Whatever fails stays due, and `settle` reports why.
                let _ = guarded(|| engine.upkeep(false, &|| stop.load(Relaxed)));
            }
        };
        Some((wake, std::thread::Builder::new().name("lazaretto-upkeep".into()).spawn(work).ok()?))
    }
}

impl Drop for Worker {
    /// Lets the job in hand finish. The rest stays due for whoever opens the store next.
    fn drop(&mut self) {
        self.stop.store(true, Relaxed);
        if let Some((wake, thread)) = self.thread.take().flatten() {
            drop(wake);
            let _ = thread.join();
        }
    }
}
