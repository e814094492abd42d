//! Problems like those that programs run, but never one of the benchmark's shapes.

use crossfft_core::problem::Problem;
use fastrand::Rng;

const BENCHMARK_ROWS: [&str; 3] = [
    include_str!("../../benches/compare/rows/gpu.csv"),
    include_str!("../../benches/compare/rows/gpu-everyday.csv"),
    include_str!("../../benches/compare/rows/gpu-signal.csv"),
];

/// Each kind, its name in the benchmark, and how often it is drawn.
const KINDS: [(&str, &str, usize); 7] = [
    ("fft", "c2c", 10),
    ("rfft", "r2c", 5),
    ("irfft", "r2c", 1),
    ("conv", "conv", 1),
    ("rconv", "rconv", 2),
    ("dct2", "dct2", 2),
    ("dct3", "dct2", 1),
];
/// The output of a large batch, which no cache holds, and the most of a small problem.
const LARGE_BYTES: usize = 384 << 20;
const SMALL_BYTES_LOG2: f64 = 25.0;
/// The least and the most points in one transform of each rank.
const POINTS_LOG2: [(f64, f64); 3] = [(6.0, 22.5), (6.0, 22.5), (11.0, 22.5)];

pub fn problem(seed: u64) -> Problem {
    let mut random = Rng::with_seed(seed);
    std::iter::repeat_with(|| attempt(&mut random)).flatten().next().expect("it never ends")
}

fn attempt(random: &mut Rng) -> Option<Problem> {
    let kinds: Vec<_> = KINDS.iter().flat_map(|kind| std::iter::repeat_n(kind, kind.2)).collect();
    let &(kind, row_kind, _) = random.choice(kinds)?;
    let (precision, scalar) = random.choice([("f32", 4), ("f32", 4), ("f64", 8)])?;
    let shape = shape(random);
    let lens: Vec<_> = shape.iter().map(usize::to_string).collect();
    let row = format!("{row_kind},{precision},{},", lens.join("x"));
    if BENCHMARK_ROWS.iter().flat_map(|rows| rows.lines()).any(|line| line.starts_with(&row)) {
        return None;
    }
    let parts = if matches!(kind, "fft" | "conv") { 2 } else { 1 };
    let item_bytes = shape.iter().product::<usize>() * parts * scalar;
    let batch = match random.usize(..8) {
        0..4 => LARGE_BYTES / item_bytes,
        4..7 if item_bytes >= 8 << 10 => 1,
        _ => (between(random, 16.0, SMALL_BYTES_LOG2).exp2() as usize / item_bytes).max(1),
    };
    packed(kind, precision, batch, &shape).parse().ok()
}

fn between(random: &mut Rng, low: f64, high: f64) -> f64 {
    low + (high - low) * random.f64()
}

fn shape(random: &mut Rng) -> Vec<usize> {
    let rank = [1, 1, 2, 2, 3][random.usize(..5)];
    let (low, high) = POINTS_LOG2[rank - 1];
    // The greater of two draws: short transforms have few candidates, and all are quick.
    let side_log2 = between(random, low, high).max(between(random, low, high)) / rank as f64;
    let style = random.usize(..10);
    let length = |_| {
        let near = (side_log2 + between(random, -0.6, 0.6)).exp2() as usize;
        match style {
            0..4 => near.next_power_of_two(),
            4..7 => 4 * crossfft_core::next_fast_len(near.div_ceil(4)),
            7..9 => crossfft_core::next_fast_len(near),
            _ => near.min(1 << 18),
        }
    };
    (0..rank).map(length).collect()
}

/// The string of a problem on packed arrays, with one filter for the whole batch.
fn packed(kind: &str, precision: &str, batch: usize, shape: &[usize]) -> String {
    let (mut dims, mut strides) = (Vec::new(), [1; 3]);
    for (position, &len) in shape.iter().rev().enumerate() {
        let [input, output, filter] = strides;
        let filter = if kind.ends_with("conv") { format!("/{filter}") } else { String::new() };
        dims.insert(0, format!("{len}/{input}/{output}{filter}"));
        for (stride, halved_by) in strides.iter_mut().zip(["irfft", "rfft", "rconv"]) {
            *stride *= if position == 0 && kind == halved_by { len / 2 + 1 } else { len };
        }
    }
    format!("{kind}:{precision}:{batch}/{}/{}:{}", strides[0], strides[1], dims.join(","))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_drawn_problem_is_packed_and_is_not_the_benchmarks() {
        assert_eq!(super::packed("rfft", "f32", 3, &[4, 6]), "rfft:f32:3/24/16:4/6/4,6/1/1");
        for problem in (0..2000).map(super::problem) {
            let lens: Vec<_> = problem.axes().iter().map(|dim| dim.len).collect();
            assert!(!(problem.to_string().starts_with("fft:f32") && lens == [4096]), "{problem}");
        }
    }
}
