//! After damage: lets each chain go on from its last event that is left.

use std::collections::BTreeMap;

use super::chain;
use crate::model::{EventId, Result};
use crate::schema::ledger::{self, Head, Link};
use crate::schema::tables::last_number;
use crate::store::Txn;

/// A lost head would have new events overwrite old ones. Lost events stay a gap in the chain.
pub(crate) fn mend_heads(txn: &mut Txn) -> Result<()> {
    let mut heads = BTreeMap::<String, Head>::new();
    for entry in txn.scan(&ledger::every_link())? {
        let (key, Link { time, previous, digest, .. }) = entry?;
        let (tenant, last) = (String::from_utf8_lossy(&key[1..key.len() - 9]), last_number(key));
        let first = heads.get(&*tenant).map_or(last, |head| head.first);
        let hash = chain::hash(&previous, EventId(last), time, &digest);
        heads.insert(tenant.into(), Head { first, last, time, hash });
    }
    for (tenant, head) in heads {
        if chain::head(txn, &tenant)?.is_none_or(|known| known.last < head.last) {
            txn.put(ledger::heads().name(&tenant), &head);
        }
    }
    Ok(())
}
