//! A tenant's secret keys. They all derive from one stored seed.

use crate::journal;
use crate::model::Result;
use crate::schema::ledger::{self, Hash};
use crate::store::{Snapshot, Txn};

#[derive(Clone, Copy)]
pub(crate) struct Keys(Hash);

impl Keys {
    pub(crate) fn find(snapshot: &Snapshot, tenant: &str) -> Result<Option<Self>> {
        Ok(snapshot.get(&ledger::seed(tenant))?.map(Self))
    }

    pub(crate) fn find_or_make(txn: &mut Txn, tenant: &str) -> Result<Self> {
        if let Some(keys) = Self::find(txn, tenant)? {
            return Ok(keys);
        }
        let seed = journal::random()?;
        txn.put(ledger::seed(tenant), &seed);
        Ok(Self(seed))
    }

    pub(crate) fn signing(self) -> Hash {
        blake3::derive_key("lazaretto 1 signing", &self.0)
    }

    pub(super) fn digests(self) -> Hash {
        blake3::derive_key("lazaretto 1 digests", &self.0)
    }
}
