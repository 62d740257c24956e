//! Spreads work over the cores. Threads last for one call, so a forked child has no pool to miss.

use std::collections::BTreeMap;
use std::sync::mpsc;
use std::thread;

use parking_lot::Mutex;

use crate::model::Result;

/// Asking reads files, so ask only when there is work for several.
pub(crate) fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

fn join<T>(thread: thread::ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Does `work` on the first of `items` on this thread, and on each other on a thread of its own.
pub(crate) fn each<T: Send, U: Send>(
    mut items: impl Iterator<Item = T>,
    work: impl Fn(T) -> U + Sync,
) -> Vec<U> {
    thread::scope(|scope| {
        let (first, work) = (items.next(), &work);
        let others: Vec<_> = items.map(|item| scope.spawn(move || work(item))).collect();
        first.map(work).into_iter().chain(others.into_iter().map(join)).collect()
    })
}

/// Runs `aside` on another thread if `worthwhile`, and `here` on this one.
pub(crate) fn both<A: Send, B>(
    worthwhile: bool,
    aside: impl FnOnce() -> A + Send,
    here: impl FnOnce() -> B,
) -> (A, B) {
    if !worthwhile {
        return (aside(), here());
    }
    thread::scope(|scope| {
        let (aside, here) = (scope.spawn(aside), here());
        (join(aside), here)
    })
}

/// Gives `take` each of `items`, in order and on this thread, once `work` has been done on it.
/// With `worthwhile`, every core does that work, and this thread joins in when it has nothing to take.
pub(crate) fn in_order<T, U: Send>(
    worthwhile: bool,
    items: impl Iterator<Item = T> + Send,
    work: impl Fn(T) -> U + Sync,
    mut take: impl FnMut(U) -> Result<()>,
) -> Result<()> {
    if !worthwhile {
        return items.map(work).try_for_each(take);
    }
    let items = Mutex::new(items.fuse().enumerate());
    let work_on_next = || {
        let next = items.lock().next();
        next.map(|(place, item)| (place, work(item)))
    };
    thread::scope(|scope| {
        let (finish, finished) = mpsc::channel();
        for _ in 1..cores() {
            let finish = finish.clone();
            scope.spawn(move || std::iter::from_fn(work_on_next).all(|it| finish.send(it).is_ok()));
        }
        drop(finish);
        let (mut early, mut due) = (BTreeMap::new(), 0);
        while let Some((place, done)) =
            finished.try_recv().ok().or_else(work_on_next).or_else(|| finished.recv().ok())
        {
            early.insert(place, done);
            while let Some(done) = early.remove(&due) {
                take(done)?;
                due += 1;
            }
        }
        Ok(())
    })
}
