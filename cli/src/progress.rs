//! One progress bar on standard error, if that is a terminal.

use std::sync::Arc;

use indicatif::{ProgressBar, ProgressStyle};
use lazaretto::Progress;
use parking_lot::Mutex;

use crate::show;

/// The bar on show, and its task.
static BAR: Mutex<Option<(String, ProgressBar)>> = Mutex::new(None);

fn new_bar(task: &str, counts_bytes: bool) -> ProgressBar {
    let counts = if counts_bytes { "{bytes}/{total_bytes}" } else { "{human_pos}/{human_len}" };
    let style =
        ProgressStyle::with_template(&format!("{{msg}} {{wide_bar}} {counts}, {{eta}} left"));
    ProgressBar::no_length()
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_message(show::inert(task))
}

pub fn bars() -> Arc<dyn Fn(Progress) + Send + Sync> {
    Arc::new(|Progress { task, bytes, done, total }| {
        let mut current = BAR.lock();
        if let Some((_, bar)) = current.take_if(|(shown, _)| shown != task) {
            bar.finish_and_clear();
        }
        let (_, bar) = current.get_or_insert_with(|| (task.into(), new_bar(task, bytes)));
        if let Some(total) = total {
            bar.set_length(total);
        }
        bar.set_position(done);
    })
}

pub fn clear() {
    if let Some((_, bar)) = BAR.lock().take() {
        bar.finish_and_clear();
    }
}
