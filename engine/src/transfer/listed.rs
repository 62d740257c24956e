//! Records that the host lists in one call, stored as one write.

use std::sync::Arc;

use super::Imported;
use crate::documents::Job;
use crate::lineage::Parent;
use crate::model::{BatchId, Caller, Error, Remember, Result};
use crate::schema::Filed;
use crate::store::Snapshot;
use crate::write::{self, Bulk, Draft, Links, Tally};

/// Records screened together. The first vector of each group is checked against the store's model.
const GROUP: usize = 4096;
const UNIT: &str = "record";

struct Ties<'a> {
    snapshot: &'a Snapshot,
    /// The number of the group's first record, from 1.
    first: usize,
    rejections: Vec<String>,
}

impl Links for Ties<'_> {
    fn parents(&mut self, _: usize, draft: &Draft) -> Result<Vec<Parent>> {
        write::parents(self.snapshot, draft)
    }

    fn admitted(&mut self, index: usize, outcome: Result<&mut Filed>) -> Result<()> {
        let number = self.first + index;
        match outcome {
            Ok(_) => {}
            Err(why @ Error::Blocked { .. }) => {
                self.rejections.push(format!("{UNIT} {number}: {why}"))
            }
            Err(error) => return Err(error.at(UNIT, number)),
        }
        Ok(())
    }
}

pub(crate) fn remember_many(
    job: &dyn Job,
    caller: &Caller,
    requests: &[Remember],
) -> Result<Imported> {
    let (snapshot, caller) = (job.store().snapshot()?, Arc::new(caller.clone()));
    let batch = BatchId(job.store().allocate(1));
    let mut bulk = Bulk::new(job.store(), &snapshot, job.policy())?;
    let mut ties = Ties { snapshot: &snapshot, first: 1, rejections: Vec::new() };
    for group in requests.chunks(GROUP) {
        let mut model_checked = false;
        let mut draft = |mut request: Remember| {
            if request.supersedes.is_some() {
                return Err(Error::invalid("supersedes", "a bulk write replaces by ref or key"));
            }
            let given = request.vector.take();
            let vector = given.as_ref().map(|it| job.vector(&snapshot, it)).transpose()?;
            if let Some((given, vector)) = given.zip(vector.as_ref()) {
                bulk.set_dimensions(given.len())?;
                if !std::mem::replace(&mut model_checked, true) {
                    job.check_same_model(&request.text, vector)?;
                }
            }
            Ok(Draft { batch: Some(batch), vector, ..Draft::new(caller.clone(), request) })
        };
        let drafts = (ties.first..)
            .zip(group)
            .map(|(number, request)| draft(request.clone()).map_err(|it| it.at(UNIT, number)))
            .collect::<Result<Vec<_>>>()?;
        bulk.add(drafts, None, &mut ties)?;
        ties.first += group.len();
    }
    bulk.stage()?;
    let mut tally = Tally::default();
    job.commit(&mut |txn| bulk.settle(txn, true).map(|settled| tally = settled))?;
    let (Tally { written, held, generation, .. }, rejections) = (tally, ties.rejections);
    let rejected = rejections.len() as u64;
    Ok(Imported { written, held, rejected, rejections, notes: Vec::new(), batch, generation })
}
