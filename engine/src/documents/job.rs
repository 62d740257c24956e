//! What reading files into a store needs of the layer above.

use lazaretto_index::vector::Quantized;

use crate::model::{Progress, Result};
use crate::policy::Policy;
use crate::store::{Snapshot, Store, Txn};

pub(crate) trait Job {
    /// For snapshots, ids and staging.
    fn store(&self) -> &Store;
    fn policy(&self) -> &Policy;
    /// Checks a caller's vector against the store.
    fn vector(&self, snapshot: &Snapshot, components: &[f32]) -> Result<Quantized>;
    /// Refuses a vector that the store's model, if it has one, would not have made of `text`.
    fn check_same_model(&self, text: &str, vector: &Quantized) -> Result<()>;
    fn report(&self, progress: Progress);
    /// Commits durably, unless the policy or the model has changed since the job began.
    fn commit(&self, fill: &mut dyn FnMut(&mut Txn) -> Result<()>) -> Result<()>;
}
