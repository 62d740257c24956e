//! Carries an older graph's links into a draft, and mends the gaps that dropped rows leave.

use rayon::prelude::*;

use super::Base;
use super::draft::{Chosen, Draft};
use super::nodes::Nodes;
use super::prune::rank;
use crate::{Bitset, Damaged};

/// Returns the nodes that still need inserting: new ones, and those that lost half of their links.
pub(super) fn inherit(draft: &mut Draft, nodes: &Nodes, base: Base) -> Result<Vec<u32>, Damaged> {
    let successors = successors(nodes, base)?;
    let successor = |old: &u32| successors[*old as usize];
    let mut settled = Bitset::new(draft.vectors.len());
    let mut bereft = Vec::new();
    for old in 0..base.graph.rows() {
        let Some(node) = successor(&old) else { continue };
        let old_links = base.graph.links(old)?.0;
        let links: Vec<u32> = old_links.iter().filter_map(successor).collect();
        if 2 * links.len() > old_links.len() {
            draft.set_links(node, &links);
            settled.set(node, true);
            if links.len() < old_links.len() {
                bereft.push((old, node));
            }
        }
    }

    // Where a link is gone, the rows that it led to are the candidates for its place.
    let mend = |&(old, node): &(u32, u32)| -> Result<Chosen, Damaged> {
        let mut beyond = Vec::new();
        for lost in base.graph.links(old)?.0.iter().filter(|link| successor(link).is_none()) {
            beyond.extend(base.graph.links(*lost)?.0.iter().filter_map(successor));
        }
        beyond.sort_unstable();
        beyond.dedup();
        beyond.retain(|&row| row != node);
        Ok((node, draft.choose_links(node, rank(&draft.vectors, node, &beyond)?)?))
    };
    let mended = bereft.par_iter().map(mend).collect::<Result<Vec<_>, _>>()?;
    draft.link_both_ways(&mended)?;
    Ok(nodes.shuffled.iter().copied().filter(|&node| !settled.contains(node)).collect())
}

/// For each old row, the node that takes its place. A dropped node lives on in a surviving twin.
fn successors(nodes: &Nodes, base: Base) -> Result<Vec<Option<u32>>, Damaged> {
    let (covered, mapped) = (base.graph.rows(), base.new_row.len());
    if covered as usize > mapped {
        return Err(Damaged::new(format_args!("a graph has {covered} rows, its segment {mapped}")));
    }
    let node_of = |old: u32| nodes.node_of(*base.new_row.get(old as usize)?);
    let successor = |old| match node_of(old) {
        None if base.graph.links(old)?.1 => {
            Ok(base.graph.twins(old)?.iter().find_map(|twin| node_of(twin.row)))
        }
        node => Ok(node),
    };
    (0..covered).map(successor).collect()
}
