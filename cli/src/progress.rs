//! One progress bar on standard error, if that is a terminal.

use std::sync::{Arc, Mutex, PoisonError};

use indicatif::{ProgressBar, ProgressStyle};
use lazaretto::Progress;

use crate::show;

static BAR: Mutex<Option<(String, ProgressBar)>> = Mutex::new(None);

pub fn bars() -> Arc<dyn Fn(Progress) + Send + Sync> {
    Arc::new(|Progress { task, bytes, done, total }| {
        let mut current = BAR.lock().unwrap_or_else(PoisonError::into_inner);
        current.take_if(|bar| bar.0 != task).iter().for_each(|bar| bar.1.finish_and_clear());
        let (_, bar) = current.get_or_insert_with(|| {
            let counts = if bytes { "{bytes}/{total_bytes}" } else { "{human_pos}/{human_len}" };
            let style = ProgressStyle::with_template(&format!(
                "{{msg}} {{wide_bar}} {counts}, {{eta}} left"
            ));
            let bar = ProgressBar::no_length()
                .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
            (task.into(), bar.with_message(show::inert(task)))
        });
        total.inspect(|&total| bar.set_length(total));
        bar.set_position(done);
    })
}

pub fn clear() {
    BAR.lock()
        .unwrap_or_else(PoisonError::into_inner)
        .take()
        .iter()
        .for_each(|bar| bar.1.finish_and_clear());
}
