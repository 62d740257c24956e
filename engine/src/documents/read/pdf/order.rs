//! Puts a page's fragments in reading order, and joins them into lines.
//!
//! Most programs draw text in reading order, which no geometry recovers as well, so that order
//! stands unless it is scattered, or runs across columns of prose.

use super::fragments::Fragment;

/// The narrowest column of prose, in ems, and the fewest lines that show one.
const NARROWEST_COLUMN: f64 = 11.0;
const FEWEST_LINES: usize = 4;

pub(super) fn lines(mut fragments: Vec<Fragment>) -> Vec<Fragment> {
    if is_scattered(&fragments) {
        fragments = by_position(fragments);
    }
    let mut start = 0;
    while start < fragments.len() {
        start += unweave(&mut fragments[start..]);
    }
    join(fragments)
}

/// Top to bottom, then left to right.
pub(super) fn by_position(mut fragments: Vec<Fragment>) -> Vec<Fragment> {
    fragments.sort_by(|a, b| a.baseline.total_cmp(&b.baseline));
    sorted_lines(&mut fragments).flatten().cloned().collect()
}

/// The runs of neighbours on one baseline, each from left to right.
fn sorted_lines(fragments: &mut [Fragment]) -> impl Iterator<Item = &[Fragment]> {
    let share_line =
        |a: &Fragment, b: &Fragment| !a.is_row && !b.is_row && a.is_level_with(b.baseline, b.size);
    fragments.chunk_by_mut(share_line).map(|line| {
        line.sort_by(|a, b| a.left.total_cmp(&b.left));
        &*line
    })
}

/// Joins neighbours on one baseline. Successive lines with several wide gaps are rows of a table;
/// one alone is loosely justified prose.
pub(super) fn join(mut fragments: Vec<Fragment>) -> Vec<Fragment> {
    let lines: Vec<_> = sorted_lines(&mut fragments).collect();
    let is_tabular = |index: usize| {
        let wide_gaps =
            |parts: &[Fragment]| parts.windows(2).filter(|it| it[0].gap_to(&it[1]) > 1.2).count();
        lines.get(index).is_some_and(|parts| parts[0].is_row || wide_gaps(parts) > 1)
    };
    let join_line = |(index, parts): (usize, &&[Fragment])| {
        let mut line = parts[0].clone();
        line.is_row |=
            is_tabular(index) && (is_tabular(index + 1) || is_tabular(index.wrapping_sub(1)));
        parts[1..].iter().for_each(|part| line.extend(part));
        line
    };
    lines.iter().enumerate().map(join_line).collect()
}

/// Whether the drawing often jumps up the page, or comes back to fill in a line.
fn is_scattered(fragments: &[Fragment]) -> bool {
    let jumps = fragments.windows(2).filter(|pair| {
        pair[0].baseline - pair[1].baseline > pair[0].size && pair[1].left < pair[0].right
    });
    let touching = |fragments: &[Fragment]| {
        let touches = |pair: &&[Fragment]| {
            (pair[0].baseline - pair[1].baseline).abs() < 0.1 * pair[0].size
                && (pair[1].left - pair[0].right).abs() < 0.5 * pair[0].size
        };
        fragments.windows(2).filter(touches).count()
    };
    jumps.count() * 4 > fragments.len()
        || touching(&by_position(fragments.to_vec())) * 5 > fragments.len()
}

/// If the fragments begin with columns of prose drawn a line of each at a time, moves the first
/// column to the front. Returns how many fragments are then in place.
fn unweave(fragments: &mut [Fragment]) -> usize {
    let [first, second, ..] = &*fragments else { return 1 };
    let gutter = second.left - 0.5 * second.size;
    if first.right > gutter || (first.baseline - second.baseline).abs() > 1.5 * first.size {
        return 1;
    }
    let descends = |above: &Fragment, below: &Fragment| {
        (-1.5..3.5).contains(&((below.baseline - above.baseline) / below.size))
    };
    let is_left = |fragment: &Fragment| fragment.right <= gutter;
    let woven = fragments.windows(2).take(400).take_while(|pair| {
        descends(&pair[0], &pair[1]) && (is_left(&pair[1]) || pair[1].left >= gutter)
    });
    let length = woven.count() + 1;
    let woven = &mut fragments[..length];
    let (left, right): (Vec<_>, Vec<_>) = woven.iter().partition(|it| is_left(it));
    if !is_prose(&left) || !is_prose(&right) {
        return 1;
    }
    let settled = left.len();
    woven.sort_by_key(|fragment| !is_left(fragment));
    settled
}

/// Prose fills most of its lines, where the cells of a table vary in width.
fn is_prose(column: &[&Fragment]) -> bool {
    let widest = column.iter().map(|line| line.width()).fold(0.0, f64::max);
    let is_full = |line: &&&Fragment| {
        !line.is_row && line.width() >= (NARROWEST_COLUMN * line.size).max(0.75 * widest)
    };
    let full = column.iter().filter(is_full).count();
    full >= FEWEST_LINES && full * 5 >= column.len() * 3
}
