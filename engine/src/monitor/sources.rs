//! How much of what is recalled each root source supplies, over time.

use itertools::Itertools;

use super::roots::{Roots, root_name};
use crate::journal::Outline;
use crate::model::limits::check_size;
use crate::model::{AskSources, Error, EventKind, Result, Source, Sources, Time};
use crate::policy::gates::Monitors;
use crate::schema::{Class, Row};
use crate::status;
use crate::store::{self, Snapshot, View};

const MOST_BUCKETS: usize = 1000;
const MOST_SOURCES: usize = 1000;
/// The latest records, whose roots are listed even if nothing of theirs was recalled.
const RECENT: usize = 4096;
/// Records of a root that are read to find one that it wrote itself.
const SAMPLED: usize = 32;

/// A root, with no recalls yet.
fn describe(
    snapshot: &Snapshot,
    tenant: &str,
    views: &[View],
    root: u64,
) -> Result<Option<Source>> {
    let (mut records, mut free, mut sample) = (0, 0, None::<Row>);
    let is_original = |row: &Row| row.record.parents.is_empty() || row.record.channel.is_outside();
    for view in views {
        let Some(mut rows) = view.shard.rooted(root)? else { continue };
        rows.intersect(&view.rows());
        for row in rows.iter().take(SAMPLED) {
            if sample.as_ref().is_some_and(is_original) {
                break;
            }
            sample = Some(view.shard.row(row)?);
        }
        records += u64::from(rows.count());
        rows.subtract(&view.shard.barred(snapshot, tenant)?);
        free += rows.count();
    }
    Ok(sample.map(|row| Source {
        source: root_name(&row),
        channel: row.record.channel,
        records,
        recalls: 0,
        share: 0.0,
        series: Vec::new(),
        held: free == 0,
    }))
}

pub(crate) fn sources(outline: &Outline, rules: &Monitors, ask: &AskSources) -> Result<Sources> {
    check_size("buckets", ask.buckets, MOST_BUCKETS)?;
    check_size("limit", ask.limit, MOST_SOURCES)?;
    if ask.buckets == 0 {
        return Err(Error::invalid("buckets", "there must be at least one"));
    }
    let (snapshot, now) = (outline.snapshot, Time::now());
    let since = ask.since.unwrap_or(now - rules.window);
    let events = outline.since(Some(since))?;
    let mut views = status::reached(snapshot, outline.caller, Vec::new())?;
    views.retain(|view| view.shard.class != Class::Observation);
    let roots = Roots::new(snapshot, &views, &events)?;

    let recalls = events.of_kind(EventKind::Recall);
    let (start, end) = match (ask.since, recalls.clone().next(), recalls.clone().next_back()) {
        (None, Some(first), Some(last)) => (first.time, last.time),
        (_, _, last) => (since, last.map_or(now, |it| it.time.max(now)).max(since)),
    };
    let width = (end.0 - start.0) / ask.buckets as i64 + 1;
    let recalls_each = ask.even.then(|| recalls.clone().count().div_ceil(ask.buckets).max(1));
    let buckets = match recalls_each {
        Some(each) => recalls.clone().step_by(each).map(|it| it.time).collect_vec(),
        None => (0..ask.buckets as i64).map(|it| Time::from_micros(start.0 + it * width)).collect(),
    };
    let order = |&root: &usize| (std::cmp::Reverse(roots.recalls[root]), roots.digests[root]);
    let top = (0..roots.digests.len()).k_smallest_by_key(ask.limit, order).collect_vec();
    let (mut totals, mut series) = (vec![0; buckets.len()], vec![Vec::new(); roots.digests.len()]);
    top.iter().for_each(|&root| series[root] = totals.clone());
    for (number, recall) in recalls.enumerate() {
        let by_time = ((recall.time.0 - start.0) / width) as usize;
        let bucket = recalls_each.map_or(by_time, |each| number / each);
        totals[bucket] += recall.records.len() as u64;
        for root in recall.records.iter().filter_map(|&id| roots.of(id)) {
            series[root].get_mut(bucket).into_iter().for_each(|hits| *hits += 1);
        }
    }

    let mut listed = Vec::new();
    for root in top {
        listed.push((roots.digests[root], roots.recalls[root], std::mem::take(&mut series[root])));
    }
    for found in store::newest(&views, None)?.take(RECENT) {
        let place = found?.1;
        let root = place.shard.cell(place.row)?.root;
        if listed.len() < ask.limit && listed.iter().all(|it| it.0 != root) {
            listed.push((root, 0, vec![0; buckets.len()]));
        }
    }
    let mut sources = Vec::new();
    for (root, recalls, series) in listed {
        let share = recalls as f64 / roots.total.max(1) as f64;
        let source = describe(snapshot, outline.caller.tenant_name(), &views, root)?;
        sources.extend(source.map(|it| Source { recalls, share, series, ..it }));
    }
    Ok(Sources { buckets, totals, sources })
}
