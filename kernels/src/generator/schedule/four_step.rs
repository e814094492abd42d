//! The four-step algorithm, for an axis that is too long for the chip.
//!
//! With `n = a·b`, a transform is `b` transforms of length `a`, a twiddle `exp(-2πi·jk/n)`, then `a`
//! of length `b`. The first factor's pass stores its bins innermost, which is where they belong in
//! the result, so that is the transposition and the other passes work in place.

use crossfft_core::math::divisors;

/// The most factors of one axis.
const MOST_FACTORS: u32 = 12;
/// The counts of factors that are tried, from the least that might fit.
const COUNTS_TRIED: usize = 4;
/// A factor shorter than 2^4 wastes a pass, though one of them may be as short as 2^2.
const SHORTEST_LOG2: u32 = 4;
const SHORTFALL_LOG2: u32 = 2;
/// Factors longer than 2^13 leave a tile too few lines to fill the sectors that it touches.
const LONGEST_LOG2: u32 = 13;
/// No factor is longer than this, or than this many times an even share.
const LONGEST_FACTOR: usize = 1 << 15;
const MOST_UNEVEN: f64 = 64.0;
/// A factor that is a multiple of 2^2 keeps accesses aligned to sectors. Each two that it lacks
/// counts as this much distance from an even share, in natural logarithms.
const ALIGNED_TWOS: u32 = 2;
const MISALIGNMENT: f64 = 0.2;

/// The numbers of factors that are worth trying for a length, rising.
pub(in crate::generator) fn counts(n: usize) -> impl Iterator<Item = u32> {
    let bits = n.ilog2();
    (2..=MOST_FACTORS)
        .filter(move |count| bits + SHORTFALL_LOG2 >= SHORTEST_LOG2 * count)
        .skip_while(move |count| bits > LONGEST_LOG2 * count)
        .take(COUNTS_TRIED)
}

/// Up to `breadth` ways to write `n` as `count` factors of about equal length.
pub(in crate::generator) fn factors(n: usize, count: u32, breadth: usize) -> Vec<Vec<usize>> {
    if count == 1 {
        return vec![vec![n]];
    }
    let even = (n as f64).powf(f64::from(count).recip());
    let mut firsts = divisors(n, ((even * MOST_UNEVEN) as usize).min(LONGEST_FACTOR));
    firsts.retain(|&first| first > 1 && first < n);
    let misfit =
        |d: usize| f64::from(ALIGNED_TWOS.saturating_sub(d.trailing_zeros())) * MISALIGNMENT;
    let distance = |&d: &usize| (d as f64 / even).ln().abs() + misfit(d) + misfit(n / d);
    firsts.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    let complete = |first| Some([vec![first], factors(n / first, count - 1, 1).pop()?].concat());
    firsts.into_iter().filter_map(complete).take(breadth).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn factors_are_even_and_neither_too_short_nor_too_long() {
        assert_eq!(counts(63).count(), 0);
        assert!(counts(1 << 10).eq([2, 3]));
        assert!(counts(1 << 30).eq([3, 4, 5, 6]));
        assert_eq!(factors(1 << 20, 2, 1), [[1024, 1024]]);
        assert_eq!(factors(1_000_000, 3, 1), [[100, 100, 100]]);
        assert!(factors(1009, 2, 3).is_empty());
    }
}
