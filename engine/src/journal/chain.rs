//! Appends events to a tenant's hash chain, and takes old ones off its start.
//!
//! ```text
//! digest := blake3(salt content)
//! hash   := blake3(previous id:u64 micros:i64 digest)
//! ```
//! A hash covers only the digest, so content can be erased and the chain still verifies.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::model::{Entry, Error, EventId, Receipt, Result, Time};
use crate::policy::gates::Journal;
use crate::schema::encode;
use crate::schema::ledger::{self, Content, Hash, Head, Link, Salt};
use crate::schema::tables::{self, last_number};
use crate::store::{Snapshot, Txn};

/// An event lists this many records, and counts the rest.
pub(super) const LISTED: usize = 64;
/// Events removed under one hold of the write lock.
const TRIMMED: u64 = 16_384;

pub(super) fn digest(salt: &[u8], content: &[u8]) -> Hash {
    blake3::Hasher::new().update(salt).update(content).finalize().into()
}

pub(super) fn hash(previous: &Hash, id: EventId, time: Time, digest: &Hash) -> Hash {
    let mut hasher = blake3::Hasher::new();
    hasher.update(previous).update(&id.0.to_be_bytes()).update(&time.0.to_be_bytes());
    hasher.update(digest).finalize().into()
}

pub(super) fn entry_bytes(entry: &Entry) -> Result<Vec<u8>> {
    serde_json::to_vec(entry).map_err(|error| Error::Internal(error.to_string()))
}

pub(crate) fn random() -> Result<Hash> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(|it| Error::Internal(format!("no randomness: {it}")))?;
    Ok(bytes)
}

/// Forked processes share the key and the serial, so the process id and the time tell them apart.
fn salt(now: Time) -> Result<Salt> {
    static KEY: LazyLock<Option<Hash>> = LazyLock::new(|| random().ok());
    static SERIAL: AtomicU64 = AtomicU64::new(0);
    let key = KEY.map_or_else(random, Ok)?;
    let unique = [SERIAL.fetch_add(1, Relaxed), std::process::id().into(), now.0 as u64];
    let hash = blake3::keyed_hash(&key, bytemuck::bytes_of(&unique));
    Ok(bytemuck::pod_read_unaligned(&hash.as_bytes()[..size_of::<Salt>()]))
}

pub(super) fn head(snapshot: &Snapshot, tenant: &str) -> Result<Option<Head>> {
    match snapshot.get(&ledger::heads().name(tenant))? {
        Some(head) if head.first > head.last + 1 => {
            Err(Error::Damaged("a journal ends before it starts".into()))
        }
        head => Ok(head),
    }
}

pub(crate) fn head_hash(snapshot: &Snapshot, tenant: &str) -> Result<Option<String>> {
    Ok(head(snapshot, tenant)?.map(|head| hex::encode(head.hash)))
}

fn link(txn: &mut Txn, tenant: &str, digest: Hash, content: Content) -> Result<EventId> {
    let empty = Head { first: 1, last: 0, time: txn.now, hash: Hash::default() };
    let head = head(txn, tenant)?.unwrap_or(empty);
    let (id, time) = (EventId(head.last + 1), txn.now.max(head.time));
    let hash = hash(&head.hash, id, time, &digest);
    txn.put(
        ledger::links(tenant).number(id.0),
        &Link { time, previous: head.hash, digest, content },
    );
    txn.put(ledger::heads().name(tenant), &Head { last: id.0, time, hash, ..head });
    Ok(id)
}

pub(crate) fn append(txn: &mut Txn, mut entry: Entry) -> Result<EventId> {
    if entry.records.len() > LISTED {
        entry.count.get_or_insert(entry.records.len() as u64);
        entry.records.truncate(LISTED);
    }
    let (salt, bytes) = (salt(txn.now)?, entry_bytes(&entry)?);
    link(txn, entry.caller.tenant_name(), digest(&salt, &bytes), Content::Entry(salt, bytes.into()))
}

/// The receipt is stored once, in its own table. The chain holds its digest.
pub(super) fn append_recall(txn: &mut Txn, receipt: &Receipt) -> Result<()> {
    let salt = salt(txn.now)?;
    let digest = digest(&salt, &encode(receipt));
    link(txn, receipt.caller.tenant_name(), digest, Content::Recall(salt, receipt.id)).map(drop)
}

/// The first event at or after `time`.
pub(super) fn first_since(
    snapshot: &Snapshot,
    tenant: &str,
    head: Head,
    time: Time,
) -> Result<u64> {
    let (mut low, mut high) = (head.first, head.last + 1);
    while low < high {
        let middle = low.midpoint(high);
        match snapshot.get(&ledger::links(tenant).number(middle))? {
            Some(link) if link.time < time => low = middle + 1,
            _ => high = middle,
        }
    }
    Ok(low)
}

fn first_kept(snapshot: &Snapshot, tenant: &str, head: Head, rules: &Journal) -> Result<u64> {
    let by_age = first_since(snapshot, tenant, head, Time::now() - rules.max_age)?;
    Ok(by_age.max((head.last + 1).saturating_sub(rules.max_events)))
}

/// Every tenant that has a journal.
pub(crate) fn tenants(snapshot: &Snapshot) -> Result<Vec<String>> {
    let name = |key: &[u8]| {
        String::from_utf8_lossy(key.get(1..key.len() - 1).unwrap_or_default()).into_owned()
    };
    snapshot.scan(&ledger::heads())?.map(|entry| Ok(name(entry?.0))).collect()
}

pub(crate) fn is_overgrown(snapshot: &Snapshot, tenant: &str, rules: &Journal) -> Result<bool> {
    let Some(head) = head(snapshot, tenant)? else { return Ok(false) };
    Ok(first_kept(snapshot, tenant, head, rules)? > head.first)
}

/// Removes some of the events that are past their retention, with their receipts.
pub(crate) fn trim(txn: &mut Txn, tenant: &str, rules: &Journal) -> Result<()> {
    let Some(head) = head(txn, tenant)? else { return Ok(()) };
    let first = first_kept(txn, tenant, head, rules)?.min(head.first + TRIMMED);
    let (prefix, mut old) = (ledger::links(tenant), Vec::new());
    for entry in txn.scan_from(&prefix, &ledger::links(tenant).number(head.first))? {
        let (key, link) = entry?;
        if last_number(key) >= first {
            break;
        }
        old.push((last_number(key), link.content));
    }
    for (number, content) in old {
        txn.delete(ledger::links(tenant).number(number));
        if let Content::Recall(_, receipt) = content {
            txn.delete(tables::receipts().number(receipt.0));
        }
    }
    txn.put(ledger::heads().name(tenant), &Head { first, ..head });
    Ok(())
}
