//! Finds a write's parents among what its session recalled or read, since callers rarely name them.
//! "Similar enough" would chain most of an agent's notes together, so an item must account for a
//! good share of the text that no better one does.

use std::collections::{BTreeMap, BTreeSet};

use lazaretto_index::text::query_terms;

use crate::model::{Caller, ReceiptId, RecordId, Result, Scope};
use crate::schema::tables::{self, Key};
use crate::schema::{Class, Partition};
use crate::store::{Found, Query, Search, Snapshot, Txn};
use crate::text;

/// The share of a text's IDF weight that makes a parent.
const OF_TEXT: f32 = 0.4;
/// The share of one sentence's, which finds each source of a summary of several.
const OF_SENTENCE: f32 = 0.55;
const SENTENCE_TERMS: usize = 4;
const MOST_SENTENCES: usize = 512;
/// The latest records and passages of a session that are considered.
const MOST_EXPOSED: usize = 100_000;
/// A long page holds most words somewhere, so it counts with only this many passages.
const PASSAGES: usize = 2;

fn session_key(caller: &Caller) -> Key<Vec<RecordId>> {
    let session = Partition::for_caller(Scope::Session, caller);
    tables::exposures().digest(&[caller.tenant_name()]).raw(bytemuck::bytes_of(&session))
}

/// Records that the caller's session, if it has one, has seen `ids`.
pub(crate) fn expose(txn: &mut Txn, caller: &Caller, when: ReceiptId, ids: Vec<RecordId>) {
    if caller.session.is_some() && !ids.is_empty() {
        txn.put(session_key(caller).number(!when.0), &ids);
    }
}

/// An exposed record or passage, and the terms of the new text that it holds.
struct Item {
    found: Found,
    class: Class,
    holds: Vec<usize>,
}

/// What the caller's session saw last, in the order that it was shown.
pub(crate) fn last_seen(snapshot: &Snapshot, caller: &Caller) -> Result<Vec<RecordId>> {
    if caller.session.is_none() {
        return Ok(Vec::new());
    }
    Ok(snapshot.scan(&session_key(caller))?.next().transpose()?.map(|it| it.1).unwrap_or_default())
}

/// What the caller's session has recalled or read.
pub(crate) fn seen(snapshot: &Snapshot, caller: &Caller) -> Result<BTreeSet<RecordId>> {
    let mut ids = BTreeSet::new();
    if caller.session.is_some() {
        for entry in snapshot.scan(&session_key(caller))? {
            ids.extend(entry?.1);
            if ids.len() >= MOST_EXPOSED {
                break;
            }
        }
    }
    Ok(ids)
}

pub(crate) fn exposed_parents(
    snapshot: &Snapshot,
    caller: &Caller,
    new_text: &str,
) -> Result<Vec<RecordId>> {
    let ids = seen(snapshot, caller)?;
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let (views, terms) = (snapshot.stored(caller.tenant_name(), Some(&[]))?, query_terms(new_text));
    let search = Search::new(&views, Query { terms: &terms, vector: None, exact: false })?;
    let items = locate(snapshot, &search, ids)?;
    let weights = search.coverage_weights(Class::Observation);
    let only = |part: &str| {
        let mut kept = vec![0.0; terms.len()];
        for term in query_terms(part) {
            terms
                .binary_search_by(|it| it.text.cmp(&term.text))
                .into_iter()
                .for_each(|at| kept[at] = weights[at]);
        }
        kept
    };

    let mut parents = BTreeSet::new();
    cover(&items, weights.clone(), OF_TEXT, &mut parents);
    for sentence in text::sentences(new_text).take(MOST_SENTENCES) {
        let weights = only(&new_text[sentence]);
        if weights.iter().filter(|&&weight| weight > 0.0).count() >= SENTENCE_TERMS {
            cover(&items, weights, OF_SENTENCE, &mut parents);
        }
    }
    for target in text::targets(new_text).iter().take(MOST_SENTENCES) {
        parents.extend(supplier(&search, &items, target, &only(target))?);
    }
    Ok(parents.into_iter().map(|item| items[item].found.cell.record()).collect())
}

fn locate(snapshot: &Snapshot, search: &Search, ids: BTreeSet<RecordId>) -> Result<Vec<Item>> {
    let mut rows = Vec::new();
    for id in ids {
        if let Some(place) = snapshot.place(id)?
            && let Some(view) = search.view_of(&place)
        {
            rows.push(search.found(view, place.row)?);
        }
    }
    rows.sort_unstable_by_key(|found| (found.view, found.row));
    let item = |&found: &Found| Item { found, class: search.class(&found), holds: Vec::new() };
    let mut items: Vec<_> = rows.iter().map(item).collect();
    search.matches(&rows, |item, term| items[item].holds.push(term))?;
    items.retain(|item| !item.holds.is_empty());
    // Of items that cover alike, the first wins: the most trusted, then the oldest.
    items.sort_by_key(|item| (item.class, item.found.cell.id));
    Ok(items)
}

fn gain(item: &Item, weights: &[f32]) -> f32 {
    item.holds.iter().map(|&term| weights[term]).sum()
}

fn first_best<T>(options: impl Iterator<Item = (f32, T)>) -> Option<(f32, T)> {
    options.reduce(|best, next| if next.0 > best.0 { next } else { best })
}

/// Adds to `parents`, best first, each source that covers `share` of what is still uncovered.
fn cover(items: &[Item], mut weights: Vec<f32>, share: f32, parents: &mut BTreeSet<usize>) {
    let needed = share * weights.iter().sum::<f32>();
    let mut sources: BTreeMap<(Class, u64), Vec<usize>> = BTreeMap::new();
    for (index, item) in
        items.iter().enumerate().filter(|it| gain(it.1, &weights) * PASSAGES as f32 >= needed)
    {
        let Found { cell, .. } = item.found;
        let source = if item.class == Class::Observation { cell.thread } else { cell.id };
        sources.entry((item.class, source)).or_default().push(index);
    }
    // A source's best passages, what they gain, and the weights that they leave.
    let attempt = |passages: &Vec<usize>, weights: &[f32]| {
        let (mut total, mut taken, mut left) = (0.0, Vec::new(), weights.to_vec());
        for _ in 0..PASSAGES {
            let best = first_best(passages.iter().map(|&item| (gain(&items[item], &left), item)));
            if let Some((gained, item)) = best.filter(|it| it.0 * 4.0 >= needed) {
                total += gained;
                taken.push(item);
                items[item].holds.iter().for_each(|&term| left[term] = 0.0);
            }
        }
        (total, (taken, left))
    };
    while let Some((gained, (taken, left))) =
        first_best(sources.values().map(|it| attempt(it, &weights)))
        && gained >= needed
        && gained > 0.0
    {
        parents.extend(taken);
        weights = left;
    }
}

/// The most trusted item that names `target`, whose terms have `weights`.
fn supplier(
    search: &Search,
    items: &[Item],
    target: &str,
    weights: &[f32],
) -> Result<Option<usize>> {
    let half = weights.iter().sum::<f32>() / 2.0;
    let mut best: Option<(u8, usize)> = None;
    for (index, item) in
        items.iter().enumerate().filter(|it| half > 0.0 && gain(it.1, weights) >= half)
    {
        let record = search.place(&item.found).load()?.record;
        if best.is_none_or(|best| record.authority > best.0)
            && text::targets(&record.text).iter().any(|it| it == target)
        {
            best = Some((record.authority, index));
        }
    }
    Ok(best.map(|best| best.1))
}
