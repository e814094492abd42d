//! Problems drawn at random, in the conformance suite's shorthand. None is a benchmark's row on purpose.

use std::ops::RangeInclusive;

use crossfft_core::math::{is_smooth, prime_factors};
use fastrand::Rng;

/// The most points in a problem. Larger ones add time, and nothing that the model can tell apart.
const MOST_POINTS: usize = 1 << 19;

/// A number whose logarithm is uniform.
fn spread(random: &mut Rng, range: RangeInclusive<usize>) -> usize {
    let (low, high) = (*range.start() as f64, *range.end() as f64 + 1.0);
    (low * (high / low).powf(random.f64())) as usize
}

/// A length of about this range: mostly with small factors, as the lengths that programs use have.
fn length(random: &mut Rng, range: RangeInclusive<usize>) -> usize {
    let least = spread(random, range);
    let first = |suits: &dyn Fn(usize) -> bool| (least..).find(|&len| suits(len)).unwrap_or(least);
    match random.u8(..10) {
        0..3 => least.next_power_of_two(),
        3..6 => first(&|len| is_smooth(len, 5)),
        6 | 7 => first(&|len| is_smooth(len, 13)),
        8 => first(&|len| prime_factors(len).len() == 1),
        _ => least,
    }
}

pub fn problem(random: &mut Rng) -> String {
    const KINDS: [&str; 8] = ["fft", "fft", "fft", "ifft", "rfft", "rfft", "irfft", "dct2"];
    let (kind, precision) =
        (KINDS[random.usize(..KINDS.len())], if random.bool() { "f32" } else { "f64" });
    let batch =
        |random: &mut Rng, points: usize| spread(random, 2..=(MOST_POINTS / points).clamp(2, 4096));
    let shape = match random.u8(..20) {
        0..5 => format!("[{}]", length(random, 2..=20_000)),
        5 => format!("[{}]", length(random, 20_000..=MOST_POINTS / 2)),
        6..11 => {
            let len = length(random, 2..=4096);
            format!("{}x[{len}]", batch(random, len))
        }
        11 | 12 => {
            let len = length(random, 2..=2048);
            format!("[{len}]x{}", batch(random, len))
        }
        13 | 14 => {
            let sides = [length(random, 2..=32), length(random, 2..=32)];
            format!("{}x[{}]x[{}]", batch(random, 8 * sides[0] * sides[1]), sides[0], sides[1])
        }
        15..18 => format!("[{}]x[{}]", length(random, 8..=512), length(random, 8..=512)),
        18 => [(); 3].map(|()| format!("[{}]", length(random, 4..=48))).join("x"),
        _ => {
            let len = length(random, 8..=50_000);
            let (lines, flags) =
                (batch(random, 4 * len), ["splitin:splitout", "inplace"][random.usize(..2)]);
            return match random.bool() {
                true => format!("fft:{precision}:{lines}x[{len}]:{flags}"),
                false => format!("fft:{precision}::{len}/3/2"),
            };
        }
    };
    format!("{kind}:{precision}:{shape}")
}
