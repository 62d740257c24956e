//! The open elements, and which of them a tag closes.

use xxhash_rust::xxh3::xxh3_64;

use super::tags::Role;
use super::visibility::Visibility;

/// A tag looks this many elements outwards, which keeps a page of unclosed tags linear.
const REACH: usize = 128;

#[derive(Clone, Copy)]
pub(super) struct Element {
    pub name: Name,
    pub role: Role,
    pub visibility: Visibility,
    /// In a list, the number of the next item, if it numbers them.
    pub next_number: Option<u32>,
    /// In a table cell, how many columns it spans.
    pub columns: u32,
}

/// A tag's name, by its hash.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Name(u64);

impl Name {
    pub fn of(name: &[u8]) -> Self {
        Self(xxh3_64(name))
    }
}

/// The depth of the element that an end tag closes.
pub(super) fn closed_by(open: &[Element], name: Name, role: Role) -> Option<usize> {
    let depth = find(open, role, |element| match (role, element.role) {
        (Role::Heading(_), Role::Heading(_)) => true,
        _ => element.name == name,
    })?;
    // As in a browser, a stray inline end tag leaves the blocks inside it open.
    let is_stray = matches!(role, Role::Inline | Role::Superscript)
        && open[depth..].iter().any(|it| it.role.is_block());
    (role != Role::Root && !is_stray).then_some(depth)
}

/// The depth of the element whose optional end tag a start tag stands for.
pub(super) fn implied_by(open: &[Element], role: Role) -> Option<usize> {
    let innermost = |wanted: Role| find(open, role, |element| element.role == wanted);
    match role {
        Role::Item | Role::Entry | Role::Cell | Role::Row | Role::RowGroup => innermost(role),
        _ => None,
    }
    .or_else(|| role.is_block().then(|| innermost(Role::Paragraph))?)
}

pub(super) fn innermost_list(open: &[Element]) -> Option<usize> {
    find(open, Role::Item, |element| element.role == Role::List)
}

fn find(open: &[Element], tag: Role, wanted: impl Fn(&Element) -> bool) -> Option<usize> {
    let mut outwards = open.iter().enumerate().rev().take(REACH);
    let (depth, element) = outwards.find(|(_, it)| wanted(it) || it.role.shields_from(tag))?;
    wanted(element).then_some(depth)
}
