//! Rebuilds the rows of ruled tables, whose cells may wrap over several lines.

use std::collections::BTreeMap;

use hayro_interpret::kurbo::Rect;

use super::canvas::Layer;
use super::fragments::{Fragment, continue_with};
use super::order;

/// Lines this close are one line.
const SLACK: f64 = 2.0;
/// Bounds the search on maps and drawings, as fragments times rules.
const MOST_WORK: usize = 50_000_000;
/// A box with more lines of text than this is a column of the page.
const TALLEST_CELL: usize = 30;

/// The layer's fragments, with those in a table replaced by its rows, where its first was drawn.
pub(super) fn gather(Layer { fragments, floors, walls }: Layer) -> Vec<Fragment> {
    if fragments.len() * (floors.len() + walls.len()) > MOST_WORK {
        return fragments;
    }
    let grid = Grid { floors, walls };
    // The cells of each row, by their top and left edges.
    let mut rows: BTreeMap<i64, BTreeMap<i64, Vec<usize>>> = BTreeMap::new();
    for (index, fragment) in fragments.iter().enumerate() {
        if let Some((top, left)) = grid.corner_of(fragment) {
            let top = top as i64;
            let near = rows.range(top.saturating_sub(2)..=top.saturating_add(2)).next();
            let row = rows.entry(near.map_or(top, |(&top, _)| top)).or_default();
            row.entry(left as i64).or_default().push(index);
        }
    }

    let mut loose = vec![true; fragments.len()];
    let mut places: Vec<Vec<Fragment>> = vec![Vec::new(); fragments.len()];
    // A row follows the row above it, in whatever order their cells were drawn.
    let mut place = 0;
    for (&top, cells) in rows.iter().filter(|(_, cells)| cells.len() > 1) {
        let members = || cells.values().flatten().copied();
        let copy = |index: usize| fragments[index].clone();
        let lines_of = |cell: &[usize]| {
            order::join(order::by_position(cell.iter().copied().map(copy).collect()))
        };
        let texts: Vec<_> =
            cells.iter().map(|(&left, cell)| (left as f64, lines_of(cell))).collect();
        let row = if texts.iter().any(|(_, lines)| is_several_records(lines)) {
            order::by_position(members().map(copy).collect())
        } else if texts.iter().all(|(_, lines)| lines.len() <= TALLEST_CELL) {
            Vec::from_iter(grid.row(top as f64, &texts))
        } else {
            continue;
        };
        members().for_each(|index| loose[index] = false);
        place = members().min().unwrap_or(0).max(place);
        places[place].extend(row);
    }
    let loose = fragments.into_iter().zip(loose).map(|(fragment, loose)| loose.then_some(fragment));
    places.into_iter().zip(loose).flat_map(|(rows, loose)| rows.into_iter().chain(loose)).collect()
}

struct Grid {
    floors: Vec<Rect>,
    walls: Vec<Rect>,
}

impl Grid {
    /// The top and left edges of the cell around a fragment. A table may be open at its sides.
    fn corner_of(&self, fragment: &Fragment) -> Option<(f64, f64)> {
        let x = fragment.left + fragment.width().min(fragment.size) / 2.0;
        let y = fragment.baseline - 0.3 * fragment.size;
        // An underline stops short of the walls.
        let wall = self.walls_at(y).min_by(|a, b| (a - x).abs().total_cmp(&(b - x).abs()))?;
        let edges = self.floors.iter().filter(|rule| spans(rule.x0, rule.x1, x));
        let mut edges = edges.map(|rule| rule.center().y).filter(|&edge| {
            self.walls
                .iter()
                .any(|rule| spans(rule.x0, rule.x1, wall) && spans(rule.y0, rule.y1, edge))
        });
        let top = edges.clone().filter(|&edge| edge < y).reduce(f64::max)?;
        edges.find(|&edge| edge > y)?;
        Some((top, self.walls_at(y).filter(|&wall| wall < x).fold(f64::MIN, f64::max)))
    }

    fn walls_at(&self, y: f64) -> impl Iterator<Item = f64> {
        self.walls.iter().filter(move |rule| spans(rule.y0, rule.y1, y)).map(|rule| rule.center().x)
    }

    /// One row from the left edge and the lines of each cell that has text.
    fn row(&self, top: f64, cells: &[(f64, Vec<Fragment>)]) -> Option<Fragment> {
        let members = || cells.iter().flat_map(|(_, lines)| lines);
        let mut walls: Vec<f64> = self.walls_at(top + 3.0 * SLACK).collect();
        walls.sort_by(f64::total_cmp);
        walls.dedup_by(|a, b| *a - *b < 2.0 * SLACK);
        let (mut text, mut columns) = (String::new(), 0);
        for (left, lines) in cells {
            let column = walls.partition_point(|&wall| wall < left + 2.0 * SLACK);
            let mut content = String::new();
            lines.iter().for_each(|line| continue_with(&mut content, &line.text));
            text += &"| ".repeat(column.saturating_sub(columns).max(1));
            text.extend([&content, " "]);
            columns = column;
        }
        text += "| ".repeat(walls.len().saturating_sub(columns).max(1)).trim_end();
        Some(Fragment {
            text,
            left: members().map(|it| it.left).reduce(f64::min)?,
            right: members().map(|it| it.right).reduce(f64::max)?,
            baseline: members().map(|it| it.baseline).reduce(f64::min)?,
            size: members().next()?.size,
            is_row: true,
        })
    }
}

/// A stack of figures or dot leaders in one box means that the rows have no lines between them.
fn is_several_records(lines: &[Fragment]) -> bool {
    lines.iter().filter(|line| !line.text.contains(char::is_alphabetic)).count() > 2
        || lines.iter().filter(|line| line.text.ends_with("....")).count() > 1
}

fn spans(from: f64, to: f64, at: f64) -> bool {
    (from - SLACK..=to + SLACK).contains(&at)
}
