//! How a butterfly is split, and how much arithmetic it takes.

use crossfft_core::math::prime_factors;

/// Splits a composite radix in two: into coprime factors if it has them, as those need no
/// twiddles, and otherwise as evenly as it can.
pub(super) fn split(radix: usize) -> Option<(usize, usize)> {
    let factors = prime_factors(radix);
    let power = factors.iter().take_while(|&&p| p == factors[0]).count();
    let first = match factors.len() {
        0 | 1 => return None,
        count if power < count => factors[0].pow(power as u32),
        count => factors[0].pow(count as u32 / 2),
    };
    Some((first, radix / first))
}

/// The fused multiply-adds and additions in one complex butterfly.
pub(super) fn operations(radix: usize) -> usize {
    match split(radix) {
        Some((a, b)) => {
            let twiddles = if b.is_multiple_of(a) { 2 * (a - 1) * (b - 1) } else { 0 };
            b * operations(a) + a * operations(b) + twiddles
        }
        None if radix == 2 => 4,
        // Each of the `radix / 2` pairs of outputs sums over as many pairs of inputs, in four parts.
        None => 4 * (radix / 2) * (radix / 2 + 2),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn butterflies_split_into_coprime_factors_first() {
        assert_eq!([12, 32, 13].map(split), [Some((4, 3)), Some((4, 8)), None]);
        assert_eq!([2, 3, 6].map(operations), [4, 12, 36]);
    }
}
