//! Makes sure that pruning has stranded no node.

use rayon::prelude::*;

use super::draft::Draft;
use super::nodes::Nodes;
use super::prune::rank;
use crate::Damaged;
use crate::vector::graph::EMPTY;

/// How many of a node's nearest links must link back, so that a walk that comes near it finds it.
const BACK_LINKS: usize = 2;

pub(super) fn connect(draft: &mut Draft, nodes: &Nodes) -> Result<(), Damaged> {
    link_back(draft, nodes)?;
    reach_all(draft, nodes)
}

/// Outliers and the neighbours of crowds are nobody's nearest, so pruning drops the links to them.
fn link_back(draft: &mut Draft, nodes: &Nodes) -> Result<(), Damaged> {
    let nearest_links = |&node: &u32| {
        let mut ranks = rank(&draft.vectors, node, draft.links(node))?;
        ranks.sort_unstable();
        Ok(std::array::from_fn(|at| ranks.get(at).map_or(EMPTY, |rank| rank.row())))
    };
    let nearest: Vec<[u32; BACK_LINKS]> =
        nodes.shuffled.par_iter().map(nearest_links).collect::<Result<_, Damaged>>()?;
    let mut needs = vec![[EMPTY; BACK_LINKS]; draft.vectors.len() as usize];
    for (&node, nearest) in nodes.shuffled.iter().zip(nearest) {
        needs[node as usize] = nearest;
    }
    for &node in &nodes.shuffled {
        for from in needs[node as usize].into_iter().filter(|&from| from != EMPTY) {
            force_link(draft, nodes, from, node, |link| !needs[link as usize].contains(&from));
        }
    }
    Ok(())
}

/// Grows a spanning tree from the entry, and grafts onto it each node that it does not reach.
fn reach_all(draft: &mut Draft, nodes: &Nodes) -> Result<(), Damaged> {
    let Some(entry) = draft.graph().entry() else { return Ok(()) };
    let mut parents = vec![EMPTY; draft.vectors.len() as usize];
    grow(draft, &mut parents, entry, entry);
    for &node in &nodes.shuffled {
        if parents[node as usize] != EMPTY {
            continue;
        }
        let in_tree = |row: u32| parents[row as usize] != EMPTY;
        let mut near = draft.nearest(node, in_tree)?;
        near.sort_unstable();
        let anywhere = nodes.shuffled.iter().copied().filter(|&row| in_tree(row));
        let mut hosts = near.iter().map(|rank| rank.row()).chain(anywhere);
        let graft = |&host: &u32| {
            force_link(draft, nodes, host, node, |link| parents[link as usize] != host)
        };
        let host = hosts.find(graft).expect("a tree has a leaf, all of whose links can be spared");
        grow(draft, &mut parents, host, node);
    }
    Ok(())
}

fn grow(draft: &Draft, parents: &mut [u32], parent: u32, root: u32) {
    parents[root as usize] = parent;
    let mut open = vec![root];
    while let Some(node) = open.pop() {
        for &link in draft.links(node) {
            if parents[link as usize] == EMPTY {
                parents[link as usize] = node;
                open.push(link);
            }
        }
    }
}

/// Links `from` to `to`, if need be in place of its last link that is `spare`. False if none is.
fn force_link(
    draft: &mut Draft,
    nodes: &Nodes,
    from: u32,
    to: u32,
    spare: impl Fn(u32) -> bool,
) -> bool {
    if draft.links(from).contains(&to) {
        return true;
    }
    let mut links = draft.links(from).to_vec();
    if links.len() == nodes.max_links(from) {
        let Some(slot) = links.iter().rposition(|&link| spare(link)) else { return false };
        links.remove(slot);
    }
    links.push(to);
    draft.set_links(from, &links);
    true
}
