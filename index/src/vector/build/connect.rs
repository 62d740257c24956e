//! Makes sure that pruning has stranded no node.

use std::collections::HashSet;

use rayon::prelude::*;

use super::SLACK;
use super::draft::Draft;
use super::nodes::Nodes;
use crate::Damaged;
use crate::vector::graph::EMPTY;

/// How many of a node's nearest links must link back, so that a walk that comes near it finds it.
const BACK_LINKS: usize = 2;
/// A node is in a crowd if it has this many links [`CROWD_RATIO`] times nearer than an outsider is.
const CROWD: usize = 8;
const CROWD_RATIO: f32 = 3.0;
/// A node is an orphan if it borders a crowd or cannot have its back links. It gets links from this
/// many of the nearest nodes that have room.
const HOSTS: usize = 6;

pub(super) fn connect(draft: &mut Draft, nodes: &Nodes) -> Result<(), Damaged> {
    link_back(draft, nodes)?;
    reach_all(draft, nodes)
}

/// Outliers and the neighbours of crowds are nobody's nearest, so pruning drops the links to them.
fn link_back(draft: &mut Draft, nodes: &Nodes) -> Result<(), Damaged> {
    let rows = (0..draft.vectors.len()).into_par_iter();
    let around = rows.map(|row| Surroundings::of(draft, row)).collect::<Result<Vec<_>, _>>()?;
    let spare = |from, link: u32| !around[link as usize].nearest.contains(&from);
    let mut orphans = Vec::new();
    for (node, own) in (0..).zip(&around) {
        let mut orphaned = own.nearest.contains(&EMPTY) && nodes.node_of(node) == Some(node);
        for &from in own.nearest.iter().filter(|&&from| from != EMPTY) {
            orphaned |= !force_link(draft, nodes, from, node, |link| spare(from, link));
            orphaned |= around[from as usize].radius * CROWD_RATIO < own.gap;
        }
        orphans.extend(orphaned.then_some(node));
    }

    let hosts = |&node: &u32| draft.nearest(node, SLACK, |row| row != node);
    let hosts = orphans.par_iter().map(hosts).collect::<Result<Vec<_>, _>>()?;
    let mut adopted = HashSet::new();
    for (node, mut hosts) in orphans.into_iter().zip(hosts) {
        hosts.sort_unstable();
        let adopt = |&host: &u32| {
            let spare = |link| spare(host, link) && !adopted.contains(&(host, link));
            force_link(draft, nodes, host, node, spare)
        };
        let hosts: Vec<u32> =
            hosts.iter().map(|rank| rank.row()).filter(adopt).take(HOSTS).collect();
        adopted.extend(hosts.into_iter().map(|host| (host, node)));
    }
    Ok(())
}

/// Where a node's nearest links lie.
struct Surroundings {
    nearest: [u32; BACK_LINKS],
    /// The distance to the nearest link.
    gap: f32,
    /// The distance within which it has [`CROWD`] links.
    radius: f32,
}

impl Surroundings {
    fn of(draft: &Draft, row: u32) -> Result<Self, Damaged> {
        let ranks = draft.ranked_links(row)?;
        let distance = |at: usize| ranks.get(at).map_or(f32::INFINITY, |rank| rank.distance());
        let nearest = std::array::from_fn(|at| ranks.get(at).map_or(EMPTY, |rank| rank.row()));
        Ok(Self { nearest, gap: distance(0), radius: distance(CROWD - 1) })
    }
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
        let mut near = draft.nearest(node, SLACK, in_tree)?;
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
