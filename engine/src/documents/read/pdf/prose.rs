//! Joins lines into paragraphs, and marks headings by their size.

use super::super::markdown::reads_as_markup;
use super::fragments::{Fragment, continue_with, is_hyphenated, is_unspaced};

/// How much larger than the body text a heading of each level is.
const HEADING_SCALES: [f64; 3] = [1.7, 1.35, 1.14];
const LONGEST_HEADING: usize = 200;

/// The text of all pages, and where each starts.
pub(super) fn write(pages: &[Vec<Fragment>]) -> (String, Vec<usize>) {
    let body_size = body_size(pages.iter().flatten());
    let (mut text, mut page_starts) = (String::new(), Vec::new());
    for lines in pages {
        page_starts.push(text.len());
        let leading = leading(lines);
        let mut start = 0;
        for block in lines.chunk_by(|above, below| share_block(above, below, leading)) {
            write_block(&mut text, block, body_size, |index| wraps(lines, start + index));
            start += block.len();
            text.push_str("\n\n");
        }
    }
    (text, page_starts)
}

/// The median font size, by length of text.
fn body_size<'a>(lines: impl Iterator<Item = &'a Fragment>) -> f64 {
    let sizes = lines.filter(|line| !line.is_row);
    let sizes = sizes.flat_map(|line| std::iter::repeat_n(line.size, line.text.len().div_ceil(16)));
    quantile(sizes.collect(), 2).unwrap_or(f64::MAX)
}

/// The usual step from one line of a paragraph to the next, in ems.
fn leading(lines: &[Fragment]) -> f64 {
    let steps = lines.windows(2).filter(|pair| !pair[0].is_row).map(|it| step(&it[0], &it[1]));
    quantile(steps.filter(|step| (0.8..3.0).contains(step)).collect(), 3).unwrap_or(1.2)
}

/// The value that one in `parts` of the values lie below.
fn quantile(mut values: Vec<f64>, parts: usize) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / parts).copied()
}

fn step(above: &Fragment, below: &Fragment) -> f64 {
    (below.baseline - above.baseline) / below.size
}

fn share_block(above: &Fragment, below: &Fragment, leading: f64) -> bool {
    if above.is_row || below.is_row {
        return above.is_row == below.is_row;
    }
    let step = step(above, below);
    let is_next_column = step < 0.0 && below.left > above.right && !is_finished(above);
    let is_indented = below.left - above.left > 0.8 * below.size && is_finished(above);
    (above.size / below.size - 1.0).abs() < 0.08
        && (is_next_column || (-0.5..leading * 1.25).contains(&step) && !is_indented)
}

fn write_block(
    text: &mut String,
    block: &[Fragment],
    body_size: f64,
    wraps: impl Fn(usize) -> bool,
) {
    let Some(first) = block.first() else { return };
    let level =
        HEADING_SCALES.iter().position(|scale| first.size >= scale * body_size).filter(|_| {
            !first.is_row
                && block.iter().map(|line| line.text.len()).sum::<usize>() <= LONGEST_HEADING
                && first.text.chars().filter(|it| it.is_alphabetic()).count() > 1
                && !block.last().is_some_and(is_finished)
        });
    match level {
        Some(level) => text.extend(["#".repeat(level + 1).as_str(), " ", &first.text]),
        None => start_line(text, first),
    }
    for (index, line) in block.iter().enumerate().skip(1) {
        if level.is_some() || wraps(index) {
            continue_with(text, &line.text);
        } else {
            text.push('\n');
            start_line(text, line);
        }
    }
}

fn start_line(text: &mut String, line: &Fragment) {
    if line.text.split(' ').next().is_some_and(reads_as_markup) {
        text.push('\\');
    }
    text.push_str(&line.text);
}

/// Whether the line at `index` starts only because the one above it was full.
fn wraps(lines: &[Fragment], index: usize) -> bool {
    let (above, line) = (&lines[index - 1], &lines[index]);
    let near = &lines[index.saturating_sub(4)..lines.len().min(index + 3)];
    let column = near.iter().filter(|it| (it.left - above.left).abs() < 3.0 * above.size);
    let margin = column.map(|it| it.right).fold(above.right, f64::max);
    let first_word = line.text.chars().take_while(|&it| it != ' ' && !is_unspaced(it)).count();
    let nears_margin = margin - above.right < (2.5 + 0.6 * first_word as f64) * above.size;
    let is_full = above.width() > 9.0 * above.size
        && (nears_margin || line.text.starts_with(char::is_lowercase));
    let is_contents = above.text.ends_with(char::is_numeric) && above.text.contains("...");
    let starts_item =
        line.text.starts_with(['•', '◦', '▪', '●', '■', '□']) || line.text.starts_with("o ");
    !above.is_row
        && (is_hyphenated(&above.text, &line.text)
            || is_full && !is_finished(above) && !is_contents && !starts_item)
}

fn is_finished(line: &Fragment) -> bool {
    line.text.ends_with(['.', '!', '?', ':', '。', '！', '？', '：', '；'])
}
