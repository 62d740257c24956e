//! Chooses which of a node's candidates become its links.

use crate::Damaged;
use crate::vector::rank::Rank;
use crate::vector::vectors::Vectors;

/// How many times closer to a candidate a link must be than the node is, to make it redundant. Over
/// 1, so that a near duplicate of the node does not displace its other links.
const SHORTCUT_RATIO: f32 = 1.03;
/// A link to a row this many times farther than a node's median link is an exit from a crowd.
const EXIT_RATIO: f32 = 2.0;
const MAX_EXITS: usize = 8;

/// Ranks `others` by their rough cosine with `row`.
pub(super) fn rank(vectors: &Vectors, row: u32, others: &[u32]) -> Result<Vec<Rank>, Damaged> {
    vectors.prefetch_coarse(others);
    let mut ranks = Vec::with_capacity(others.len());
    vectors.score(vectors.coarse(row)?, others, |row, score| ranks.push(Rank::new(row, score)))?;
    Ok(ranks)
}

/// At most `limit` of the candidates, nearest first. A candidate is dropped if a nearer link is
/// clearly closer to it than the node is, since a walk can then reach it through that link.
pub(super) fn prune(
    vectors: &Vectors,
    mut candidates: Vec<Rank>,
    limit: usize,
) -> Result<Vec<u32>, Damaged> {
    candidates.sort_unstable();
    candidates.dedup();
    let mut rows: Vec<u32> = Vec::with_capacity(candidates.len());
    let mut kept = 0;
    while kept < candidates.len() {
        let link = vectors.coarse(candidates[kept].row())?;
        kept += 1;
        rows.clear();
        rows.extend(candidates[kept..].iter().map(|candidate| candidate.row()));
        let (mut next, mut survivors) = (kept, kept);
        vectors.score(link, &rows, |_, score| {
            let candidate = candidates[next];
            candidates[survivors] = candidate;
            survivors += usize::from(SHORTCUT_RATIO * (1.0 - score) >= candidate.distance());
            next += 1;
        })?;
        candidates.truncate(survivors);
    }
    if candidates.len() > limit {
        // Among near duplicates nothing is dropped, and the nearest alone would never lead out.
        let far = EXIT_RATIO * candidates[limit / 2].distance();
        let first_exit = limit + candidates[limit..].partition_point(|rank| rank.distance() <= far);
        let exits = (candidates.len() - first_exit).min(MAX_EXITS);
        candidates.drain(limit - exits..first_exit);
    }
    Ok(candidates.iter().take(limit).map(|rank| rank.row()).collect())
}
