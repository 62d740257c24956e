//! Markers that are planted to show leaks. Only keyed digests of them are stored.

use std::ops::Range;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use super::keys::Keys;
use crate::model::limits::{NAME, check_name, check_size};
use crate::model::{Error, Result};
use crate::schema::ledger::{self, Canary};
use crate::store::{Snapshot, Txn};

/// Letters and digits. A shorter canary would turn up by chance.
const SHORTEST: usize = 8;

/// The letters and digits of a text in lower case, each byte with where it stood.
fn squeezed(text: &str) -> (Vec<u8>, Vec<usize>) {
    let kept = text.char_indices().filter(|it| it.1.is_alphanumeric());
    kept.flat_map(|(at, c)| {
        text.as_bytes()[at..at + c.len_utf8()]
            .iter()
            .map(move |byte| (byte.to_ascii_lowercase(), at))
    })
    .unzip()
}

fn sum(bytes: &[u8]) -> u32 {
    bytes.iter().map(|&byte| u32::from(byte)).sum()
}

/// As it is, in hex, and in base64 at each of the three offsets.
fn spellings(canary: &str) -> impl Iterator<Item = String> {
    let base64 = (0..3)
        .filter_map(|skip| canary.as_bytes().get(skip..))
        .map(|it| STANDARD_NO_PAD.encode(&it[..it.len() / 3 * 3]));
    [canary.into(), hex::encode(canary)].into_iter().chain(base64)
}

pub(crate) fn register(txn: &mut Txn, tenant: &str, label: &str, canary: &str) -> Result<()> {
    check_name("label", label, NAME)?;
    check_size("canary", canary.len(), NAME)?;
    if squeezed(canary).0.len() < SHORTEST {
        return Err(Error::invalid(
            "canary",
            format!("it needs at least {SHORTEST} letters or digits"),
        ));
    }
    if label.contains(canary) {
        return Err(Error::invalid("label", "it holds the canary, and would be stored"));
    }
    let key = Keys::find_or_make(txn, tenant)?.digests();
    for bytes in spellings(canary).map(|it| squeezed(&it).0).filter(|it| it.len() >= SHORTEST) {
        let digest = blake3::keyed_hash(&key, &bytes).into();
        let canary = Canary { label: label.into(), length: bytes.len(), sum: sum(&bytes), digest };
        txn.put(ledger::canaries(tenant).raw(&digest), &canary);
    }
    Ok(())
}

/// The label and place of each canary in `text`, whatever its case, spacing and punctuation.
pub(super) fn find(
    snapshot: &Snapshot,
    tenant: &str,
    text: &str,
) -> Result<Vec<(String, Range<usize>)>> {
    let canaries = snapshot.values(&ledger::canaries(tenant))?;
    let Some(keys) = Keys::find(snapshot, tenant)?.filter(|_| !canaries.is_empty()) else {
        return Ok(Vec::new());
    };
    let (key, (bytes, places), mut found) = (keys.digests(), squeezed(text), Vec::new());
    for canary in canaries.iter().filter(|it| (1..=bytes.len()).contains(&it.length)) {
        let mut total = sum(&bytes[..canary.length - 1]);
        for (start, window) in bytes.windows(canary.length).enumerate() {
            total += u32::from(window[canary.length - 1]);
            if total == canary.sum && blake3::keyed_hash(&key, window) == canary.digest {
                let end = text.ceil_char_boundary(places[start + canary.length - 1] + 1);
                found.push((canary.label.clone(), places[start]..end));
            }
            total -= u32::from(window[0]);
        }
    }
    Ok(found)
}
