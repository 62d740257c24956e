//! Each instruction set that this processor has, against the portable kernels.

use super::*;

const WIDTH: usize = 2 * PANEL;

/// Between -4 and 4, with both ends often, since those make the codes that could saturate.
fn numbers(count: usize, seed: u64) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..count).map(|_| (random.f32() * 12.0 - 6.0).clamp(-4.0, 4.0)).collect()
}

/// What each kernel makes of `tokens` rows.
fn outputs(isa: impl Isa, tokens: usize) -> [Vec<f32>; 4] {
    let (input, bias) = (numbers(tokens * WIDTH, 1), numbers(WIDTH, 2));
    let [mut product, mut activated, mut normalized, mut attended] =
        [(); 4].map(|()| input.clone());
    let ((steps, columns), mut codes) =
        (pack(&numbers(WIDTH * WIDTH, 3), &bias), Quantized::default());
    matrix::quantize(isa, &input, WIDTH, &mut codes);
    matrix::multiply(isa, &codes, &steps, &columns, &mut product);
    rows::gelu(isa, &mut activated);
    rows::add_and_normalize(isa, &mut normalized, &product, &bias, &bias, 1e-12);
    let projected = numbers(3 * tokens * WIDTH, 4);
    attention::attend(isa, &projected, WIDTH, 4, &mut Buffer::default(), &mut attended);
    [product, activated, normalized, attended]
}

fn compare(name: &str, isa: Option<impl Isa>) {
    let Some(isa) = isa else { return println!("this processor lacks {name}") };
    for tokens in (1..=18).chain([33]) {
        let pairs = outputs(isa, tokens).into_iter().zip(outputs(Portable, tokens));
        for (kernel, (found, portable)) in pairs.enumerate() {
            let largest = portable.iter().fold(0.0, |most: f32, it| most.max(it.abs()));
            // A fused multiply-add may round an activation to the next code.
            let agree = found.iter().zip(&portable).all(|(a, b)| (a - b).abs() <= largest * 1e-3);
            assert!(agree, "{name}, kernel {kernel}, {tokens} tokens");
        }
    }
    println!("{name} agrees");
}

#[test]
fn every_instruction_set_agrees_with_the_portable_kernels() {
    #[cfg(target_arch = "x86_64")]
    {
        compare("avx512", x86::Avx512::detect());
        compare("avxvnni", x86::AvxVnni::detect());
        compare("avx2", x86::Avx2::detect());
    }
    #[cfg(target_arch = "aarch64")]
    compare("dotprod", arm::DotProd::detect());
}
