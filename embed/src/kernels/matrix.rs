//! The 8-bit matrix product.
//!
//! Weights have a scale for each output column. Activations have a scale and an offset for each
//! row, so no token's result depends on another's.

use bytemuck::{Pod, Zeroable};

use super::Isa;
use super::lanes::{LANES, ROUNDER, max};

/// The number of output columns whose weights are stored together.
pub(crate) const PANEL: usize = 64;
/// Codes stop short of -128, so that they can be negated.
const MAX_CODE: f32 = 127.0;
/// As many rows as leave registers for a step's weights.
const TILE_ROWS: usize = 6;

/// The weights of four consecutive inputs, for each column of a panel.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Step(pub(super) [[i8; 4]; PANEL]);

/// What turns a panel's integer products back into floats.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Columns {
    scale: [f32; PANEL],
    /// The sum of the column's weights, as quantised.
    sum: [f32; PANEL],
    bias: [f32; PANEL],
}

/// Rows of activations, where a value is `scale * code + offset`.
#[derive(Default)]
pub(crate) struct Quantized {
    codes: Vec<u8>,
    ranges: Vec<Range>,
}

#[derive(Clone, Copy)]
struct Range {
    scale: f32,
    offset: f32,
}

impl Quantized {
    pub fn rows(&self) -> usize {
        self.ranges.len()
    }
}

/// Quantises `weights`, which hold a row for each of `biases`, into one panel after another.
/// Both dimensions are multiples of [`PANEL`].
pub(crate) fn pack(weights: &[f32], biases: &[f32]) -> (Vec<Step>, Vec<Columns>) {
    let inputs = weights.len() / biases.len();
    let mut steps = vec![Step::zeroed(); weights.len() / size_of::<Step>()];
    let mut panels = vec![Columns::zeroed(); biases.len() / PANEL];
    for (output, (weights, &bias)) in weights.chunks_exact(inputs).zip(biases).enumerate() {
        let (panel, column) = (output / PANEL, output % PANEL);
        let scale = weights.iter().fold(f32::MIN_POSITIVE, |most, w| max(most, w.abs())) / MAX_CODE;
        let mut sum = 0;
        for (step, weights) in steps[panel * inputs / 4..].iter_mut().zip(weights.as_chunks().0) {
            step.0[column] = weights.map(|weight| (weight / scale + ROUNDER).to_bits() as i8);
            sum += step.0[column].map(i64::from).iter().sum::<i64>();
        }
        let columns = &mut panels[panel];
        (columns.scale[column], columns.sum[column]) = (scale, scale * sum as f32);
        columns.bias[column] = bias;
    }
    (steps, panels)
}

#[inline(always)]
pub(super) fn quantize<I: Isa>(isa: I, values: &[f32], width: usize, out: &mut Quantized) {
    out.codes.resize(values.len(), 0);
    out.ranges.clear();
    for (row, codes) in values.chunks_exact(width).zip(out.codes.chunks_exact_mut(width)) {
        let (low, high) = bounds(isa, row);
        let middle = (low + high) / 2.0;
        let scale = max(high - low, f32::EPSILON) / (2.0 * MAX_CODE);
        let (inverse, rounder) = (scale.recip(), ROUNDER + f32::from(I::CODE_OFFSET));
        for (code, value) in codes.iter_mut().zip(row) {
            *code = I::mul_add(value - middle, inverse, rounder).to_bits() as u8;
        }
        out.ranges.push(Range { scale, offset: middle - scale * f32::from(I::CODE_OFFSET) });
    }
}

#[inline(always)]
fn bounds(isa: impl Isa, row: &[f32]) -> (f32, f32) {
    let (mut negated_lows, mut highs) = ([f32::MIN; LANES], [f32::MIN; LANES]);
    for chunk in row.as_chunks().0 {
        let mut negated = [-0.0; LANES];
        isa.accumulate(&mut negated, chunk, -1.0);
        isa.raise(&mut negated_lows, &negated);
        isa.raise(&mut highs, chunk);
    }
    (-negated_lows.into_iter().fold(f32::MIN, max), highs.into_iter().fold(f32::MIN, max))
}

/// Fills `out` with a row for each of `input`'s. A panel stays in cache while all rows pass it.
#[inline(always)]
pub(super) fn multiply<I: Isa>(
    isa: I,
    input: &Quantized,
    steps: &[Step],
    columns: &[Columns],
    out: &mut [f32],
) {
    let out = out.as_chunks_mut().0;
    for (number, steps) in steps.chunks_exact(steps.len() / columns.len()).enumerate() {
        let panel = Panel { steps, columns: &columns[number], number, count: columns.len() };
        let mut row = 0;
        while row < input.rows() {
            row += match input.rows() - row {
                1 | 2 => panel.multiply::<I, 2>(isa, input, row, out),
                3 | 4 => panel.multiply::<I, 4>(isa, input, row, out),
                _ => panel.multiply::<I, TILE_ROWS>(isa, input, row, out),
            };
        }
    }
}

struct Panel<'a> {
    steps: &'a [Step],
    columns: &'a Columns,
    /// Its place among the `count` panels of an output row.
    number: usize,
    count: usize,
}

impl Panel<'_> {
    /// Computes up to `ROWS` rows from `first` on, and returns `ROWS`.
    #[inline(always)]
    fn multiply<I: Isa, const ROWS: usize>(
        &self,
        isa: I,
        input: &Quantized,
        first: usize,
        out: &mut [[f32; PANEL]],
    ) -> usize {
        let (codes, depth) = (input.codes.as_chunks().0, self.steps.len());
        let mut rows = [codes; ROWS];
        for (row, codes) in (first..).zip(&mut rows) {
            // The last row stands in for any that are missing.
            *codes = &codes[row.min(input.rows() - 1) * depth..][..depth];
        }
        let products = isa.tile(rows, self.steps);
        let Columns { scale, sum, bias } = self.columns;
        for ((row, products), range) in (first..).zip(&products).zip(&input.ranges[first..]) {
            let mut values = [0.0; PANEL];
            for column in 0..PANEL {
                let base = I::mul_add(range.offset, sum[column], bias[column]);
                let product = products[column] as f32 * range.scale;
                values[column] = I::mul_add(product, scale[column], base);
            }
            out[row * self.count + self.number] = values;
        }
        ROWS
    }
}
