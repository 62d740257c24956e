//! The integer tile for any processor.

use super::{Isa, PANEL, Step};

#[derive(Clone, Copy)]
pub(super) struct Portable;

impl Isa for Portable {
    const CODE_OFFSET: u8 = 0;
    const FUSES: bool = cfg!(any(target_arch = "aarch64", target_feature = "fma"));

    fn tile<const ROWS: usize>(
        self,
        rows: [&[[u8; 4]]; ROWS],
        panel: &[Step],
    ) -> [[i32; PANEL]; ROWS] {
        let mut sums = [[0i32; PANEL]; ROWS];
        for (at, step) in panel.iter().enumerate() {
            // Two products of codes fit in 16 bits, which every vector unit can multiply.
            let mut weights = [[0i16; PANEL]; 4];
            for (column, four) in step.0.iter().enumerate() {
                for (weights, &weight) in weights.iter_mut().zip(four) {
                    weights[column] = weight.into();
                }
            }
            for (sums, row) in sums.iter_mut().zip(rows) {
                let codes = row[at].map(|code| i16::from(code as i8));
                for (column, sum) in sums.iter_mut().enumerate() {
                    let product = |k: usize| codes[k].wrapping_mul(weights[k][column]);
                    let pair = |k: usize| i32::from(product(k).wrapping_add(product(k + 1)));
                    *sum = sum.wrapping_add(pair(0)).wrapping_add(pair(2));
                }
            }
        }
        sums
    }
}
