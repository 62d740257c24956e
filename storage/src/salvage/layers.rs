//! What is left of a store's runs and log, and what is known to be missing from them.

use crate::batch::{self, Op};
use crate::blob::Blob;
use crate::log::Remnant;
use crate::runs;

/// Keys of which a layer's changes are lost: all between two that could be read.
#[derive(Clone, Debug, Default)]
pub struct Gap {
    after: Vec<u8>,
    before: Option<Vec<u8>>,
}

impl Gap {
    /// Whether a change of `key` may be lost.
    pub fn covers(&self, key: &[u8]) -> bool {
        *self.after < *key && self.before.as_deref().is_none_or(|before| key < before)
    }

    /// Whether a change of any key that starts with `prefix` may be lost.
    pub fn touches(&self, prefix: &[u8]) -> bool {
        self.covers(prefix) || self.after.starts_with(prefix)
    }
}

/// A run, a frame of the log, or a stretch of lost frames.
#[derive(Debug, Default)]
pub struct Layer {
    /// Which file it is, or which part of it.
    pub name: String,
    /// Rows that are not sealed.
    pub rows: Vec<Vec<u8>>,
    /// Puts and deletes.
    pub writes: Vec<(Vec<u8>, Option<Vec<u8>>)>,
    /// What is missing from `writes`.
    pub gaps: Vec<Gap>,
    /// Whether it stands for frames of the log, whose rows are lost too.
    pub has_lost_rows: bool,
    /// No id from this one on was taken by then, if that is known.
    pub next_id: Option<u64>,
}

impl Layer {
    pub(super) fn lost(name: String, has_lost_rows: bool) -> Self {
        Self { name, gaps: vec![Gap::default()], has_lost_rows, ..Self::default() }
    }

    pub(super) fn of_run(name: String, run: Option<&Blob>) -> Self {
        let Some(Ok(changes)) = run.map(runs::remains) else { return Self::lost(name, false) };
        let (mut layer, mut open) = (Self { name, ..Self::default() }, None);
        for change in changes {
            let Ok((key, value)) = change else {
                open.get_or_insert_with(|| layer.writes.last().map_or(vec![], |it| it.0.clone()));
                continue;
            };
            layer.gaps.extend(open.take().map(|after| Gap { after, before: Some(key.into()) }));
            layer.writes.push((key.into(), value.map(Into::into)));
        }
        layer.gaps.extend(open.map(|after| Gap { after, before: None }));
        layer
    }

    pub(super) fn of_log(name: &str, remnant: Remnant) -> Self {
        let (next_id, ops) = match remnant.map(batch::decode) {
            Ok(Some(batch)) => batch,
            Ok(None) => return Self::lost(format!("a batch of {name}"), true),
            Err(bytes) => return Self::lost(format!("bytes {bytes:?} of {name}"), true),
        };
        let mut layer = Self { name: name.into(), next_id: Some(next_id), ..Self::default() };
        for op in ops {
            match op {
                Op::Row(row) => layer.rows.push(row.into()),
                Op::Write(key, value) => layer.writes.push((key.into(), value.map(Into::into))),
            }
        }
        layer
    }
}
