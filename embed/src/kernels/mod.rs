//! The arithmetic of a transformer layer.
//!
//! Each kernel is written once, in safe code that the compiler vectorises, and is compiled for
//! each instruction set. Only the few operations of [`Isa`] are written for each by hand.

#![expect(unsafe_code)]

#[cfg(target_arch = "aarch64")]
mod arm;
mod attention;
mod lanes;
mod matrix;
mod portable;
mod rows;
#[cfg(test)]
mod tests;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::sync::LazyLock;

pub(crate) use attention::HEAD_BLOCK;
pub(crate) use lanes::Buffer;
pub(crate) use matrix::{Columns, PANEL, Quantized, Step, pack};

use lanes::{LANES, Lanes};
use portable::Portable;

/// An instruction set. Holding a value proves that the processor has it.
trait Isa: Copy {
    /// What is added to an activation's code, from -127 to 127, to make the byte that `tile` reads.
    const CODE_OFFSET: u8;
    /// Whether a fused multiply-add is one instruction.
    const FUSES: bool = true;

    /// The dot product of each row of codes, as stored, with each column of `panel`. A row has
    /// four codes for each step.
    fn tile<const ROWS: usize>(
        self,
        rows: [&[[u8; 4]]; ROWS],
        panel: &[Step],
    ) -> [[i32; PANEL]; ROWS];

    #[inline(always)]
    fn mul_add(a: f32, b: f32, c: f32) -> f32 {
        if Self::FUSES { a.mul_add(b, c) } else { a * b + c }
    }

    /// Adds `lanes * factor` to `sums`.
    #[inline(always)]
    fn accumulate(self, sums: &mut Lanes, lanes: &Lanes, factor: f32) {
        for lane in 0..LANES {
            sums[lane] = Self::mul_add(lanes[lane], factor, sums[lane]);
        }
    }

    /// Raises each of `highest` to at least its lane of `lanes`.
    #[inline(always)]
    fn raise(self, highest: &mut Lanes, lanes: &Lanes) {
        for lane in 0..LANES {
            highest[lane] = lanes::max(highest[lane], lanes[lane]);
        }
    }
}

#[derive(Clone, Copy)]
enum Processor {
    #[cfg(target_arch = "x86_64")]
    Avx512(x86::Avx512),
    #[cfg(target_arch = "x86_64")]
    AvxVnni(x86::AvxVnni),
    #[cfg(target_arch = "x86_64")]
    Avx2(x86::Avx2),
    #[cfg(target_arch = "aarch64")]
    DotProd(arm::DotProd),
    Portable,
}

/// The set that `LAZARETTO_KERNEL` names, if the processor has it, or else the fastest.
static PROCESSOR: LazyLock<Processor> = LazyLock::new(|| {
    let sets = [
        #[cfg(target_arch = "x86_64")]
        ("avx512", x86::Avx512::detect().map(Processor::Avx512)),
        #[cfg(target_arch = "x86_64")]
        ("avxvnni", x86::AvxVnni::detect().map(Processor::AvxVnni)),
        #[cfg(target_arch = "x86_64")]
        ("avx2", x86::Avx2::detect().map(Processor::Avx2)),
        #[cfg(target_arch = "aarch64")]
        ("dotprod", arm::DotProd::detect().map(Processor::DotProd)),
        ("portable", Some(Processor::Portable)),
    ];
    let wanted = crate::setting("LAZARETTO_KERNEL");
    let named = sets.iter().filter(|(name, _)| wanted.as_deref() == Some(name));
    named.chain(&sets).find_map(|(_, set)| *set).unwrap_or(Processor::Portable)
});

/// Defines a function that runs the generic kernel of the same name on this processor's set.
macro_rules! dispatch {
    ($module:ident::$name:ident $parameters:tt) => {
        dispatch!($module::$name $parameters for [
            "x86_64" Avx512 "avx512f,avx512bw,avx512dq,avx512vl,avx512vnni",
            "x86_64" AvxVnni "avx2,fma,avxvnni",
            "x86_64" Avx2 "avx2,fma",
            "aarch64" DotProd "dotprod"
        ]);
    };
    ($module:ident::$name:ident $parameters:tt for [$($arch:tt $set:ident $features:tt),*]) => {
        dispatch!(@define $module::$name $parameters [$($arch $set $features $parameters),*]);
    };
    (@define $module:ident::$name:ident ($($argument:ident: $type:ty),*)
        [$($arch:tt $set:ident $features:tt ($($inner:ident: $inner_type:ty),*)),*]) => {
        pub(crate) fn $name($($argument: $type),*) {
            match *PROCESSOR {
                $(
                    #[cfg(target_arch = $arch)]
                    Processor::$set(isa) => {
                        #[target_feature(enable = $features)]
                        fn compiled(isa: impl Isa, $($inner: $inner_type),*) {
                            $module::$name(isa, $($inner),*)
                        }
                        // SAFETY: `isa` exists, so these features were detected.
                        unsafe { compiled(isa, $($inner),*) }
                    }
                )*
                Processor::Portable => $module::$name(Portable, $($argument),*),
            }
        }
    };
}

dispatch!(matrix::quantize(values: &[f32], width: usize, out: &mut Quantized));
dispatch!(matrix::multiply(input: &Quantized, steps: &[Step], columns: &[Columns], out: &mut [f32]));
dispatch!(rows::gelu(values: &mut [f32]));
dispatch!(rows::add_and_normalize(
    states: &mut [f32], update: &[f32], gain: &[f32], bias: &[f32], epsilon: f32
));
dispatch!(attention::attend(
    projected: &[f32], width: usize, heads: usize, scratch: &mut Buffer, out: &mut [f32]
));
