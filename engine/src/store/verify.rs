//! Reads a whole store: first every block, then every row against its indexes.

use lazaretto_storage::disk::Disk;

use super::commit::Store;
use super::flags;
use crate::model::{Result, Verified};
use crate::schema::Class;

/// What is wrong with each damaged file of a store, which need not open.
pub(crate) fn damaged_files(disk: &dyn Disk) -> Result<Vec<String>> {
    Ok(lazaretto_storage::verify(disk)?.iter().map(ToString::to_string).collect())
}

impl Store {
    pub(crate) fn verify(&self) -> Result<Verified> {
        let problems = damaged_files(self.disk())?;
        if problems.is_empty() {
            self.verify_rows()
        } else {
            Ok(Verified { ok: false, records: 0, problems })
        }
    }

    pub(crate) fn verify_rows(&self) -> Result<Verified> {
        let (snapshot, mut records, mut problems) = (self.snapshot()?, 0, Vec::new());
        for segment in snapshot.segments()?.iter() {
            let (flags, mut bodies) = (segment.flags(&snapshot)?, segment.bodies());
            for number in 0..segment.row_count() {
                let (row, cell) = (bodies.row(number)?, segment.cell(number)?);
                let id = row.record.id;
                let expected = flags::of_state(row.revision, &snapshot.state(id)?);
                let found = flags.as_ref().map_or([false; 4], |flags| flags.of_row(number));
                if cell.record() != id || expected != found {
                    problems.push(format!("{id}: the index disagrees with the record"));
                }
                records += u64::from(!expected[1] && row.class != Class::Observation);
            }
        }
        Ok(Verified { ok: problems.is_empty(), records, problems })
    }
}
