//! Hands a blob's sections to the index, which knows nothing of files.

use std::sync::Arc;

use lazaretto_index::{Bytes, Damaged, Guard};
use lazaretto_storage::{Blob, Error};

use crate::model::Result;

#[derive(Clone)]
pub(super) struct Guarded(pub(super) Arc<Blob>);

impl Guard for Guarded {
    fn check(&self, part: &[u8]) -> std::result::Result<(), Damaged> {
        self.0.check(part).map_err(|error| match error {
            Error::Damaged { file, detail } => Damaged::new(format!("{file}: {detail}")),
            other => Damaged::new(other),
        })
    }
}

impl Guarded {
    #[inline]
    pub(super) fn bytes(&self, section: usize) -> Result<Bytes<'_>> {
        Ok(match self.0.section(section)?.raw() {
            (raw, true) => Bytes::trusted(raw),
            (raw, false) => Bytes::guarded(raw, self),
        })
    }
}
